package pattern

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// translator rewrites an expression from Lucene's syntax into Go's.
type translator struct {
	rest      string
	normalize func(dst, text []byte) []byte
}

func translate(pattern string, normalize func(dst, text []byte) []byte) (string, error) {
	t := translator{pattern, normalize}
	out, err := t.alternatives()
	if err == nil && t.rest != "" {
		err = errors.New(`a ) has no ( before it; write \) to match it`)
	}
	return out, err
}

func (t *translator) skip(prefix string) (found bool) {
	t.rest, found = strings.CutPrefix(t.rest, prefix)
	return found
}

func (t *translator) next() rune {
	r, size := utf8.DecodeRuneInString(t.rest)
	t.rest = t.rest[size:]
	return r
}

func (t *translator) alternatives() (string, error) {
	var out strings.Builder
	for t.rest != "" && t.rest[0] != ')' {
		if t.skip("|") {
			out.WriteByte('|')
			continue
		}
		atom, err := t.atom()
		for err == nil && t.rest != "" && strings.IndexByte("?*+{", t.rest[0]) >= 0 {
			var repeat string
			repeat, err = t.repeat()
			atom = "(?:" + atom + ")" + repeat
		}
		if err != nil {
			return "", err
		}
		out.WriteString(atom)
	}
	return out.String(), nil
}

func (t *translator) repeat() (string, error) {
	if r := t.next(); r != '{' {
		return string(r), nil
	}
	counts, rest, closed := strings.Cut(t.rest, "}")
	t.rest = rest
	low, high, hasComma := strings.Cut(counts, ",")
	if !hasComma || high == "" {
		high = low
	}
	least, lowErr := strconv.ParseUint(low, 10, 31)
	most, highErr := strconv.ParseUint(high, 10, 31)
	switch {
	case !closed || lowErr != nil || highErr != nil || most < least:
		return "", errors.New(`a repeat count is written {2}, {2,} or {2,5}; write \{ to match a brace`)
	case strings.HasSuffix(counts, ","):
		return fmt.Sprintf("{%d,}", least), nil
	}
	return fmt.Sprintf("{%d,%d}", least, most), nil
}

func (t *translator) atom() (string, error) {
	switch r := t.next(); r {
	case '.':
		return ".", nil
	case '@':
		return ".*", nil
	case '#':
		return `[^\x00-\x{10ffff}]`, nil
	case '[':
		return t.class()
	case '(':
		inner, err := t.alternatives()
		if err == nil && !t.skip(")") {
			err = errors.New(`a ( is never closed; write \( to match it`)
		}
		return "(?:" + inner + ")", err
	case '"':
		text, rest, closed := strings.Cut(t.rest, `"`)
		if t.rest = rest; !closed {
			return "", errors.New(`a " is never closed; write \" to match it`)
		}
		return t.literal(text), nil
	case '?', '*', '+', '{':
		return "", fmt.Errorf(`%c has nothing before it to repeat; write .* for any text, or \%[1]c to match it`, r)
	case '&', '~', '<':
		return "", fmt.Errorf(`the operator %c is not supported; write \%[1]c to match it`, r)
	case '\\':
		r, class, err := t.escape()
		if class != "" || err != nil {
			return "[" + class + "]", err
		}
		return t.character(r), nil
	default:
		return t.character(r), nil
	}
}

// character is a literal with the marks after it, which a normalizer has to see together.
func (t *translator) character(r rune) string {
	rest := t.rest
	if t.normalize != nil {
		t.rest = strings.TrimLeftFunc(rest, unicode.IsMark)
	}
	return t.literal(string(r) + rest[:len(rest)-len(t.rest)])
}

func (t *translator) literal(text string) string {
	return regexp.QuoteMeta(normalized([]byte(text), t.normalize))
}

// escape reads what follows a backslash: a character, or else the name of a class.
func (t *translator) escape() (r rune, class string, err error) {
	if t.rest == "" {
		return 0, "", errors.New(`a character must follow \`)
	}
	switch r = t.next(); {
	case strings.ContainsRune("dDsSwW", r):
		return 0, `\` + string(r), nil
	case r < utf8.RuneSelf && unicode.IsLetter(r):
		return 0, "", fmt.Errorf(`\%c is not a class; the classes are \d \D \s \S \w and \W`, r)
	}
	return r, "", nil
}

func (t *translator) class() (string, error) {
	out := "["
	if t.skip("^") {
		out += "^"
	}
	for first := true; first || !t.skip("]"); first = false {
		low, class, err := t.member()
		high := low
		if err == nil && class == "" && !strings.HasPrefix(t.rest, "-]") && t.skip("-") {
			if high, class, err = t.member(); err == nil && (class != "" || high < low) {
				err = errors.New("a range in [ ] goes from a lower character to a higher one")
			}
		}
		if err != nil {
			return "", err
		}
		if out += class; class == "" {
			out += t.span(low, high)
		}
	}
	return out + "]", nil
}

func (t *translator) member() (r rune, class string, err error) {
	if t.rest == "" {
		return 0, "", errors.New(`a [ is never closed; write \[ to match it`)
	}
	if t.skip(`\`) {
		return t.escape()
	}
	return t.next(), "", nil
}

// maxAlphabet is the widest range that is taken for letters to normalize, rather than for whole scripts.
const maxAlphabet = 256

// span is a range of a class with the normal forms of its members, so that [A-Z] finds lower case.
func (t *translator) span(low, high rune) string {
	out := fmt.Appendf(nil, `\x{%x}-\x{%x}`, low, high)
	for r := low; r <= high && high-low < maxAlphabet && t.normalize != nil; r++ {
		form := []rune(normalized(utf8.AppendRune(nil, r), t.normalize))
		if len(form) == 1 && (form[0] < low || form[0] > high) {
			out = fmt.Appendf(out, `\x{%x}`, form[0])
		}
	}
	return string(out)
}
