package index

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sort"
	"time"

	"github.com/lucandra/lucandra/internal/segment"
	"github.com/lucandra/lucandra/schema"
)

// documentsAtOnce is how many documents are asked of the store in one round trip.
const documentsAtOnce = 256

// Selection gives yield some of a snapshot's visible documents, ascending, in batches. It is how a
// search, which lives above this package, chooses documents.
type Selection func(ctx context.Context, r *Reader, yield func(s *Segment, docs []uint32) error) error

// errStopped ends a walk whose consumer has had enough.
var errStopped = errors.New("stopped")

// Get returns the visible document with the id, or ErrNotFound.
func (r *Reader) Get(ctx context.Context, id string) (schema.Document, error) {
	var holder *Segment
	var doc uint32
	if schema.CheckID(id) == nil {
		err := sideOf(r.segments).find(ctx, r.source, []string{id}, func(_ int, place segment.Place) {
			holder, doc = r.segments[place.Segment], place.Doc
		})
		if err != nil {
			return schema.Document{}, r.Explain(err)
		}
	}
	return r.visibleDocument(ctx, holder, doc, id)
}

// Document returns the visible document with this number in the snapshot, or ErrNotFound.
func (r *Reader) Document(ctx context.Context, number uint32) (schema.Document, error) {
	var holder *Segment
	doc := number
	if i := sort.Search(len(r.segments), func(i int) bool { return r.segments[i].Base > number }) - 1; i >= 0 {
		s := r.segments[i]
		if doc -= s.Base; int(doc) < s.entry.Docs && !s.dead.has(doc) {
			holder = s
		}
	}
	return r.visibleDocument(ctx, holder, doc, fmt.Sprint("#", number))
}

func (r *Reader) visibleDocument(ctx context.Context, s *Segment, doc uint32, name string) (schema.Document, error) {
	if s != nil {
		f := segment.NewFetch(ctx, r.source)
		s.WantDocument(f, doc)
		records, err := s.records(f, allAttributes...)
		if err != nil {
			return schema.Document{}, r.Explain(err)
		}
		if records.of(doc).visible(r.index.catalog.now()) {
			document, err := s.fullDocument(f, records, doc)
			return document, r.Explain(err)
		}
	}
	return schema.Document{}, fmt.Errorf("document %.80q %w in index %q", name, ErrNotFound, r.index.name)
}

func (s *Segment) fullDocument(f *segment.Fetch, records *records, doc uint32) (schema.Document, error) {
	document, err := s.Document(f, doc)
	found := records.of(doc)
	document.Revision, document.Version = found.revision, found.version
	if found.expiry != 0 {
		document.Expires = time.UnixMilli(lapse(found.expiry)).UTC()
	}
	return document, err
}

// Documents yields every visible document, in the order of their numbers. It leaves the cache alone.
func (r *Reader) Documents(ctx context.Context) iter.Seq2[schema.Document, error] {
	return r.Selected(ctx, everything)
}

// Selected yields the documents of a selection, as Documents does.
func (r *Reader) Selected(ctx context.Context, selection Selection) iter.Seq2[schema.Document, error] {
	return func(yield func(schema.Document, error) bool) {
		var walk *documentWalk
		err := selection(ctx, r, func(s *Segment, docs []uint32) (err error) {
			if walk == nil || walk.segment != s {
				if walk, err = walkDocuments(ctx, s); err != nil {
					return err
				}
			}
			return walk.visit(docs, func(document *schema.Document) error {
				if !yield(*document, nil) {
					return errStopped
				}
				return nil
			})
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(schema.Document{}, r.Explain(err))
		}
	}
}

func everything(ctx context.Context, r *Reader, yield func(*Segment, []uint32) error) error {
	f, now := segment.NewFetch(ctx, r.source), r.Now()
	for _, s := range r.segments {
		visible, _, err := s.Visible(f, now)
		if err != nil {
			return err
		}
		if visible == nil {
			visible = bitmap(nil).complement(s.entry.Docs)
		}
		if err := inBatches(visible, func(docs []uint32) error { return yield(s, docs) }); err != nil {
			return err
		}
	}
	return nil
}

func inBatches(docs bitmap, yield func([]uint32) error) error {
	batch := make([]uint32, 0, documentsAtOnce)
	for doc := range docs.without(nil) {
		if batch = append(batch, doc); len(batch) == cap(batch) {
			if err := yield(batch); err != nil {
				return err
			}
			batch = batch[:0]
		}
	}
	return yield(batch)
}

// documentWalk reads ascending documents of one segment, past the cache.
type documentWalk struct {
	ctx     context.Context
	segment *Segment
	scan    *segment.Fetch
	records *records
}

func walkDocuments(ctx context.Context, s *Segment) (*documentWalk, error) {
	scan := segment.NewScan(ctx, s.reader.source)
	records, err := s.records(scan, allAttributes...)
	return &documentWalk{ctx: ctx, segment: s, scan: scan, records: records}, err
}

func (w *documentWalk) visit(docs []uint32, yield func(*schema.Document) error) error {
	var document schema.Document
	for batch := range slices.Chunk(docs, documentsAtOnce) {
		err := w.ctx.Err()
		for i := 0; i < len(batch) && err == nil; i++ {
			if document, err = w.segment.fullDocument(w.scan, w.records, batch[i]); err == nil {
				err = yield(&document)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
