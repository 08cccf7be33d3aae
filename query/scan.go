package query

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// What a byte means inside a word. Ordinary bytes are 0.
const (
	spaceByte = iota + 1
	delimiterByte
	wildcardByte
	escapeByte
	spaceLeadByte // starts some spaces beyond ASCII
)

var byteKinds = [256]uint8{
	' ': spaceByte, '\t': spaceByte, '\n': spaceByte, '\v': spaceByte, '\f': spaceByte, '\r': spaceByte,
	'(': delimiterByte, ')': delimiterByte, '[': delimiterByte, ']': delimiterByte, '{': delimiterByte, '}': delimiterByte,
	':': delimiterByte, '^': delimiterByte, '~': delimiterByte, '"': delimiterByte,
	'*': wildcardByte, '?': wildcardByte, '\\': escapeByte,
	0xc2: spaceLeadByte, 0xe1: spaceLeadByte, 0xe2: spaceLeadByte, 0xe3: spaceLeadByte,
}

// peek returns the next byte, or 0 at the end.
func (p *parser) peek() byte {
	if p.at < len(p.text) {
		return p.text[p.at]
	}
	return 0
}

func (p *parser) skipSpace() {
	for byteKinds[p.peek()] != 0 {
		size := spaceSize(p.text[p.at:])
		if size == 0 {
			return
		}
		p.at += size
	}
}

// spaceSize returns the size of the space that starts text, which is not empty, or 0.
func spaceSize(text string) int {
	switch byteKinds[text[0]] {
	case spaceByte:
		return 1
	case spaceLeadByte:
		if r, size := utf8.DecodeRuneInString(text); unicode.IsSpace(r) {
			return size
		}
	}
	return 0
}

func endsWord(rest string) bool {
	return rest == "" || byteKinds[rest[0]] == delimiterByte || spaceSize(rest) > 0
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// word is a bare value or field name as it was written.
type word struct {
	raw                 string
	wildcards           int
	escaped, endsInStar bool
}

func (w word) text() string {
	if !w.escaped {
		return w.raw
	}
	return unescape(w.raw, "")
}

func (w word) pattern() string { return unescape(w.raw, `*?\`) }

// word reads a word. Colons are part of a time or URL even without keepColons, and in a URL so are ?
// and ~.
func (p *parser) word(keepColons bool) (w word) {
	text, start, isURL := p.text, p.at, false
	i := start
scan:
	for ; i < len(text); i++ {
		c := text[i]
		switch kind := byteKinds[c]; {
		case kind == 0:
		case kind == spaceByte || kind == spaceLeadByte && spaceSize(text[i:]) > 0:
			break scan
		case kind == escapeByte:
			if i+1 == len(text) {
				p.fail(i, `a character must follow \; write \\ to search for it`)
				return word{}
			}
			w.escaped = true
			i++
		case c == ':':
			if rest, ok := strings.CutPrefix(text[i:], "://"); ok && !endsWord(rest) {
				isURL = true
			} else if !keepColons && !isTime(text[start:i], text[i+1:]) {
				break scan
			}
			keepColons = true
		case isURL && (c == '?' || c == '~'):
		case kind == delimiterByte:
			break scan
		case c == '?' && p.plain:
			rest := strings.TrimLeft(text[i:], "?!")
			if i = len(text) - len(rest) - 1; !endsWord(rest) { // else it ends a question
				w.wildcards++
			}
		case kind == wildcardByte:
			w.wildcards++
			w.endsInStar = c == '*' && endsWord(text[i+1:]) && !strings.HasPrefix(text[i+1:], ":")
		}
	}
	p.at, w.raw = i, text[start:i]
	return w
}

// isTime reports whether a colon between these texts follows the hour of a time, or of a date and time.
func isTime(before, after string) bool {
	if before == "" || !isDigit(before[0]) || len(after) < 2 || !isDigit(after[0]) || !isDigit(after[1]) {
		return false
	}
	hour := before[strings.LastIndexByte(before, 'T')+1:]
	return len(hour) >= 1 && len(hour) <= 2 && isDigit(hour[0]) && isDigit(hour[len(hour)-1])
}

// closing returns the offset of the unescaped delimiter that closes the one at p.at, or -1.
func (p *parser) closing(delimiter byte) int {
	for i := p.at + 1; i < len(p.text); i++ {
		switch p.text[i] {
		case delimiter:
			return i
		case '\\':
			i++
		}
	}
	return -1
}

func (p *parser) quoted() string {
	start, end := p.at, p.closing('"')
	if end < 0 {
		p.fail(start, `this " is never closed; add another or write \" to search for it`)
		return ""
	}
	p.at = end + 1
	return unescape(p.text[start+1:end], "")
}

// unescape resolves backslashes, but leaves one before each escaped character that is in keep.
func unescape(raw, keep string) string {
	before, rest, found := strings.Cut(raw, `\`)
	if !found {
		return raw
	}
	text := make([]byte, 0, len(raw))
	for ; found && rest != ""; before, rest, found = strings.Cut(rest, `\`) {
		r, size := escapedRune(rest)
		if text = append(text, before...); strings.ContainsRune(keep, r) {
			text = append(text, '\\')
		}
		text, rest = utf8.AppendRune(text, r), rest[size:]
	}
	return string(append(text, before...))
}

// escapedRune reads what follows a backslash: uXXXX, two of them for a surrogate pair, or a character.
func escapedRune(text string) (r rune, size int) {
	const unitSize = len("uXXXX")
	unit := func(text string) (rune, bool) {
		if len(text) < unitSize || text[0] != 'u' {
			return 0, false
		}
		n, err := strconv.ParseUint(text[1:unitSize], 16, 16)
		return rune(n), err == nil
	}
	r, ok := unit(text)
	if !ok {
		return utf8.DecodeRuneInString(text)
	}
	if rest, ok := strings.CutPrefix(text[unitSize:], `\`); ok && utf16.IsSurrogate(r) {
		if low, ok := unit(rest); ok && utf16.IsSurrogate(low) {
			return utf16.DecodeRune(r, low), 2*unitSize + 1
		}
	}
	return r, unitSize
}
