package search_test

import (
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/lucandra/lucandra/index"
	"github.com/lucandra/lucandra/query"
	"github.com/lucandra/lucandra/search"
	"github.com/lucandra/lucandra/store/memory"
)

var naiveRounds = flag.Int("naive.rounds", 1, "multiplies the number of random indexes that are compared with a naive scan")

// TestAgainstNaiveScan compares random requests with a scan of the documents. A subtest's name is
// its seed, and a failure shows the smallest query that still fails.
func TestAgainstNaiveScan(t *testing.T) {
	for _, size := range []struct {
		name                                       string
		indexes, docs, vocabulary, requests, cache int
	}{
		{"tiny", 30, 12, 8, 40, 0},
		{"small", 6, 300, 150, 60, 0},
		{"large", 2, 4000, 3000, 60, 0},
		// Common words are then probed where they lie, and decoded without being kept.
		{"no cache", 2, 8000, 400, 40, 1},
		{"crowded cache", 2, 8000, 400, 40, 400 << 10},
	} {
		for seed := range uint64(size.indexes * *naiveRounds) {
			t.Run(fmt.Sprint(size.name, "/", seed), func(t *testing.T) {
				t.Parallel()
				w := newNaiveWorld(seed, size.vocabulary)
				ix, advance := naiveIndex(t, memory.New(), int64(size.cache))
				// Even seeds have nothing hidden and few segments, which has paths of its own.
				if seed%2 == 0 {
					w.fill(t, ix, size.docs, 1+w.IntN(2), 0)
				} else {
					w.fill(t, ix, size.docs, 2+w.IntN(5), oneOf(w, 3, 30, 60))
				}
				advance()
				w.open(t, ix)
				for range size.requests {
					w.check(t, w.request())
				}
			})
		}
	}
}

// Random requests seldom have these shapes.
func TestNestedBoolThatCannotMatch(t *testing.T) {
	w := newNaiveWorld(1, 8)
	ix, _ := naiveIndex(t, memory.New(), 0)
	w.fill(t, ix, 12, 1, 0)
	w.open(t, ix)
	all := []query.Query{query.All{}}
	for _, inner := range []query.Bool{{}, {Must: all, MinShould: query.Minimum{Count: 1}}} {
		w.check(t, search.Request{Query: query.Bool{Must: []query.Query{inner, query.All{}}}, Limit: 10})
		w.check(t, search.Request{Query: query.Bool{Must: all, Filter: []query.Query{inner}}, Limit: 10})
	}
}

func (w *naiveWorld) request() search.Request {
	req := search.Request{
		Query: w.query(w.IntN(4)), DefaultFields: oneOf(w, []string{"body"}, []string{"title", "body"}),
		Limit: oneOf(w, 1, 3, 10, 10, 100, 150), Offset: oneOf(w, 0, 0, 0, 2), SkipTotal: w.IntN(2) == 0, Explain: w.IntN(4) == 0,
	}
	for range oneOf(w, 0, 0, 0, 1, 1, 2, 3) {
		field := oneOf(w, "n", "size", "size", "t", "ok", "tag", "title", "meta.kind", "absent", "_id", search.ByScore, search.ByDoc)
		req.Sort = append(req.Sort, search.SortField{Field: field, Descending: w.IntN(2) == 0})
	}
	for range oneOf(w, 0, 0, 1, 2) {
		req.Facets = append(req.Facets, w.facet())
	}
	return req
}

func (w *naiveWorld) check(t *testing.T, req search.Request) {
	err := w.compare(t.Context(), req)
	if err == nil {
		return
	}
	for shrunk := true; shrunk; {
		shrunk = slices.ContainsFunc(smallerQueries(req.Query), func(q query.Query) bool {
			smaller := req
			smaller.Query = q
			failure := w.compare(t.Context(), smaller)
			if failure != nil {
				req, err = smaller, failure
			}
			return failure != nil
		})
	}
	t.Fatalf("%v\n%+v\n%#v", err, req, req.Query)
}

func (w *naiveWorld) compare(ctx context.Context, req search.Request) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	hits, err := w.compareMatches(ctx, req)
	if err != nil {
		return err
	}
	var docs []*naiveDoc
	for _, hit := range hits {
		docs = append(docs, w.docs[hit.Doc])
	}
	var facets []search.FacetResult
	for _, f := range req.Facets {
		facets = append(facets, naiveFacet(f, docs))
	}
	w.sort(hits, req.Sort)

	rest := hits[min(req.Offset, len(hits)):]
	for page := range 4 {
		result, err := w.searcher.Search(ctx, &req)
		if err != nil {
			return err
		}
		want := rest[:min(req.Limit, len(rest))]
		rest = rest[len(want):]
		if err := cmp.Or(w.compareHits(result.Hits, want, req.Explain), naiveSame("facets", result.Facets, facets)); err != nil {
			return fmt.Errorf("page %d: %w", page, err)
		}
		if result.Total != len(hits) && !req.SkipTotal || (result.Next != "") != (len(rest) > 0) {
			return fmt.Errorf("page %d: total %d and cursor %q, want %d with %d to come", page, result.Total, result.Next, len(hits), len(rest))
		}
		if len(rest) == 0 {
			break
		}
		req.After, req.Offset = result.Next, 0
	}
	return nil
}

