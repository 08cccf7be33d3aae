package search_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/query"
	"github.com/lucandra/lucandra/schema"
	"github.com/lucandra/lucandra/search"
	"github.com/lucandra/lucandra/store"
	"github.com/lucandra/lucandra/store/memory"
)

// commonWords returns a store with three segments of very different average lengths. In each, w0 to w3
// are common, a few frequencies pass 255, and some documents are replaced.
func commonWords(t *testing.T) store.Store {
	s, r := memory.New(), rand.New(rand.NewPCG(5, 5))
	ix := openOn(t, s, lucandra.WithManualMerge())
	for part, longest := range []int{6, 40, 12} {
		w := check(ix.Writer(t.Context(), lucandra.WriterOptions{Threads: 1}))
		for i := part * 2700; i < part*2700+3000; i++ {
			var text strings.Builder
			for range 2 + r.IntN(longest) {
				fmt.Fprintf(&text, "w%d ", r.IntN(4))
			}
			if r.IntN(300) == 0 {
				text.WriteString(strings.Repeat("w1 ", 200+r.IntN(200)))
			}
			check(0, w.Add(schema.Document{ID: fmt.Sprint(i), Source: fmt.Appendf(nil, `{"t":"%s r%d w0","ok":%v}`, &text, r.IntN(200), i%3 > 0)}))
		}
		check(w.Commit(t.Context()))
	}
	return s
}

func TestConcurrentSearchesOfCommonWordsAgreeWithLoneOnes(t *testing.T) {
	s := commonWords(t)
	answer := func(snapshot *lucandra.Snapshot, request *search.Request) string {
		result, err := snapshot.Run(t.Context(), request)
		if err != nil {
			return err.Error()
		}
		return fmt.Sprint(result.Total, result.Hits)
	}
	var requests []*search.Request
	var want []string
	roomy := check(openOn(t, s).Snapshot(t.Context()))
	for _, text := range []string{
		"w0", "w1", "w1 w2", "+w1 +r7", "w2 r8", "+w3 -w2", "+r9 -w1", "+w1 +ok:true", "+r3 +ok:false",
		`"w1 w1"`, `"w2 r5"`, `"w1 w2 w3"`, `"w1 w1 r6"~4`, `"w2 w3 w2"~2`, `"r4 w1"~3`, `+"w3 w2" +r2`,
	} {
		// The longest page of hits uses no bound, and the others must be its start.
		q := check(query.Parse(text))
		all := check(roomy.Run(t.Context(), &search.Request{Query: q, Limit: 9000, SkipDocuments: true}))
		if all.Total == 0 {
			t.Fatalf("%s finds nothing", text)
		}
		for _, limit := range []int{0, 5, 200} {
			requests = append(requests, &search.Request{Query: q, Limit: limit, SkipDocuments: true})
			want = append(want, fmt.Sprint(all.Total, all.Hits[:min(limit, len(all.Hits))]))
		}
	}

	for _, size := range []int64{1, 100 << 10, 400 << 10, 64 << 20} {
		snapshot := check(openOn(t, s, lucandra.WithCacheSize(size)).Snapshot(t.Context()))
		var searchers sync.WaitGroup
		for seed := range uint64(8) {
			searchers.Go(func() {
				// Pairs of goroutines take one order, and so race for the same parts.
				for _, i := range rand.New(rand.NewPCG(seed/2, uint64(size))).Perm(len(requests))[:24] {
					if got := answer(snapshot, requests[i]); got != want[i] {
						t.Errorf("with a cache of %d, the best %d of %s are %.300s, want %.300s", size, requests[i].Limit, requests[i].Query, got, want[i])
					}
				}
			})
		}
		searchers.Wait()
	}
}
