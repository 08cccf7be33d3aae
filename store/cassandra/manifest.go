package cassandra

import (
	"context"
	"fmt"
	"iter"

	"github.com/gocql/gocql"

	"github.com/lucandra/lucandra/store"
)

// At the largest manifest size a page is still half of the largest frame.
const manifestsPerPage = 32

// Manifest implements store.Store with a read at quorum. It finds every acknowledged swap. A swap
// that is not yet acknowledged may show, and then not show, but its version never gets other data.
func (s *Store) Manifest(ctx context.Context, index string) (store.Manifest, error) {
	if err := store.CheckIndexName(index); err != nil {
		return store.Manifest{}, err
	}
	manifest := store.Manifest{Index: index}
	query := func() *gocql.Query { return s.session.Query(s.selectManifest, index) }
	err := s.selectOne(ctx, query, &manifest.Version, &manifest.Data)
	return manifest, failure("read the manifest", index, err)
}

// Swap implements store.Store with one lightweight transaction, which it never repeats.
func (s *Store) Swap(ctx context.Context, index string, version int64, data []byte) (applied bool, err error) {
	if err := store.CheckManifest(index, data); err != nil {
		return false, err
	}
	// A refusal comes with the columns that were compared, which nil passes over.
	swap := func(query *gocql.Query, compared ...any) error {
		return s.session.Once(ctx, func() (err error) {
			applied, err = query.WithContext(ctx).ScanCAS(compared...)
			return err
		})
	}
	if version == 0 {
		err = s.withTables(ctx, func() error { return swap(s.session.Query(s.insertManifest, index, blob(data)), nil, nil, nil) })
	} else {
		err = ignoreMissing(swap(s.session.Query(s.updateManifest, version+1, blob(data), index, version), nil))
	}
	return applied, failure("swap the manifest", index, err)
}

// Manifests implements store.Store, in token order.
func (s *Store) Manifests(ctx context.Context) iter.Seq2[store.Manifest, error] {
	query := func() *gocql.Query { return s.session.Query(s.selectManifests).PageSize(manifestsPerPage) }
	return func(yield func(store.Manifest, error) bool) {
		var page []store.Manifest
		scan := func(rows *gocql.Iter) {
			page = page[:0]
			for m := (store.Manifest{}); rows.Scan(&m.Index, &m.Version, &m.Data); m.Data = nil {
				page = append(page, m)
			}
		}
		for state, more := []byte(nil), true; more; more = len(state) > 0 {
			var err error
			if state, err = s.selectPage(ctx, query, state, scan); err != nil {
				yield(store.Manifest{}, fmt.Errorf("list indexes: %w", err))
				return
			}
			for _, manifest := range page {
				if !yield(manifest, nil) {
					return
				}
			}
		}
	}
}
