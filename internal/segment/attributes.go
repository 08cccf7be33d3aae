package segment

import (
	"encoding/binary"
	"time"
)

// An attribute stream is runs of equal values, each a length and the zigzag of the value's change.
// It is empty if every value is 0.

// Attribute is a number that every document has.
type Attribute int

const (
	// Revision is the version of the index that wrote a document, or 0 for the one that listed its segment.
	Revision Attribute = iota
	// Version is the caller's version.
	Version
	// Expiry is in Unix milliseconds, or 0 for never. A tombstone has minus the time until which it is kept.
	Expiry
	attributeCount
)

const attributeStream = "attribute"

// HasAttribute reports, with no read, whether any document's value is not 0.
func (s *Segment) HasAttribute(a Attribute) bool { return s.attributes[a].size > 0 }

// WantAttribute adds an attribute to the next round trip.
func (s *Segment) WantAttribute(f *Fetch, a Attribute) {
	if s.HasAttribute(a) && !f.has(pieceKey(s.object(), attributePiece, 0, int(a))) {
		f.want(&s.attributes[a], s.attributes[a].all())
	}
}

// Attribute returns each document's value, or nil if all are 0. They must not be changed.
func (s *Segment) Attribute(f *Fetch, a Attribute) ([]int64, error) {
	if !s.HasAttribute(a) {
		return nil, nil
	}
	return cached(f, pieceKey(s.object(), attributePiece, 0, int(a)), func() ([]int64, int64, error) {
		data, err := f.read(&s.attributes[a], s.attributes[a].all())
		if err != nil {
			return nil, 0, err
		}
		d := decoder{data: data}
		values := make([]int64, 0, s.Docs())
		var value int64
		for len(d.data) > 0 {
			run, code := d.int(s.Docs()-len(values)), d.uint64()
			value += int64(code>>1) ^ -int64(code&1)
			for range run {
				values = append(values, value)
			}
		}
		if d.bad || len(values) != s.Docs() {
			return nil, 0, f.corrupt(s.object(), attributeStream)
		}
		return values, int64(8 * len(values)), nil
	})
}

type attributeWriter struct {
	data            []byte
	value, previous int64
	run             int
}

func (w *attributeWriter) add(value int64) {
	if value != w.value {
		w.endRun()
		w.value = value
	}
	w.run++
}

func (w *attributeWriter) endRun() {
	if w.run > 0 {
		w.data = binary.AppendVarint(appendInt(w.data, w.run), w.value-w.previous)
		w.previous, w.run = w.value, 0
	}
}

// finish returns the stream and leaves the writer empty.
func (w *attributeWriter) finish() []byte {
	if w.value != 0 || len(w.data) > 0 {
		w.endRun()
	}
	data := w.data
	*w = attributeWriter{}
	return data
}

// ExpiryOf returns a time as the Expiry attribute keeps it, where 0 means never.
func ExpiryOf(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return max(t.UnixMilli(), 1)
}
