package index

import (
	"context"

	"github.com/lucandra/lucandra/internal/segment"
)

// DeleteSelected deletes, in one commit, the documents that the selection gives at that commit. The
// selection also sees expired documents, which by other clocks may still be visible; they are not counted.
func (ix *Index) DeleteSelected(ctx context.Context, selection Selection) (deleted int, err error) {
	apply := func(e *edit) error {
		deleted = 0
		if err := e.open(); err != nil {
			return err
		}
		r, err := e.reader.withExpired(ctx)
		if err != nil {
			return err
		}
		var l *listing
		var found *records
		now := ix.catalog.now()
		return selection(ctx, r, func(s *Segment, docs []uint32) (err error) {
			if l == nil || l.id() != s.entry.id() {
				l = e.listingOf(s.entry.id())
				if found, err = s.records(e.fetch, segment.Version, segment.Expiry); err != nil {
					return err
				}
			}
			for _, doc := range docs {
				if held := found.of(doc); e.erase(l, doc, held.version) && held.visible(now) {
					deleted++
				}
			}
			return nil
		})
	}
	if _, err := ix.transact(ctx, apply); err != nil {
		return 0, err
	}
	return deleted, nil
}

// withExpired returns the same snapshot with its expired documents visible.
func (r *Reader) withExpired(ctx context.Context) (*Reader, error) {
	if !r.expires {
		return r, nil
	}
	all, err := openReader(ctx, r.index, r.source, r.manifest, r)
	if err != nil {
		return nil, err
	}
	for _, s := range all.segments {
		s.timeless = true
	}
	return all, nil
}
