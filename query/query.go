// Package query holds a search's question as plain data, with its parser and printer.
//
// Values are users' text and need no escaping. A query knows nothing of an index: text is analysed,
// and read as a number, date or bool, by the type of its field when the search runs. An empty Field
// means the search's default fields, and "name.keyword" means the whole values of a text field.
package query

// Query is one of the struct types of this package, by value.
type Query interface {
	// String prints the query in the syntax that Parse reads.
	String() string
	isQuery()
}

// All matches every document, with score 1.
type All struct{}

// None matches no document.
type None struct{}

// Match finds analysed text, or a number, date or bool.
type Match struct {
	Field, Text string
	// Join says what to do when the text has several tokens.
	Join Join
	// MinShould is how many of the tokens AnyWord needs; see Bool.
	MinShould Minimum
}

// Join combines the tokens of a Match.
type Join uint8

// The ways to combine tokens.
const (
	AsPhrase Join = iota
	AnyWord
	AllWords
)

// Minimum is a number of optional clauses. Count may be a percentage of them, rounded down, and if
// negative says how many may be missing.
type Minimum struct {
	Count   int
	Percent bool
}

// Of returns how many of n clauses must match.
func (m Minimum) Of(n int) int {
	count := m.Count
	if m.Percent {
		count = n * count / 100
	}
	if m.Count < 0 {
		count += n
	}
	return max(count, 0)
}

// Term finds one indexed term as it stands, with no analysis, or a number, date or bool.
type Term struct{ Field, Value string }

// Phrase finds the tokens of Text in order, within Slop moves, inside one value of a field.
type Phrase struct {
	Field, Text string
	Slop        int
	// Prefix lets the last token be the start of a word, for search as you type.
	Prefix bool
}

// Prefix finds terms that start with Text, with score 1.
type Prefix struct{ Field, Text string }

// Wildcard finds terms that fit Pattern, with score 1. In the pattern * is any text, ? is any one
// character, and a backslash makes the next character literal.
type Wildcard struct{ Field, Pattern string }

// Regexp finds whole terms that fit a regular expression in Lucene's syntax, with score 1.
type Regexp struct{ Field, Pattern string }

// Fuzzy finds the 50 nearest terms within Edits (0 to 2) of Text.
type Fuzzy struct {
	Field, Text string
	Edits       int
	// PrefixLength is how many leading characters must be right.
	PrefixLength int
}

// Range finds values between two bounds, with score 1.
type Range struct {
	Field     string
	Low, High Bound
}

// Bound is one end of a Range. The zero value is an open end.
type Bound struct {
	Value string
	Kind  BoundKind
}

// BoundKind says whether a bound's own value is in the range.
type BoundKind uint8

// The kinds of bound.
const (
	Open BoundKind = iota
	Inclusive
	Exclusive
)

// Exists finds documents that have a value in Field or in a field nested in it, with score 1.
type Exists struct{ Field string }

// IDs finds documents by id, with score 1.
type IDs struct{ Values []string }

// Bool combines queries. The score is the sum of the matching Must and Should clauses. With no Must
// or Filter, at least one Should has to match; with only MustNot, every other document matches.
type Bool struct {
	Must, Should, Filter, MustNot []Query
	// MinShould is how many Should clauses have to match.
	MinShould Minimum
}

// DisMax matches as an OR, and scores the best clause plus Tie times the others.
type DisMax struct {
	Queries []Query
	Tie     float32
}

// Boost multiplies a query's score.
type Boost struct {
	Query  Query
	Factor float32
}

// Constant gives every match of a query the score 1.
type Constant struct{ Query Query }

func (All) isQuery()      {}
func (None) isQuery()     {}
func (Match) isQuery()    {}
func (Term) isQuery()     {}
func (Phrase) isQuery()   {}
func (Prefix) isQuery()   {}
func (Wildcard) isQuery() {}
func (Regexp) isQuery()   {}
func (Fuzzy) isQuery()    {}
func (Range) isQuery()    {}
func (Exists) isQuery()   {}
func (IDs) isQuery()      {}
func (Bool) isQuery()     {}
func (DisMax) isQuery()   {}
func (Boost) isQuery()    {}
func (Constant) isQuery() {}
