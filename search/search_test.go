package search_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/query"
	"github.com/lucandra/lucandra/schema"
	"github.com/lucandra/lucandra/search"
	"github.com/lucandra/lucandra/store"
	"github.com/lucandra/lucandra/store/memory"
	"github.com/lucandra/lucandra/store/storetest"
)

func check[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func openOn(t *testing.T, s store.Store, options ...lucandra.Option) *lucandra.Index {
	db := check(lucandra.New(s, options...))
	t.Cleanup(func() { db.Close() })
	return db.Index("test")
}

// indexOf holds the documents under the ids a, b, c and so on.
func indexOf(t *testing.T, fields map[string]schema.Type, docs ...string) *lucandra.Index {
	ix := openOn(t, memory.New(), lucandra.WithFields(fields))
	for i, doc := range docs {
		check(0, ix.Put(t.Context(), string(rune('a'+i)), doc))
	}
	return ix
}

func idsOf(result *search.Result) (ids string) {
	for _, hit := range result.Hits {
		ids += hit.ID
	}
	return ids
}

func TestCursorGoesOnAfterTheIndexChanges(t *testing.T) {
	for _, sort := range [][]search.SortField{nil, {{Field: "n"}}, {{Field: "_id"}}, {{Field: search.ByDoc}}} {
		ix := indexOf(t, nil, slices.Repeat([]string{`{"t":"tea","n":1}`}, 6)...)
		request := &search.Request{Query: query.Match{Text: "tea"}, Limit: 3, Sort: sort}
		request.After = check(ix.Run(t.Context(), request)).Next
		check(ix.Delete(t.Context(), "a"))
		check(0, ix.Put(t.Context(), "z", `{"t":"coffee changes every score"}`))
		check(0, ix.Merge(t.Context()))
		if second := check(ix.Run(t.Context(), request)); idsOf(second) != "def" || second.Next != "" {
			t.Errorf("by %v the second page is %q, with cursor %q", sort, idsOf(second), second.Next)
		}

		check(ix.Delete(t.Context(), "c"))
		check(0, ix.Merge(t.Context()))
		_, err := ix.Run(t.Context(), request)
		if byID := len(sort) > 0 && sort[0].Field == "_id"; byID && err != nil || !byID && !errors.Is(err, search.ErrStaleCursor) {
			t.Errorf("by %v, with the cursor's document gone: %v", sort, err)
		}
	}
}

func TestBadRequestsAreNamed(t *testing.T) {
	ix := indexOf(t, map[string]schema.Type{"n": schema.Number, "raw": schema.Stored}, `{"t":"x","n":1,"raw":1}`, `{"n":1e9}`)
	for want, request := range map[string]search.Request{
		"use a cursor":         {Limit: search.MaxWindow, Offset: 1},
		"cursor is not one":    {Limit: 1, After: "nonsense"},
		"whose type is number": {Query: query.Match{Field: "n", Text: "many"}},
		"not searchable":       {Query: query.Match{Field: "raw", Text: "1"}},
		"cannot be sorted by":  {Limit: 1, Sort: []search.SortField{{Field: "raw"}}},
		"needs numbers":        {Facets: []search.Facet{{Field: "t", Stats: true}}},
		"not a calendar unit":  {Facets: []search.Facet{{Field: "n", Calendar: "fortnight"}}},
		"not a range":          {Facets: []search.Facet{{Field: "n", Ranges: []search.FacetRange{{From: "x"}}}}},
	} {
		if _, err := ix.Run(t.Context(), &request); !errors.Is(err, search.ErrBadRequest) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a bad request that says %q", err, want)
		}
	}
}

func TestAFilterWithNoWordsMatchesNothing(t *testing.T) {
	ix := indexOf(t, nil, `{"owner":"ada","t":"secret"}`)
	q := query.Bool{Must: []query.Query{query.Match{Text: "secret"}}, Filter: []query.Query{query.Match{Field: "owner", Text: "---"}}}
	if total := check(ix.Run(t.Context(), &search.Request{Query: q})).Total; total != 0 {
		t.Errorf("found %d", total)
	}
}

func TestEqualClausesScoreAsOneWithTheirBoostsAdded(t *testing.T) {
	ix := indexOf(t, map[string]schema.Type{"t": schema.Standard}, `{"t":"a b d"}`, `{"t":"a b a b"}`, `{"t":"d"}`)
	got, want := check(ix.Search(t.Context(), `"a b" d "a b"^0.3 d^0.1`)), check(ix.Search(t.Context(), `"a b"^1.3 d^1.1`))
	if !slices.EqualFunc(got.Hits, want.Hits, func(a, b search.Hit) bool { return a.Score == b.Score }) || len(got.Hits) != 3 {
		t.Errorf("got %v, want %v", got.Hits, want.Hits)
	}
}

func TestSuggestionsAndUnknownFields(t *testing.T) {
	ix := indexOf(t, nil, `{"title":"harbour lights"}`, `{"title":"harbour wall"}`, `{"title":"harbor"}`)
	for text, want := range map[string]string{"harbuor": "harbour", `title:"harbur ligths"`: `title:"harbour lights"`, `+wal +harbour`: "+wall +harbour", "harbour": "", "zzzzz": ""} {
		if got := check(ix.Run(t.Context(), &search.Request{Query: check(query.Parse(text)), Suggest: true})).Suggestion; got != want {
			t.Errorf("%s suggests %q, want %q", text, got, want)
		}
	}
	if got := check(ix.Search(t.Context(), "titel:harbour")).UnknownFields; !slices.Equal(got, []search.UnknownField{{Name: "titel", Nearest: "title"}}) {
		t.Errorf("unknown fields: %v", got)
	}
}

