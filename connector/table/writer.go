package table

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/lucandra/lucandra/schema"
)

// Bounds on what a Writer has in flight. A larger document goes alone.
const (
	WritesInFlight = 512
	BytesInFlight  = 8 << 20
)

// maxDroppedNames bounds Summary.DroppedFields when the names are data.
const maxDroppedNames = 100

// Summary counts what a Writer was given.
type Summary struct {
	Written, Deleted int
	// Dropped is the number of values that had no column, and DroppedFields is their first 100 names.
	Dropped       int
	DroppedFields map[string]int
}

// Drop counts values that had no column, and returns the names that are new.
func (s *Summary) Drop(names []string) (fresh []string) {
	for _, name := range names {
		if s.DroppedFields == nil {
			s.DroppedFields = map[string]int{}
		}
		s.Dropped++
		if _, known := s.DroppedFields[name]; known || len(s.DroppedFields) < maxDroppedNames {
			if s.DroppedFields[name]++; !known {
				fresh = append(fresh, name)
			}
		}
	}
	return fresh
}

// Writer writes documents to a table, many at a time. Of two for one key, the later call wins. It is for
// one goroutine. Unlike a commit to an index, the writes are not atomic.
type Writer struct {
	table   *Table
	ctx     context.Context
	group   *errgroup.Group
	queue   chan queued
	stop    func()
	room    *semaphore.Weighted
	workers int
	latest  int64
	summary Summary
}

type queued struct {
	change    *Change
	timestamp int64
}

// NewWriter returns a Writer that works until ctx ends. It must be closed.
func (t *Table) NewWriter(ctx context.Context) (*Writer, error) {
	if err := t.CheckWritable(); err != nil {
		return nil, err
	}
	w := &Writer{table: t, queue: make(chan queued, WritesInFlight), room: semaphore.NewWeighted(BytesInFlight)}
	w.group, w.ctx = errgroup.WithContext(ctx)
	w.stop = sync.OnceFunc(func() { close(w.queue) })
	return w, nil
}

// Write queues a document, copying what it needs. Its expiry becomes the TTL. After a
// *schema.DocumentError the Writer goes on; any other error is that of an earlier write, and ends it.
func (w *Writer) Write(doc schema.Document) error {
	change, err := w.table.Convert(doc)
	if err != nil {
		return err
	}
	w.summary.Written++
	w.summary.Drop(change.Dropped)
	return w.enqueue(change)
}

// Delete queues the removal of a document's rows. Its errors are as those of Write.
func (w *Writer) Delete(id string) error {
	change, err := w.table.Deletion(id)
	if err != nil {
		return err
	}
	w.summary.Deleted++
	return w.enqueue(change)
}

func weight(change *Change) int64 { return int64(min(change.size, BytesInFlight)) }

func (w *Writer) enqueue(change *Change) error {
	if w.room.Acquire(w.ctx, weight(change)) != nil {
		return context.Cause(w.ctx)
	}
	if w.workers < WritesInFlight {
		w.workers++
		w.group.Go(w.work)
	}
	w.latest = max(time.Now().UnixMicro(), w.latest+1)
	select {
	case w.queue <- queued{change, w.latest}:
		return nil
	case <-w.ctx.Done():
		return context.Cause(w.ctx)
	}
}

func (w *Writer) work() error {
	// Every write waits on its context, and a shared one would make them all take one lock.
	ctx, cancel := context.WithCancel(w.ctx)
	defer cancel()
	for q := range w.queue {
		if err := w.table.apply(ctx, q.change, q.timestamp, false); err != nil {
			if _, refused := errors.AsType[*schema.DocumentError](err); refused {
				return errors.New("the server refused " + err.Error()) // Too late to pass over as one bad document.
			}
			return err
		}
		w.room.Release(weight(q.change))
	}
	return nil
}

// Close waits until every write is durable.
func (w *Writer) Close() (Summary, error) {
	w.stop()
	return w.summary, w.group.Wait()
}
