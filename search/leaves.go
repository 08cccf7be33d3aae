package search

import (
	"slices"
	"strconv"
	"strings"

	"github.com/lucandra/lucandra/analysis"
	"github.com/lucandra/lucandra/internal/kernel"
	"github.com/lucandra/lucandra/internal/pattern"
	"github.com/lucandra/lucandra/query"
	"github.com/lucandra/lucandra/schema"
)

// compileText compiles a leaf query for words or whole values.
func (x *execution) compileText(v *values, q query.Query) *plan {
	if x.err != nil {
		return nil
	}
	switch q := q.(type) {
	case query.Term:
		if v.isWords() {
			return x.termPlan(v, q.Value)
		}
		return x.wholePlan(v, q.Value)
	case query.Match:
		if !v.isWords() {
			return x.wholePlan(v, q.Text)
		}
		if q.Join == query.AsPhrase {
			return x.phrasePlan(v, q.Text, 0, false)
		}
		return x.wordsPlan(v, q)
	case query.Phrase:
		if v.isWords() {
			return x.phrasePlan(v, q.Text, q.Slop, q.Prefix)
		} else if q.Prefix {
			return x.selectionPlan(v, x.prefixSelection(v, q.Text))
		}
		return x.wholePlan(v, q.Text)
	case query.Prefix:
		return x.selectionPlan(v, x.prefixSelection(v, q.Text))
	case query.Wildcard:
		return x.selectionPlan(v, patternSelection(pattern.Wildcard(q.Pattern, v.normalize)))
	case query.Regexp:
		compiled, err := pattern.Regexp(q.Pattern, v.normalize)
		if err != nil {
			x.refuse("%w", err)
			return nil
		}
		return x.selectionPlan(v, patternSelection(compiled))
	case query.Fuzzy:
		return x.fuzzyPlan(v, q)
	case query.Range:
		s, _ := rangeSelection(q, func(text string) (first, last string, ok bool) {
			first = x.normalized(v, text)
			return first, first, true
		})
		return x.selectionPlan(v, s)
	}
	return nil
}

func (x *execution) normalized(v *values, text string) string {
	x.tokens.Bytes = v.normalize(x.tokens.Bytes[:0], kernel.Bytes(text))
	return x.keepText(x.tokens.Bytes)
}

func (x *execution) analyze(v *values, text string) []analysis.Token {
	v.analyzer.Analyze(&x.tokens, kernel.Bytes(strings.ToValidUTF8(text, "\uFFFD")))
	return x.tokens.List
}

func (x *execution) wholePlan(v *values, text string) *plan {
	if len(text) > schema.MaxWhole && v.name != schema.IDField {
		text = string(schema.AppendWhole(nil, []byte(text)))
	}
	return x.termPlan(v, text)
}

func (x *execution) selectionPlan(v *values, s *selection) *plan {
	p := x.newPlan(opTerms, v)
	p.selection = s
	return p
}

func (x *execution) wordsPlan(v *values, q query.Match) *plan {
	tokens := x.analyze(v, q.Text)
	clauses := x.planLists.take(len(tokens))
	for i := range tokens {
		clauses[i] = x.termPlan(v, x.keepText(x.tokens.Term(i)))
	}
	p := x.newPlan(opBool, nil)
	if q.Join == query.AllWords {
		p.must = clauses
	} else {
		p.should, p.minShould = clauses, q.MinShould.Of(len(clauses))
	}
	return x.arrange(p)
}

func (x *execution) phrasePlan(v *values, text string, slop int, prefix bool) *plan {
	tokens := x.analyze(v, text)
	if len(tokens) == 0 {
		return nil
	}
	if len(tokens) == 1 && !prefix {
		return x.termPlan(v, x.keepText(x.tokens.Term(0)))
	}
	words, terms := make([]word, 0, len(tokens)), make([]term, len(tokens))
	for i, token := range tokens {
		terms[i].text = x.keepText(x.tokens.Term(i))
		if i > 0 && token.Position == tokens[i-1].Position {
			w := &words[len(words)-1]
			w.terms = w.terms[:len(w.terms)+1]
		} else {
			words = append(words, word{position: int(token.Position - tokens[0].Position), terms: terms[i : i+1]})
		}
	}
	last := &words[len(words)-1]
	if token := tokens[len(tokens)-1]; prefix {
		typed := last.terms[0].text
		if int(token.End) <= len(text) && token.Start < token.End {
			typed = text[token.Start:token.End]
		}
		if last.terms, last.selection = nil, x.prefixSelection(v, typed); len(words) == 1 {
			return x.selectionPlan(v, last.selection)
		}
	}
	if len(words) == 1 {
		var synonyms []*plan
		for _, t := range last.terms {
			synonyms = append(synonyms, x.termPlan(v, t.text))
		}
		return x.best(synonyms, 0)
	}
	p := x.newPlan(opPhrase, v)
	p.words, p.slop = words, slop
	return p
}

// endings complete a prefix to words whose stems may be shorter than the prefix itself.
var endings = []string{"", "s", "d", "e", "g", "y", "ed", "es", "ly", "ng", "ing"}

func (x *execution) prefixSelection(v *values, text string) *selection {
	prefix := x.normalized(v, text)
	s := &selection{low: prefix, high: afterPrefix(prefix)}
	if v.analyzer != nil && analysis.Stems(v.analyzer) {
		for _, ending := range endings {
			if len(x.analyze(v, text+ending)) == 1 {
				if stem := string(x.tokens.Term(0)); !strings.HasPrefix(stem, prefix) && !slices.Contains(s.also, stem) {
					s.also = append(s.also, stem)
				}
			}
		}
	}
	return s
}

// compileValue compiles a leaf query for numbers, dates or bools. It returns nil if it does not suit.
func (x *execution) compileValue(v *values, q query.Query) *plan {
	var text string
	switch q := q.(type) {
	case query.Range:
		if s, ok := rangeSelection(q, v.spell); ok {
			return x.selectionPlan(v, s)
		}
		return nil
	case query.Term:
		text = q.Value
	case query.Match:
		text = q.Text
	case query.Phrase:
		text = q.Text
	default:
		return nil
	}
	first, last, ok := v.spell(text)
	if !ok {
		return nil
	}
	return x.selectionPlan(v, &selection{low: first, high: afterTerm(last)})
}

// spell returns the first and last term that a number, date or bool stands for.
func (v *values) spell(text string) (first, last string, ok bool) {
	switch v.kind {
	case schema.KindNumber:
		term, err := schema.AppendNumber(nil, text)
		return kernel.String(term), kernel.String(term), err == nil
	case schema.KindDate:
		from, to, ok := schema.ParseDate(text)
		if ms, err := strconv.ParseInt(text, 10, 64); !ok && err == nil && len(text) > len("20060102") {
			from = dateOf(ms)
			to, ok = from, true
		}
		return kernel.String(schema.AppendDate(nil, from)), kernel.String(schema.AppendDate(nil, to)), ok
	}
	term := kernel.String(schema.AppendBool(nil, strings.EqualFold(text, "true")))
	return term, term, strings.EqualFold(text, "true") || strings.EqualFold(text, "false")
}
