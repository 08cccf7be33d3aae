package lucandra

import (
	"github.com/lucandra/lucandra/index"
	"github.com/lucandra/lucandra/schema"
	"github.com/lucandra/lucandra/search"
)

// Types of the packages below, so that most programs need only this one.
type (
	// Document is a JSON object with its id.
	Document = schema.Document
	// Request is one search.
	Request = search.Request
	// Result is the answer to a search.
	Result = search.Result
	// Hit is one matching document.
	Hit = search.Hit
	// Op is one write of a batch.
	Op = index.Op
	// Condition is what must hold for an Op to apply.
	Condition = index.Condition
	// Outcome says what became of an Op.
	Outcome = index.Outcome
	// Writer streams any number of documents into one commit.
	Writer = index.Writer
	// WriterOptions configure a Writer.
	WriterOptions = index.WriterOptions
	// Summary counts what a Writer did.
	Summary = index.Summary
	// Stats describes an index.
	Stats = index.Stats
	// Progress is told how much of a long job is done.
	Progress = index.Progress
)

// Errors to test for with errors.Is. Package index describes them.
var (
	ErrNotFound        = index.ErrNotFound
	ErrExists          = index.ErrExists
	ErrConflict        = index.ErrConflict
	ErrCorrupt         = index.ErrCorrupt
	ErrUnknownOutcome  = index.ErrUnknownOutcome
	ErrSnapshotExpired = index.ErrSnapshotExpired
	ErrOvertaken       = index.ErrOvertaken
	ErrNewerFormat     = index.ErrNewerFormat
	ErrClosed          = index.ErrClosed
)
