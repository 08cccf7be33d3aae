package schema

import (
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/lucandra/lucandra/analysis"
)

// Slot is one kind of one field: a place where values are indexed.
type Slot struct {
	Field string
	Kind  Kind
	// Analyzer is set for KindWords and KindURLWords.
	Analyzer analysis.Analyzer
	// Optional marks the KindWhole of a field that is also analysed.
	Optional bool
}

// Value is one value of a document, for one slot.
type Value struct {
	Slot int
	// Bytes is the text, as valid UTF-8, for KindWords, KindURLWords and KindWhole, and the term for
	// the other kinds.
	Bytes []byte
}

// Mapper validates documents and takes them apart into values. It is for one goroutine.
type Mapper struct {
	schema *Schema
	slots  []Slot

	// The fields that documents have had, in order of appearance, and how many the schema lacks.
	fields  []*field
	byName  map[string]*field
	unknown int

	root    member
	members map[memberKey]*member

	// The document in hand.
	source  []byte
	values  []Value
	scratch []byte // unescaped text and terms
	err     error  // why it is bad
	fault   error  // why it cannot be mapped although it may be good
}

// field is a Field that a document has had.
type field struct {
	Field
	known bool           // to the schema
	slots [kindCount]int // each slot's number plus one, or 0
}

// keptScratch bounds the buffers that outlive an unusually large document.
const keptScratch = 1 << 20

// NewMapper returns a mapper for documents of an index with the schema.
func NewMapper(s *Schema) *Mapper { return &Mapper{schema: s} }

// Slots returns the slots that Value.Slot refers to. Later documents may add to them.
func (m *Mapper) Slots() []Slot { return m.slots }

// Seen returns the fields that the mapped documents had, with their declared types.
func (m *Mapper) Seen() *Schema {
	fields := make([]Field, len(m.fields))
	for i, f := range m.fields {
		fields[i] = Field{Name: f.Name, Type: f.Type}
		for k, slot := range f.slots {
			if slot != 0 {
				fields[i].Kinds |= 1 << k
			}
		}
	}
	return Restore(fields, m.schema.analyzers())
}

// Map returns the values of a document in the order of its source. They are valid until the next call
// and may point into the source. A bad document gives a *DocumentError and leaves no trace in the
// mapper. The only other error is that of a missing custom analyzer.
func (m *Mapper) Map(doc *Document) ([]Value, error) {
	if cap(m.scratch) > keptScratch || cap(m.values) > keptScratch/32 {
		m.scratch, m.values = nil, nil
	}
	if m.values == nil {
		m.values = make([]Value, 0, 16)
	}
	if len(m.members) >= maxMembers {
		m.forgetMembers()
	}
	fields, slots := len(m.fields), len(m.slots)
	m.source, m.values, m.scratch = doc.Source, m.values[:0], m.scratch[:0]
	m.err, m.fault = CheckID(doc.ID), nil
	if m.err == nil {
		m.document()
	}
	m.source = nil
	if m.err == nil && m.fault == nil {
		return m.values, nil
	}
	m.rollBack(fields, slots)
	if m.err == nil {
		return nil, m.fault
	}
	return nil, &DocumentError{Place: doc.Place, ID: doc.ID, Err: m.err}
}

// CheckID says why a string cannot be a document's id.
func CheckID(id string) error {
	switch {
	case id == "":
		return errors.New("the id is empty; give the document one")
	case len(id) > MaxIDSize:
		return fmt.Errorf("the id has %d bytes, and the limit is %d; use a shorter one, such as its hash", len(id), MaxIDSize)
	case !utf8.ValidString(id):
		return errors.New("the id is not valid UTF-8; write binary ids in hex or base64")
	}
	return nil
}

// rollBack forgets the fields and slots beyond the given counts.
func (m *Mapper) rollBack(fields, slots int) {
	for _, slot := range m.slots[slots:] {
		m.byName[slot.Field].slots[slot.Kind] = 0
	}
	m.slots = m.slots[:slots]
	if len(m.fields) == fields {
		return
	}
	for _, f := range m.fields[fields:] {
		delete(m.byName, f.Name)
		if !f.known {
			m.unknown--
		}
	}
	m.fields = m.fields[:fields]
	m.forgetMembers()
}

// fieldNamed returns the field, adding it if it is new, or nil at the limit.
func (m *Mapper) fieldNamed(name string) *field {
	if f := m.byName[name]; f != nil {
		return f
	}
	declared, known := m.schema.Field(name)
	if !known {
		if len(m.schema.Fields())+m.unknown >= MaxFields {
			m.err = fmt.Errorf("%w, and %.80q is one more; %s", ErrTooManyFields, name, tooManyFieldsAdvice)
			return nil
		}
		m.unknown++
	}
	if m.byName == nil {
		m.byName, m.fields, m.slots = map[string]*field{}, make([]*field, 0, 8), make([]Slot, 0, 8)
	}
	f := &field{Field: Field{Name: name, Type: declared.Type}, known: known}
	m.fields, m.byName[name] = append(m.fields, f), f
	return f
}

func (m *Mapper) emit(f *field, k Kind, value []byte) {
	if f.slots[k] == 0 {
		m.addSlot(f, k)
	}
	m.values = append(m.values, Value{f.slots[k] - 1, value})
}

// emitTerm emits the term that the caller has appended to m.scratch.
func (m *Mapper) emitTerm(f *field, k Kind, extended []byte) {
	m.emit(f, k, extended[len(m.scratch):])
	m.scratch = extended
}

func (m *Mapper) addSlot(f *field, k Kind) {
	slot := Slot{Field: f.Name, Kind: k, Optional: k == KindWhole && f.Type != Keyword}
	if k == KindWords || k == KindURLWords {
		var err error
		if slot.Analyzer, err = m.schema.Analyzer(f.Field, k); err != nil {
			m.fault = err
		}
	}
	m.slots = append(m.slots, slot)
	f.slots[k] = len(m.slots)
}
