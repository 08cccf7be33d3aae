package search_test

import (
	"cmp"
	"maps"
	"math"
	"math/bits"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/lucandra/lucandra/internal/pattern"
	"github.com/lucandra/lucandra/query"
	"github.com/lucandra/lucandra/schema"
)

func (w *naiveWorld) scoreLeaf(name string, q query.Query) naiveScores {
	switch naiveTypes[name] {
	case schema.Number, schema.Date, schema.Bool:
		return w.scoreValues(name, q)
	}
	f := w.field(name)
	anyTerm := func(fits func(term string) bool) naiveScores {
		fitting := map[string]bool{}
		for term := range f.docFreqs {
			fitting[term] = fits(term)
		}
		return w.where(func(d *naiveDoc) bool { return f.count(d, func(term string) bool { return fitting[term] }) > 0 })
	}
	switch q := q.(type) {
	case query.Term:
		return w.scoreTerm(f, q.Value, f.docFreqs[q.Value])
	case query.Match:
		return w.scoreMatch(f, q)
	case query.Phrase:
		if words := naiveWords(name, q.Text); !q.Prefix || len(words) > 1 {
			return w.scorePhrase(f, words, q.Slop, q.Prefix)
		}
		return w.scoreLeaf(name, query.Prefix{Text: q.Text})
	case query.Prefix:
		return anyTerm(func(term string) bool { return strings.HasPrefix(term, q.Text) })
	case query.Wildcard:
		return w.scoreLeaf(name, query.Regexp{Pattern: strings.NewReplacer("*", ".*", "?", ".").Replace(q.Pattern)})
	case query.Regexp:
		return anyTerm(regexp.MustCompile("^" + q.Pattern + "$").MatchString)
	case query.Range:
		return anyTerm(func(term string) bool { return naiveInRange(q, term) })
	}
	return w.scoreFuzzy(f, q.(query.Fuzzy))
}

func (w *naiveWorld) scoreValues(field string, q query.Query) naiveScores {
	var text string
	switch q := q.(type) {
	case query.Range:
		return w.where(func(d *naiveDoc) bool {
			return slices.ContainsFunc(d.values[field], func(value any) bool { return naiveInRange(q, value) })
		})
	case query.Match:
		text = q.Text
	case query.Term:
		text = q.Value
	}
	exactly := query.Bound{Value: text, Kind: query.Inclusive}
	return w.scoreValues(field, query.Range{Low: exactly, High: exactly})
}

func naiveInRange(r query.Range, value any) bool {
	inside := func(b query.Bound, side int) bool {
		if b.Kind == query.Open {
			return true
		}
		order := naiveCompareSpelt(value, b.Value)
		return order == side || order == 0 && b.Kind == query.Inclusive
	}
	return inside(r.Low, 1) && inside(r.High, -1)
}

func naiveCompareSpelt(value any, text string) int {
	switch value := value.(type) {
	case float64:
		number, _ := strconv.ParseFloat(text, 64)
		return cmp.Compare(value, number)
	case time.Time: // a bare date equals all of its day
		return strings.Compare(value.Format(time.RFC3339)[:len(text)], text)
	case bool:
		return strings.Compare(strconv.FormatBool(value), text)
	}
	return strings.Compare(value.(string), text)
}

// naiveField is a field of words or whole values, with its statistics.
type naiveField struct {
	name         string
	whole        bool
	terms        map[*naiveDoc][]string
	docFreqs     map[string]int
	docs, tokens int
}

func (w *naiveWorld) field(name string) *naiveField {
	if f := w.fields[name]; f != nil {
		return f
	}
	f := &naiveField{whole: naiveAnalyzer(name) == nil, terms: map[*naiveDoc][]string{}, docFreqs: map[string]int{}}
	f.name, w.fields[name] = strings.TrimSuffix(name, ".keyword"), f
	for _, d := range w.docs {
		terms := slices.DeleteFunc(slices.Concat(d.words[name]...), func(word string) bool { return word == "" })
		if f.whole {
			for _, value := range naiveDistinct(d.values[f.name]) {
				terms = append(terms, value.(string))
			}
		}
		f.terms[d], f.docs, f.tokens = terms, f.docs+min(len(terms), 1), f.tokens+len(terms)
		for _, term := range slices.Compact(slices.Sorted(slices.Values(terms))) {
			f.docFreqs[term]++
		}
	}
	return f
}

func (f *naiveField) count(d *naiveDoc, fits func(term string) bool) (count int) {
	for _, term := range f.terms[d] {
		if fits(term) {
			count++
		}
	}
	return count
}

func (f *naiveField) idf(docFreq int) float64 {
	return math.Log(1 + (float64(f.docs-docFreq)+0.5)/(float64(docFreq)+0.5))
}

