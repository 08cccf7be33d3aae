package kernel

import (
	"math/bits"
	"slices"
)

const (
	// denseRatio is the most numbers a value may stand among in a set with an exact bitmap.
	denseRatio = 128
	// sparseBits is the least bits that a sparse set spends on a value, and half the most.
	sparseBits = 16
	// maxWindow is the most neighbouring bits that always lie within four bytes.
	maxWindow = 25
)

// Set is a sorted list that can be probed in constant time, in any order.
//
// It has a presence bit for each 2^shift numbers, and for each word of those the count of the values
// before it. A dense set has shift 0, so its bits are exact. In a sparse set a bit only rules out,
// and the few numbers that pass are looked up in the list.
type Set struct {
	// Values is nil in a set that was made from a bitmap.
	Values []uint32
	// bits has one more word than it needs, always zero, onto which numbers out of range are clamped.
	bits  []uint64
	ranks []uint32
	shift uint
}

// IsDense reports whether a set of count numbers below universe has an exact bitmap.
func IsDense(count, universe int) bool { return count*denseRatio >= universe }

// NewSet indexes values, which rise strictly and are all below universe.
func NewSet(values []uint32, universe int) Set {
	var shift uint
	if !IsDense(len(values), universe) {
		shift = min(uint(bits.Len(uint(universe/(max(len(values), 1)*sparseBits))))-1, 31)
	}
	words := Words((universe-1)>>shift+1) + 1
	s := Set{values, make([]uint64, words), make([]uint32, words+1), shift}
	var word uint64
	var current uint32
	for i, v := range values {
		bit := v >> (shift & 31)
		if bit>>6 != current {
			word = 0
		}
		current = bit >> 6
		word |= 1 << (bit & 63)
		s.bits[current] = word
		*at(s.ranks, uint(current)+1) = uint32(i + 1)
	}
	var rank uint32
	for i, r := range s.ranks {
		rank = max(rank, r)
		s.ranks[i] = rank
	}
	return s
}

// NewBitSet makes a set with no list of the bits that fill sets in an empty bitmap.
func NewBitSet(universe int, fill func(Bitmap)) Set {
	words := Words(universe) + 1
	s := Set{bits: make([]uint64, words), ranks: make([]uint32, words+1)}
	fill(s.Bitmap())
	var rank uint32
	for i, word := range s.bits {
		rank += uint32(bits.OnesCount64(word))
		s.ranks[i+1] = rank
	}
	return s
}

// Chunks yields the values in order, some at a time, with the rank of the first.
func (s *Set) Chunks(yield func(rank int, values []uint32) bool) {
	if s.Values != nil {
		yield(0, s.Values)
		return
	}
	buffer := make([]uint32, 1024)
	for word, rank := 0, 0; word < len(s.bits); {
		var values []uint32
		if values, word = Bitmap(s.bits).Extract(buffer, word); !yield(rank, values) {
			return
		}
		rank += len(values)
	}
}

// Size returns the bytes that the set holds.
func (s *Set) Size() int64 { return int64(4*cap(s.Values) + 12*len(s.bits)) }

// Bitmap returns the exact bitmap of a dense set, which must not be changed, or else nil.
func (s *Set) Bitmap() Bitmap {
	if s.shift != 0 {
		return nil
	}
	return s.bits[:len(s.bits)-1]
}

// Rank returns how many values are below v.
func (s *Set) Rank(v uint32) int {
	bit := v >> (s.shift & 31)
	w := min(uint(bit>>6), uint(len(s.bits)-1))
	rank := int(*at(s.ranks, w)) + bits.OnesCount64(*at(s.bits, w)&(1<<(bit&63)-1))
	if s.shift == 0 {
		return rank
	}
	return s.search(v, rank, int(*at(s.ranks, w+1)))
}

func (s *Set) search(v uint32, from, to int) int {
	for stop := min(to, from+4); from < stop; from++ {
		if *at(s.Values, uint(from)) >= v {
			return from
		}
	}
	i, _ := slices.BinarySearch(s.Values[from:to], v)
	return from + i
}

// prefetch starts loading the part of the list in which each v+delta would be. Searching it is full of
// branches, so its cache misses would otherwise come one after another.
func (s *Set) prefetch(values []uint32, delta uint32) {
	var near [64]uint32
	for part := range slices.Chunk(values, len(near)) {
		for i, v := range part {
			near[i] = *at(s.ranks, min(uint((v+delta)>>(s.shift&31)>>6), uint(len(s.bits))))
		}
		Prefetch(s.Values, near[:len(part)])
	}
}

