package segment

import (
	"github.com/lucandra/lucandra/schema"
)

// Derive returns a field that holds its terms. For a Derived one that means reading all the
// segment's documents, once while the result stays in the cache.
func (s *Segment) Derive(f *Fetch, fd *Field, fields *schema.Schema) (*Field, error) {
	if fd == nil || !fd.Derived {
		return fd, nil
	}
	return cached(f, fd.key(derivedPiece, 0), func() (*Field, int64, error) {
		scan := NewScan(f.ctx, f.source)
		scan.Cost = f.Cost
		defer func() { f.Cost = scan.Cost }()
		b, values := NewBuilder(fields), &inverter{slot: schema.Slot{Field: fd.Name, Kind: fd.Kind}}
		for number := range uint32(s.Docs()) {
			doc, err := s.Document(scan, number)
			if err != nil {
				return nil, 0, err
			}
			if err := b.addWholeValues(values, number, &doc); err != nil {
				return nil, 0, err
			}
		}
		b.writer.start(nil, s.object())
		b.writer.info.Docs = s.Docs()
		b.inversion.write(&b.writer, values)
		d := decoder{data: b.writer.directory}
		derived := d.field(s.object(), fd.number, s.Docs())
		return derived, derived.memory() + int64(cap(b.writer.directory)), nil
	})
}

func (b *Builder) addWholeValues(v *inverter, number uint32, doc *schema.Document) error {
	if doc.Source == nil {
		return nil
	}
	values, err := b.mapper.Map(doc)
	for _, value := range values {
		if slot := &b.mapper.Slots()[value.Slot]; slot.Kind == schema.KindWhole && slot.Field == v.slot.Field {
			b.addWhole(v, number, value.Bytes)
		}
	}
	return err
}
