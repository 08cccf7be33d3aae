package segment

import (
	"math"

	"github.com/lucandra/lucandra/internal/bm25"
	"github.com/lucandra/lucandra/internal/kernel"
)

// For words, the values stream has each document's number of tokens. The layout stream has each
// document's number of values, and then each value's width in positions; a lone value's is the
// zigzag of its difference from the number of tokens. One unused position follows every value.

// shape says how many tokens and values each document has in a field.
type shape struct {
	lengths, values []uint32 // by document
	widths          []uint32 // by value
}

func (s *shape) reset() { s.lengths, s.values, s.widths = s.lengths[:0], s.values[:0], s.widths[:0] }

// pad adds documents with no value until there are so many.
func (s *shape) pad(docs int) {
	for len(s.lengths) < docs {
		s.lengths, s.values = append(s.lengths, 0), append(s.values, 0)
	}
}

// recodeLoneWidths replaces the width of each document's only value.
func (s *shape) recodeLoneWidths(code func(width, length uint32) uint32) {
	at := 0
	for doc, count := range s.values {
		if count == 1 {
			s.widths[at] = code(s.widths[at], s.lengths[doc])
		}
		at += int(count)
	}
}

func (fd *Field) readLengths(f *Fetch) ([]uint32, error) {
	d, err := fd.readAll(f, valuesStream)
	lengths := d.packed(nil, fd.segmentDocs)
	if err == nil && !d.done() {
		err = fd.corrupt(f, valuesStream)
	}
	return lengths, err
}

func (fd *Field) readShape(f *Fetch) (*shape, error) {
	f.want(&fd.streams[layoutStream], fd.streams[layoutStream].all())
	lengths, err := fd.readLengths(f)
	if err != nil {
		return nil, err
	}
	d, err := fd.readAll(f, layoutStream)
	if err != nil {
		return nil, err
	}
	s := &shape{lengths: lengths, values: d.packed(nil, fd.segmentDocs)}
	total := 0
	for _, count := range s.values {
		total += int(count)
	}
	if s.widths = d.packed(nil, total); !d.done() {
		return nil, fd.corrupt(f, layoutStream)
	}
	s.recodeLoneWidths(kernel.UnZigZag)
	return s, nil
}

// Norms returns each document's length, as bm25.Norm rounds it.
func (fd *Field) Norms(f *Fetch) ([]uint8, error) {
	return cached(f, fd.key(lengthsPiece, 0), func() ([]uint8, int64, error) {
		d, err := fd.readAll(f, valuesStream)
		if err != nil {
			return nil, 0, err
		}
		norms := make([]uint8, d.fits(fd.segmentDocs, kernel.GroupSize))
		var lengths []uint32
		for rest := norms; len(rest) > 0 && !d.bad; rest = rest[len(lengths):] {
			lengths = d.packed(lengths[:0], min(len(rest), 32*kernel.GroupSize))
			bm25.Norms(rest, lengths)
		}
		if !d.done() {
			return nil, 0, fd.corrupt(f, valuesStream)
		}
		return norms, int64(len(norms)), nil
	})
}

// Layout places all the tokens of a field in one line, so that a position is a single number, an
// offset, and a phrase is an intersection of shifted sets.
type Layout struct {
	// DocStarts has each document's first offset, and one more for the end.
	DocStarts []uint32
	// Values has each value's first offset, and one more for the end. A document with no value takes
	// up one that is empty.
	Values kernel.Set
	// ValueDocs has each value's document. It is nil if no document has two, and the numbers are equal.
	ValueDocs []uint32
	// Present says which documents have a value, even one with no tokens.
	Present kernel.Bitmap
}

// Size returns the number of offsets.
func (l *Layout) Size() int { return int(l.DocStarts[len(l.DocStarts)-1]) }

// WantLayout adds the layout to the next round trip.
func (fd *Field) WantLayout(f *Fetch) {
	fd.wantAll(f, valuesStream, layoutPiece)
	fd.wantAll(f, layoutStream, layoutPiece)
}

// Layout returns the layout of a field of words.
func (fd *Field) Layout(f *Fetch) (*Layout, error) {
	return cached(f, fd.key(layoutPiece, 0), func() (*Layout, int64, error) {
		s, err := fd.readShape(f)
		if err != nil {
			return nil, 0, err
		}
		l, ok := s.layout()
		if !ok {
			return nil, 0, fd.corrupt(f, layoutStream)
		}
		return l, l.Values.Size() + int64(8*len(l.ValueDocs)+8*len(l.Present)), nil
	})
}

func (s *shape) layout() (*Layout, bool) {
	docs := len(s.values)
	l := &Layout{Present: make(kernel.Bitmap, kernel.Words(docs))}
	starts := make([]uint32, 0, max(docs, len(s.widths))+1)
	offset, widths := uint64(0), s.widths
	for doc, count := range s.values {
		if count == 0 {
			starts = append(starts, uint32(offset))
			offset++
			continue
		}
		l.Present.Add(uint32(doc))
		for _, width := range widths[:count] {
			starts = append(starts, uint32(offset))
			offset += uint64(width) + 1
		}
		widths = widths[count:]
	}
	if offset >= math.MaxUint32-MaxDocs {
		return nil, false
	}
	starts = append(starts, uint32(offset))
	l.Values, l.DocStarts = kernel.NewSet(starts, int(offset)+1), starts
	if len(starts) > docs+1 {
		l.DocStarts, l.ValueDocs = make([]uint32, docs+1), make([]uint32, 0, len(starts))
		for doc, count := range s.values {
			for range max(count, 1) {
				l.ValueDocs = append(l.ValueDocs, uint32(doc))
			}
			l.DocStarts[doc+1] = starts[len(l.ValueDocs)]
		}
	}
	return l, true
}
