package index

import (
	"context"
	"errors"

	"github.com/lucandra/lucandra/internal/segment"
)

// maxReadAttempts bounds how often a read starts again because sweeps overtake it.
const maxReadAttempts = 5

// Cost counts what was read from the store.
type Cost = segment.Cost

// Index is a handle on one index. It holds nothing but the name.
type Index struct {
	catalog *Catalog
	name    string
}

// Name returns the index's name.
func (ix *Index) Name() string { return ix.name }

// Exists reports whether the index has been created or written to, and not dropped since.
func (ix *Index) Exists(ctx context.Context) (bool, error) {
	s, err := ix.load(ctx)
	return err == nil && s.exists, err
}

// Reader returns a snapshot that has every write acknowledged before the call, unless the catalog
// allows staleness. An index that does not exist is empty.
func (ix *Index) Reader(ctx context.Context) (reader *Reader, err error) {
	_, err = ix.Read(ctx, func(r *Reader) error {
		reader = r
		return nil
	})
	return reader, err
}

// Read calls use with a snapshot, as Reader gives it. If a row turns out to be missing or damaged it
// reloads the manifest and calls use again. The cost is that of getting the snapshots.
func (ix *Index) Read(ctx context.Context, use func(*Reader) error) (cost Cost, err error) {
	s := ix.within(ix.catalog.options.Staleness)
	failed := int64(-1)
	for range maxReadAttempts {
		if s == nil {
			if s, err = ix.load(ctx); err != nil {
				return cost, err
			}
			addCost(&cost, Cost{Rows: 1, Bytes: len(s.data), RoundTrips: 1})
		}
		var r *Reader
		if r, err = ix.open(ctx, s, &cost); err == nil {
			err = use(r)
		}
		if !isLostRow(err) || s.version == failed {
			break
		}
		failed, s = s.version, nil
	}
	return cost, err
}

func isLostRow(err error) bool {
	return err != nil && (errors.Is(err, ErrCorrupt) || errors.Is(err, ErrSnapshotExpired))
}

func (ix *Index) source() *segment.Source {
	return &segment.Source{Store: ix.catalog.store, Index: ix.name, Cache: ix.catalog.cache}
}
