// Package analysis turns text into the terms that an index holds.
package analysis

import "slices"

// Analyzer splits text into tokens. It is safe for concurrent use.
type Analyzer interface {
	// Analyze replaces the contents of dst with the tokens of text, which is valid UTF-8.
	Analyze(dst *Tokens, text []byte)
	// Normalize appends a piece of a pattern to dst as the analyzer would spell it in a term, with
	// no splitting and no stemming.
	Normalize(dst, text []byte) []byte
}

// Tokens is a reusable list of tokens whose terms share one buffer. Bytes may hold more than the
// terms. Add and this package's analyzers leave at least Spare bytes of capacity after it.
type Tokens struct {
	List  []Token
	Bytes []byte
}

// Spare is how far past the end of Tokens.Bytes a reader may load, to take a term a word at a time.
const Spare = 8

// Token is one occurrence of a term.
type Token struct {
	// From and To locate the term, which is never empty, in Tokens.Bytes.
	From, To uint32
	// Position counts words from 0 and never falls. A removed word leaves a gap.
	Position uint32
	// Start and End are the byte offsets of the word in the text.
	Start, End uint32
}

// Reset empties the list and keeps its memory.
func (t *Tokens) Reset() { t.List, t.Bytes = t.List[:0], t.Bytes[:0] }

// Add appends a token, copying its term.
func (t *Tokens) Add(term []byte, position, start, end int) {
	from := len(t.Bytes)
	t.Bytes = append(t.Bytes, term...)
	t.finish(from, position, start, end)
}

// finish makes a token of the bytes appended since from, if there are any.
func (t *Tokens) finish(from, position, start, end int) {
	t.Bytes = slices.Grow(t.Bytes, Spare)
	if from == len(t.Bytes) {
		return
	}
	t.List = append(t.List, Token{uint32(from), uint32(len(t.Bytes)), uint32(position), uint32(start), uint32(end)})
}

// Term returns the term of the i-th token. It is valid until the list is next changed.
func (t *Tokens) Term(i int) []byte { return t.Bytes[t.List[i].From:t.List[i].To] }
