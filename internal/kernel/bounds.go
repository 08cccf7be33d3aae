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

// MaskSums zeroes the sum of each block in which b has no bit, and adds one to the others.
func MaskSums(sums []uint16, b Bitmap) {
	b = b[:(len(sums)+7)/8]
	for i := maskLanes(sums, b); i < len(sums); i++ {
		sums[i] = (sums[i] + 1) * uint16(min(b.Block(uint32(i)), 1))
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

// BlockSums has a sum for each document of a block.
type BlockSums = [1 << BlockShift]uint16

// AddLacking adds a term's scaled level in blocks[i] to lacking[i], for each document without the term.
func AddLacking(lacking []BlockSums, blocks []uint32, docs Bitmap, levels []uint8, weight uint16) {
	lacking, levels = lacking[:len(blocks)], levels[:8*len(docs)]
	for i := lackingLanes(lacking, blocks, docs, levels, weight); i < len(blocks); i++ {
		amount, absent := Scale(levels[blocks[i]], weight), ^docs.Block(blocks[i])
		for lane := range lacking[i] {
			lacking[i][lane] += amount * uint16(absent>>lane&1)
		}
	}
}

// Reaching writes to dst the documents of some blocks whose sum, less what they lack, is at least
// needed, and which are in mask unless that is nil. dst must have room for them all.
func Reaching(dst []uint32, lacking []BlockSums, blocks []uint32, sums []uint16, needed int, mask Bitmap) []uint32 {
	dst, lacking = dst[:len(blocks)<<BlockShift], lacking[:len(blocks)]
	if needed > MaxSum {
		return nil
	}
	done, n := reachingLanes(dst, lacking, blocks, sums, mask, uint16(needed))
	for i := done; i < len(blocks); i++ {
		block := blocks[i]
		for lane, lack := range lacking[i] {
			if doc := block<<BlockShift + uint32(lane); int(sums[block]-lack) >= needed && (mask == nil || mask.Has(doc)) {
				dst[n] = doc
				n++
			}
		}
	}
	return dst[:n]
}
