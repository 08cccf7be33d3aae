package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/store/storetest"
)

// Both counts of indexes must overflow the cache, or the comparison would only show it filling up.
const inboxesCacheSize = 8 << 20

// inboxSearch fills the inbox as a mail service would, one message at a time.
func (e *experiment) inboxSearch(ctx context.Context) ([]result, error) {
	ix := e.newIndex()
	if _, err := rate(ctx, 1, e.inbox, putter(ix, e.inbox)); err != nil {
		return nil, err
	}
	most, worst := 0, ""
	for _, text := range queries {
		counter := &storetest.Faulty{Store: e.db.Store()}
		cold, err := lucandra.New(counter) // It is not closed, as that would close the shared store.
		if err != nil {
			return nil, err
		}
		if _, err := cold.Index(ix.Name()).Search(ctx, text); err != nil {
			return nil, err
		}
		if counter.RoundTrips() > most {
			most, worst = counter.RoundTrips(), text
		}
	}
	cold := result{
		work: fmt.Sprintf("Search of a %d-message inbox with nothing cached, documents included, worst query `%s`", e.inbox, worst),
		ours: fmt.Sprint(most, " round trips"), target: "At most 4",
	}
	warm, err := e.compare(ctx, "Warm, up-to-date search of that inbox, against a bare read", "At most 1.5x", searcher(ix), e.bare.read)
	return append([]result{cold}, warm...), err
}

func (e *experiment) manyInboxes(ctx context.Context) ([]result, error) {
	few, err := e.measureInboxes(ctx, e.fewIndexes)
	if err != nil {
		return nil, err
	}
	many, err := e.measureInboxes(ctx, e.manyIndexes)
	if err != nil {
		return nil, err
	}
	work := fmt.Sprintf("%d one-message indexes against %d: ", e.manyIndexes, e.fewIndexes)
	return []result{
		ratio(work+"search", "%.3f ms", many.search, few.search, "At most 1.5x"),
		ratio(work+"`Put`", "%.3f ms", many.put, few.put, "At most 1.5x"),
		ratio(work+fmt.Sprintf("our heap, with a cache of %d MiB", inboxesCacheSize>>20), "%.1f MB", many.heap, few.heap, "At most 1.5x"),
	}, nil
}

type inboxCosts struct{ search, put, heap float64 }

// measureInboxes has one database search every index, filling the empty ones, and then times random ones.
func (e *experiment) measureInboxes(ctx context.Context, count int) (inboxCosts, error) {
	heapBefore := heapMegabytes()
	db, err := lucandra.Open(ctx, e.store, lucandra.WithCacheSize(inboxesCacheSize))
	if err != nil {
		return inboxCosts{}, err
	}
	defer db.Close()
	put := func(ctx context.Context, i int) error {
		return db.Index(fmt.Sprint("inbox-", i)).Put(ctx, "0", message(i))
	}
	search := func(ctx context.Context, i int) error {
		found, err := db.Index(fmt.Sprint("inbox-", i)).Search(ctx, "w1 OR from:user*")
		if err == nil && found.Total == 0 {
			return put(ctx, i)
		}
		return err
	}
	if _, err := rate(ctx, 32, count, search); err != nil {
		return inboxCosts{}, err
	}
	anyOf := func(call call) call {
		return func(ctx context.Context, _ int) error { return call(ctx, rand.IntN(count)) }
	}
	times, err := medians(ctx, e.samples, anyOf(search), anyOf(put))
	if err != nil {
		return inboxCosts{}, err
	}
	return inboxCosts{times[0].Seconds() * 1000, times[1].Seconds() * 1000, heapMegabytes() - heapBefore}, nil
}

func heapMegabytes() float64 {
	var memory runtime.MemStats
	runtime.GC()
	runtime.GC() // The second one empties the pools.
	runtime.ReadMemStats(&memory)
	return float64(memory.HeapAlloc) / 1e6
}