func TestHighlights(t *testing.T) {
	ix := indexOf(t, map[string]schema.Type{"t": "english"}, `{"t":"Running <shoes> for a fiancée, and shoes for running"}`)
	for text, want := range map[string]string{
		`"run shoe"`:  "<mark>Running</mark> &lt;<mark>shoes</mark>&gt; for a fiancée, and shoes for running",
		`FIANC* -zzz`: "Running &lt;shoes&gt; for a <mark>fiancée</mark>, and shoes for running",
		`runni*`:      "<mark>Running</mark> &lt;shoes&gt; for a fiancée, and shoes for <mark>running</mark>",
	} {
		if got := check(ix.Search(t.Context(), text, lucandra.Highlight())).Hits[0].Highlights["t"][0].HTML(); got != want {
			t.Errorf("%s marks %s", text, got)
		}
	}
}

func TestCalendarHistogramFollowsTheZone(t *testing.T) {
	ix := indexOf(t, nil, `{"t":["2021-03-02T23:30:00Z","2021-03-03T01:00:00Z"]}`, `{"t":"2021-03-02T12:00:00Z"}`)
	facet := search.Facet{Field: "t", Calendar: search.Day, Zone: time.FixedZone("", 3600)}
	got := fmt.Sprint(check(ix.Run(t.Context(), &search.Request{Facets: []search.Facet{facet}})).Facets[0].Buckets)
	if want := "[{2021-03-02 00:00:00 +0100 +0100 1} {2021-03-03 00:00:00 +0100 +0100 1}]"; got != want {
		t.Errorf("got %s", got)
	}
}

// severalSegments returns a store with five segments of some size, each with deletions.
func severalSegments(t *testing.T) store.Store {
	s := memory.New()
	ix := openOn(t, s, lucandra.WithManualMerge())
	for part := range 5 {
		w := check(ix.Writer(t.Context(), lucandra.WriterOptions{Threads: 1}))
		for i := part * 2000; i < part*2000+2500; i++ {
			check(0, w.Add(schema.Document{ID: fmt.Sprint(i), Source: fmt.Appendf(nil, `{"t":"all w%d x%d y%d","n":%d}`, i%7, i%1000, i*7919, i*i)}))
		}
		check(w.Commit(t.Context()))
	}
	return s
}

func TestColdRoundTripsDoNotGrowWithSegments(t *testing.T) {
	s := severalSegments(t)
	for text, most := range map[string]int{"w1": 4, "+w1 +x8": 4, "w1 x9 all": 4, `"w1 x8"`: 4, "y12*": 4, "x1?3": 4, "x123~1": 5, "+w1 +n:[5 TO 999999]": 4} {
		counted := &storetest.Faulty{Store: s}
		result := check(openOn(t, counted).Search(t.Context(), text))
		if trips := counted.RoundTrips(); trips > most || result.Cost.RoundTrips != trips || len(result.Hits) == 0 {
			t.Errorf("%s found %d in %d round trips and reports %d; want at most %d", text, len(result.Hits), trips, result.Cost.RoundTrips, most)
		}
	}
}

func TestAColdSortReadsItsValuesInOneRoundTrip(t *testing.T) {
	result := check(openOn(t, severalSegments(t)).Search(t.Context(), "all", lucandra.SortBy("n")))
	if result.Cost.RoundTrips != 5 || len(result.Hits) == 0 {
		t.Errorf("found %d in %d round trips, want 5", len(result.Hits), result.Cost.RoundTrips)
	}
}

func TestCancellingStopsASearch(t *testing.T) {
	snapshot := check(openOn(t, severalSegments(t)).Snapshot(t.Context()))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, text := range []string{"all", "*1*", `"all w1"~3`} {
		check(snapshot.Search(t.Context(), text))
		if _, err := snapshot.Search(ctx, text); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestDeclaredFieldIsUnknownOnlyIfDocumentsSpellItOtherwise(t *testing.T) {
	declared := map[string]schema.Type{"subject": schema.Text, "bcc": schema.Keyword}
	for docs, want := range map[string][]search.UnknownField{
		`{}`:                                nil,
		`{"cc":"hi"}`:                       nil,
		`{"Subject":"hi"} {"subject":"ho"}`: nil,
		`{"Subject":"hi"}`:                  {{Name: "subject", Nearest: "Subject"}},
	} {
		ix, q := indexOf(t, declared, strings.Fields(docs)...), check(query.Parse("subject:hi bcc:hi"))
		if got := check(ix.Run(t.Context(), &search.Request{Query: q})).UnknownFields; !slices.Equal(got, want) {
			t.Errorf("with %s the unknown fields are %v, want %v", docs, got, want)
		}
		if _, err := ix.DeleteByQuery(t.Context(), q); errors.Is(err, search.ErrBadRequest) != (want != nil) {
			t.Errorf("with %s deleting gives %v", docs, err)
		}
	}
}
