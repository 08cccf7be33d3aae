package schema

import "strings"

// Type is what a field is declared to be: one of the constants, a language, or the name of a custom
// analyzer. Only a declared type refuses values.
type Type string

// The built-in types, apart from the languages.
const (
	Inferred Type = "" // each value is indexed by its own kind
	Text     Type = "text"
	Standard Type = "standard"
	URL      Type = "url"
	Keyword  Type = "keyword"
	Number   Type = "number"
	Date     Type = "date"
	Bool     Type = "bool"
	Stored   Type = "stored" // kept but not searchable, with everything nested in it
)

// Kinds returns the ways in which a field of this type is indexed. It is empty for Inferred and Stored.
func (t Type) Kinds() Kinds {
	switch t {
	case Inferred, Stored:
		return 0
	case Keyword:
		return 1 << KindWhole
	case Number:
		return 1 << KindNumber
	case Date:
		return 1 << KindDate
	case Bool:
		return 1 << KindBool
	default:
		return 1<<KindWords | 1<<KindWhole
	}
}

// Kind is one way of indexing a field's values. Each kind of a field has its own terms.
type Kind uint8

// The kinds. Their numbers are part of the index format.
const (
	KindWords    Kind = iota // the tokens of the field's analyzer
	KindURLWords             // the parts of values that were inferred to be URLs
	KindWhole                // whole strings; see AppendWhole
	KindNumber               // see AppendNumber
	KindDate                 // see AppendDate
	KindBool                 // see AppendBool
	kindCount
)

var kindNames = [kindCount]string{"text", "url", "keyword", "number", "date", "bool"}

// String names the kind after the type that users know it by.
func (k Kind) String() string {
	if k >= kindCount {
		return "unknown"
	}
	return kindNames[k]
}

// Kinds is a set of kinds, with bit k for Kind k.
type Kinds uint8

// Has reports whether k is in the set.
func (s Kinds) Has(k Kind) bool { return s&(1<<k) != 0 }

// String lists the kinds, leaving out the whole values that come with all text.
func (s Kinds) String() string {
	var names []string
	for k := range kindCount {
		if s.Has(k) && (k != KindWhole || !s.Has(KindWords)) {
			names = append(names, k.String())
		}
	}
	return strings.Join(names, ", ")
}

// Field describes one field. The members of nested objects are named with dots, as in "author.name".
type Field struct {
	Name string
	Type Type
	// Kinds are those seen so far in an inferred field, and those implied by the type in a declared one.
	Kinds Kinds
}
