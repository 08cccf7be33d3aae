package index

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/lucandra/lucandra/schema"
)

const (
	// DefaultMemory is what a Writer's threads hold in all, unless WriterOptions.Memory says otherwise.
	DefaultMemory = 384 << 20
	// By default there are no more threads than can have minThreadMemory each.
	minThreadMemory = 32 << 20
	maxThreadMemory = 1 << 30 // keeps a segment within its limits
)

// WriterOptions configure a load. The zero value gives the defaults.
type WriterOptions struct {
	// Threads index documents; the default is one for each core. With one, documents keep their order.
	Threads int
	// Memory is the bytes that all threads together hold before they write segments.
	Memory int64
	// Fields are declared in the same commit.
	Fields map[string]schema.Type
	// OnBad gets each bad record's error, in input order and on the caller's goroutine. If it returns
	// nil the record is skipped. Without OnBad the first bad record fails the load.
	OnBad func(error) error
	// IfNotAfter is a version of the index: documents written after it are neither replaced nor
	// removed. Zero means no such limit, and a negative value stands for version 0.
	IfNotAfter int64
	// Sync is the Origin of the added documents. The commit also removes the other documents of that
	// origin. IfNotAfter then defaults to the version at which the Writer was made.
	Sync string
}

// budget returns the number of threads and the memory of each.
func (o WriterOptions) budget() (threads int, memory int64) {
	memory = cmp.Or(o.Memory, DefaultMemory)
	threads = cmp.Or(o.Threads, min(runtime.GOMAXPROCS(0), int(max(memory/minThreadMemory, 1))))
	return threads, min(memory/int64(threads), maxThreadMemory)
}

// Summary counts what a load did. Each document given to Add is Added, Replaced, Stale or Skipped.
type Summary struct {
	// Added documents had a new id. Replaced ones took the place of one in the index or in the load.
	Added, Replaced int
	// Deleted counts the documents that Delete and Sync removed.
	Deleted int
	// Skipped counts bad records.
	Skipped int
	// Stale documents lost to a higher or equal Version, or to a write after IfNotAfter.
	Stale int
}

// Writer streams any number of documents into one atomic commit, in bounded memory. Of the operations
// on an id the last wins, unless an earlier one has a higher or equal Version. A Writer is for one
// goroutine at a time, and ends with Commit or Abort. After an error every call returns that error.
type Writer struct {
	ctx         context.Context
	cancel      context.CancelFunc
	options     WriterOptions
	transaction *transaction
	pipeline    *pipeline
	document    schema.Document // in hand; a local one would be allocated for every call
	given       int             // documents
	err         error
	ended       bool
}

// Writer starts a load. The context governs all its work, up to Commit or Abort.
func (ix *Index) Writer(ctx context.Context, options WriterOptions) (*Writer, error) {
	if options.Threads < 0 || options.Memory < 0 {
		return nil, errors.New("a writer's threads and memory cannot be negative")
	}
	s, err := ix.load(ctx)
	if err != nil {
		return nil, err
	}
	fields, err := ix.catalog.schemaOf(s.manifest, options.Fields)
	if err != nil {
		return nil, err
	}
	if options.Sync != "" {
		options.IfNotAfter = cmp.Or(options.IfNotAfter, s.version, -1)
	}
	w := &Writer{options: options}
	w.ctx, w.cancel = context.WithCancel(ctx)
	w.transaction = ix.begin(w.ctx)
	w.pipeline = newPipeline(w.ctx, &w.transaction.lease, fields, options)
	return w, nil
}

// Add copies a document into the load. With several threads, its error may come from a later call.
func (w *Writer) Add(doc schema.Document) error {
	if w.err != nil {
		return w.err
	}
	w.given++
	if w.document = doc; w.options.Sync != "" {
		w.document.Origin = w.options.Sync
	}
	return w.fail(w.pipeline.push(&w.document, admit(&w.document)))
}

// Delete removes the document with the id, from the index or from earlier in the load.
func (w *Writer) Delete(id string) error {
	if w.err != nil || schema.CheckID(id) != nil {
		return w.err // No document has such an id.
	}
	w.document = schema.Document{ID: id}
	return w.fail(w.pipeline.push(&w.document, nil))
}

// Reject reports a record that the caller could not read. It is treated as a bad document at this
// point of the input, so an earlier bad document is still reported first.
func (w *Writer) Reject(bad error) error {
	if w.err != nil {
		return w.err
	}
	w.given++
	return w.fail(w.pipeline.push(&schema.Document{}, bad))
}

func (w *Writer) fail(err error) error {
	w.err = err
	return err
}

// Commit publishes the whole load, and ends the Writer. It creates the index even with no documents.
func (w *Writer) Commit(ctx context.Context) (Summary, error) {
	defer w.Abort()
	if err := cmp.Or(w.err, ctx.Err()); err != nil {
		return Summary{}, err
	}
	defer context.AfterFunc(ctx, w.cancel)()
	summary, err := w.commit()
	if errors.Is(err, context.Canceled) && !errors.Is(err, ErrUnknownOutcome) {
		err = cmp.Or(ctx.Err(), err)
	}
	return summary, w.fail(err)
}

func (w *Writer) commit() (Summary, error) {
	pieces, seen, err := w.pipeline.finish()
	if err != nil {
		return Summary{}, err
	}
	l, err := newLoad(w.ctx, w.transaction, w.options, pieces, seen)
	if err == nil {
		err = w.transaction.rehearse(w.ctx, l.apply)
	}
	if err == nil {
		_, err = w.transaction.commit(w.ctx, l.apply)
	}
	if isLostRow(err) {
		err = w.transaction.lease.explain(w.ctx, err)
	}
	if err != nil {
		return Summary{}, err
	}
	summary := l.summary
	summary.Skipped = w.pipeline.skipped
	summary.Added = w.given - summary.Skipped - summary.Replaced - summary.Stale
	return summary, nil
}

// Abort ends the Writer and deletes what it has stored. After Commit it does nothing.
func (w *Writer) Abort() {
	if w.ended {
		return
	}
	w.ended = true
	w.cancel()
	w.pipeline.stop()
	w.transaction.end(w.ctx)
	w.pipeline, w.err = nil, cmp.Or(w.err, fmt.Errorf("the writer is %w", ErrClosed))
}
