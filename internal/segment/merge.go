package segment

import (
	"math/bits"
	"slices"

	"github.com/lucandra/lucandra/internal/kernel"
	"github.com/lucandra/lucandra/schema"
	"github.com/lucandra/lucandra/store"
)

// Input is a segment to merge.
type Input struct {
	Segment *Segment
	// Drop has a bit set for each document to leave out. It may be nil.
	Drop []uint64
	// Revision replaces a Revision attribute of 0.
	Revision int64
}

// renumbering maps an input's documents to the merged segment's.
type renumbering struct {
	Input
	drop kernel.Bitmap
	// bases has the new number of the first kept document of each 64.
	bases []uint32
	whole bool // nothing is dropped
}

func (r *renumbering) number(doc uint32) uint32 {
	return r.bases[doc>>6] + uint32(bits.OnesCount64(^r.drop[doc>>6]&(1<<(doc&63)-1)))
}

// Merge writes the kept documents of the inputs as one segment, in order. It holds one term's
// postings and one field's lengths or column at a time. With a nil out the segment is inline;
// otherwise the caller finishes out.
func Merge(f *Fetch, inputs []Input, out store.ObjectWriter, object store.ObjectID) (Info, error) {
	m := merger{f: f, inputs: make([]renumbering, len(inputs))}
	m.start(out, object)
	docs := 0
	for i, input := range inputs {
		r, words := &m.inputs[i], kernel.Words(input.Segment.Docs())
		*r = renumbering{input, make(kernel.Bitmap, words), make([]uint32, words), false}
		copy(r.drop, input.Drop)
		r.whole = r.drop.Count() == 0
		for doc := range uint32(input.Segment.Docs()) {
			if doc%64 == 0 {
				r.bases[doc/64] = uint32(docs)
			}
			if !r.drop.Has(doc) {
				docs++
			}
		}
		if err := m.copyDocuments(r); err != nil {
			return Info{}, err
		}
		if err := m.copyAttributes(r); err != nil {
			return Info{}, err
		}
	}
	m.finishDocuments(docs)
	for i, input := range inputs {
		for _, fd := range input.Segment.fields {
			if slices.ContainsFunc(inputs[:i], func(earlier Input) bool { return earlier.Segment.Field(fd.Name, fd.Kind) != nil }) {
				continue
			}
			if err := m.mergeField(fd.Name, fd.Kind); err != nil {
				return Info{}, err
			}
		}
	}
	return m.finish()
}

type merger struct {
	writer
	f        *Fetch
	inputs   []renumbering
	postings Postings
	shape    shape
}

func (m *merger) copyDocuments(r *renumbering) error {
	s := r.Segment
	for block := range len(s.blocks) - 1 {
		from, to := uint32(s.blocks[block].doc), uint32(s.blocks[block+1].doc)
		// A block that loses nothing is copied as it is, unless it is so small as to want company.
		if part := s.blockSpan(block); to > from && part.to-part.from > documentBlockSize/8 &&
			!r.drop.Has(to-1) && r.number(to-1)-r.number(from) == to-1-from {
			compressed, err := m.f.read(&s.documents, part)
			if err != nil {
				return err
			}
			m.documents.flush()
			m.documents.addBlock(compressed, int(to-from))
			continue
		}
		for doc := from; doc < to; doc++ {
			if !r.drop.Has(doc) {
				record, err := s.record(m.f, doc)
				if err != nil {
					return err
				}
				m.documents.addRecord(record)
			}
		}
	}
	clear(m.f.windows)
	return m.err()
}

func (m *merger) copyAttributes(r *renumbering) error {
	for a := range attributeCount {
		values, err := r.Segment.Attribute(m.f, a)
		if err != nil {
			return err
		}
		for doc := range uint32(r.Segment.Docs()) {
			var value int64
			if values != nil {
				value = values[doc]
			}
			if value == 0 && a == Revision {
				value = r.Revision
			}
			if !r.drop.Has(doc) {
				m.attributes[a].add(value)
			}
		}
	}
	return nil
}

func (m *merger) mergeField(name string, kind schema.Kind) error {
	defer clear(m.f.windows)
	fields := make([]*Field, len(m.inputs))
	for i := range m.inputs {
		fields[i] = m.inputs[i].Segment.Field(name, kind)
	}
	m.shape.reset()
	for i, fd := range fields {
		if fd != nil && fd.HasPositions() {
			if err := m.copyShape(fd, &m.inputs[i]); err != nil {
				return err
			}
		}
	}
	m.startField(name, kind, &m.shape)
	derived := slices.ContainsFunc(fields, func(fd *Field) bool { return fd != nil && fd.Derived })
	if !derived {
		if err := eachTerm(m.f, fields, m.mergeTerm); err != nil {
			return err
		}
	}
	m.finishField(derived)
	return m.err()
}

func (m *merger) mergeTerm(cursors []numberedCursor) error {
	merged := &m.postings
	merged.reset()
	for _, c := range cursors {
		p, err := c.Postings(true)
		if err != nil {
			return err
		}
		r, positions := &m.inputs[c.number], p.Positions
		if r.whole {
			for _, doc := range p.Docs {
				merged.Docs = append(merged.Docs, r.bases[0]+doc)
			}
			merged.Freqs, merged.Positions = append(merged.Freqs, p.Freqs...), append(merged.Positions, positions...)
			continue
		}
		for i, doc := range p.Docs {
			kept := !r.drop.Has(doc)
			if kept {
				merged.Docs = append(merged.Docs, r.number(doc))
			}
			if !m.field.words {
				continue
			}
			if kept {
				merged.Freqs = append(merged.Freqs, p.Freqs[i])
				merged.Positions = append(merged.Positions, positions[:p.Freqs[i]]...)
			}
			positions = positions[p.Freqs[i]:]
		}
	}
	if len(merged.Docs) > 0 {
		m.addTerm(cursors[0].Term(), merged)
	}
	return m.err()
}

func (m *merger) copyShape(fd *Field, r *renumbering) error {
	s, err := fd.readShape(m.f)
	if err != nil {
		return err
	}
	widths := s.widths
	for doc, count := range s.values {
		if !r.drop.Has(uint32(doc)) {
			m.shape.pad(int(r.number(uint32(doc))))
			m.shape.lengths, m.shape.values = append(m.shape.lengths, s.lengths[doc]), append(m.shape.values, count)
			m.shape.widths = append(m.shape.widths, widths[:count]...)
		}
		widths = widths[count:]
	}
	return nil
}