// Ranks writes Rank(v+delta) to dst for each of the values.
func (s *Set) Ranks(dst, values []uint32, delta uint32) {
	dst = dst[:len(values)]
	if s.shift != 0 {
		s.prefetch(values, delta)
		for i, v := range values {
			dst[i] = uint32(s.Rank(v + delta))
		}
		return
	}
	words, ranks, last := s.bits, s.ranks, uint(len(s.bits)-1)
	for i, v := range values {
		v += delta
		w := min(uint(v>>6), last)
		dst[i] = *at(ranks, w) + uint32(bits.OnesCount64(*at(words, w)&(1<<(v&63)-1)))
	}
}

// Keep writes to dst each v of values for which v+delta is in the set, and returns them. dst must
// have room for all the values, and may be values itself.
func (s *Set) Keep(dst, values []uint32, delta uint32) []uint32 {
	dst = dst[:len(values)]
	words, last, shift := s.bits, uint(len(s.bits)-1), s.shift&31
	done, kept := probeValues(dst, values, words, 0, delta, uint32(shift), 1)
	n := uint(kept)
	for _, v := range values[done:] {
		bit := (v + delta) >> shift
		*at(dst, n) = v
		n += uint(*at(words, min(uint(bit>>6), last)) >> (bit & 63) & 1)
	}
	if shift == 0 {
		return dst[:n]
	}
	passed, rank := dst[:n], -1
	s.prefetch(passed, delta)
	n = 0
	for _, v := range passed {
		*at(dst, n) = v
		if s.find(v+delta, &rank) {
			n++
		}
	}
	return dst[:n]
}

// KeepNear is Keep for the v that may have a value of the set in [v+delta, v+delta+width]. It keeps
// some others too.
func (s *Set) KeepNear(dst, values []uint32, delta int, width uint32) []uint32 {
	dst = dst[:len(values)]
	shift := s.shift & 31
	span := (uint64(width)+1<<shift-1)>>shift + 1
	if span > maxWindow {
		return dst[:copy(dst, values)]
	}
	done, kept := probeValues(dst, values, s.bits, uint32(max(-delta, 0)), uint32(delta), uint32(shift), 1<<span-1)
	n := uint(kept)
	for _, v := range values[done:] {
		window := s.window(uint(max(int(v)+delta, 0))>>shift) & (1<<(span&63) - 1)
		*at(dst, n) = v
		n += uint((window | -window) >> 63)
	}
	return dst[:n]
}

// window returns the 64 presence bits from one on.
func (s *Set) window(bit uint) uint64 {
	last := uint(len(s.bits) - 1)
	return *at(s.bits, min(bit>>6, last))>>(bit&63) | *at(s.bits, min(bit>>6+1, last))<<1<<(^bit&63)
}

// HasBetween reports whether the set has a value in [from, to).
func (s *Set) HasBetween(from, to int) bool {
	if s.shift == 0 && to-from <= 64 {
		return bits.TrailingZeros64(s.window(uint(from))) < to-from
	}
	rank := s.Rank(uint32(from))
	return rank < len(s.Values) && int(s.Values[rank]) < to
}

// find moves rank to v's, and reports whether v is in the set. Probes often come from the set's own
// list, so it first tries the value after the last one found.
func (s *Set) find(v uint32, rank *int) bool {
	last := len(s.Values) - 1
	if *rank = min(*rank+1, last); s.Values[*rank] == v {
		return true
	}
	*rank = min(s.Rank(v), last)
	return s.Values[*rank] == v
}

// Locate finds the values that are in the set. For the i-th of them, places[i] is its index in
// values and ranks[i] its index in the set. Both must have room for all the values.
func (s *Set) Locate(places, ranks, values []uint32) int {
	places, ranks = places[:len(values)], ranks[:len(values)]
	words, last, shift := s.bits, uint(len(s.bits)-1), s.shift&31
	done, kept := probePlaces(places, values, words, 0, 0, uint32(shift), 1)
	n := uint(kept)
	for i := done; i < len(values); i++ {
		bit := values[i] >> shift
		*at(places, n) = uint32(i)
		n += uint(*at(words, min(uint(bit>>6), last)) >> (bit & 63) & 1)
	}
	if shift == 0 {
		for i, place := range places[:n] {
			v := *at(values, uint(place))
			w := uint(v >> 6)
			*at(ranks, uint(i)) = *at(s.ranks, w) + uint32(bits.OnesCount64(*at(words, w)&(1<<(v&63)-1)))
		}
		return int(n)
	}
	found, rank := 0, -1
	for i, place := range places[:n] {
		ranks[i] = values[place]
	}
	s.prefetch(ranks[:n], 0)
	for _, place := range places[:n] {
		if s.find(values[place], &rank) {
			places[found], ranks[found] = place, uint32(rank)
			found++
		}
	}
	return found
}
