package query

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// A query that the syntax cannot say prints as the nearest one that it can, if that finds the same
// documents. Otherwise it prints in a notation that Parse refuses.

func (All) String() string  { return "*:*" }
func (None) String() string { return "-*:*" }

func (q Match) String() string {
	words := strings.Fields(q.Text)
	if q.Join == AsPhrase || len(words) == 0 {
		return prefix(q.Field) + bare(q.Text)
	}
	for i, word := range words {
		if words[i] = bare(word); q.Join == AllWords {
			words[i] = "+" + words[i]
		}
	}
	return prefix(q.Field) + "(" + strings.Join(words, " ") + ")" + q.MinShould.suffix()
}

func (q Term) String() string   { return prefix(q.Field) + bare(q.Value) }
func (q Prefix) String() string { return prefix(q.Field) + escape(q.Text) + "*" }
func (q Exists) String() string { return prefix(q.Field) + "*" }

func (q Phrase) String() string {
	text := prefix(q.Field) + quote(q.Text)
	if q.Prefix {
		text += "*"
	}
	if q.Slop != 0 {
		text += "~" + strconv.Itoa(q.Slop)
	}
	return text
}

func (q Wildcard) String() string {
	var text, literal strings.Builder
	escaped := false
	for _, r := range q.Pattern {
		switch {
		case escaped || !strings.ContainsRune(`*?\`, r):
			literal.WriteRune(r)
			escaped = false
		case r == '\\':
			escaped = true
		default:
			text.WriteString(escape(literal.String()) + string(r))
			literal.Reset()
		}
	}
	if escaped {
		literal.WriteByte('\\')
	}
	if text.Len() == 0 {
		return prefix(q.Field) + bare(literal.String())
	}
	return prefix(q.Field) + text.String() + escape(literal.String())
}

func (q Regexp) String() string {
	var text strings.Builder
	escaped := false
	for _, r := range q.Pattern {
		if r == '/' && !escaped {
			text.WriteByte('\\')
		}
		text.WriteRune(r)
		escaped = r == '\\' && !escaped
	}
	return prefix(q.Field) + "/" + text.String() + "/"
}

func (q Fuzzy) String() string {
	text := prefix(q.Field) + bare(q.Text) + "~" + strconv.Itoa(q.Edits)
	if q.PrefixLength != 0 {
		text += "/" + strconv.Itoa(q.PrefixLength)
	}
	return text
}

func (q Range) String() string {
	open, closer := "[", "]"
	if q.Low.Kind == Exclusive {
		open = "{"
	}
	if q.High.Kind == Exclusive {
		closer = "}"
	}
	return prefix(q.Field) + open + q.Low.text() + " TO " + q.High.text() + closer
}

func (b Bound) text() string {
	needsQuotes := func(r rune) bool { return strings.ContainsRune(` "\]}*`, r) || !unicode.IsPrint(r) }
	switch {
	case b.Kind == Open:
		return "*"
	case b.Value == "" || b.Value == "TO" || strings.ContainsFunc(b.Value, needsQuotes):
		return quote(b.Value)
	}
	return b.Value
}

func (q IDs) String() string {
	if len(q.Values) == 0 {
		return None{}.String()
	}
	words := make([]string, len(q.Values))
	for i, id := range q.Values {
		words[i] = bare(id)
	}
	return "_id:(" + strings.Join(words, " ") + ")"
}

func (q Bool) String() string {
	if q.size() == 0 {
		return None{}.String()
	}
	clauses := appendClauses(nil, "+", q.Must)
	for _, filter := range q.Filter {
		clauses = append(clauses, "+"+Boost{Query: filter}.String())
	}
	clauses = appendClauses(appendClauses(clauses, "", q.Should), "-", q.MustNot)
	if q.MinShould.Count != 0 {
		return "(" + strings.Join(clauses, " ") + ")" + q.MinShould.suffix()
	}
	return strings.Join(clauses, " ")
}

func (m Minimum) suffix() string {
	switch {
	case m.Count == 0:
		return ""
	case m.Percent:
		return "~" + strconv.Itoa(m.Count) + "%"
	}
	return "~" + strconv.Itoa(m.Count)
}

func (q DisMax) String() string {
	return "(" + strings.Join(appendClauses(nil, "", q.Queries), " | ") + ")~" + decimal(q.Tie)
}

func (q Boost) String() string {
	if _, twice := q.Query.(Boost); twice {
		return "(" + q.Query.String() + ")^" + decimal(q.Factor)
	}
	return nested(q.Query) + "^" + decimal(q.Factor)
}

func (q Constant) String() string { return nested(q.Query) + "^=1" }

func decimal(x float32) string { return strconv.FormatFloat(float64(x), 'f', -1, 32) }

func appendClauses(dst []string, sign string, queries []Query) []string {
	for _, q := range queries {
		dst = append(dst, sign+nested(q))
	}
	return dst
}

// nested prints a query as one clause.
func nested(q Query) string {
	if q == nil {
		return "()"
	}
	text := q.String()
	if b, ok := q.(Bool); ok && b.MinShould.Count == 0 || strings.HasPrefix(text, "-") {
		return "(" + text + ")"
	}
	return text
}

func prefix(field string) string {
	if field == "" {
		return ""
	}
	name := escape(field)
	if name == existsField || isTime(name, "00") {
		return `\` + name + ":"
	}
	return name + ":"
}

func bare(text string) string {
	if text == "" {
		return `""`
	}
	return escape(text)
}

// escape spells text as one word with no special meaning.
func escape(text string) string {
	start := parser{text: text}
	special := start.nextOperator() != "" || text != "" && strings.IndexByte("+-!/<>", text[0]) >= 0
	if text = backslash(text, ` ()[]{}:^~"*?\`); special {
		return `\` + text
	}
	return text
}

func quote(text string) string { return `"` + backslash(text, `"\`) + `"` }

// backslash escapes the special characters, and the spaces and controls that would not be seen.
func backslash(text, special string) string {
	var b strings.Builder
	for _, r := range text {
		switch {
		case strings.ContainsRune(special, r):
			b.WriteByte('\\')
			b.WriteRune(r)
		case r != ' ' && (unicode.IsSpace(r) || unicode.IsControl(r)):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}
