package cassandra

import (
	"cmp"
	"context"
	"sync"

	"github.com/gocql/gocql"

	"github.com/lucandra/lucandra/store"
)

const (
	bytesPerBatch = 2 * store.MaxRowSize
	// For all the writers of a store. A node lets one client address have a fortieth of its heap.
	bytesInFlight = 8 << 20
	// What a batch counts for at least, which bounds the number of batches in flight too.
	leastBatchWeight = 64 << 10
)

var batchBuffers = sync.Pool{New: func() any { return new([bytesPerBatch]byte) }}

// writer gathers neighbouring rows of one partition into a batch, and sends it while it gathers the next.
type writer struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	store  *Store
	index  string
	object store.ObjectID
	rows   uint32
	batch  batch
	sent   sync.WaitGroup
}

type batch struct {
	part    int
	entries []gocql.BatchEntry
	buffer  *[bytesPerBatch]byte
	size    int
}

// Create implements store.Store. The context governs the writer until Finish.
func (s *Store) Create(ctx context.Context, index string, object store.ObjectID) (store.ObjectWriter, error) {
	if err := cmp.Or(ctx.Err(), store.CheckIndexName(index)); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	return &writer{ctx: ctx, cancel: cancel, store: s, index: index, object: object}, nil
}

func (w *writer) Write(key store.Key, data []byte) error {
	if err := store.CheckRow(w.rows, key, data); err != nil {
		return err
	}
	b, part := &w.batch, w.object.Part(key.Row)
	if part != b.part || len(b.entries) == statementsPerBatch || b.size+len(data) > bytesPerBatch {
		w.send()
	}
	if err := w.err(); err != nil {
		return err
	}
	if b.buffer == nil {
		b.part, b.buffer = part, batchBuffers.Get().(*[bytesPerBatch]byte)
	}
	kept := append(b.buffer[b.size:b.size], data...)
	b.size += len(data)
	b.entries = append(b.entries, gocql.BatchEntry{
		Stmt: w.store.insertRow,
		Args: []any{w.index, w.object[:], part, key.Field, key.Term, int32(key.Row), kept},
	})
	w.rows++
	return nil
}

// send starts the gathered batch once there is room for it. A failure cancels the writer.
func (w *writer) send() {
	b, s := w.batch, w.store
	w.batch = batch{}
	weight := int64(max(b.size, leastBatchWeight))
	if len(b.entries) == 0 || s.inFlight.Acquire(w.ctx, weight) != nil {
		return
	}
	w.sent.Go(func() {
		defer s.inFlight.Release(weight)
		defer batchBuffers.Put(b.buffer)
		if err := s.withTables(w.ctx, func() error { return s.writeBatch(w.ctx, b.entries) }); err != nil {
			w.cancel(err)
		}
	})
}

func (w *writer) err() error { return failure("write rows", w.index, context.Cause(w.ctx)) }

func (w *writer) Finish() error {
	defer w.Abort()
	w.send()
	w.sent.Wait()
	return w.err()
}

func (w *writer) Abort() {
	w.cancel(nil)
	w.sent.Wait()
}
