package segment

import (
	"encoding/binary"
	"hash/crc32"
	"slices"

	"github.com/lucandra/lucandra/store"
)

const (
	checksumSize = 4
	// rowSize is the payload of every row but the last of a stream.
	rowSize = 32<<10 - checksumSize
	// labelSize is the most of a term that goes into a row's key.
	labelSize = 32
	blobField = "blob"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// checksum also depends on where the row belongs, so that a misplaced row counts as damaged.
func checksum(object store.ObjectID, row uint32, payload []byte) uint32 {
	return crc32.Update(binary.LittleEndian.Uint32(object[:])+row, castagnoli, payload)
}

// unseal returns a stored row's payload if it has the right size and checksum.
func unseal(ref store.RowRef, data []byte, size int) ([]byte, bool) {
	if len(data) != size+checksumSize {
		return nil, false
	}
	return data[:size:size], binary.LittleEndian.Uint32(data[size:]) == checksum(ref.Object, ref.Key.Row, data[:size])
}

// rowWriter numbers and seals the rows of one object. Its first error sticks.
type rowWriter struct {
	out     store.ObjectWriter
	object  store.ObjectID
	next    uint32
	size    int64
	err     error
	scratch []byte
}

// write may append to payload.
func (w *rowWriter) write(field, label string, payload []byte) store.Key {
	key := store.Key{Row: w.next, Field: field, Term: label}
	w.next++
	if w.err == nil {
		sealed := binary.LittleEndian.AppendUint32(payload, checksum(w.object, key.Row, payload))
		w.size += int64(len(sealed))
		w.err = w.out.Write(key, sealed)
	}
	return key
}

// Blob locates bytes that are kept in consecutive rows.
type Blob struct {
	Object store.ObjectID
	Row    uint32
	Size   int
}

// WriteBlob writes data as the whole of an object. The caller finishes w.
func WriteBlob(w store.ObjectWriter, object store.ObjectID, data []byte) (Blob, error) {
	rows := rowWriter{out: w, object: object}
	blob := rows.blob(data)
	return blob, rows.err
}

func (w *rowWriter) blob(data []byte) Blob {
	blob := Blob{Object: w.object, Row: w.next, Size: len(data)}
	for len(data) > 0 {
		n := min(len(data), rowSize)
		w.scratch = append(slices.Grow(w.scratch[:0], n+checksumSize), data[:n]...)
		w.write(blobField, "", w.scratch)
		data = data[n:]
	}
	return blob
}
