package query

import (
	"strings"
	"unicode/utf8"
)

// Options changes how text is parsed.
type Options struct {
	// DefaultAnd requires every clause that has no operator.
	DefaultAnd bool
}

// Parse reads Lucene's classic syntax. An error is a *SyntaxError.
func Parse(text string) (Query, error) { return ParseWith(text, Options{}) }

// ParseWith is Parse with options.
func ParseWith(text string, options Options) (Query, error) {
	p := parser{text: text, Options: options}
	if q := p.query(); p.err == nil {
		return q, nil
	}
	return nil, p.err
}

// parser reads this grammar by recursive descent:
//
//	group        = alternatives { alternatives }
//	alternatives = conjunction { OR conjunction }
//	conjunction  = signed { AND signed }
//	signed       = [ "+" | "-" | NOT ] clause
type parser struct {
	Options
	// plain is set when the text comes from a search box.
	plain bool
	// repaired is set once such text has proved not to be a query. Slashes are then punctuation.
	repaired bool
	known    func(field string) bool

	text    string
	at      int
	depth   int
	leaves  checker
	boosted bool
	err     *SyntaxError
}

func (p *parser) query() Query {
	if len(p.text) > MaxLength {
		return p.refuse(0, errTooLong)
	}
	if !utf8.ValidString(p.text) {
		valid := 0
		for r, size := utf8.DecodeRuneInString(p.text); r != utf8.RuneError || size > 1; r, size = utf8.DecodeRuneInString(p.text[valid:]) {
			valid += size
		}
		return p.refuse(valid, errInvalidUTF8)
	}
	q := p.group("")
	switch {
	case p.at < len(p.text):
		return p.fail(p.at, `this ) has no ( before it; write \) to search for it`)
	case q == nil:
		return p.fail(0, "the query is empty; * matches every document")
	case p.boosted || len(p.text) > MaxDepth: // other text cannot reach a limit
		if err := Check(q); err != nil {
			return p.refuse(0, err)
		}
	}
	return q
}

type occur uint8

const (
	should occur = iota
	must
	mustNot
)

type clause struct {
	query Query
	occur occur
}

// group reads up to a closing parenthesis or the end, and returns nil if nothing is there. It holds
// three rules of the grammar, since a list that was passed down the recursion would leave the stack.
func (p *parser) group(field string) Query {
	var room [12]clause
	clauses := room[:0]
	for p.skipSpace(); p.startsClause(); {
		alternatives := len(clauses)
		for more, afterOr := true, false; more; afterOr = true {
			conjunction := len(clauses)
			clauses = append(clauses, p.signed(field))
			for p.operator("AND", "&&") {
				clauses = append(clauses, p.signed(field))
			}
			more = p.operator("OR", "||")
			if len(clauses) > conjunction+1 {
				// As in Lucene the sides of an AND are required in the whole group, unless an OR is next to them.
				require(clauses[conjunction:])
				if afterOr || more {
					clauses = nest(clauses, conjunction)
				}
			}
		}
		if p.DefaultAnd {
			clauses = nest(clauses, alternatives)
			require(clauses[alternatives:])
		}
	}
	return combine(clauses)
}

func require(clauses []clause) {
	for i := range clauses {
		clauses[i].occur = max(clauses[i].occur, must)
	}
}

// nest makes one optional clause of those from first on, if there are several.
func nest(clauses []clause, first int) []clause {
	if len(clauses) > first+1 {
		clauses[first] = clause{query: combine(clauses[first:])}
	}
	return clauses[:first+1]
}

func (p *parser) signed(field string) clause {
	c, start := clause{}, p.at
	switch sign := p.peek(); {
	case (sign == '+' || sign == '-' || sign == '!') && p.at+1 < len(p.text) && spaceSize(p.text[p.at+1:]) == 0:
		p.at++
		if c.occur = mustNot; sign == '+' {
			c.occur = must
		}
		if next := p.peek(); next == ')' || next == '+' || next == '-' || next == '!' {
			p.fail(start, "a word must follow "+string(sign)+`; write \`+string(sign)+" to search for it")
		}
	case p.operator("NOT", "NOT"):
		c.occur = mustNot
	}
	c.query = p.clause(field)
	return c
}

// operator skips an operator in either spelling, if it is next, and checks that a clause follows.
func (p *parser) operator(name, symbol string) bool {
	if c := p.peek(); c != name[0] && c != symbol[0] {
		return false
	}
	start, spelling := p.at, p.nextOperator()
	if spelling != name && spelling != symbol {
		return false
	}
	p.at += len(spelling)
	if p.skipSpace(); !p.startsClause() {
		p.fail(start, "a clause must follow "+spelling+"; put it in quotes to search for it")
	}
	return true
}

// nextOperator returns the operator that is the next word, or "".
func (p *parser) nextOperator() string {
	rest := p.text[p.at:]
	for _, name := range [...]string{"AND", "OR", "NOT", "&&", "||"} {
		if after, ok := strings.CutPrefix(rest, name); ok && (endsWord(after) || after[0] == '!') {
			return name
		}
	}
	return ""
}

func (p *parser) startsClause() bool { return p.at < len(p.text) && p.text[p.at] != ')' }

// combine makes one query of clauses, with one allocation for all its lists.
func combine(clauses []clause) Query {
	switch {
	case len(clauses) == 0:
		return nil
	case len(clauses) == 1 && clauses[0].occur != mustNot:
		return clauses[0].query
	}
	var lists [mustNot + 1][]Query
	all := make([]Query, 0, len(clauses))
	for kind := range lists {
		first := len(all)
		for _, c := range clauses {
			if c.occur == occur(kind) {
				all = append(all, c.query)
			}
		}
		if len(all) > first {
			lists[kind] = all[first:len(all):len(all)]
		}
	}
	return Bool{Must: lists[must], Should: lists[should], MustNot: lists[mustNot]}
}
