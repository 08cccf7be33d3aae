package web

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/lucandra/lucandra/query"
	"github.com/lucandra/lucandra/schema"
)

// readTyped reads the text of a search box, where every word has to match. Half-written syntax,
// such as an open quote, is searched as text.
func readTyped(text string, known func(field string) bool) query.Query {
	if strings.TrimSpace(text) == "" {
		return query.All{}
	}
	q, err := query.ParseWith(text, query.Options{DefaultAnd: true})
	if err == nil && !slices.ContainsFunc(query.Fields(q), func(field string) bool { return field != "" && !known(field) }) {
		return q
	}
	var words query.Bool
	for word := range strings.FieldsSeq(text) {
		words.Must = append(words.Must, query.PlainWith(word, known))
	}
	return words
}

// completeLastWord lets the word under the cursor match as the start of longer words too. Whole
// words still score higher.
func completeLastWord(q query.Query, text string, fields *schema.Schema) query.Query {
	last, _ := utf8.DecodeLastRuneInString(text)
	if !unicode.In(last, unicode.Letter, unicode.Number, unicode.Mark) {
		return q
	}
	word := text[strings.LastIndexFunc(text, unicode.IsSpace)+1:]
	if strings.HasPrefix(word, "-") {
		return q
	}
	return query.Rewrite(q, func(clause query.Query) query.Query {
		match, ok := clause.(query.Match)
		if !ok || !endsWithWord(text, match.Text) || match.Field != "" && !holdsWords(fields, match.Field) {
			return clause
		}
		var start query.Query = query.Prefix{Field: match.Field, Text: match.Text}
		if strings.ContainsFunc(match.Text, isWordBreak) {
			start = query.Phrase{Field: match.Field, Text: match.Text, Prefix: true}
		}
		return query.Bool{Should: []query.Query{match, start}}
	})
}

func endsWithWord(text, word string) bool {
	before, found := strings.CutSuffix(text, word)
	previous, _ := utf8.DecodeLastRuneInString(before)
	return found && (before == "" || isWordBreak(previous))
}

func isWordBreak(r rune) bool {
	return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) || unicode.In(r, unicode.Han, unicode.Hiragana)
}

func holdsWords(fields *schema.Schema, name string) bool {
	field, _ := fields.Field(name)
	return field.Kinds.Has(schema.KindWords)
}

// wholeValue selects the documents in which a field has exactly this value.
func wholeValue(fields *schema.Schema, name, value string) query.Query {
	if holdsWords(fields, name) {
		name += ".keyword"
	}
	return query.Term{Field: name, Value: value}
}

// withoutPluses drops the + that a printed query puts before each word, which a search box implies.
func withoutPluses(printed string) string {
	words := strings.Fields(printed)
	for i, word := range words {
		if !strings.ContainsAny(word[:1], "+-") {
			return printed
		}
		words[i] = strings.TrimPrefix(word, "+")
	}
	return strings.Join(words, " ")
}
