package segment

import (
	"bytes"
	"hash/maphash"
	"slices"

	"github.com/lucandra/lucandra/internal/kernel"
)

// Check reads every row from the store, whatever is cached, and verifies that the parts of the
// segment agree with each other.
func (s *Segment) Check(f *Fetch) error {
	scan := NewScan(f.ctx, &Source{f.source.Store, f.source.Index, noCache})
	scan.Cost = f.Cost
	defer func() { f.Cost = scan.Cost }()
	stored, _, err := readDirectory(scan, s.info)
	if err != nil {
		return err
	}
	for a := range attributeCount {
		if _, err := stored.Attribute(scan, a); err != nil {
			return err
		}
	}
	if err := stored.checkDocuments(scan); err != nil {
		return err
	}
	for _, fd := range stored.fields {
		clear(scan.windows)
		if err := fd.check(scan); err != nil {
			return err
		}
	}
	return nil
}

// checkDocuments verifies that the stored ids are the indexed ones.
func (s *Segment) checkDocuments(f *Fetch) error {
	var balance uint64
	pair := func(id []byte, doc uint32) uint64 { return maphash.Bytes(termSeed, id) * (2*uint64(doc) + 1) }
	for doc := range uint32(s.Docs()) {
		record, err := s.record(f, doc)
		if err != nil {
			return err
		}
		id, _, _ := (&decoder{data: record}).record()
		balance += pair(id, doc)
	}
	err := EachID(f, []*Segment{s}, func(id []byte, places []Place) error {
		for _, place := range places {
			balance -= pair(id, place.Doc)
		}
		return nil
	})
	if err == nil && balance != 0 {
		err = f.corrupt(s.object(), "the list of ids")
	}
	return err
}

// check rebuilds a field's statistics and its lengths or column from its postings, and compares.
func (fd *Field) check(f *Fetch) error {
	if fd.Derived {
		return nil
	}
	var starts, lengths []uint32
	var norms []uint8
	var column columnWriter
	if fd.HasPositions() {
		layout, err := fd.Layout(f)
		if err != nil {
			return err
		}
		if lengths, err = fd.readLengths(f); err != nil {
			return err
		}
		if norms, err = fd.Norms(f); err != nil {
			return err
		}
		starts = layout.DocStarts
	} else {
		column.reset(fd.segmentDocs)
	}
	var found Stats
	for _, length := range lengths {
		found.Docs += int(min(length, 1))
	}

	var previous []byte
	c := fd.Cursor(f)
	for c.Next() {
		block := &fd.blocks[c.block-1]
		if found.Terms > 0 && bytes.Compare(previous, c.Term()) >= 0 || found.Terms == block.ord && block.first != kernel.String(c.Term()) {
			return fd.corrupt(f, termsStream)
		}
		previous = append(previous[:0], c.Term()...)
		found.Terms++
		p := &c.postings
		head, err := fd.readPostings(f, &c.entries.entry, p)
		if err != nil {
			return err
		}
		if !fd.HasPositions() {
			column.add(uint32(found.Terms), p.Docs)
			found.Docs, found.Tokens = column.docs, found.Tokens+int64(len(p.Docs))
			continue
		}
		if err := fd.readPositions(f, &c.entries.entry, p, starts); err != nil {
			return err
		}
		found.Tokens += int64(len(p.Positions))
		if c.entries.isCommon() && !headHolds(head, p, norms) {
			return fd.corrupt(f, postingsStream)
		}
		for i, doc := range p.Docs {
			if lengths[doc] -= p.Freqs[i]; len(p.norms) > 0 && p.norms[i] != uint32(norms[doc]) {
				return fd.corrupt(f, postingsStream)
			}
		}
	}
	if c.Err() != nil {
		return c.Err()
	}
	d, err := fd.readAll(f, valuesStream)
	if err != nil {
		return err
	}
	// A length may exceed the postings, where an analyzer repeated a term at one position.
	if found != fd.Stats || slices.ContainsFunc(lengths, func(left uint32) bool { return int32(left) < 0 }) ||
		!fd.HasPositions() && !bytes.Equal(d.data, column.appendTo(nil)) {
		return fd.corrupt(f, valuesStream)
	}
	return nil
}
