package lucandra_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/analysis"
	"github.com/lucandra/lucandra/internal/testenv"
	"github.com/lucandra/lucandra/query"
	"github.com/lucandra/lucandra/schema"
	"github.com/lucandra/lucandra/search"
	"github.com/lucandra/lucandra/store"
	"github.com/lucandra/lucandra/store/memory"
	"github.com/lucandra/lucandra/store/storetest"
)

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fails(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got error %v, want %v", err, want)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func open(t *testing.T, location string, options ...lucandra.Option) *lucandra.DB {
	t.Helper()
	db, err := lucandra.Open(t.Context(), location, options...)
	ok(t, err)
	t.Cleanup(func() { ok(t, db.Close()) })
	return db
}

func on(t *testing.T, s store.Store, options ...lucandra.Option) *lucandra.Index {
	t.Helper()
	db, err := lucandra.New(s, options...)
	ok(t, err)
	t.Cleanup(func() { ok(t, db.Close()) })
	return db.Index("inbox")
}

func ids(t *testing.T, ix *lucandra.Index, text string, options ...lucandra.SearchOption) string {
	t.Helper()
	result, err := ix.Search(t.Context(), text, options...)
	ok(t, err)
	found := make([]string, len(result.Hits))
	for i, hit := range result.Hits {
		found[i] = hit.ID
	}
	return strings.Join(found, " ")
}

func randomMessage(random *rand.Rand) message {
	var body strings.Builder
	for range 60 {
		fmt.Fprintf(&body, "w%d ", random.IntN(1+random.IntN(5000)))
	}
	return message{From: fmt.Sprint("user", random.IntN(20)), Subject: fmt.Sprint("invoice ", random.IntN(100)), Body: body.String()}
}

func TestOpenRefusesWhatIsNotAStoreWithoutEchoingIt(t *testing.T) {
	for _, location := range []string{"", "postgres://ada:secret@host/db", "ada:secret@host://x", "cassandra:/host/ks", "memory://"} {
		if _, err := lucandra.Open(t.Context(), location); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: %v", location, err)
		}
	}
	_, err := lucandra.Open(t.Context(), "memory:", lucandra.WithFields(map[string]schema.Type{"a": "txet"}))
	if err == nil || !strings.Contains(err.Error(), "txet") {
		t.Errorf("an unknown type: %v", err)
	}
}

func TestReadsFindAnEmptyIndexAndCreateNothing(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "new")
	ix := open(t, folder).Index("nobody")
	equal(t, "hits", ids(t, ix, "anything"), "")
	_, err := ix.Get(t.Context(), "a")
	fails(t, err, lucandra.ErrNotFound)
	deleted, err := ix.DeleteByQuery(t.Context(), query.Match{Field: "f", Text: "x"})
	ok(t, err)
	equal(t, "deleted", deleted, 0)
	ok(t, ix.Check(t.Context()))
	_, err = os.Stat(folder)
	fails(t, err, os.ErrNotExist)
}

// Each DB stands for a process. They count up one document by compare-and-set, and each writes
// documents of its own, while merges, sweeps and a reindex run.
func TestSeveralProcessesShareAnIndex(t *testing.T) {
	for name, locate := range map[string]func(testing.TB) string{"folder": testing.TB.TempDir, "cassandra": testenv.Cassandra} {
		t.Run(name, func(t *testing.T) {
			const processes, rounds = 3, 20
			location, ctx := locate(t), t.Context()
			var group sync.WaitGroup
			for p := range processes {
				db := open(t, location, lucandra.WithGracePeriod(500*time.Millisecond))
				group.Go(func() {
					ix, random := db.Index("shared"), rand.New(rand.NewPCG(uint64(p), 0))
					for round := range rounds {
						err := errors.Join(increment(ctx, db, ix), ix.Put(ctx, fmt.Sprint(p, "-", round%10), randomMessage(random)))
						if p == 0 && round == rounds/2 {
							err = errors.Join(err, ix.Reindex(ctx, map[string]schema.Type{"from": schema.Keyword}))
						}
						if err != nil {
							t.Error(err)
						}
					}
				})
			}
			group.Wait()
			ix := open(t, location).Index("shared")
			ok(t, ix.Check(ctx))
			equal(t, "counter", ids(t, ix, fmt.Sprint("count:", processes*rounds)), "counter")
			deleted, err := ix.DeleteByQuery(ctx, query.Prefix{Field: "from", Text: "user"})
			ok(t, err)
			equal(t, "messages", deleted, processes*10)
			ok(t, ix.Drop(ctx))
			equal(t, "hits after the drop", ids(t, ix, "*:*"), "")
		})
	}
}

func increment(ctx context.Context, db *lucandra.DB, ix *lucandra.Index) error {
	for {
		var counter struct {
			Count int `json:"count"`
		}
		doc, err := ix.Get(ctx, "counter")
		if err == nil {
			err = db.Decode(doc, &counter)
		}
		if err != nil && !errors.Is(err, lucandra.ErrNotFound) {
			return err
		}
		counter.Count++
		if err := ix.Put(ctx, "counter", counter, lucandra.IfRevision(doc.Revision)); !errors.Is(err, lucandra.ErrConflict) {
			return err
		}
	}
}

