// Package store is the small interface between an index and the place where it lives.
//
// A store holds, for each index, one manifest that changes by compare-and-swap, immutable objects
// made of rows, and the candidates that tell a sweep which objects might be garbage. It gives no
// meaning to any of their bytes.
package store

import (
	"context"
	"errors"
	"iter"
)

// Limits that every store can keep.
const (
	MaxRowSize      = 256 << 10
	MaxManifestSize = 256 << 10
	MaxIndexName    = 255 // bytes
)

// ErrCorrupt marks stored data that is missing or damaged.
var ErrCorrupt = errors.New("damaged index")

// Store is safe for concurrent use, also by several processes. Reads create nothing: to them a
// store that was never written to is empty. Index names are users' text.
type Store interface {
	// Manifest returns the index's latest manifest, or version 0 if it has none.
	Manifest(ctx context.Context, index string) (Manifest, error)
	// Swap installs data as version+1 if the manifest is still at version, where 0 means absent.
	// After an error the swap may have been applied, or may be applied later.
	Swap(ctx context.Context, index string, version int64, data []byte) (applied bool, err error)
	// Manifests yields every index that has a manifest, in an order of the store's choosing.
	Manifests(ctx context.Context) iter.Seq2[Manifest, error]

	// Create starts an object. An id is never used twice.
	Create(ctx context.Context, index string, object ObjectID) (ObjectWriter, error)
	// Read fetches rows in one round trip, leaving nil for each that is absent. The caller owns
	// the bytes. Only a read at Quorum is sure to find the rows of a finished object.
	Read(ctx context.Context, index string, rows []RowRef, level Level) ([][]byte, error)
	// Delete removes an object, whole or partly written. An absent object is no error.
	Delete(ctx context.Context, index string, object ObjectID) error

	// AddCandidates durably records that objects may become garbage.
	AddCandidates(ctx context.Context, index string, candidates []Candidate) error
	// Candidates returns all of the index's candidates.
	Candidates(ctx context.Context, index string) ([]Candidate, error)
	// RemoveCandidates removes exactly these candidates.
	RemoveCandidates(ctx context.Context, index string, candidates []Candidate) error

	Close() error
}

// Manifest is one version of the row that says what an index holds.
type Manifest struct {
	Index   string
	Version int64
	Data    []byte
}

// ObjectWriter takes an object's rows from one goroutine, numbered from 0 with no gaps.
type ObjectWriter interface {
	// Write adds a row. It does not keep data, and may return before the row is stored.
	Write(key Key, data []byte) error
	// Finish returns once every row is durable.
	Finish() error
	// Abort releases the writer. Rows may remain until Delete. After Finish it does nothing.
	Abort()
}

// Key names a row within an object.
type Key struct {
	// Row is the row's number, which is unique in the object.
	Row uint32
	// Field and Term say what the row holds. They are any bytes, up to MaxKeyPart each.
	Field, Term string
}

// MaxKeyPart is the longest Key.Field or Key.Term.
const MaxKeyPart = 128

// RowRef names a row within an index.
type RowRef struct {
	Object ObjectID
	Key    Key
}

// Level says how many replicas answer a read of rows.
type Level uint8

// The levels of a read.
const (
	AnyReplica Level = iota
	Quorum
)

// Candidate says that an object may be deleted once the fence reaches Stamp, unless it is listed.
type Candidate struct {
	Object ObjectID
	Stamp  int64
}
