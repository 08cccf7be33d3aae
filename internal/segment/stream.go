package segment

import (
	"encoding/binary"

	"github.com/lucandra/lucandra/store"
)

// stream is a run of bytes, cut into rows or, if it is short, embedded in the directory.
type stream struct {
	object   store.ObjectID
	name     string
	size     int
	embedded []byte
	// rows is nil for a blob, whose rows are numbered on from firstRow.
	rows     []rowLabel
	firstRow uint32
	// transient rows are not cached, because what is decoded from them is.
	transient bool
}

type rowLabel struct {
	row  uint32
	term string
}

// span is a part of a stream.
type span struct{ from, to int }

func (s *stream) all() span { return span{0, s.size} }

func (s *stream) ref(i int) store.RowRef {
	if s.rows == nil {
		return store.RowRef{Object: s.object, Key: store.Key{Row: s.firstRow + uint32(i), Field: s.name}}
	}
	return store.RowRef{Object: s.object, Key: store.Key{Row: s.rows[i].row, Field: s.name, Term: s.rows[i].term}}
}

func (b Blob) stream() *stream {
	return &stream{object: b.Object, name: blobField, size: b.Size, firstRow: b.Row, transient: true}
}

// streamName is the Field of a stream's row keys.
func streamName(role, field string) string {
	name := role + ":" + field
	return name[:min(len(name), store.MaxKeyPart)]
}

func (d *decoder) stream(object store.ObjectID, name string) stream {
	header := d.int(1 << 50)
	s := stream{object: object, name: name, size: header >> 1}
	if header&1 == 0 {
		s.embedded = d.bytes(s.size)
		return s
	}
	s.rows = make([]rowLabel, d.fits((s.size+rowSize-1)/rowSize, 1))
	var row uint32
	for i := range s.rows {
		row += d.uint32()
		s.rows[i] = rowLabel{row, d.string(labelSize)}
	}
	if len(s.rows) == 0 {
		d.fail()
	}
	return s
}

// streamWriter cuts a stream into rows. While it has nowhere to write them, it holds them.
type streamWriter struct {
	name string
	out  *rowWriter
	size int
	// label is the first term of the block being written, and goes into the key of a row begun now.
	label   string
	held    []heldRow
	spare   [][]byte
	table   []byte
	lastRow uint32
}

type heldRow struct {
	label string
	data  []byte
}

func (s *streamWriter) write(data []byte) {
	s.size += len(data)
	for len(data) > 0 {
		if len(s.held) == 0 || len(s.held[len(s.held)-1].data) == rowSize {
			s.startRow()
		}
		row := &s.held[len(s.held)-1]
		n := min(len(data), rowSize-len(row.data))
		row.data, data = append(row.data, data[:n]...), data[n:]
	}
}

func (s *streamWriter) startRow() {
	var buffer []byte
	first := len(s.held) == 0 && len(s.table) == 0
	if s.out != nil {
		s.drain()
	}
	if last := len(s.spare) - 1; last >= 0 {
		buffer, s.spare = s.spare[last], s.spare[:last]
	} else if !first {
		buffer = make([]byte, 0, rowSize+checksumSize)
	}
	s.held = append(s.held, heldRow{s.label, buffer})
}

func (s *streamWriter) drain() {
	for _, row := range s.held {
		key := s.out.write(s.name, row.label, row.data)
		s.table = appendString(appendInt(s.table, int(key.Row-s.lastRow)), row.label)
		s.lastRow = key.Row
	}
	s.release()
}

func (s *streamWriter) release() {
	for _, row := range s.held {
		s.spare = append(s.spare, row.data[:0])
	}
	s.held = s.held[:0]
}

// finish appends the stream's entry to a directory and leaves the writer empty.
func (s *streamWriter) finish(directory []byte, embedLimit int) []byte {
	if s.out == nil || s.size <= embedLimit {
		directory = binary.AppendUvarint(directory, uint64(s.size)<<1)
		for _, row := range s.held {
			directory = append(directory, row.data...)
		}
		s.release()
	} else {
		s.drain()
		directory = append(binary.AppendUvarint(directory, uint64(s.size)<<1|1), s.table...)
	}
	*s = streamWriter{held: s.held, spare: s.spare, table: s.table[:0]}
	return directory
}
