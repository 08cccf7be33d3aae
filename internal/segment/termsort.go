package segment

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
)

// firstWord returns a term's first eight bytes, padded with zeros, the first one lowest.
func firstWord(term []byte) uint64 {
	if cap(term) >= 8 {
		return binary.LittleEndian.Uint64(term[:8]) &^ (^uint64(0) << (8 * uint(len(term))))
	}
	var word uint64
	for i, b := range term {
		word |= uint64(b) << (8 * i)
	}
	return word
}

// sortKey is eight bytes of a term, the first one highest.
type sortKey struct {
	word   uint64
	number uint32
}

// sort puts keys in the order of their terms and then their numbers. The terms all agree on their
// first depth bytes.
func (t *termTable) sort(keys, spare []sortKey, depth int) {
	longest := 0
	for i := range keys {
		term := t.term(keys[i].number)
		keys[i].word = bits.ReverseBytes64(firstWord(term[min(depth, len(term)):]))
		longest = max(longest, len(term))
	}
	if len(keys) < 96 || longest <= depth {
		slices.SortFunc(keys, func(a, b sortKey) int {
			if a.word < b.word {
				return -1
			} else if a.word > b.word {
				return 1
			}
			return cmp.Or(bytes.Compare(t.term(a.number), t.term(b.number)), cmp.Compare(a.number, b.number))
		})
		return
	}
	radixSort(keys, spare[:len(keys)])
	for from, to := 0, 1; from < len(keys); from, to = to, to+1 {
		for to < len(keys) && keys[to].word == keys[from].word {
			to++
		}
		if to-from > 1 {
			t.sort(keys[from:to], spare, depth+8)
		}
	}
}

func radixSort(keys, spare []sortKey) {
	var counts [8][256]uint32
	for _, key := range keys {
		for i := range counts {
			counts[i][byte(key.word>>(8*i))]++
		}
	}
	from, to := keys, spare
	for i := range counts {
		next, shift := &counts[i], 8*uint(i)&63
		if int(next[byte(keys[0].word>>shift)]) == len(keys) {
			continue
		}
		var sum uint32
		for b, count := range next {
			next[b], sum = sum, sum+count
		}
		for _, key := range from {
			b := byte(key.word >> shift)
			to[next[b]] = key
			next[b]++
		}
		from, to = to, from
	}
	if &from[0] != &keys[0] {
		copy(keys, from)
	}
}
