package pattern

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"unicode/utf8"
)

// maxStates bounds the time that one term takes, which grows with the expanded size of an expression.
const maxStates = 10_000

// Regexp compiles a regular expression in Lucene's syntax, which has to match a whole term. Normalize,
// if not nil, respells its literal characters.
func Regexp(pattern string, normalize func(dst, text []byte) []byte) (*Pattern, error) {
	p, err := compile(pattern, normalize)
	if err != nil {
		return nil, fmt.Errorf("regular expression %q: %w", pattern, err)
	}
	return p, nil
}

var errTooLarge = errors.New("it is too large; use repeat counts of at most 1000, and fewer of them")

func compile(pattern string, normalize func(dst, text []byte) []byte) (*Pattern, error) {
	translated, err := translate(pattern, normalize)
	if err != nil {
		return nil, err
	}
	translated = `(?s:` + translated + `)`
	tree, err := syntax.Parse(translated, syntax.Perl)
	if err != nil { // translate has checked all but size
		return nil, errTooLarge
	}
	s := summarise(tree)
	if s.states > maxStates {
		return nil, errTooLarge
	}
	p := &Pattern{Prefix: s.prefix, MinLen: s.minLen, MaxLen: s.maxLen}
	for _, literal := range s.literals {
		p.Literals += literal
		if literal != p.Prefix && len(literal) > len(p.required) {
			p.required = []byte(literal)
		}
	}
	if p.regexp, err = regexp.Compile(`\A` + translated + `\z`); err != nil {
		return nil, errTooLarge
	}
	return p, nil
}

func (p *Pattern) matchRegexp(term []byte) bool {
	return len(term) >= p.MinLen && bytes.Contains(term, p.required) && p.regexp.Match(term)
}

// summary is what holds for every match of an expression.
type summary struct {
	prefix         string
	isLiteral      bool // prefix is the only match
	literals       []string
	minLen, maxLen int
	states         int
}

func summarise(re *syntax.Regexp) summary {
	switch re.Op {
	case syntax.OpLiteral:
		s := summary{minLen: len(re.Rune), maxLen: len(re.Rune), states: len(re.Rune)}
		// The parser turns [Aa] into a literal that ignores case. U+FFFD also matches stray bytes.
		if text := string(re.Rune); re.Flags&syntax.FoldCase == 0 && !bytes.ContainsRune([]byte(text), utf8.RuneError) {
			s.prefix, s.isLiteral, s.literals = text, true, []string{text}
		}
		return s
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return summary{minLen: 1, maxLen: 1, states: 1}
	case syntax.OpConcat:
		all := summary{isLiteral: true}
		for _, sub := range re.Sub {
			all = all.then(summarise(sub))
		}
		return all
	case syntax.OpAlternate:
		some := summarise(re.Sub[0])
		for _, sub := range re.Sub[1:] {
			some = some.or(summarise(sub))
		}
		return some
	case syntax.OpQuest:
		return summarise(re.Sub[0]).repeated(0, 1)
	case syntax.OpStar:
		return summarise(re.Sub[0]).repeated(0, Unbounded)
	case syntax.OpPlus:
		return summarise(re.Sub[0]).repeated(1, Unbounded)
	case syntax.OpRepeat:
		return summarise(re.Sub[0]).repeated(re.Min, re.Max)
	}
	return summary{states: 1} // matches the empty text, or nothing
}

func (s summary) then(next summary) summary {
	if s.isLiteral {
		s.prefix += next.prefix
	}
	s.isLiteral = s.isLiteral && next.isLiteral
	s.literals = append(s.literals, next.literals...)
	s.minLen += next.minLen
	s.maxLen = unlessUnbounded(s.maxLen+next.maxLen, s.maxLen, next.maxLen)
	s.states += next.states
	return s
}

// or keeps no prefix, since the parser has already taken a common one out of the alternatives.
func (s summary) or(other summary) summary {
	return summary{
		minLen: min(s.minLen, other.minLen),
		maxLen: unlessUnbounded(max(s.maxLen, other.maxLen), s.maxLen, other.maxLen),
		states: s.states + other.states + 1,
	}
}

func (s summary) repeated(least, most int) summary {
	if s.isLiteral = false; least == 0 {
		s.prefix, s.literals = "", nil
	}
	s.minLen *= least
	s.maxLen = unlessUnbounded(s.maxLen*most, s.maxLen, most)
	s.states = (s.states + 1) * max(least, most, 1)
	return s
}

func unlessUnbounded(length, a, b int) int {
	if a == Unbounded || b == Unbounded {
		return Unbounded
	}
	return length
}
