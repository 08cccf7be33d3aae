package local

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"os"

	"github.com/lucandra/lucandra/store"
)

const (
	// Rows pass through a buffer of this size, except in objects of a single part.
	largeBuffer    = 512 << 10
	smallBuffer    = 64 << 10
	writeBackEvery = 4 << 20
)

// writer writes an object under its final name, so that Delete finds it unfinished too.
type writer struct {
	ctx         context.Context
	index       string
	object      store.ObjectID
	folder      string
	file        *os.File // nil once finished or aborted
	buffer      *bufio.Writer
	offsets     []byte
	key         []byte
	size        int64
	writtenBack int64
}

// Create implements store.Store. The context governs the writer until Finish.
func (s *Store) Create(ctx context.Context, index string, object store.ObjectID) (store.ObjectWriter, error) {
	if err := cmp.Or(ctx.Err(), store.CheckIndexName(index)); err != nil {
		return nil, err
	}
	p := s.place(index)
	file, err := s.create(p, p.object(object), os.O_EXCL)
	w := &writer{ctx: ctx, index: index, object: object, folder: p.folder, file: file}
	if err != nil {
		return nil, w.explain(err)
	}
	size := largeBuffer
	if object.Parts() == 1 {
		size = smallBuffer
	}
	w.buffer = bufio.NewWriterSize(file, size)
	return w, nil
}

func (w *writer) Write(key store.Key, data []byte) error {
	if err := cmp.Or(w.ctx.Err(), store.CheckRow(w.rows(), key, data)); err != nil {
		return err
	}
	w.offsets = binary.LittleEndian.AppendUint64(w.offsets, uint64(w.size))
	w.key = appendKey(w.key[:0], key)
	_, _ = w.buffer.Write(w.key) // The buffer keeps its first error.
	_, err := w.buffer.Write(data)
	w.size += int64(len(w.key) + len(data))
	if err == nil && w.size-w.writtenBack >= writeBackEvery {
		startWriteBack(w.file)
		w.writtenBack = w.size
	}
	return w.explain(err)
}

func (w *writer) rows() uint32 { return uint32(len(w.offsets) / offsetSize) }

func (w *writer) Finish() error {
	defer w.Abort()
	rows := w.rows()
	tail := binary.LittleEndian.AppendUint64(w.offsets, uint64(w.size))
	_, _ = w.buffer.Write(append(binary.LittleEndian.AppendUint32(tail, rows), w.object[:]...))
	if err := cmp.Or(w.ctx.Err(), w.buffer.Flush()); err != nil {
		return w.explain(err)
	}
	if err := cmp.Or(syncAndClose(w.file), ignoreAbsent(syncFolder(w.folder))); err != nil {
		return w.explain(err)
	}
	w.file = nil
	return nil
}

// Abort gives the space back at once, which matters most when the disk is full.
func (w *writer) Abort() {
	if w.file != nil {
		_ = w.file.Close()
		_ = os.Remove(w.file.Name())
		w.file = nil
	}
}

func (w *writer) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("write rows of index %q: %w", w.index, err)
}
