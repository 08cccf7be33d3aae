package kernel

import "math"

// A block is eight neighbouring documents: one byte of a Bitmap. These kernels work on a score
// bound for each block.

// BlockShift turns a document's number into its block's.
const BlockShift = 3

// Blocks returns the number of blocks in a bitmap of n bits.
func Blocks(n int) int { return Words(n) * 8 }

// Block returns the bits of one block.
func (b Bitmap) Block(block uint32) uint8 { return uint8(b[block>>3] >> (block & 7 * 8)) }

// Scale is level/256 of weight, rounded up so that a sum of them is a bound. Level 0 gives 0.
func Scale(level uint8, weight uint16) uint16 {
	return uint16(uint32(level)*uint32(weight)>>8) + uint16(min(level, 1))
}

// AddScaled adds Scale(levels[i], weight) to each sums[i]. The caller rules out overflow.
func AddScaled(sums []uint16, levels []uint8, weight uint16) {
	levels = levels[:len(sums)]
	for i := addScaledLanes(sums, levels, weight); i < len(sums); i++ {
		sums[i] += Scale(levels[i], weight)
	}
}

// AddWhere adds amount to the sum of each block in which b has a bit.
func AddWhere(sums []uint16, b Bitmap, amount uint16) {
	b = b[:(len(sums)+7)/8]
	for i := addWhereLanes(sums, b, amount); i < len(sums); i++ {
		if b.Block(uint32(i)) != 0 {
			sums[i] += amount
		}
	}
}

// ClearUnless zeroes the sum of each block in which b has no bit.
func ClearUnless(sums []uint16, b Bitmap) {
	b = b[:(len(sums)+7)/8]
	for i := clearUnlessLanes(sums, b); i < len(sums); i++ {
		if b.Block(uint32(i)) == 0 {
			sums[i] = 0
		}
	}
}

// PeakSpan is how many sums share a peak.
const PeakSpan = 128

// Peaks writes the largest of each PeakSpan sums to dst.
func Peaks(dst, sums []uint16) {
	dst = dst[:(len(sums)+PeakSpan-1)/PeakSpan]
	for i := peakSpans(dst, sums); i < len(dst); i++ {
		var peak uint16
		for _, sum := range sums[i*PeakSpan : min((i+1)*PeakSpan, len(sums))] {
			peak = max(peak, sum)
		}
		dst[i] = peak
	}
}

// Between appends base+i to dst for each sums[i] in [low, high]. dst must have room for them all.
func Between(dst []uint32, sums []uint16, low, high uint16, base uint32) []uint32 {
	out := dst[len(dst) : len(dst)+len(sums)]
	done, n := betweenLanes(out, sums, low, high-low, base)
	for i := done; i < len(sums); i++ {
		if sums[i]-low <= high-low {
			out[n] = base + uint32(i)
			n++
		}
	}
	return dst[:len(dst)+n]
}

// MaxSum is the most that bounds may add up to.
const MaxSum = math.MaxUint16
