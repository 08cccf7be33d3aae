package segment

import (
	"errors"
	"slices"
	"testing"

	"github.com/lucandra/lucandra/internal/cache"
	"github.com/lucandra/lucandra/internal/kernel"
	"github.com/lucandra/lucandra/store"
)

// addShortened adds a seed with just enough of a word's postings to keep it common.
func addShortened(f *testing.F, fetch *Fetch, fd *Field, token string, count int) {
	var p Postings
	e := must(fd.find(fetch, token))
	must(fd.readPostings(fetch, &e, &p))
	must(0, fd.readPositions(fetch, &e, &p, nil))
	var positions []uint32
	for i, rest := 0, p.Positions; i < count; i++ {
		kept := min(p.Freqs[i], 3)
		positions, rest, p.Freqs[i] = append(positions, rest[:kept]...), rest[p.Freqs[i]:], kept
	}
	p = Postings{Docs: p.Docs[:count], Freqs: p.Freqs[:count], Positions: positions}
	var heads headWriter
	heads.start(must(fd.readLengths(fetch)))
	head := heads.appendHead(nil, &p)
	p.encode()
	postings := kernel.AppendPacked(kernel.AppendPacked(nil, p.Docs[1:]), p.Freqs)
	f.Add(append(postings, head...), kernel.AppendPacked(nil, p.Positions), uint16(count), uint16(e.firstDoc))
}

// FuzzCommonWord goes behind the checksums of one word of a large segment. Each way to read it gives
// data or ErrCorrupt, and the packed and the decoded form never give different data.
func FuzzCommonWord(f *testing.F) {
	shared, sound := commonWords()
	fetch := NewFetch(f.Context(), shared)
	norms, layout := must(sound.Norms(fetch)), must(sound.Layout(fetch))
	addShortened(f, fetch, sound, "spars", rareDocs+1)
	addShortened(f, fetch, sound, "tie", rareDocs+kernel.GroupSize)
	addShortened(f, fetch, sound, "dens", 4300) // kept as a bitmap

	f.Fuzz(func(t *testing.T, postings, positions []byte, docFreq, firstDoc uint16) {
		fd := *sound
		fd.streams[postingsStream] = stream{size: len(postings), embedded: postings}
		fd.streams[positionsStream] = stream{size: len(positions), embedded: positions}
		e := entry{max(int(docFreq), rareDocs+1), uint32(firstDoc), span{0, len(postings)}, span{0, len(positions)}}
		open := func() *List {
			l, fetch := &List{}, NewFetch(t.Context(), &Source{shared.Store, shared.Index, cache.New(64 << 20)})
			fetch.source.Cache.Put(fd.key(lengthsPiece, 0), norms, 0)
			l.Open(fetch, &fd, newTerm(fetch, fd.termKey("word"), e))
			return l
		}
		ok := func(err error) bool {
			if err != nil && !errors.Is(err, store.ErrCorrupt) {
				t.Fatal(err)
			}
			return err == nil
		}
		room := func(n int) []uint32 { return make([]uint32, n) }

		if head, err := open().Head(5); ok(err) {
			if slices.ContainsFunc(head.Postings, func(p HeadPosting) bool { return int(p.Doc) >= fd.segmentDocs }) {
				t.Fatal("the head has a document that the segment lacks")
			}
		}
		decoded, docs := open(), []uint32{0, uint32(firstDoc), uint32(fd.segmentDocs - 1)}
		_, err := decoded.Levels(5)
		isDecoded := ok(err)
		var all []uint32
		if isDecoded {
			if all = listed(decoded); len(all) != e.docFreq {
				t.Fatalf("%d documents, want %d", len(all), e.docFreq)
			}
			for i := len(all) - 1; i > 0; i -= len(all) / 16 {
				docs = append(docs, all[i]-1, all[i])
			}
		}
		docs = slices.Compact(slices.Sorted(slices.Values(docs)))

		if got, err := open().Listed(room); ok(err) && isDecoded && got != nil && !slices.Equal(got, all) {
			t.Fatal("Listed differs from Docs")
		}
		if got, err := open().Impacts(room(len(docs)), room(len(docs)), docs); ok(err) && isDecoded {
			if want := must(decoded.Impacts(room(len(docs)), room(len(docs)), docs)); !slices.Equal(got, want) {
				t.Fatalf("impacts %v, want %v", got, want)
			}
		}
		some, someErr := open().OffsetsIn(layout, docs)
		every, everyErr := decoded.Offsets(layout)
		if hasSome, hasEvery := ok(someErr), ok(everyErr); hasSome && hasEvery {
			if want := offsetsWithin(every, layout, docs); !slices.Equal(some.Values, want) {
				t.Fatalf("offsets %v, want %v", some.Values, want)
			}
		}
	})
}
