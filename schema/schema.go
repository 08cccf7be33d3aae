package schema

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lucandra/lucandra/analysis"
)

// Analyzers holds a program's own analyzers by the type name that selects them. It may be nil.
type Analyzers map[string]analysis.Analyzer

// Schema is an immutable set of fields. A nil *Schema is an empty one.
type Schema struct {
	fields []Field // sorted by name
	custom Analyzers
}

// New returns a schema of the fields, or says why they cannot be declared.
func New(fields []Field, custom Analyzers) (*Schema, error) {
	for name := range custom {
		if Type(name).builtIn() {
			return nil, fmt.Errorf("a custom analyzer cannot be named %q, which is a built-in type", name)
		}
	}
	if len(fields) > MaxFields {
		return nil, fmt.Errorf("%w: %d are declared", ErrTooManyFields, len(fields))
	}
	s := Restore(fields, custom)
	for i, f := range s.fields {
		switch {
		case f.Name == "" || len(f.Name) > MaxFieldName || !utf8.ValidString(f.Name):
			return nil, fmt.Errorf("field name %.80q must be 1 to %d bytes of UTF-8", f.Name, MaxFieldName)
		case f.Name == IDField || f.Name == OriginField:
			return nil, fmt.Errorf("field %q is built in and cannot be declared", f.Name)
		case i > 0 && s.fields[i-1].Name == f.Name:
			return nil, fmt.Errorf("field %q is declared twice", f.Name)
		case !f.Type.builtIn() && custom[string(f.Type)] == nil:
			return nil, fmt.Errorf("field %q has the unknown type %q; the types are %s",
				f.Name, f.Type, strings.Join(TypeNames(custom), ", "))
		}
	}
	if err := s.checkStored(); err != nil {
		return nil, err
	}
	return s, nil
}

// Restore returns the schema of an existing index without checking it. If a field's custom analyzer is
// absent, the rest of the index stays usable and Analyzer reports the error.
func Restore(fields []Field, custom Analyzers) *Schema {
	s := &Schema{fields: slices.Clone(fields), custom: custom}
	for i, f := range s.fields {
		if f.Type != Inferred {
			s.fields[i].Kinds = f.Type.Kinds()
		}
	}
	slices.SortFunc(s.fields, func(a, b Field) int { return strings.Compare(a.Name, b.Name) })
	return s
}

// TypeNames lists the types that a field can be declared with, in order.
func TypeNames(custom Analyzers) []string {
	names := slices.Concat(analysis.Names(), []string{string(Number), string(Date), string(Bool), string(Stored)})
	names = slices.AppendSeq(names, maps.Keys(custom))
	slices.Sort(names)
	return names
}

func (t Type) builtIn() bool {
	switch t {
	case Inferred, Number, Date, Bool, Stored:
		return true
	}
	_, ok := analysis.ByName(string(t))
	return ok
}

// Fields returns the fields, sorted by name. The caller must not change the slice.
func (s *Schema) Fields() []Field {
	if s == nil {
		return nil
	}
	return s.fields
}

// Field returns the field with the name.
func (s *Schema) Field(name string) (Field, bool) {
	fields := s.Fields()
	low, high := 0, len(fields)
	for low < high {
		middle := (low + high) / 2
		switch order := strings.Compare(fields[middle].Name, name); {
		case order == 0:
			return fields[middle], true
		case order < 0:
			low = middle + 1
		default:
			high = middle
		}
	}
	return Field{}, false
}

// Analyzer returns the analyzer that makes the terms of one kind of a field.
func (s *Schema) Analyzer(f Field, k Kind) (analysis.Analyzer, error) {
	switch {
	case k == KindURLWords:
		return analysis.URL(), nil
	case k == KindWhole:
		return analysis.Keyword(), nil
	case k != KindWords || f.Type != Inferred && !f.Type.Kinds().Has(KindWords) && f.Type != Keyword:
		return nil, fmt.Errorf("field %q has no analyzer for its %s values", f.Name, k)
	case f.Type == Inferred:
		return analysis.Text(), nil
	}
	if a, ok := analysis.ByName(string(f.Type)); ok {
		return a, nil
	}
	if a := s.analyzers()[string(f.Type)]; a != nil {
		return a, nil
	}
	return nil, fmt.Errorf("field %q needs the custom analyzer %q, which this program has not supplied; use one that passes it to WithAnalyzer", f.Name, f.Type)
}

func (s *Schema) analyzers() Analyzers {
	if s == nil {
		return nil
	}
	return s.custom
}

// storedAbove returns the stored field that the named one is nested in.
func (s *Schema) storedAbove(name string) (Field, bool) {
	for {
		dot := strings.LastIndexByte(name, '.')
		if dot < 0 {
			return Field{}, false
		}
		name = name[:dot]
		if f, _ := s.Field(name); f.Type == Stored {
			return f, true
		}
	}
}
