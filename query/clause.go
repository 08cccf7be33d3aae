package query

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// existsField is Elasticsearch's way to write field:*, as _exists_:field.
const existsField = "_exists_"

// clause reads an optional field name, a value and its suffixes, and the space after them.
func (p *parser) clause(field string) Query {
	start := p.at
	if c := p.peek(); c == 'A' || c == 'O' || c == 'N' || c == '&' || c == '|' {
		if name := p.nextOperator(); name != "" {
			return p.fail(start, name+" cannot stand here; it needs a clause on each side, or quotes to be searched for")
		}
	}
	if !p.startsWord(field) {
		return p.value(field)
	}
	w := p.word(false)
	if p.skipSpace(); p.peek() != ':' {
		return p.wordQuery(field, w)
	}

	colon := p.at
	p.at++
	p.skipSpace()
	field = w.text()
	switch c := p.peek(); {
	case !p.startsClause() || p.nextOperator() != "":
		return p.fail(colon, `a value must follow the colon; write \: to search for it`)
	case c == '!' || (c == '-' || c == '+') && !startsNumber(p.text[p.at+1:]):
		return p.fail(colon, "a "+string(c)+" goes before the field's name, not after the colon")
	case w.raw == "*":
		field = ""
	case w.raw == existsField && p.startsWord(field):
		return p.boost(p.leaf(Exists{p.word(true).text()}))
	case p.known != nil && !p.known(field):
		return p.fail(colon, "no such field")
	}
	return p.value(field)
}

func startsNumber(text string) bool { return text != "" && (isDigit(text[0]) || text[0] == '.') }

func (p *parser) startsWord(field string) bool {
	switch c := p.peek(); c {
	case '<', '>':
		return field == ""
	case '/':
		if p.repaired {
			return true
		}
		end := p.closing('/')
		return end >= 0 && !endsWord(p.text[end+1:]) // a path
	default:
		return !endsWord(p.text[p.at:])
	}
}

func (p *parser) value(field string) Query {
	if p.startsWord(field) {
		return p.wordQuery(field, p.word(true))
	}
	switch c := p.peek(); c {
	case '(':
		return p.boost(p.parenthesised(field))
	case '"':
		return p.phrase(field)
	case '/':
		return p.boost(p.leaf(p.regexp(field)))
	case '[', '{':
		return p.boost(p.leaf(p.bracketedRange(field)))
	case '<', '>':
		return p.boost(p.leaf(p.comparison(field)))
	default:
		return p.fail(p.at, string(c)+` cannot stand here; write \`+string(c)+" to search for it")
	}
}

// leaf counts a clause, so that a huge query is refused where it passes the limit.
func (p *parser) leaf(q Query) Query {
	if err := p.leaves.count(q); err != nil {
		return p.refuse(p.at, err)
	}
	return q
}

func (p *parser) parenthesised(field string) Query {
	open := p.at
	if p.depth++; p.depth > MaxDepth {
		return p.refuse(open, errTooDeep)
	}
	p.at++
	q := p.group(field)
	p.depth--
	switch {
	case p.peek() != ')':
		return p.fail(open, `this ( is never closed; add ) or write \( to search for it`)
	case q == nil:
		return p.fail(open, `nothing is in these parentheses; write \(\) to search for them`)
	}
	p.at++
	return q
}

func (p *parser) wordQuery(field string, w word) Query {
	s := p.suffixes(true)
	var q Query
	switch {
	case w.wildcards == 0 && s.tilde < 0:
		q = Match{Field: field, Text: w.text()}
	case w.wildcards == 0:
		q = p.fuzzy(field, w.text(), s)
	case w.raw == "*" && field == "":
		q = All{}
	case w.raw == "*":
		q = Exists{field}
	case w.wildcards == 1 && w.endsInStar:
		w.raw = w.raw[:len(w.raw)-1]
		q = Prefix{field, w.text()}
	default:
		q = Wildcard{field, w.pattern()}
	}
	return s.boosted(p.leaf(q))
}

func (p *parser) fuzzy(field, text string, s suffixes) Query {
	edits := s.distance
	switch {
	case edits < 0:
		edits = MaxEdits
	case edits > 0 && edits < 1: // Lucene's older form, a similarity
		edits = (1 - float64(float32(edits))) * float64(utf8.RuneCountInString(text))
	case edits != math.Trunc(edits):
		return p.fail(s.tilde, "the number of edits after ~ is 0, 1 or 2")
	}
	return Fuzzy{Field: field, Text: text, Edits: int(min(edits, MaxEdits))}
}

func (p *parser) phrase(field string) Query {
	q := Phrase{Field: field, Text: p.quoted()}
	if q.Prefix = p.peek() == '*' && endsWord(p.text[p.at+1:]); q.Prefix {
		p.at++
	}
	s := p.suffixes(true)
	if s.distance > MaxSlop {
		return p.refuse(s.tilde, errSlop)
	}
	q.Slop = int(max(s.distance, 0))
	return s.boosted(p.leaf(q))
}

func (p *parser) regexp(field string) Query {
	start, end := p.at, p.closing('/')
	if end < 0 {
		return p.fail(start, `this / starts a regular expression that is never closed; add / or write \/ to search for it`)
	}
	p.at = end + 1
	// Every slash in here follows a backslash that is itself unescaped.
	q := Regexp{field, strings.ReplaceAll(p.text[start+1:end], `\/`, "/")}
	if p.plain && !compiles(q) {
		return p.fail(start, "not a regular expression")
	}
	return q
}

// suffixes holds what follows a value. Its numbers are negative when absent.
type suffixes struct {
	tilde    int // offset
	distance float64
	factor   float32
}

func (p *parser) suffixes(allowTilde bool) suffixes {
	s := suffixes{-1, -1, -1}
	for {
		p.skipSpace()
		start := p.at
		switch c := p.peek(); {
		case c == '~' && allowTilde && s.tilde < 0:
			s.tilde, s.distance = start, p.number(64)
			if !endsWord(p.text[p.at:]) {
				p.fail(start, `only a number may follow ~; write \~ to search for it`)
			}
		case c == '^' && s.factor < 0:
			s.factor, p.boosted = float32(p.number(32)), true
			if s.factor < 0 || !endsWord(p.text[p.at:]) {
				p.fail(start, `a number must follow ^, as in word^2; write \^ to search for it`)
			}
		default:
			return s
		}
	}
}

// number skips a suffix's sign and reads the number after it, or returns -1.
func (p *parser) number(bitSize int) float64 {
	p.at++
	start := p.at
	for isDigit(p.peek()) || p.peek() == '.' {
		p.at++
	}
	if start == p.at {
		return -1
	}
	n, err := strconv.ParseFloat(p.text[start:p.at], bitSize)
	if err != nil && !math.IsInf(n, 1) {
		p.at = start
		return -1
	}
	return n
}

func (s suffixes) boosted(q Query) Query {
	if s.factor < 0 {
		return q
	}
	return Boost{q, s.factor}
}

func (p *parser) boost(q Query) Query { return p.suffixes(false).boosted(q) }
