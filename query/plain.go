package query

import (
	"strings"

	"github.com/lucandra/lucandra/internal/pattern"
)

// maxRepairs bounds the work on text that is nothing like a query.
const maxRepairs = 32

// Plain reads text as a search box does: what is valid syntax is obeyed, and the rest is searched as
// text. A question mark that ends a word is punctuation. Text with no words matches nothing, and words
// beyond the limits of a query are left out.
func Plain(text string) Query { return PlainWith(text, nil) }

// PlainWith is Plain that also reads "name:" as text unless known says that it names a field.
func PlainWith(text string, known func(field string) bool) Query {
	text = strings.ToValidUTF8(text[:min(len(text), MaxLength)], " ")
	repaired := text
	for repairs := range maxRepairs {
		p := parser{text: repaired, plain: true, repaired: repairs > 0, known: known}
		q := p.query()
		if p.err == nil {
			return q
		}
		if p.err.cause != nil || strings.TrimSpace(repaired) == "" {
			break
		}
		repaired = repaired[:p.err.offset] + `\` + repaired[p.err.offset:]
	}

	var words []clause
	for word := range strings.FieldsSeq(text) {
		if len(words) < MaxClauses {
			words = append(words, clause{query: Match{Text: word}})
		}
	}
	if len(words) == 0 {
		return None{}
	}
	return combine(words)
}

func compiles(q Regexp) bool {
	if Check(q) != nil {
		return false
	}
	_, err := pattern.Regexp(q.Pattern, nil)
	return err == nil
}
