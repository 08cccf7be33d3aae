package local

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/lucandra/lucandra/store"
)

// An object file is its rows, each after its key; the offset of each row and of their end; the
// number of rows; and the object's id, which only a whole file ends with.
const (
	offsetSize = 8
	footerSize = 4 + len(store.ObjectID{})
)

func appendKey(dst []byte, key store.Key) []byte {
	return append(append(append(dst, byte(len(key.Field)), byte(len(key.Term))), key.Field...), key.Term...)
}

// copyRow returns nil for a row that is absent, has another key, or lies outside a damaged file.
func copyRow(file []byte, ref store.RowRef) (row []byte) {
	// Touching a mapping faults if the disk fails, or if the file has been cut short since.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if failure := recover(); failure != nil {
			if _, fault := failure.(interface{ Addr() uintptr }); !fault {
				panic(failure)
			}
			row = nil
		}
	}()
	footer := len(file) - footerSize
	if footer < 0 || !bytes.HasSuffix(file, ref.Object[:]) {
		return nil
	}
	rows := binary.LittleEndian.Uint32(file[footer:])
	table := int64(footer) - (int64(rows)+1)*offsetSize
	if table < 0 || ref.Key.Row >= rows {
		return nil
	}
	entry := file[table+int64(ref.Key.Row)*offsetSize:]
	start, end := binary.LittleEndian.Uint64(entry), binary.LittleEndian.Uint64(entry[offsetSize:])
	if start > end || end > uint64(table) {
		return nil
	}
	var key [2 + 2*store.MaxKeyPart]byte
	data, ok := bytes.CutPrefix(file[start:end], appendKey(key[:0], ref.Key))
	if !ok || len(data) > store.MaxRowSize {
		return nil
	}
	return bytes.Clone(data)
}

// Read implements store.Store. At Quorum it makes sure that each file is still the one it mapped.
func (s *Store) Read(ctx context.Context, index string, rows []store.RowRef, level store.Level) ([][]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	found := make([][]byte, len(rows))
	for i := 0; i < len(rows); {
		name := objectName{index, rows[i].Object}
		m := s.mappings.acquire(name, level == store.Quorum)
		if m == nil {
			var err error
			if m, err = s.mappings.open(name, s.place(index).object(name.id)); err != nil {
				return nil, fmt.Errorf("read rows of index %q: %w", index, err)
			}
		}
		for ; i < len(rows) && rows[i].Object == name.id; i++ {
			found[i] = copyRow(m.data, rows[i])
			s.mappings.count(len(found[i]))
		}
		m.release()
	}
	return found, nil
}

// Delete implements store.Store.
func (s *Store) Delete(ctx context.Context, index string, object store.ObjectID) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	p := s.place(index)
	s.mappings.forget(objectName{index, object})
	// The manifest that stopped listing the object may be visible and not yet durable.
	err := syncFolder(p.shardFolder)
	if err == nil {
		err = os.Remove(p.object(object))
	}
	if ignoreAbsent(err) != nil {
		return fmt.Errorf("delete an object of index %q: %w", index, err)
	}
	return nil
}
