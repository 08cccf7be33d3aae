package lucandra

import (
	"context"

	"github.com/lucandra/lucandra/index"
	"github.com/lucandra/lucandra/schema"
)

// Index is a handle on one index. It holds no resources, so make one whenever it is needed.
type Index struct {
	db    *DB
	index *index.Index
}

// Name returns the index's name.
func (ix *Index) Name() string { return ix.index.Name() }

// Exists reports whether the index has been created or written to, and not dropped since.
func (ix *Index) Exists(ctx context.Context) (bool, error) { return ix.index.Exists(ctx) }

// Create makes an empty index with these declared fields, or fails with ErrExists. An index needs no
// creating before it is written to.
func (ix *Index) Create(ctx context.Context, fields map[string]schema.Type) error {
	return ix.index.Create(ctx, fields)
}

// Declare gives fields their types, and creates the index if need be. It fails with ErrConflict if a
// field has another type, or has values that the type would have indexed differently.
func (ix *Index) Declare(ctx context.Context, fields map[string]schema.Type) error {
	return ix.index.Declare(ctx, fields)
}

// Reindex rebuilds the index with new types for these fields and swaps it in atomically, keeping the
// writes made meanwhile. The type schema.Inferred removes a declaration.
func (ix *Index) Reindex(ctx context.Context, fields map[string]schema.Type, progress ...Progress) error {
	return ix.index.Reindex(ctx, fields, progress...)
}

// Stats describes the index's documents, fields and segments.
func (ix *Index) Stats(ctx context.Context) (Stats, error) { return ix.index.Stats(ctx) }

// Merge rewrites the index as one segment, without its deleted documents. Writers merge by
// themselves, so this is only for the last bit of speed on an index that has stopped changing.
func (ix *Index) Merge(ctx context.Context, progress ...Progress) error {
	return ix.index.Merge(ctx, progress...)
}

// Check reads every row from the store and verifies every cross-reference. Damage gives ErrCorrupt.
func (ix *Index) Check(ctx context.Context, progress ...Progress) error {
	return ix.index.Check(ctx, progress...)
}

// GC frees the space of data whose grace period is over. Writers do the same as they go.
func (ix *Index) GC(ctx context.Context) error { return ix.index.GC(ctx) }

// Drop removes the index and frees its space at once. An index that does not exist is no error.
func (ix *Index) Drop(ctx context.Context) error { return ix.index.Drop(ctx) }
