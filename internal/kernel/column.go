package kernel

import (
	"bytes"
	"math/bits"
)

// KeepInRange writes to dst each of the docs whose value in column is in [low, low+width), and
// returns them. dst must have room for all the docs, and may be docs itself.
func KeepInRange(dst, docs, column []uint32, low, width uint32) []uint32 {
	dst = dst[:len(docs)]
	n := uint(0)
	for _, doc := range docs {
		*at(dst, n) = doc
		n += uint((uint64(column[doc]-low) - uint64(width)) >> 63)
	}
	return dst[:n]
}

// Below writes to dst the index of each value that is below limit. dst must have room for them all.
func Below(dst, values []uint32, limit uint32) []uint32 {
	dst = dst[:len(values)]
	done, n := belowLanes(dst, values, limit)
	for i := done; i < len(values); i++ {
		if values[i] < limit {
			dst[n] = uint32(i)
			n++
		}
	}
	return dst[:n]
}

// Tally counts the docs by their values in column. Neighbours often share a value, so they take
// turns among four tables, and no increment waits for the one before.
func Tally(tables *[4][256]uint32, docs []uint32, column []uint8) {
	for ; len(docs) >= 4; docs = docs[4:] {
		tables[0][column[docs[0]]]++
		tables[1][column[docs[1]]]++
		tables[2][column[docs[2]]]++
		tables[3][column[docs[3]]]++
	}
	for _, doc := range docs {
		tables[0][column[doc]]++
	}
}

// Mixed is what SharedValues has for a word whose documents differ. No column may hold it.
const Mixed = 255

// SharedValues returns, for each 64 documents, the value that they all have, or Mixed.
func SharedValues(column []uint8) []uint8 {
	shared := make([]uint8, Words(len(column)))
	for w := range shared {
		part := column[64*w : min(64*w+64, len(column))]
		if shared[w] = Mixed; bytes.Count(part, part[:1]) == len(part) {
			shared[w] = part[0]
		}
	}
	return shared
}

// TallyBits is Tally for a bitmap. A word whose documents share a value is counted in one step.
func TallyBits(tables *[4][256]uint32, docs Bitmap, column, shared []uint8) {
	var mixed [256]uint32
	var buffer [1024]uint32
	shared = shared[:len(docs)]
	for from := 0; from < len(docs); from += len(mixed) {
		n := 0
		for w := from; w < min(from+len(mixed), len(docs)); w++ {
			count := uint32(bits.OnesCount64(docs[w]))
			tables[w&3][shared[w]] += count
			mixed[n&255] = uint32(w)
			n += int((uint32(shared[w]) + 1) >> 8 & (-count >> 31))
		}
		for words := mixed[:n]; len(words) > 0; {
			done, found := docs.extractListed(buffer[:], words)
			Tally(tables, buffer[:found], column)
			words = words[done:]
		}
	}
}
