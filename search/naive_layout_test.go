package search_test

import (
	"fmt"
	"testing"

	"github.com/lucandra/lucandra/index"
	"github.com/lucandra/lucandra/search"
	"github.com/lucandra/lucandra/store"
	"github.com/lucandra/lucandra/store/local"
	"github.com/lucandra/lucandra/store/memory"
)

// Scores, sort values, facets, highlights and explanations have to be the same to the bit.
func TestFlushSizeStoreAndCacheChangeNoResult(t *testing.T) {
	w := newNaiveWorld(1, 1000)
	for i := range 1500 {
		w.document(naiveID(i))
	}
	requests := make([]search.Request, 100)
	for i := range requests {
		requests[i] = w.request()
		requests[i].Highlight, requests[i].Limit = &search.Highlight{Size: 30}, min(requests[i].Limit, 20)
	}
	folder := func() store.Store {
		s, err := local.Open(t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { s.Close() })
		return s
	}

	var want []*search.Result
	for _, layout := range []struct {
		name          string
		store         store.Store
		memory, cache int64
		merge         bool
	}{
		{name: "one segment", store: memory.New()},
		{name: "small flushes", store: memory.New(), memory: 200 << 10},
		{name: "folder with a tiny cache", store: folder(), memory: 700 << 10, cache: 64 << 10},
		{name: "merged in a folder", store: folder(), memory: 300 << 10, merge: true},
	} {
		ix, _ := naiveIndex(t, layout.store, layout.cache)
		r, err := w.load(t, ix, layout.memory, layout.merge)
		if err != nil {
			t.Fatal(err)
		}
		if split := layout.memory != 0 && !layout.merge; split != (len(r.Segments()) > 1) {
			t.Fatalf("%s: %d segments", layout.name, len(r.Segments()))
		}
		for i := range requests {
			got, err := search.New(r, nil).Search(t.Context(), &requests[i])
			if err != nil {
				t.Fatal(err)
			}
			// A cursor holds the index's version.
			if got.Cost, got.Next = (search.Cost{}), fmt.Sprint(got.Next != ""); i == len(want) {
				want = append(want, got)
			}
			if err := naiveSame("hits", got.Hits, want[i].Hits); err != nil {
				t.Fatalf("%s: %+v: %v", layout.name, requests[i], err)
			}
			if err := naiveSame("result", []*search.Result{got}, want[i:i+1]); err != nil {
				t.Fatalf("%s: %+v: %v", layout.name, requests[i], err)
			}
		}
	}
}

// load writes every document in one commit.
func (w *naiveWorld) load(t *testing.T, ix *index.Index, memory int64, merge bool) (*index.Reader, error) {
	writer, err := ix.Writer(t.Context(), index.WriterOptions{Threads: 1, Memory: memory})
	if err != nil {
		return nil, err
	}
	defer writer.Abort()
	for _, d := range w.bySerial {
		if err := writer.Add(d.Document); err != nil {
			return nil, err
		}
	}
	if _, err = writer.Commit(t.Context()); err == nil && merge {
		err = ix.Merge(t.Context())
	}
	if err != nil {
		return nil, err
	}
	return ix.Reader(t.Context())
}
