package schema

import (
	"iter"
	"unicode/utf8"
)

// Member returns the raw JSON of the first member of an object that has the path as its field name,
// such as "title" or "author.name". It does not look inside lists. The source is not validated, and
// broken JSON gives any result but a panic.
func Member(source []byte, path string) (raw []byte, ok bool) {
	return findMember(source, path, MaxDepth)
}

func findMember(source []byte, path string, depth int) ([]byte, bool) {
	for name, raw := range Members(source) {
		switch n := len(name); {
		case n > len(path) || string(name) != path[:n]:
		case n == len(path):
			return raw, true
		case path[n] == '.' && depth > 1:
			if raw, ok := findMember(raw, path[n+1:], depth-1); ok {
				return raw, true
			}
		}
	}
	return nil, false
}

// Members yields the name and raw JSON of each member of an object, in order. Like Member, it does not
// validate.
func Members(source []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, raw []byte) bool) {
		i := skipSpace(source, 0)
		for before := byte('{'); at(source, i) == before; before = ',' {
			var name, raw []byte
			if name, raw, i = nextMember(source, i+1); raw == nil || !yield(name, raw) {
				return
			}
		}
	}
}

func nextMember(source []byte, i int) (name, raw []byte, next int) {
	i = skipSpace(source, i)
	name, i = unquoteAt(source, i)
	if i = skipSpace(source, i); at(source, i) != ':' {
		return nil, nil, failed
	}
	start := skipSpace(source, i+1)
	end := skipValue(source, start)
	if end <= start {
		return nil, nil, failed
	}
	return name, source[start:end], skipSpace(source, end)
}

// Elements yields the raw JSON of each element of a list, in order. Like Member, it does not validate.
func Elements(source []byte) iter.Seq[[]byte] {
	return func(yield func(raw []byte) bool) {
		i := skipSpace(source, 0)
		for before := byte('['); at(source, i) == before; before = ',' {
			start := skipSpace(source, i+1)
			end := skipValue(source, start)
			if end <= start || !yield(source[start:end]) {
				return
			}
			i = skipSpace(source, end)
		}
	}
}

// Unquote returns the text of a raw JSON string. It points into raw unless there are escapes.
func Unquote(raw []byte) (text []byte, ok bool) {
	text, end := unquoteAt(raw, 0)
	return text, end != failed
}

// AppendQuoted appends text as a JSON string, escaping only what JSON requires. Bytes that are not
// UTF-8 are kept, for the Mapper to refuse.
func AppendQuoted(dst, text []byte) []byte {
	const hex = "0123456789abcdef"
	dst = append(dst, '"')
	for i := 0; ; i++ {
		end, _ := scanText(text, i)
		dst, i = append(dst, text[i:end]...), end
		if i == len(text) {
			return append(dst, '"')
		}
		switch c := text[i]; c {
		case '"', '\\':
			dst = append(dst, '\\', c)
		case '\n':
			dst = append(dst, `\n`...)
		case '\r':
			dst = append(dst, `\r`...)
		case '\t':
			dst = append(dst, `\t`...)
		default:
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		}
	}
}

func unquoteAt(source []byte, quote int) (text []byte, next int) {
	if at(source, quote) != '"' {
		return nil, failed
	}
	end, _ := scanText(source, quote+1)
	if at(source, end) == '"' {
		return source[quote+1 : end], end + 1
	}
	text, end, ok := unescape(make([]byte, 0, end-quote+8*utf8.UTFMax), source, quote+1)
	if !ok {
		return nil, failed
	}
	return text, end + 1
}

// skipValue returns the position after the value at source[i].
func skipValue(source []byte, i int) int {
	for depth := 0; i < len(source); i++ {
		switch source[i] {
		case '"':
			for i, _ = scanText(source, i+1); at(source, i) == '\\' && i+2 <= len(source); {
				i, _ = scanText(source, i+2)
			}
			if at(source, i) != '"' {
				return failed
			}
			if depth == 0 {
				return i + 1
			}
		case '{', '[':
			depth++
		case '}', ']':
			if depth == 0 {
				return i
			}
			if depth--; depth == 0 {
				return i + 1
			}
		case ',', ' ', '\t', '\r', '\n':
			if depth == 0 {
				return i
			}
		}
	}
	return failed
}

// Skip returns the length of the JSON value that source starts with, or -1 if it does not end there.
// Like Member, it does not validate.
func Skip(source []byte) int { return skipValue(source, 0) }