// compareMatches checks every way to get all the matches, and returns them with the engine's scores.
// Those are checked to within rounding here, and must then be the same to the bit on every page.
func (w *naiveWorld) compareMatches(ctx context.Context, req search.Request) ([]search.Hit, error) {
	scores := w.score(req.Query, req.DefaultFields)
	var want, ranked, listed []uint32
	for number, score := range scores {
		if score != naiveMiss && w.docs[number].visible() {
			want = append(want, uint32(number))
		}
	}
	all := search.Request{Query: req.Query, DefaultFields: req.DefaultFields, SkipDocuments: true}
	counted, err := w.searcher.Search(ctx, &all)
	if err != nil {
		return nil, err
	}
	all.Limit = len(w.docs) + 1
	result, err := w.searcher.Search(ctx, &all)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(result.Hits, func(a, b search.Hit) int { return cmp.Compare(a.Doc, b.Doc) })
	for _, hit := range result.Hits {
		ranked = append(ranked, hit.Doc)
	}
	err = w.searcher.Matches(ctx, req.Query, req.DefaultFields, func(s *index.Segment, docs []uint32) error {
		for _, doc := range docs {
			listed = append(listed, s.Base+doc)
		}
		return nil
	})
	err = cmp.Or(err, naiveSame("ranked", ranked, want), naiveSame("listed", listed, want),
		naiveSame("count and total", []int{counted.Total, result.Total}, []int{len(want), len(want)}))
	for _, hit := range result.Hits {
		if err == nil && !naiveClose(float64(hit.Score), scores[hit.Doc]) {
			err = fmt.Errorf("document %d scores %v, want %v: %s", hit.Doc, hit.Score, scores[hit.Doc], w.docs[hit.Doc].Source)
		}
	}
	return result.Hits, err
}

// sort orders hits that come by document number, and gives them the values that a result would.
func (w *naiveWorld) sort(hits []search.Hit, keys []search.SortField) {
	if len(keys) == 0 {
		slices.SortStableFunc(hits, func(a, b search.Hit) int { return cmp.Compare(b.Score, a.Score) })
		return
	}
	values := map[uint32][]any{}
	for i := range hits {
		hit := &hits[i]
		score := hit.Score
		hit.Score = 0
		for _, key := range keys {
			var value any
			switch list := naiveDistinct(w.docs[hit.Doc].values[key.Field]); {
			case key.Field == search.ByScore:
				value, hit.Score = float64(score), score
			case key.Field == search.ByDoc:
				value = float64(hit.Doc)
			case len(list) > 0 && key.Descending:
				value = list[len(list)-1]
			case len(list) > 0:
				value = list[0]
			}
			values[hit.Doc] = append(values[hit.Doc], value)
			if value = naiveShown(value); key.Field == search.ByScore {
				value = score
			}
			hit.SortValues = append(hit.SortValues, value)
		}
	}
	slices.SortStableFunc(hits, func(a, b search.Hit) int {
		for i, key := range keys {
			switch left, right := values[a.Doc][i], values[b.Doc][i]; {
			case left == right:
			case left == nil:
				return 1
			case right == nil:
				return -1
			case key.Descending:
				return naiveCompare(right, left)
			default:
				return naiveCompare(left, right)
			}
		}
		return 0
	})
}

func (w *naiveWorld) compareHits(got, want []search.Hit, explained bool) error {
	bare := slices.Clone(got)
	for i, hit := range got {
		if d := w.docs[hit.Doc]; hit.ID != d.ID || !slices.Equal(hit.Source, d.Source) {
			return fmt.Errorf("hit %d is %s %s, want %s %s", i, hit.ID, hit.Source, d.ID, d.Source)
		}
		// A sort that does not use the score leaves it 0.
		if e := hit.Explanation; explained && (e == nil || !naiveAddsUp(*e) || hit.Score != 0 && e.Score != hit.Score) {
			return fmt.Errorf("hit %d scores %v, and is explained as %+v", i, hit.Score, e)
		}
		bare[i].Stored = nil
	}
	return naiveSame("hits", bare, want)
}

func naiveAddsUp(e search.Explanation) bool {
	sum := 0.0
	for _, part := range e.Parts {
		if sum += float64(part.Score); !naiveAddsUp(part) {
			return false
		}
	}
	return len(e.Parts) == 0 || naiveClose(sum, float64(e.Score))
}

func naiveClose(a, b float64) bool { return math.Abs(a-b) <= 1e-4*max(a, b) }

// naiveSame compares lists by their JSON, and names the first difference.
func naiveSame[T any](what string, got, want []T) error {
	spell := func(list []T, i int) string {
		if i >= len(list) {
			return "nothing"
		}
		text, err := json.Marshal(list[i])
		if err != nil {
			return err.Error()
		}
		return string(text)
	}
	for i := range max(len(got), len(want)) {
		if a, b := spell(got, i), spell(want, i); a != b {
			return fmt.Errorf("%s: %d against %d, and at %d got %.400s, want %.400s", what, len(got), len(want), i, a, b)
		}
	}
	return nil
}
