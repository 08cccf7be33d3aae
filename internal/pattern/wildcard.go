package pattern

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// anyCharacter stands for ? in a piece. UTF-8 never has this byte.
const anyCharacter = 0xfe

// piece is literal text and anyCharacter bytes.
type piece []byte

// Wildcard compiles a pattern in which * is any text, ? is any one character and a backslash makes the
// next character literal. Normalize, if not nil, respells the literal parts.
func Wildcard(pattern string, normalize func(dst, text []byte) []byte) *Pattern {
	p := &Pattern{}
	var current piece
	var literal []byte
	endLiteral := func() {
		text := normalized(literal, normalize)
		if len(p.pieces) == 0 && len(current) == 0 {
			p.Prefix = text
		}
		p.Literals += text
		p.MinLen += utf8.RuneCountInString(text)
		current, literal = append(current, text...), literal[:0]
	}
	pattern = strings.ToValidUTF8(pattern, "\ufffd")
	for i := 0; i < len(pattern); i++ {
		switch pattern[i] {
		case '?':
			endLiteral()
			current = append(current, anyCharacter)
			p.MinLen++
		case '*':
			if endLiteral(); len(current) > 0 || len(p.pieces) == 0 {
				p.pieces, current = append(p.pieces, current), nil
			}
		case '\\':
			i = min(i+1, len(pattern)-1)
			fallthrough
		default:
			literal = append(literal, pattern[i])
		}
	}
	endLiteral()
	p.pieces = append(p.pieces, current)
	if p.MaxLen = p.MinLen; len(p.pieces) > 1 {
		p.MaxLen = Unbounded
	}
	return p
}

// matchWildcard anchors the first and last pieces and takes the earliest place for each other one.
// That is never wrong, so it never goes back past a star.
func (p *Pattern) matchWildcard(term []byte) bool {
	if len(term) < p.MinLen {
		return false
	}
	term, ok := p.pieces[0].cutPrefix(term)
	last := len(p.pieces) - 1
	if !ok || last == 0 {
		return ok && len(term) == 0
	}
	term, ok = p.pieces[last].cutSuffix(term)
	for i := 1; ok && i < last; i++ {
		term, ok = p.pieces[i].cutThrough(term)
	}
	return ok
}

func (p piece) cutPrefix(term []byte) (rest []byte, ok bool) {
	at := 0
	for _, c := range p {
		switch {
		case at >= len(term):
			return nil, false
		case c == anyCharacter:
			_, size := utf8.DecodeRune(term[at:])
			at += size
		case c == term[at]:
			at++
		default:
			return nil, false
		}
	}
	return term[at:], true
}

func (p piece) cutSuffix(term []byte) (rest []byte, ok bool) {
	end := len(term)
	for i := len(p) - 1; i >= 0; i-- {
		switch {
		case end <= 0:
			return nil, false
		case p[i] == anyCharacter:
			_, size := utf8.DecodeLastRune(term[:end])
			end -= size
		case p[i] == term[end-1]:
			end--
		default:
			return nil, false
		}
	}
	return term[:end], true
}

// cutThrough returns what follows the first match of p, which is not empty.
func (p piece) cutThrough(term []byte) (rest []byte, ok bool) {
	// A ? after a star may as well come before it.
	for len(p) > 0 && p[0] == anyCharacter {
		if term, ok = p[:1].cutPrefix(term); !ok {
			return nil, false
		}
		p = p[1:]
	}
	if len(p) == 0 {
		return term, true
	}
	for len(term) >= len(p) {
		i := bytes.IndexByte(term, p[0])
		if i < 0 {
			break
		}
		if rest, ok = p.cutPrefix(term[i:]); ok {
			return rest, true
		}
		term = term[i+1:]
	}
	return nil, false
}