// bm25 rounds a length as Lucene does: what is above 24 keeps its top four bits.
func (f *naiveField) bm25(d *naiveDoc, idf, freq float64) (score float64, matches bool) {
	length := len(f.terms[d])
	if f.whole {
		length = 1
	} else if length > 24 {
		dropped := max(bits.Len(uint(length-24))-4, 0)
		length = 24 + (length-24)>>dropped<<dropped
	}
	return idf * freq / (freq + 1.2*(0.25+0.75*float64(length*f.docs)/float64(f.tokens))), freq > 0
}

func (w *naiveWorld) scoreTerm(f *naiveField, wanted string, docFreq int) naiveScores {
	idf := f.idf(docFreq)
	return w.each(func(_ int, d *naiveDoc) (float64, bool) {
		return f.bm25(d, idf, float64(f.count(d, func(term string) bool { return term == wanted })))
	})
}

func (w *naiveWorld) scoreMatch(f *naiveField, q query.Match) naiveScores {
	if f.whole {
		return w.scoreTerm(f, q.Text, f.docFreqs[q.Text])
	}
	words := naiveWords(f.name, q.Text)
	if q.Join == query.AsPhrase {
		return w.scorePhrase(f, words, 0, false)
	}
	var clauses []naiveScores
	for _, word := range words {
		if word != "" {
			clauses = append(clauses, w.scoreTerm(f, word, f.docFreqs[word]))
		}
	}
	if q.Join == query.AllWords {
		return w.boolean(clauses, nil, nil, nil, 0)
	}
	return w.boolean(nil, clauses, nil, nil, q.MinShould.Of(len(clauses)))
}

func (w *naiveWorld) scoreFuzzy(f *naiveField, q query.Fuzzy) naiveScores {
	word, distance, similarity := []rune(q.Text), pattern.NewDistance(q.Text), map[string]float64{}
	for term := range f.docFreqs {
		if edits, ok := distance.Within([]byte(term), q.Edits); ok && strings.HasPrefix(term, string(word[:min(q.PrefixLength, len(word))])) {
			similarity[term] = 1 - float64(edits)/float64(min(len(word), utf8.RuneCountInString(term)))
		}
	}
	nearest := slices.SortedFunc(maps.Keys(similarity), func(a, b string) int {
		return cmp.Or(cmp.Compare(similarity[b], similarity[a]), strings.Compare(a, b))
	})
	nearest = nearest[:min(len(nearest), 50)]
	commonest := 0
	for _, term := range nearest {
		commonest = max(commonest, f.docFreqs[term])
	}
	clauses := []naiveScores{w.nothing()}
	for _, term := range nearest {
		clauses = append(clauses, w.rescored(w.scoreTerm(f, term, commonest), func(s float64) float64 { return s * max(similarity[term], 0) }))
	}
	return w.boolean(nil, clauses, nil, nil, 0)
}

func (w *naiveWorld) scorePhrase(f *naiveField, phrase []string, slop int, prefix bool) naiveScores {
	idf, last := 0.0, len(phrase)-1
	if last < 0 {
		return nil
	} else if last == 0 {
		return w.scoreTerm(f, phrase[0], f.docFreqs[phrase[0]])
	}
	for i, word := range phrase {
		if word != "" && (!prefix || i < last) {
			idf += f.idf(f.docFreqs[word])
		}
	}
	return w.each(func(_ int, d *naiveDoc) (float64, bool) {
		freq := 0.0
		for _, words := range d.words[f.name] {
			// Each word of the phrase lists where the phrase would start if that word stood right.
			var starts [][]int
			for i, wanted := range phrase {
				if wanted == "" {
					continue
				}
				starts = append(starts, nil)
				for position, word := range words {
					if word == wanted || prefix && i == last && strings.HasPrefix(word, wanted) {
						starts[len(starts)-1] = append(starts[len(starts)-1], position-i)
					}
				}
			}
			freq += naivePhraseFreq(starts, slop)
		}
		return f.bm25(d, idf, freq)
	})
}

// naivePhraseFreq counts exact matches, or makes Lucene's walk: the word that is furthest behind
// moves up to the next, which makes one match, and then past it.
func naivePhraseFreq(starts [][]int, slop int) (freq float64) {
	if slop == 0 || len(starts) == 1 {
		for _, start := range starts[0] {
			if !slices.ContainsFunc(starts, func(other []int) bool { return !slices.Contains(other, start) }) {
				freq++
			}
		}
		return freq
	}
	for !slices.ContainsFunc(starts, func(list []int) bool { return len(list) == 0 }) {
		heads := make([]int, len(starts))
		for i, list := range starts {
			heads[i] = list[0]
		}
		behind := slices.Index(heads, slices.Min(heads))
		slices.Sort(heads)
		moves := 0
		for len(starts[behind]) > 0 && starts[behind][0] <= heads[1] {
			moves, starts[behind] = heads[len(heads)-1]-starts[behind][0], starts[behind][1:]
		}
		if moves <= slop {
			freq += 1 / float64(1+moves)
		}
	}
	return freq
}
