package search_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/query"
	"github.com/lucandra/lucandra/schema"
	"github.com/lucandra/lucandra/search"
	"github.com/lucandra/lucandra/store"
	"github.com/lucandra/lucandra/store/memory"
)

// storeOf has a segment of each size, whose field t holds what text gives.
func storeOf(t *testing.T, sizes []int, text func(segment, doc int) string) store.Store {
	s := memory.New()
	ix := openOn(t, s, lucandra.WithManualMerge(), lucandra.WithFields(map[string]schema.Type{"t": schema.Standard}))
	for segment, size := range sizes {
		w := check(ix.Writer(t.Context(), lucandra.WriterOptions{Threads: 1}))
		for doc := range size {
			check(0, w.Add(schema.Document{ID: fmt.Sprint(segment, "/", doc), Source: fmt.Appendf(nil, `{"t":%q}`, text(segment, doc))}))
		}
		check(w.Commit(t.Context()))
	}
	return s
}

func coldCost(t *testing.T, s store.Store, q query.Query, limit int) search.Cost {
	result := check(openOn(t, s).Run(t.Context(), &search.Request{Query: q, Limit: limit}))
	if len(result.Hits) == 0 {
		t.Fatalf("%s finds nothing", q)
	}
	return result.Cost
}

func TestColdRoundTripsWithStreamsOfManyRows(t *testing.T) {
	r := rand.New(rand.NewPCG(6, 6))
	s := storeOf(t, []int{3000, 3000, 3000, 3000}, func(int, int) string {
		text := "all"
		for range 20 + r.IntN(20) {
			text += fmt.Sprintf(" %c%d", 'a'+r.IntN(26), r.IntN(1+r.IntN(300)))
		}
		return text
	})
	for _, c := range []struct {
		query       query.Query
		limit, most int
	}{
		{query.Match{Text: "all"}, 10, 4},
		{query.Match{Text: "all"}, 2000, 5}, // more than the heads have
		{query.Match{Text: "all z1"}, 2000, 4},
		{query.Exists{Field: "t"}, 10, 4},
		{query.Phrase{Text: "all z1"}, 10, 4},
		{query.Phrase{Text: "all z1", Prefix: true}, 10, 4},
		{query.Phrase{Text: "all z", Prefix: true}, 10, 4},
	} {
		if trips := coldCost(t, s, c.query, c.limit).RoundTrips; trips > c.most {
			t.Errorf("the best %d of %s take %d round trips, want at most %d", c.limit, c.query, trips, c.most)
		}
	}
}

func TestAHeadThatFallsShortCostsNoReadsInEarlierSegments(t *testing.T) {
	rows := func(second string) int {
		s := storeOf(t, []int{60000, 1100}, func(segment, doc int) string {
			switch {
			case segment == 1:
				return second
			case doc < 5:
				return "tea tea tea tea tea"
			case doc < 20:
				return "tea tea"
			}
			return "tea and some other words that make it long"
		})
		return coldCost(t, s, query.Match{Text: "tea"}, 10).Rows
	}
	// The second segment's postings are all tied, either among the best or far below them.
	if short, enough := rows("tea tea tea"), rows("tea and some other words"); short > enough {
		t.Errorf("read %d rows, want at most %d", short, enough)
	}
}
