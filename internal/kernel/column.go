package kernel

import (
	"math/bits"
	"slices"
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

// Run is neighbouring documents with one value, up to but not including End.
type Run struct{ End, Value uint32 }

// Runs returns those of a column, or nil if there are more than most.
func Runs(column []uint32, most int) (runs []Run) {
	for doc, value := range column {
		if doc+1 == len(column) || column[doc+1] != value {
			if runs = append(runs, Run{uint32(doc + 1), value}); len(runs) > most {
				return nil
			}
		}
	}
	return slices.Clip(runs)
}

// TallyRuns counts the docs by the values of their runs, in a time that does not depend on their
// number. Room must be as long as docs.
func TallyRuns(counts []uint32, docs Bitmap, runs []Run, room []uint32) {
	var total, before uint32
	room = room[:len(docs)]
	for w, word := range docs {
		total += uint32(bits.OnesCount64(word))
		room[w] = total
	}
	for _, run := range runs {
		last := run.End - 1
		upTo := room[last>>6] - uint32(bits.OnesCount64(docs[last>>6]>>1>>(last&63)))
		counts[run.Value] += upTo - before
		before = upTo
	}
}