func TestAnInboxIsSearchedInFourRoundTripsColdAndOneWarm(t *testing.T) {
	s, random := memory.New(), rand.New(rand.NewPCG(1, 2))
	db, err := lucandra.New(s)
	ok(t, err)
	for i := range 1100 {
		ok(t, db.Index("inbox").Put(t.Context(), fmt.Sprint(i%1000), randomMessage(random), lucandra.ExpiresAt(time.Now().Add(time.Hour))))
	}
	ok(t, db.Close())
	for _, text := range []string{"invoice", "subject:invoice* AND from:user3", `"w1 w0" OR w77`} {
		counted := &storetest.Faulty{Store: s}
		ix := on(t, counted)
		for _, most := range []int{4, 1} {
			counted.Reset()
			result, err := ix.Search(t.Context(), text)
			ok(t, err)
			if len(result.Hits) != 10 || counted.RoundTrips() > most || result.Cost.RoundTrips != counted.RoundTrips() {
				t.Errorf("%s: %d hits in %d round trips, reported as %d", text, len(result.Hits), counted.RoundTrips(), result.Cost.RoundTrips)
			}
		}
	}
}

func TestDeleteByQueryRemovesExpiredMatches(t *testing.T) {
	ix, ctx, tea := on(t, memory.New(), lucandra.WithManualMerge()), t.Context(), query.Match{Field: "f", Text: "tea"}
	past := lucandra.ExpiresAt(time.Now().Add(-time.Second))
	ok(t, ix.Put(ctx, "match", `{"f":"tea"}`, past))
	ok(t, ix.Put(ctx, "other", `{"f":"coffee"}`, past))
	deleted, err := ix.DeleteByQuery(ctx, tea)
	ok(t, err)
	equal(t, "visible documents deleted", deleted, 0)
	stats, err := ix.Stats(ctx)
	ok(t, err)
	equal(t, "segments left", len(stats.Segments), 1)
	equal(t, "visible documents", stats.Documents, 0)
}

func TestDeleteByQueryRefusesSlips(t *testing.T) {
	ix, ctx := on(t, memory.New()), t.Context()
	ok(t, ix.Put(ctx, "a", message{Subject: "keep"}))
	_, err := ix.DeleteByQuery(ctx, nil)
	fails(t, err, search.ErrBadRequest)
	_, err = ix.DeleteByQuery(ctx, query.Bool{MustNot: []query.Query{query.Match{Field: "subjet", Text: "keep"}}})
	if fails(t, err, search.ErrBadRequest); !strings.Contains(err.Error(), `did you mean "subject"`) {
		t.Error(err)
	}
	_, err = ix.DeleteByQuery(ctx, query.Bool{MustNot: []query.Query{query.Match{Text: "keep"}}}, "subjet")
	fails(t, err, search.ErrBadRequest)
	equal(t, "documents", ids(t, ix, "*:*"), "a")
}

func TestASearchSurvivesASweepButASnapshotExpires(t *testing.T) {
	s, ctx, random := memory.New(), t.Context(), rand.New(rand.NewPCG(3, 4))
	writer := on(t, s, lucandra.WithGracePeriod(time.Nanosecond), lucandra.WithManualMerge())
	reload := func() {
		w, err := writer.Writer(ctx, lucandra.WriterOptions{})
		ok(t, err)
		for i := range 1500 {
			ok(t, w.Add(lucandra.Document{ID: fmt.Sprint(i), Source: fmt.Appendf(nil, `{"body":"all %s"}`, randomMessage(random).Body)}))
		}
		_, err = w.Commit(ctx)
		ok(t, err)
		ok(t, writer.GC(ctx))
	}
	reload()
	stale := on(t, s, lucandra.WithStaleness(time.Hour))
	snapshot, err := stale.Snapshot(ctx)
	ok(t, err)
	reload()
	_, err = snapshot.Search(ctx, "all")
	fails(t, err, lucandra.ErrSnapshotExpired)
	result, err := stale.Search(ctx, "all")
	ok(t, err)
	equal(t, "total", result.Total, 1500)
}

func TestSnapshotRunAddsNoAllocation(t *testing.T) {
	ix, ctx := on(t, memory.New()), t.Context()
	ok(t, ix.Put(ctx, "a", message{Subject: "tea"}))
	snapshot, err := ix.Snapshot(ctx)
	ok(t, err)
	request, bare := &lucandra.Request{Query: query.Match{Field: "subject", Text: "tea"}}, search.New(snapshot.Reader(), nil)
	// Under the race detector pools drop items at random, so the least of many runs counts.
	least := func(run func(context.Context, *lucandra.Request) (*lucandra.Result, error)) float64 {
		fewest := 1e9
		for range 50 {
			fewest = min(fewest, testing.AllocsPerRun(1, func() { _, _ = run(ctx, request) }))
		}
		return fewest
	}
	equal(t, "allocations", least(snapshot.Run), least(bare.Search))
}

func TestAProgramWithoutTheCustomAnalyzerIsToldSoAndHarmsNothing(t *testing.T) {
	s, ctx := memory.New(), t.Context()
	with := on(t, s, lucandra.WithAnalyzer("mine", analysis.URL()), lucandra.WithFields(map[string]schema.Type{"subject": "mine"}))
	ok(t, with.Put(ctx, "a", `{"subject":"example.org"}`))
	without := on(t, s)
	if err := without.Put(ctx, "b", `{"subject":"x"}`); err == nil || !strings.Contains(err.Error(), `"mine"`) {
		t.Errorf("got %v", err)
	}
	ok(t, without.Put(ctx, "c", `{"other":"x"}`))
	ok(t, without.Merge(ctx))
	equal(t, "hits", ids(t, with, "subject:example"), "a")
}
