package schema

import (
	"errors"
	"fmt"
	"unicode/utf8"
)

// failed is the position that the walk's methods return after setting m.err. Otherwise they take the
// position of what they read and return the position after it. A nil member means "validate only".
const failed = -1

// ErrTooLarge means that a document is larger than MaxDocumentSize.
var ErrTooLarge = fmt.Errorf("a document can have at most %d MiB", MaxDocumentSize>>20)

func (m *Mapper) document() {
	source := m.source
	i := skipSpace(source, 0)
	switch {
	case len(source) > MaxDocumentSize:
		m.err = fmt.Errorf("%w, and this one has %d bytes", ErrTooLarge, len(source))
	case i == len(source):
		m.err = errors.New("a document must be a JSON object, and this one is empty")
	case source[i] != '{':
		m.err = fmt.Errorf("a document must be a JSON object, not %.40q", source[i:])
	default:
		if i = m.object(&m.root, i, 1); i != failed && skipSpace(source, i) < len(source) {
			m.expected("nothing after the object", skipSpace(source, i))
		}
	}
}

func (m *Mapper) object(parent *member, i, depth int) int {
	source := m.source
	var predicted **member
	if parent != nil {
		predicted = &parent.first
	}
	if i = skipSpace(source, i+1); at(source, i) == '}' {
		return i + 1
	}
	for first := true; ; first = false {
		if at(source, i) != '"' {
			return m.expected("a name in double quotes", i)
		}
		var current *member
		if parent == nil {
			_, i = m.text(i)
		} else if current, i = m.name(parent, predicted, i); current != nil {
			predicted = &current.next
			if current.hidden {
				if first && current.codec {
					parent = nil
				}
				current = nil
			}
		}
		if i == failed {
			return failed
		}
		if i = skipSpace(source, i); at(source, i) != ':' {
			return m.expected("a colon", i)
		}
		if i = m.value(current, skipSpace(source, i+1), depth); i == failed {
			return failed
		}
		switch i = skipSpace(source, i); at(source, i) {
		case ',':
			i = skipSpace(source, i+1)
		case '}':
			return i + 1
		default:
			return m.expected("a comma or }", i)
		}
	}
}

func (m *Mapper) list(of *member, i, depth int) int {
	source := m.source
	if i = skipSpace(source, i+1); at(source, i) == ']' {
		return i + 1
	}
	for {
		if i = m.value(of, i, depth); i == failed {
			return failed
		}
		switch i = skipSpace(source, i); at(source, i) {
		case ',':
			i = skipSpace(source, i+1)
		case ']':
			return i + 1
		default:
			return m.expected("a comma or ]", i)
		}
	}
}

func (m *Mapper) value(of *member, i, depth int) int {
	var text []byte
	var end int
	first := at(m.source, i)
	switch first {
	case '"':
		text, end = m.text(i)
	case '{', '[':
		return m.nested(of, i, depth+1)
	case 'n':
		_, end = m.word("null", i)
		return end
	case 't':
		text, end = m.word("true", i)
	case 'f':
		text, end = m.word("false", i)
	default:
		text, end = m.number(i)
	}
	if of == nil || end == failed {
		return end
	}
	if of.field == nil {
		if of.field = m.fieldNamed(of.path); of.field == nil {
			return failed
		}
	}
	if of.declared == Inferred {
		m.infer(of.field, first, text)
	} else if err := m.convert(of.field, first, text); err != nil {
		m.err = fmt.Errorf("field %q is declared as %s, but %s %w", of.path, of.declared, show(first, text), err)
		return failed
	}
	return end
}

func (m *Mapper) nested(of *member, i, depth int) int {
	switch {
	case depth > MaxDepth:
		m.err = fmt.Errorf("objects and lists are nested more than %d deep", MaxDepth)
		return failed
	case m.source[i] == '[':
		return m.list(of, i, depth)
	case of == nil || of.declared == Inferred:
		return m.object(of, i, depth)
	}
	end := m.object(nil, i, depth)
	if end == failed {
		return failed
	}
	for name := range Members(m.source[i:end]) {
		if string(name) == codecMember {
			break
		}
		m.err = fmt.Errorf("field %q is declared as %s, but holds the object %.80q", of.path, of.declared, m.source[i:end])
		return failed
	}
	return end
}

func (m *Mapper) word(word string, i int) ([]byte, int) {
	end := i + len(word)
	if end > len(m.source) || string(m.source[i:end]) != word {
		return nil, m.expected("a value", i)
	}
	return m.source[i:end], end
}

func (m *Mapper) number(start int) ([]byte, int) {
	source, i := m.source, start
	if at(source, i) == '-' {
		i++
	}
	switch c := at(source, i); {
	case c == '0':
		i++
	case isDigit(c):
		i = m.digits(i)
	default:
		return nil, m.expected("a value", start)
	}
	if at(source, i) == '.' {
		i = m.digits(i + 1)
	}
	if at(source, i)|0x20 == 'e' {
		if sign := at(source, i+1); sign == '+' || sign == '-' {
			i++
		}
		i = m.digits(i + 1)
	}
	if i == failed {
		return nil, failed
	}
	return source[start:i], i
}

func (m *Mapper) digits(start int) int {
	i := start
	for isDigit(at(m.source, i)) {
		i++
	}
	if i == start {
		return m.expected("a digit", i)
	}
	return i
}

// text reads a string. The result points into the source unless the string has escapes.
func (m *Mapper) text(quote int) ([]byte, int) {
	source := m.source
	end, ascii := scanText(source, quote+1)
	text := source[quote+1 : end]
	if at(source, end) != '"' {
		start := len(m.scratch)
		var ok bool
		if m.scratch, end, ok = unescape(append(m.scratch, text...), source, end); !ok {
			if at(source, end) == '\\' {
				return nil, m.expected(`an escape such as \\, \n or \u00e9`, end)
			}
			return nil, m.expected(`more text or the closing quote (write a line break as \n)`, end)
		}
		text, ascii = m.scratch[start:], false
	}
	if !ascii && !utf8.Valid(text) {
		m.err = fmt.Errorf("the string at byte %d is not valid UTF-8: %.80q", quote+1, text)
		return nil, failed
	}
	return text, end + 1
}

func (m *Mapper) expected(what string, i int) int {
	if i >= len(m.source) {
		m.err = fmt.Errorf("the JSON is cut off after %d bytes: expected %s", len(m.source), what)
	} else {
		m.err = fmt.Errorf("invalid JSON at byte %d: expected %s, found %.20q", i+1, what, m.source[i:])
	}
	return failed
}

// show spells a value for a message.
func show(first byte, text []byte) string {
	if first == '"' {
		return fmt.Sprintf("%.80q", text)
	}
	return fmt.Sprintf("%.80s", text)
}
