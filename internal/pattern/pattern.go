// Package pattern tests terms against wildcards and regular expressions, and measures edit distances.
package pattern

import "regexp"

// Pattern is a compiled wildcard or regular expression. It is safe for concurrent use. Its fields let
// a caller pass over terms without matching them.
type Pattern struct {
	// Prefix starts every match.
	Prefix string
	// Literals holds bytes that every match contains, in any order.
	Literals string
	// MinLen and MaxLen bound a match's length in code points. MaxLen is Unbounded or at least MinLen.
	MinLen, MaxLen int

	// A wildcard is the pieces between its stars.
	pieces []piece
	// A regular expression has a literal that is cheaper to look for first.
	regexp   *regexp.Regexp
	required []byte
}

// Unbounded is the MaxLen of a pattern whose matches may have any length.
const Unbounded = -1

// Match reports whether the whole term fits the pattern.
func (p *Pattern) Match(term []byte) bool {
	if p.regexp != nil {
		return p.matchRegexp(term)
	}
	return p.matchWildcard(term)
}

func normalized(text []byte, normalize func(dst, text []byte) []byte) string {
	if normalize == nil || len(text) == 0 {
		return string(text)
	}
	return string(normalize(nil, text))
}
