package dsl

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/lucandra/lucandra/internal/server/wire"
	"github.com/lucandra/lucandra/query"
)

const simpleSpace = " \t\r\n"

// simpleParser reads the syntax of simple_query_string. Operators apply from left to right with
// no precedence, and one that makes no sense where it stands is passed over.
type simpleParser struct {
	rest       string
	defaultAnd bool
	clauses    int
	err        error
}

// parseSimple fails only on a query that is too large.
func parseSimple(text string, defaultAnd bool) (query.Query, error) {
	p := simpleParser{rest: text, defaultAnd: defaultAnd}
	if q := p.group(0); q != nil {
		return q, p.err
	}
	return query.None{}, p.err
}

// group reads clauses up to a closing bracket or the end, and returns nil if there are none.
func (p *simpleParser) group(depth int) query.Query {
	var joined []query.Query
	var joinedByAnd, negated bool
	var operator byte
	for p.rest != "" && p.err == nil {
		var q query.Query
		switch next := p.rest[0]; {
		case next == ')' && depth > 0:
			p.rest = p.rest[1:]
			return join(joined, joinedByAnd)
		case next == '-':
			p.rest, negated = p.rest[1:], !negated
			continue
		case next == '+' || next == '|':
			if p.rest = p.rest[1:]; operator == 0 && len(joined) > 0 {
				operator = next
			}
		case next == ')' || strings.IndexByte(simpleSpace, next) >= 0:
			p.rest = p.rest[1:]
		case next == '(' && depth == wire.MaxDepth:
			p.err = fmt.Errorf("it nests more than %d levels deep", depth)
		case next == '(':
			p.rest = p.rest[1:]
			q = p.group(depth + 1)
		case next == '"':
			q = p.phrase()
		default:
			q = p.word()
		}
		if q != nil {
			if negated {
				q = query.Bool{Should: []query.Query{query.All{}}, MustNot: []query.Query{q}}
			}
			and := operator == '+' || operator == 0 && p.defaultAnd
			if len(joined) > 1 && and != joinedByAnd {
				joined = []query.Query{join(joined, joinedByAnd)}
			}
			joined, joinedByAnd, operator = append(joined, q), and, 0
			if p.clauses++; p.clauses > query.MaxClauses {
				p.err = fmt.Errorf("it has more than %d clauses", query.MaxClauses)
			}
		}
		negated = false
	}
	return join(joined, joinedByAnd)
}

func join(queries []query.Query, and bool) query.Query {
	switch {
	case len(queries) == 0:
		return nil
	case len(queries) == 1:
		return queries[0]
	case and:
		return query.Bool{Must: queries}
	}
	return query.Bool{Should: queries}
}

func (p *simpleParser) phrase() query.Query {
	afterQuote := p.rest[1:]
	p.rest = afterQuote
	text, _ := p.until(`"`)
	if p.rest == "" { // A quote that is never closed means nothing.
		p.rest = afterQuote
		return nil
	}
	p.rest = p.rest[1:]
	slop, _ := p.distance(0)
	if text == "" {
		return nil
	}
	return query.Phrase{Text: text, Slop: slop}
}

func (p *simpleParser) word() query.Query {
	text, starred := p.until(simpleSpace + `"|+()~`)
	edits, fuzzy := p.distance(2)
	switch {
	case text == "":
		return nil
	case fuzzy && edits > 0:
		return query.Fuzzy{Text: text, Edits: min(edits, 2)}
	case starred && text == "*":
		return query.All{}
	case starred:
		return query.Prefix{Text: text[:len(text)-1]}
	case p.defaultAnd:
		return query.Match{Text: text, Join: query.AllWords}
	}
	return query.Match{Text: text, Join: query.AnyWord}
}

// until reads and unescapes text up to one of the stops, and reports whether it ends in a bare *.
func (p *simpleParser) until(stops string) (text string, starred bool) {
	var b strings.Builder
	for p.rest != "" && strings.IndexByte(stops, p.rest[0]) < 0 {
		starred = p.rest[0] == '*'
		if p.rest[0] == '\\' {
			if p.rest = p.rest[1:]; p.rest == "" {
				break
			}
		}
		b.WriteByte(p.rest[0])
		p.rest = p.rest[1:]
	}
	return b.String(), starred
}

// distance reads ~N if it comes next. A bare ~ gives the fallback.
func (p *simpleParser) distance(fallback int) (n int, present bool) {
	after, present := strings.CutPrefix(p.rest, "~")
	if !present {
		return 0, false
	}
	p.rest = strings.TrimLeft(after, "0123456789")
	if n, err := strconv.ParseInt(after[:len(after)-len(p.rest)], 10, 16); err == nil {
		return int(n), true
	}
	return fallback, true
}
