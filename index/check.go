package index

import (
	"context"
	"errors"
	"fmt"

	"github.com/lucandra/lucandra/internal/cache"
	"github.com/lucandra/lucandra/internal/segment"
	"github.com/lucandra/lucandra/schema"
)

// checkCacheSize is the cache of a check, which trusts nothing that was read before it began.
const checkCacheSize = 32 << 20

// Check reads every row of the index from the store, and verifies each checksum and cross-reference.
// Damage gives ErrCorrupt.
func (ix *Index) Check(ctx context.Context, progress ...Progress) (err error) {
	for range maxReadAttempts {
		var s *state
		if s, err = ix.load(ctx); err != nil {
			return err
		}
		source := ix.source()
		source.Cache = cache.New(checkCacheSize)
		err = ix.check(ctx, source, s.manifest, &meter{watchers: progress, total: totalSize(s.entries)})
		if err = ix.explain(s.manifest, err); !errors.Is(err, ErrSnapshotExpired) {
			break
		}
	}
	return err
}

func (ix *Index) check(ctx context.Context, source *segment.Source, m *manifest, work *meter) error {
	r, err := openReader(ctx, ix, source, m, nil)
	if err != nil {
		return err
	}
	for _, s := range r.segments {
		if err := s.Check(segment.NewScan(ctx, source)); err != nil {
			return err
		}
		if err := s.checkAgainst(segment.NewScan(ctx, source), m); err != nil {
			return err
		}
		work.advance(s.entry.Size)
	}
	all := sideOf(r.segments)
	return segment.EachID(segment.NewScan(ctx, source), all.segments, func(id []byte, places []segment.Place) error {
		alive := 0
		for _, place := range places {
			if !all.dead[place.Segment].has(place.Doc) {
				alive++
			}
		}
		if alive > 1 {
			return fmt.Errorf("%w: %q has %d documents with the id %.80q", ErrCorrupt, ix.name, alive, id)
		}
		return nil
	})
}

// checkAgainst verifies what the manifest says of the segment.
func (s *Segment) checkAgainst(f *segment.Fetch, m *manifest) error {
	for _, field := range s.Fields() {
		known, _ := m.schema.Field(field.Name)
		builtIn := field.Name == schema.IDField || field.Name == schema.OriginField
		if !builtIn && !known.Kinds.Has(field.Kind) && known.Type != schema.Text {
			return s.damaged("has %s in the field %q, which the schema lacks", field.Kind, field.Name)
		}
	}
	found, err := s.records(f, allAttributes...)
	if err != nil {
		return err
	}
	for doc := range s.dead.complement(s.entry.Docs).without(nil) {
		switch held := found.of(doc); {
		case held.revision < 1 || held.revision > m.version:
			return s.damaged("has a document of revision %d at version %d", held.revision, m.version)
		case held.expiry != 0 && !s.hidesAt(max(held.expiry, 1)):
			return s.damaged("has a document that expires before the manifest says")
		}
	}
	return nil
}
