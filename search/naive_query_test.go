package search_test

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lucandra/lucandra/query"
)

func (w *naiveWorld) query(depth int) query.Query {
	some := func(counts ...int) (queries []query.Query) {
		for range oneOf(w, counts...) {
			queries = append(queries, w.query(w.IntN(depth)))
		}
		return queries
	}
	if depth == 0 {
		return w.leaf()
	}
	switch w.IntN(10) {
	case 0:
		return query.Boost{Query: w.query(depth - 1), Factor: oneOf[float32](w, 0, 0.3, 2, 10)}
	case 1:
		return query.Constant{Query: w.query(depth - 1)}
	case 2:
		return query.DisMax{Queries: some(0, 2, 2, 3, 5), Tie: oneOf[float32](w, 0, 0.3, 1)}
	case 3:
		return query.Bool{Should: some(2, 3, 5, 12)}
	case 4:
		return query.Bool{Must: some(2, 2, 3)}
	case 5, 6:
		return w.wordsOnly()
	}
	return query.Bool{Must: some(0, 0, 1, 2), Should: some(0, 1, 2, 4), Filter: some(0, 0, 0, 1), MustNot: some(0, 0, 1, 2), MinShould: w.minimum()}
}

// wordsOnly returns the kinds of query that have fast paths of their own.
func (w *naiveWorld) wordsOnly() query.Query {
	words := func(count int) (queries []query.Query) {
		for range count {
			queries = append(queries, query.Match{Field: "body", Text: w.word()})
		}
		return queries
	}
	shape := oneOf(w, [3]int{0, 2, 0}, [3]int{0, 4, 0}, [3]int{0, 12, 0}, [3]int{0, 70, 0}, [3]int{2, 0, 0}, [3]int{3, 0, 0},
		[3]int{1, 2, 0}, [3]int{1, 0, 1}, [3]int{0, 3, 1})
	return query.Bool{Must: words(shape[0]), Should: words(shape[1]), MustNot: words(shape[2])}
}

func (w *naiveWorld) minimum() query.Minimum {
	return oneOf(w, query.Minimum{}, query.Minimum{}, query.Minimum{}, query.Minimum{Count: 1}, query.Minimum{Count: 2},
		query.Minimum{Count: -1}, query.Minimum{Count: 60, Percent: true})
}

func (w *naiveWorld) leaf() query.Query {
	text := oneOf(w, "body", "body", "body", "", "title", "en")
	// A prefix on a stemmed field also looks for stems, which the naive searcher leaves out.
	unstemmed := oneOf(w, "body", "body", "", "title", "tag")
	exact := oneOf(w, "tag", "meta.kind", "title.keyword", "n", "size", "t", "ok")
	switch w.IntN(18) {
	case 0:
		return oneOf[query.Query](w, query.All{}, query.None{}, query.Match{Field: "absent", Text: "b"})
	case 1:
		return query.Match{Field: text, Text: w.text(text, 1+w.IntN(4)), Join: oneOf(w, query.AsPhrase, query.AnyWord, query.AllWords), MinShould: w.minimum()}
	case 2, 3:
		return query.Phrase{Field: text, Text: w.text(text, 2+w.IntN(2))}
	case 4:
		// Repeated words have rules of their own in a sloppy phrase, which only Lucene can judge.
		words := slices.Compact(slices.Sorted(strings.FieldsSeq(w.text(text, 2+w.IntN(2)))))
		w.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
		return query.Phrase{Field: text, Text: strings.Join(words, " "), Slop: oneOf(w, 1, 2, 3, 200)}
	case 5:
		return query.Phrase{Field: oneOf(w, "body", "title"), Text: w.text("body", 1+w.IntN(3)), Prefix: true}
	case 6:
		return query.Prefix{Field: unstemmed, Text: w.word()}
	case 7:
		return query.Wildcard{Field: unstemmed, Pattern: oneOf(w, "", w.word()) + oneOf(w, "*", "?", "?*") + oneOf(w, "", w.word())}
	case 8:
		return query.Regexp{Field: unstemmed, Pattern: oneOf(w, "", ".", w.word()) + oneOf(w, "(b|cж)+", "[k-o]{2}", ".*") + w.word()}
	case 9:
		return query.Fuzzy{Field: unstemmed, Text: w.word() + oneOf(w, "", "c"), Edits: w.IntN(3), PrefixLength: oneOf(w, 0, 0, 1, 9)}
	case 10, 11:
		field := oneOf(w, "body", exact, exact)
		return query.Range{Field: field, Low: w.bound(field), High: w.bound(field)}
	case 12:
		return oneOf[query.Query](w, query.Exists{Field: oneOf(w, "title", "tag", "n", "t", "meta", "absent")},
			query.IDs{Values: []string{naiveID(w.skewed(5000)), naiveID(w.skewed(5000)), naiveID(w.IntN(3))}})
	case 13:
		return query.Match{Field: exact, Text: w.spelt(exact)}
	case 14:
		return oneOf(w, query.Term{Field: exact, Value: w.spelt(exact)}, query.Term{Field: text, Value: w.word()})
	}
	return query.Match{Field: text, Text: strings.ToUpper(w.text(text, 1))}
}

func (w *naiveWorld) bound(field string) query.Bound {
	if kind := oneOf(w, query.Open, query.Inclusive, query.Inclusive, query.Exclusive); kind != query.Open {
		return query.Bound{Value: w.spelt(field), Kind: kind}
	}
	return query.Bound{}
}

// spelt returns a value as a query writes it.
func (w *naiveWorld) spelt(field string) string {
	switch field {
	case "body", "title.keyword":
		return w.word()
	case "t":
		return w.value(field).(time.Time).Format(oneOf(w, time.DateOnly, time.RFC3339))
	}
	return fmt.Sprint(w.value(field))
}

// smallerQueries returns the queries that are one step simpler than q.
func smallerQueries(q query.Query) (smaller []query.Query) {
	within := func(list []query.Query, with func([]query.Query) query.Query) {
		for i, inner := range list {
			smaller = append(smaller, inner, with(slices.Concat(list[:i], list[i+1:])))
			for _, less := range smallerQueries(inner) {
				smaller = append(smaller, with(slices.Concat(list[:i], []query.Query{less}, list[i+1:])))
			}
		}
	}
	switch q := q.(type) {
	case query.Boost:
		for _, less := range smallerQueries(q.Query) {
			smaller = append(smaller, query.Boost{Query: less, Factor: q.Factor})
		}
		return append(smaller, q.Query)
	case query.Constant:
		return []query.Query{q.Query}
	case query.DisMax:
		within(q.Queries, func(list []query.Query) query.Query { return query.DisMax{Queries: list, Tie: q.Tie} })
	case query.Bool:
		within(q.Must, func(list []query.Query) query.Query { b := q; b.Must = list; return b })
		within(q.Should, func(list []query.Query) query.Query { b := q; b.Should = list; return b })
		within(q.Filter, func(list []query.Query) query.Query { b := q; b.Filter = list; return b })
		within(q.MustNot, func(list []query.Query) query.Query { b := q; b.MustNot = list; return b })
	}
	return smaller
}
