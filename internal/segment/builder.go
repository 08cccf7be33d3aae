package segment

import (
	"github.com/lucandra/lucandra/analysis"
	"github.com/lucandra/lucandra/internal/kernel"
	"github.com/lucandra/lucandra/schema"
	"github.com/lucandra/lucandra/store"
)

// Keeping the whole values of prose would double an index, for sorts that nobody makes. So a segment
// keeps those of a text field only while they are short on average; see Derive.
const (
	wholeBytesPerValue = 80
	wholeBytesGrace    = 1 << 10
)

// Builder gathers documents in memory and writes them as a segment. It serves one goroutine.
type Builder struct {
	schema      *schema.Schema
	mapper      *schema.Mapper
	docs        int
	ids, origin inverter
	fields      []*inverter // by the mapper's slot
	tokens      analysis.Tokens
	term        []byte
	writer      writer
	inversion   inversion
}

// NewBuilder returns an empty builder.
func NewBuilder(s *schema.Schema) *Builder {
	b := &Builder{schema: s, mapper: schema.NewMapper(s)}
	b.ids.slot = schema.Slot{Field: schema.IDField, Kind: schema.KindWhole}
	b.origin.slot = schema.Slot{Field: schema.OriginField, Kind: schema.KindWhole}
	return b
}

// Add copies a document in under the next number, whether or not its id is there already. A bad
// document leaves the builder as it was. With no Source it adds a tombstone, which holds an id and
// its Version until it Expires.
func (b *Builder) Add(doc *schema.Document) error {
	expiry := ExpiryOf(doc.Expires)
	number := uint32(b.docs)
	if doc.Source == nil {
		expiry = -max(expiry, 1)
	} else {
		values, err := b.mapper.Map(doc)
		if err != nil {
			return err
		}
		for i := range values {
			b.addValue(number, &values[i])
		}
	}
	b.ids.used = true
	b.ids.addValue(number, kernel.Bytes(doc.ID))
	if doc.Origin != "" {
		b.origin.used = true
		b.addWhole(&b.origin, number, kernel.Bytes(doc.Origin))
	}
	b.writer.documents.add(doc)
	b.writer.attributes[Revision].add(doc.Revision)
	b.writer.attributes[Version].add(doc.Version)
	b.writer.attributes[Expiry].add(expiry)
	b.docs++
	return nil
}

func (b *Builder) addValue(doc uint32, value *schema.Value) {
	for len(b.fields) <= value.Slot {
		b.fields = append(b.fields, nil)
	}
	v := b.fields[value.Slot]
	if v == nil {
		v = new(inverter)
		b.fields[value.Slot] = v
	}
	if !v.used {
		v.used, v.slot = true, b.mapper.Slots()[value.Slot]
		declared, _ := b.schema.Field(v.slot.Field)
		v.derived = v.slot.Optional && declared.Type == schema.Standard
	}
	switch {
	case v.derived:
	case hasPositions(v.slot.Kind):
		v.slot.Analyzer.Analyze(&b.tokens, value.Bytes)
		v.addWords(doc, &b.tokens)
	case v.slot.Kind != schema.KindWhole:
		v.addValue(doc, value.Bytes)
	default:
		b.addWhole(v, doc, value.Bytes)
		if v.valueBytes += len(value.Bytes); v.slot.Optional && v.valueBytes > wholeBytesGrace+wholeBytesPerValue*len(v.log) {
			v.reset()
			v.used, v.derived = true, true
		}
	}
}

func (b *Builder) addWhole(v *inverter, doc uint32, text []byte) {
	b.term = schema.AppendWhole(b.term[:0], text)
	v.addValue(doc, b.term)
}

// Docs returns the number of documents added.
func (b *Builder) Docs() int { return b.docs }

// Memory returns the bytes that the builder needs to hold and write its documents.
func (b *Builder) Memory() int64 {
	size := b.documentBytes() + b.ids.memory() + b.origin.memory()
	for _, v := range b.fields {
		if v != nil {
			size += v.memory()
		}
	}
	return int64(size)
}

func (b *Builder) documentBytes() int {
	return b.writer.documents.stream.size + len(b.writer.documents.pending)
}

// Size estimates the size of the segment.
func (b *Builder) Size() int64 {
	documents := int64(b.documentBytes())
	return documents + (b.Memory()-documents)/6
}

// Seen returns the fields of all the documents that the builder has ever taken.
func (b *Builder) Seen() *schema.Schema { return b.mapper.Seen() }

// Write writes the segment and empties the builder. With a nil w the segment is inline; otherwise
// the caller finishes w.
func (b *Builder) Write(w store.ObjectWriter, object store.ObjectID) (Info, error) {
	b.writer.start(w, object)
	b.writer.finishDocuments(b.docs)
	for _, v := range append([]*inverter{&b.ids, &b.origin}, b.fields...) {
		if v != nil && v.used {
			if b.writer.err() == nil {
				b.inversion.write(&b.writer, v)
			}
			v.reset()
		}
	}
	b.docs = 0
	return b.writer.finish()
}
