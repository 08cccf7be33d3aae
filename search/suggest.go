package search

import (
	"slices"
	"unicode/utf8"

	"github.com/lucandra/lucandra/internal/segment"
	"github.com/lucandra/lucandra/query"
)

const (
	// maxRespelt bounds the dictionary scans of one suggestion.
	maxRespelt = 16
	// Words shorter than these get no edit, and one edit.
	shortestRespelt = 3
	shortestTwice   = 5
)

// suggest respells the words that no document has, and returns the query if it then finds something.
func (x *execution) suggest(q query.Query) string {
	if q == nil {
		return ""
	}
	respelt := 0
	better := query.Rewrite(q, func(q query.Query) query.Query {
		switch q := q.(type) {
		case query.Match:
			q.Text = x.respell(q.Field, q.Text, &respelt)
			return q
		case query.Phrase:
			q.Text = x.respell(q.Field, q.Text, &respelt)
			return q
		}
		return q
	})
	if respelt == 0 || x.err != nil {
		return ""
	}
	p := x.prepare(better, purpose{counting: true})
	for number := range x.segments {
		if x.enter(number) && x.count(p) > 0 {
			return better.String()
		}
	}
	return ""
}

func (x *execution) respell(name, text string, respelt *int) string {
	fields := x.defaultFields()
	if name != "" {
		fields = []*field{x.fields.byName[name]}
	}
	var kinds []*values
	for _, f := range fields {
		if f != nil {
			kinds = append(kinds, slices.DeleteFunc(slices.Clone(f.searched), func(v *values) bool { return !v.isWords() })...)
		}
	}
	if len(kinds) == 0 || !utf8.ValidString(text) {
		return text
	}
	// From the end, so that the offsets of the words before stay true.
	for _, token := range slices.Backward(slices.Clone(x.analyze(kinds[0], text))) {
		if *respelt == maxRespelt || int(token.End) > len(text) || token.Start >= token.End {
			break
		}
		if nearest := x.nearestWord(kinds, text[token.Start:token.End]); nearest != "" {
			text = text[:token.Start] + nearest + text[token.End:]
			*respelt++
		}
	}
	return text
}

// nearestWord returns the commonest of the nearest terms, or "" if the word needs no help or has none.
func (x *execution) nearestWord(kinds []*values, word string) string {
	length := utf8.RuneCountInString(word)
	if length < shortestRespelt {
		return ""
	}
	spellings := make([]string, len(kinds))
	for i, v := range kinds {
		if len(x.analyze(v, word)) != 1 {
			continue
		}
		t := term{text: string(x.tokens.Term(0))}
		x.wantTerm(v, &t, segment.NeedCount)
		if x.lookUp(v, &t); t.docFreq > 0 {
			return ""
		}
		spellings[i] = t.text
	}
	for edits := 1; edits == 1 || edits == 2 && length >= shortestTwice; edits++ {
		best, docFreqs := "", map[string]int{}
		for i, v := range kinds {
			if spellings[i] == "" {
				continue
			}
			for _, n := range x.neighbours(v, spellings[i], edits, 0, 20*fuzzyTerms) {
				t := x.termOf(v, n)
				if x.err != nil {
					return ""
				}
				if docFreqs[n.text] += t.DocFreq(); docFreqs[n.text] > docFreqs[best] {
					best = n.text
				}
			}
		}
		if best != "" {
			return best
		}
	}
	return ""
}
