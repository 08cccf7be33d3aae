package analysis

import (
	"hash/maphash"
	"sync/atomic"
)

const (
	memoSets     = 1 << 15
	memoWays     = 4
	memoWordSize = 64
)

// memo remembers the terms of a bounded number of words. Entries are immutable, so a hit writes
// nothing and takes no lock.
type memo struct {
	seed maphash.Seed
	sets [memoSets][memoWays]atomic.Pointer[memoEntry]
}

type memoEntry struct{ word, term string }

func newMemo() *memo { return &memo{seed: maphash.MakeSeed()} }

// get returns the term of word, which it computes if it has to.
func (m *memo) get(word []byte, compute func(string) string) string {
	if len(word) > memoWordSize {
		return compute(string(word))
	}
	hash := maphash.Bytes(m.seed, word)
	set := &m.sets[hash%memoSets]
	place := &set[hash/memoSets%memoWays]
	for i := range set {
		entry := set[i].Load()
		if entry == nil {
			place = &set[i]
			break
		}
		if entry.word == string(word) {
			return entry.term
		}
	}
	entry := &memoEntry{word: string(word)}
	entry.term = compute(entry.word)
	place.Store(entry)
	return entry.term
}
