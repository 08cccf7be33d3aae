// Package cqltype converts between JSON values and the wire form of CQL values, for every CQL type.
// Numbers go from digits to bytes and back directly, so nothing is rounded.
package cqltype

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Kind is the family of a type.
type Kind uint8

// The kinds. Those from List on hold other types.
const (
	ASCII Kind = iota
	Text
	Blob
	Boolean
	Integer // tinyint, smallint, int and bigint
	Counter
	Varint
	Decimal
	Float // float and double
	Timestamp
	Date
	Time
	Duration
	UUID
	TimeUUID
	Inet
	List
	Set
	Map
	Tuple
	User
	Vector
)

// Type is a CQL type.
type Type struct {
	Kind Kind
	// Name is the type as the schema spells it.
	Name string
	// Size is the bytes in a value of a scalar type, or 0 if that varies. For a vector it is the dimension.
	Size   int
	Frozen bool
	// Parts are the element type, the key and value types, or the types of the fields.
	Parts []*Type
	// Fields are the names of a user type's Parts.
	Fields []string
}

func scalar(name string) (kind Kind, size int, ok bool) {
	type shape struct {
		kind Kind
		size int
	}
	s, ok := map[string]shape{
		"ascii": {ASCII, 0}, "text": {Text, 0}, "varchar": {Text, 0}, "blob": {Blob, 0}, "boolean": {Boolean, 1},
		"tinyint": {Integer, 1}, "smallint": {Integer, 2}, "int": {Integer, 4}, "bigint": {Integer, 8},
		"counter": {Counter, 8}, "varint": {Varint, 0}, "decimal": {Decimal, 0}, "float": {Float, 4},
		"double": {Float, 8}, "timestamp": {Timestamp, 8}, "date": {Date, 4}, "time": {Time, 8},
		"duration": {Duration, 0}, "uuid": {UUID, 16}, "timeuuid": {TimeUUID, 16}, "inet": {Inet, 0},
	}[name]
	return s.kind, s.size, ok
}

// Definition is a user type as system_schema.types lists it.
type Definition struct{ Fields, Types []string }

// Parse reads a type as system_schema spells it. A custom type, given as a Java class, is read as a blob.
func Parse(text string, users map[string]Definition) (*Type, error) {
	text = strings.TrimSpace(text)
	t := &Type{Name: text}
	var ok bool
	if t.Kind, t.Size, ok = scalar(text); ok {
		return t, nil
	}
	if strings.HasPrefix(text, "'") {
		t.Kind = Blob
		return t, nil
	}
	head, rest, generic := strings.Cut(text, "<")
	if !generic || strings.HasPrefix(text, `"`) {
		user, ok := users[Unquote(text)]
		if !ok {
			return nil, fmt.Errorf("unknown CQL type %s", text)
		}
		t.Kind, t.Fields = User, user.Fields
		return t, t.parseParts(user.Types, users)
	}
	arguments := splitArguments(strings.TrimSuffix(rest, ">"))
	switch n := len(arguments); {
	case head == "frozen" && n == 1:
		inner, err := Parse(arguments[0], users)
		if err == nil {
			inner.Frozen = true
		}
		return inner, err
	case head == "list" && n == 1:
		t.Kind = List
	case head == "set" && n == 1:
		t.Kind = Set
	case head == "map" && n == 2:
		t.Kind = Map
	case head == "tuple":
		t.Kind, t.Frozen = Tuple, true
	case head == "vector" && n == 2:
		t.Kind, t.Frozen = Vector, true
		t.Size, _ = strconv.Atoi(strings.TrimSpace(arguments[1]))
		arguments = arguments[:1]
	default:
		return nil, fmt.Errorf("unknown CQL type %s", text)
	}
	return t, t.parseParts(arguments, users)
}

func (t *Type) parseParts(texts []string, users map[string]Definition) error {
	for _, text := range texts {
		part, err := Parse(text, users)
		if err != nil {
			return err
		}
		t.Parts = append(t.Parts, part)
	}
	return nil
}

func splitArguments(text string) []string {
	var arguments []string
	var quote rune
	depth, start := 0, 0
	for i, c := range text {
		switch {
		case c == quote:
			quote = 0
		case quote != 0:
		case c == '"' || c == '\'':
			quote = c
		case c == '<':
			depth++
		case c == '>':
			depth--
		case c == ',' && depth == 0:
			arguments, start = append(arguments, text[start:i]), i+1
		}
	}
	return append(arguments, text[start:])
}

// Unquote removes the double quotes from a CQL identifier that has them.
func Unquote(name string) string {
	if len(name) < 2 || name[0] != '"' || name[len(name)-1] != '"' {
		return name
	}
	return strings.ReplaceAll(name[1:len(name)-1], `""`, `"`)
}

// isText reports whether values of the type are strings of characters.
func (t *Type) isText() bool { return t.Kind == Text || t.Kind == ASCII }

// MultiCell reports whether a column of the type keeps each element or field in a cell of its own.
func (t *Type) MultiCell() bool { return t.Kind >= List && !t.Frozen }

// sizeInVector is the size of an element that a vector holds without a length, or 0. Cassandra gives a
// length to tinyint, smallint, date and time although theirs never varies.
func (t *Type) sizeInVector() int {
	switch {
	case t.Kind == Vector:
		return t.Size * t.Parts[0].sizeInVector()
	case t.Kind == Integer && t.Size < 4, slices.Contains([]Kind{Date, Time}, t.Kind):
		return 0
	}
	return t.Size
}
