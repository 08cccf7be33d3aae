package lucandra

import (
	"context"
	"iter"

	"github.com/lucandra/lucandra/index"
	"github.com/lucandra/lucandra/query"
	"github.com/lucandra/lucandra/schema"
	"github.com/lucandra/lucandra/search"
)

// Snapshot is an index as one commit left it. Its searches agree with each other, and skip the round
// trip that finds the latest commit. It needs no closing. It is good for at least the grace period,
// and after that its reads may fail with ErrSnapshotExpired.
type Snapshot struct {
	reader   *index.Reader
	searcher *search.Searcher
}

// Snapshot returns the index as it is now.
func (ix *Index) Snapshot(ctx context.Context) (*Snapshot, error) {
	r, err := ix.index.Reader(ctx)
	if err != nil {
		return nil, err
	}
	return ix.snapshot(r), nil
}

func (ix *Index) snapshot(r *index.Reader) *Snapshot {
	return &Snapshot{reader: r, searcher: search.New(r, ix.db.codecs)}
}

// Search is Index.Search on the snapshot.
func (s *Snapshot) Search(ctx context.Context, text string, options ...SearchOption) (*Result, error) {
	request, err := s.request(text, options)
	if err != nil {
		return nil, err
	}
	return s.Run(ctx, request)
}

// Run is Index.Run on the snapshot.
func (s *Snapshot) Run(ctx context.Context, request *Request) (*Result, error) {
	result, err := s.searcher.Search(ctx, request)
	if err != nil {
		return nil, s.reader.Explain(err)
	}
	return result, nil
}

// Load adds the documents to hits that this snapshot gave with Request.SkipDocuments.
func (s *Snapshot) Load(ctx context.Context, hits []Hit) error {
	return s.reader.Explain(s.searcher.Load(ctx, hits))
}

// Get returns the document with the id, or ErrNotFound.
func (s *Snapshot) Get(ctx context.Context, id string) (Document, error) {
	return s.reader.Get(ctx, id)
}

// Documents yields every document that matches, or all for a nil query, in the order of indexing and
// in constant memory.
func (s *Snapshot) Documents(ctx context.Context, q query.Query, defaultFields ...string) iter.Seq2[Document, error] {
	if q == nil {
		return s.reader.Documents(ctx)
	}
	return s.reader.Selected(ctx, func(ctx context.Context, _ *index.Reader, yield func(*index.Segment, []uint32) error) error {
		return s.searcher.Matches(ctx, q, defaultFields, yield)
	})
}

// Version numbers the snapshot's commit. It is 0 for an index that was never written to.
func (s *Snapshot) Version() int64 { return s.reader.Version() }

// Exists reports whether the index had been created, and not dropped.
func (s *Snapshot) Exists() bool { return s.reader.Exists() }

// Schema returns the index's fields.
func (s *Snapshot) Schema() *schema.Schema { return s.reader.Schema() }

// HasField reports whether a query on the field would not be one of Result.UnknownFields.
func (s *Snapshot) HasField(name string) bool {
	return len(s.searcher.UnknownFields(query.Exists{Field: name})) == 0
}

// Reader returns the snapshot's lower layer, which can walk terms and postings.
func (s *Snapshot) Reader() *index.Reader { return s.reader }
