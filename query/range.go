package query

import "strings"

func (p *parser) bracketedRange(field string) Query {
	const usage = "a range is written [low TO high], with { or } to leave an end out and * for an open end"
	open := p.at
	p.at++
	low, hasLow := p.bound(p.text[open] == '[')
	rest, hasTo := strings.CutPrefix(p.text[p.at:], "TO")
	if !hasLow || !hasTo || !endsWord(rest) {
		return p.fail(open, usage)
	}
	p.at += len("TO")
	high, hasHigh := p.bound(true)
	closer := p.peek()
	if !hasHigh || closer != ']' && closer != '}' {
		return p.fail(open, usage)
	}
	p.at++
	if closer == '}' && high.Kind != Open {
		high.Kind = Exclusive
	}
	return Range{field, low, high}
}

// bound reads one end of a range, in which only spaces and closing brackets need an escape.
func (p *parser) bound(inclusive bool) (b Bound, ok bool) {
	p.skipSpace()
	defer p.skipSpace()
	if p.peek() == '"' {
		return newBound(p.quoted(), inclusive), true
	}
	start := p.at
	for p.at < len(p.text) && p.peek() != ']' && p.peek() != '}' && spaceSize(p.text[p.at:]) == 0 {
		if p.peek() == '\\' && p.at+1 < len(p.text) {
			p.at++
		}
		p.at++
	}
	if raw := p.text[start:p.at]; raw != "*" {
		return newBound(unescape(raw, ""), inclusive), raw != ""
	}
	return Bound{}, true
}

func newBound(value string, inclusive bool) Bound {
	if inclusive {
		return Bound{value, Inclusive}
	}
	return Bound{value, Exclusive}
}

// comparison reads >, >=, < or <= and a value.
func (p *parser) comparison(field string) Query {
	start := p.at
	p.at++
	inclusive := p.peek() == '='
	if inclusive {
		p.at++
	}
	operator := p.text[start:p.at]
	var b Bound
	switch p.skipSpace(); {
	case p.peek() == '"':
		b = newBound(p.quoted(), inclusive)
	case endsWord(p.text[p.at:]) || p.nextOperator() != "":
		return p.fail(start, "a value must follow "+operator)
	default:
		b = newBound(p.word(true).text(), inclusive)
	}
	if operator[0] == '>' {
		return Range{Field: field, Low: b}
	}
	return Range{Field: field, High: b}
}
