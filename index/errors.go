package index

import (
	"errors"

	"github.com/lucandra/lucandra/store"
)

// Errors to test for with errors.Is.
var (
	// ErrNotFound means that no visible document has the id.
	ErrNotFound = errors.New("not found")
	// ErrExists means that Create found the index already there.
	ErrExists = errors.New("already exists")
	// ErrConflict means that a precondition failed, or that a field already has another type.
	ErrConflict = errors.New("conflict")
	// ErrCorrupt means that stored data is missing or damaged.
	ErrCorrupt = store.ErrCorrupt
	// ErrUnknownOutcome means that a write was either committed whole or not at all, and that the
	// store could not say which. After any other error, nothing was committed.
	ErrUnknownOutcome = errors.New("the write may or may not have been stored")
	// ErrSnapshotExpired means that a snapshot's segments have been swept.
	ErrSnapshotExpired = errors.New("the snapshot has outlived the grace period, or its index was dropped; take a new one")
	// ErrOvertaken means that a sweep or a drop may have removed what a writer had yet to commit.
	ErrOvertaken = errors.New("the index was dropped, or this writer stalled for longer than the grace period; nothing was committed, so run it again")
	// ErrNewerFormat means that a later version of Lucandra wrote the index.
	ErrNewerFormat = errors.New("the index is in a newer format")
	// ErrClosed means that the database or the writer has been closed.
	ErrClosed = errors.New("already closed")
)

// marked is an error that also matches a sentinel which its message does not repeat.
type marked struct {
	error
	sentinel error
}

func (m marked) Unwrap() []error { return []error{m.error, m.sentinel} }
