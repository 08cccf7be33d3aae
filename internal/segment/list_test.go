package segment

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lucandra/lucandra/internal/bm25"
	"github.com/lucandra/lucandra/internal/cache"
	"github.com/lucandra/lucandra/internal/kernel"
	"github.com/lucandra/lucandra/schema"
)

// commonWords has "dense", "sparse" and "tied", which are common in different ways.
var commonWords = sync.OnceValues(func() (*Source, *Field) {
	r, source := rand.New(rand.NewPCG(3, 3)), newSource()
	docs := make([]schema.Document, 200_000)
	for i := range docs {
		text := "tied tied"
		if r.IntN(20) > 0 {
			text = strings.Repeat("x ", r.IntN(9)) + strings.Repeat("dense y ", r.IntN(4)*r.IntN(2))
		}
		if r.IntN(150) == 0 {
			text = strings.Repeat("z sparse ", 1+r.IntN(12)*r.IntN(40))
		}
		docs[i] = schema.Document{ID: fmt.Sprint(i), Source: fmt.Appendf(nil, `{"stemmed":%q}`, text)}
	}
	return source, build(source, NewBuilder(testSchema), docs, false).Field("stemmed", schema.KindWords)
})

// searches returns a function that opens a word as each new search would.
func searches(t *testing.T, word string, cacheSize int64) func() *List {
	shared, fd := commonWords()
	source := &Source{shared.Store, shared.Index, cache.New(cacheSize)}
	tokens := map[string]string{"dense": "dens", "sparse": "spars", "tied": "tie"}
	return func() *List {
		l, f := &List{}, NewFetch(t.Context(), source)
		l.Open(f, fd, must(fd.Term(f, tokens[word])))
		if !l.term.isCommon() {
			t.Fatalf("%s has %d documents", word, l.Len())
		}
		return l
	}
}

func listed(l *List) (docs []uint32) {
	for _, chunk := range must(l.Docs()).Chunks {
		docs = append(docs, chunk...)
	}
	return docs
}

func offsetsWithin(offsets *kernel.Set, layout *Layout, docs []uint32) (within []uint32) {
	for _, doc := range docs {
		within = append(within, offsets.Values[offsets.Rank(layout.DocStarts[doc]):offsets.Rank(layout.DocStarts[doc+1])]...)
	}
	return within
}

func TestPackedPostingsAgreeWithDecodedOnes(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for _, word := range []string{"dense", "sparse", "tied"} {
		cold, decoded := searches(t, word, 0), searches(t, word, 64<<20)()
		must(0, decoded.decodeImpacts())
		layout := must(decoded.field.Layout(decoded.f))
		offsets := must(decoded.Offsets(layout))
		var docs []uint32
		for range 30 {
			docs = append(docs, r.Uint32N(200_000), listed(decoded)[r.IntN(decoded.Len())])
		}
		docs = slices.Compact(slices.Sorted(slices.Values(docs)))
		room := func(n int) []uint32 { return make([]uint32, n) }

		l, places, wantPlaces := cold(), room(len(docs)), room(len(docs))
		got, want := must(l.Impacts(places, room(len(docs)), docs)), must(decoded.Impacts(wantPlaces, room(len(docs)), docs))
		if !slices.Equal(got, want) || !slices.Equal(places[:len(got)], wantPlaces[:len(want)]) {
			t.Errorf("%s: impacts %v, want %v", word, got, want)
		}
		within := offsetsWithin(offsets, layout, docs)
		if got := must(l.OffsetsIn(layout, docs)).Values; !slices.Equal(got, within) || l.Decoded() != nil {
			t.Errorf("%s: offsets %v, want %v without decoding", word, got, within)
		}
		if got := must(cold().Listed(room)); word == "sparse" && !slices.Equal(got, listed(decoded)) {
			t.Errorf("%s: listed %d documents, want %d", word, len(got), decoded.Len())
		}
	}
}

func TestHeadBoundsTheRestForAnyAverage(t *testing.T) {
	for _, word := range []string{"dense", "sparse", "tied"} {
		open := searches(t, word, 64<<20)
		for _, average := range []float32{6, 0.5, 300} {
			l := open()
			head, table := must(l.Head(average)), bm25.NewTable(average)
			must(0, l.decodeImpacts())
			levels := map[uint32]uint8{}
			for _, posting := range head.Postings {
				if levels[posting.Doc] = posting.Level; posting.Level < head.Rest || posting.Impact != l.impacts.at(uint32(l.docs.Rank(posting.Doc))) {
					t.Fatalf("%s: %+v does not belong in the head", word, posting)
				}
			}
			for i, doc := range listed(l) {
				if score := l.impacts.at(uint32(i)).Score(table, 255); score > float32(max(levels[doc], head.Rest)) || score > float32(head.Top) {
					t.Fatalf("%s, average %v: document %d scores %v, above its bound", word, average, doc, score)
				}
			}
			if average == 6 && len(head.Postings) < minHead/2 {
				t.Errorf("%s: a head of %d", word, len(head.Postings))
			}
		}
	}
}

func TestCheckingAHeadFindsAPostingAboveItsFrontier(t *testing.T) {
	l := searches(t, "dense", 0)()
	var p Postings
	head, norms := must(l.field.readPostings(l.f, &l.term.entry, &p)), must(l.field.Norms(l.f))
	sound := headHolds(head, &p, norms)
	if p.Freqs[len(p.Freqs)/2] += 5; !sound || headHolds(head, &p, norms) {
		t.Errorf("the true postings pass: %v; so do changed ones: %v", sound, headHolds(head, &p, norms))
	}
}

func TestWhenACommonWordIsDecoded(t *testing.T) {
	probesUntilKept := func(cacheSize int64) int {
		open := searches(t, "dense", cacheSize)
		for count := 0; ; count++ {
			l := open()
			if l.Decoded() != nil {
				return count
			}
			must(l.Locate(make([]uint32, 1000), make([]uint32, 1000), make([]uint32, 1000)))
		}
	}
	if roomy, crowded := probesUntilKept(64<<20), probesUntilKept(1<<20); roomy != 2 || crowded < 20 || crowded > 30 {
		t.Errorf("kept after %d searches with room, and %d without", roomy, crowded)
	}
}

func TestPartsThatAreStoredAtOnceAreAllCounted(t *testing.T) {
	l := searches(t, "sparse", 64<<20)()
	must(0, l.openPacked())
	c, head, packed := l.f.source.Cache, must(l.Head(5)), l.packed
	want := c.Size()
	for range 20_000 {
		l.term.head.Store(nil)
		l.term.packed.Store(nil)
		var both sync.WaitGroup
		both.Go(func() { l.term.head.Store(head); l.term.account(l.f) })
		both.Go(func() { l.term.packed.Store(packed); l.term.account(l.f) })
		if both.Wait(); c.Size() != want {
			t.Fatalf("the cache counts %d bytes, want %d", c.Size(), want)
		}
	}
}
