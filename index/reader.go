package index

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lucandra/lucandra/internal/segment"
	"github.com/lucandra/lucandra/schema"
	"github.com/lucandra/lucandra/store"
)

const (
	segmentOverhead = 512
	explainTimeout  = 5 * time.Second
)

// Reader is an immutable snapshot of an index. It reads rows as they are needed, through the
// catalog's cache, and needs no closing. It is good for at least the grace period.
type Reader struct {
	index    *Index
	manifest *manifest
	source   *segment.Source
	segments []*Segment
	expires  bool // some segment has expiry times
	cost     Cost
	size     int64

	memo     atomic.Pointer[any]
	memoLock sync.Mutex
}

// openReader fetches the directories and deletion bitmaps that previous lacks, in one round trip.
func openReader(ctx context.Context, ix *Index, source *segment.Source, m *manifest, previous *Reader) (*Reader, error) {
	r := &Reader{index: ix, manifest: m, source: source, segments: make([]*Segment, len(m.entries))}
	f := segment.NewFetch(ctx, source)
	var unopened []segment.Info
	all, base := make([]Segment, len(m.entries)), uint32(0)
	for i := range m.entries {
		s := &all[i]
		s.entry, s.reader, s.Base = &m.entries[i], r, base
		s.inherit(previous.find(s.entry.id(), i))
		if s.Segment == nil {
			unopened = append(unopened, s.entry.Info)
		}
		if s.lacksBitmap() {
			f.WantBlob(s.entry.bitmap)
		}
		r.segments[i], base = s, base+uint32(s.entry.Docs)
		r.expires = r.expires || s.entry.firstHidden != 0
	}
	opened, err := segment.Open(f, unopened)
	if err != nil {
		return nil, err
	}
	for _, s := range r.segments {
		if s.Segment == nil {
			s.Segment, opened = opened[0], opened[1:]
		}
		if err := s.readDeletions(f); err != nil {
			return nil, err
		}
		r.size += s.size()
	}
	r.cost = f.Cost
	if previous != nil && previous.Version() < r.Version() {
		// What has been merged away would otherwise fill the cache in the end.
		for i, s := range previous.segments {
			if r.find(s.entry.id(), i) == nil {
				source.Cache.Drop(s.entry.id())
			}
		}
	}
	return r, nil
}

// find returns the segment with the id, or nil. It looks at position hint first.
func (r *Reader) find(id store.ObjectID, hint int) *Segment {
	if r == nil {
		return nil
	}
	for i := range r.segments {
		if s := r.segments[(hint+i)%len(r.segments)]; s.entry.id() == id {
			return s
		}
	}
	return nil
}

// Schema returns the index's fields.
func (r *Reader) Schema() *schema.Schema { return r.manifest.schema }

// Version numbers the commit that the snapshot shows. It is 0 if the index was never written to.
func (r *Reader) Version() int64 { return r.manifest.version }

// Exists reports whether the index had been created, and not dropped.
func (r *Reader) Exists() bool { return r.manifest.exists }

// Source returns where the segments' rows come from.
func (r *Reader) Source() *segment.Source { return r.source }

// Cost returns what opening the snapshot took, whoever opened it. Index.Read has the caller's own.
func (r *Reader) Cost() Cost { return r.cost }

// Segments returns the segments, in the order of their documents. The caller must not change the slice.
func (r *Reader) Segments() []*Segment { return r.segments }

// Now returns the time to give Segment.Visible. It is zero, and free, if no document can expire.
func (r *Reader) Now() time.Time {
	if !r.expires {
		return time.Time{}
	}
	return r.index.catalog.options.Clock()
}

// Memo returns the one value that is kept with the snapshot, which the first caller builds.
func (r *Reader) Memo(build func() any) any {
	if value := r.memo.Load(); value != nil {
		return *value
	}
	r.memoLock.Lock()
	defer r.memoLock.Unlock()
	if r.memo.Load() == nil {
		r.memo.Store(new(build()))
	}
	return *r.memo.Load()
}

// Explain turns ErrCorrupt into ErrSnapshotExpired if a sweep may have taken the snapshot's rows.
// It returns any other error as it is.
func (r *Reader) Explain(err error) error { return r.index.explain(r.manifest, err) }

func (ix *Index) explain(m *manifest, err error) error {
	if err == nil || !errors.Is(err, ErrCorrupt) {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), explainTimeout)
	defer cancel()
	current, loadErr := ix.load(ctx)
	if loadErr != nil || current.fence < m.nextStamp() {
		return err
	}
	listed := current.objects()
	for object := range m.objects() {
		if !listed[object] {
			return fmt.Errorf("index %q at version %d: %w", ix.name, m.version, ErrSnapshotExpired)
		}
	}
	return err
}

// Count returns the number of visible documents.
func (r *Reader) Count(ctx context.Context) (total int, err error) {
	f, now := segment.NewFetch(ctx, r.source), r.Now()
	for _, s := range r.segments {
		_, count, err := s.Visible(f, now)
		if err != nil {
			return 0, r.Explain(err)
		}
		total += count
	}
	return total, nil
}
