package search

import (
	"math"

	"github.com/lucandra/lucandra/internal/kernel"
)

const (
	// maxBoundTerms keeps the rounding of terms' bounds a small part of their sum.
	maxBoundTerms = 4096
	// blockBatch blocks have at most batchSize documents.
	blockBatch = batchSize >> kernel.BlockShift
)

// blockBounds bounds the score in each block of eight documents. Blocks are then visited from the
// highest bound down, so the floor rises early and nearly all of them are never looked at.
type blockBounds struct {
	*ranker
	scorer scorer
	// mask has the matches, or is nil if any document with one of the terms may be one.
	mask kernel.Bitmap
	// A block's bound is base + sums[block]/scale, and a sum of 0 means that nothing there matches.
	sums        []uint16
	base, scale float64
	terms       []scorer
}

func (r *ranker) rankBlocks(m scorer, mask kernel.Bitmap) {
	b := blockBounds{ranker: r, scorer: m, mask: mask, terms: r.scorers.take(64)[:0]}
	onlyTerms := b.addLeaves(m)
	if len(b.terms) > maxBoundTerms {
		r.offerAll(m, m.matches(true))
		return
	}
	if mask == nil && !onlyTerms {
		b.mask = r.bitmapOf(m.matches(false))
	}
	if b.sum(); r.err == nil {
		b.visit()
	}
}

// addLeaves lists the terms under a scorer, and adds the highest scores of other leaves to the base.
func (b *blockBounds) addLeaves(m scorer) (onlyTerms bool) {
	if _, isTerm := m.(*termScorer); isTerm {
		b.terms = append(b.terms, m)
		return true
	}
	sum, isSum := m.(*sumScorer)
	if !isSum || len(sum.must) == 0 && sum.minShould == 0 {
		b.base += float64(m.max())
		return false
	}
	onlyTerms = true
	for _, clauses := range [...][]scorer{sum.must, sum.should} {
		for _, clause := range clauses {
			onlyTerms = b.addLeaves(clause) && onlyTerms
		}
	}
	return onlyTerms
}

func (b *blockBounds) weight(t *termScorer) uint16 {
	return uint16(float64(t.weight)*b.scale*(256.0/255*roundingSlack)) + 1
}

func (b *blockBounds) sum() {
	total := math.SmallestNonzeroFloat32
	for _, t := range b.terms {
		total += float64(t.(*termScorer).weight)
	}
	b.scale = float64(kernel.MaxSum-2*len(b.terms)-2) / (total * 1.005)
	b.sums = b.execution.sums.take(kernel.Blocks(b.docs))
	clear(b.sums)
	for _, leaf := range b.terms {
		t := leaf.(*termScorer)
		var err error
		if t.levels, err = t.list.Levels(t.plan.values.average); !b.ok(err) {
			return
		}
		weight := b.weight(t)
		if t.levels.Dense != nil {
			kernel.AddScaled(b.sums, t.levels.Dense, weight)
		}
		for _, entry := range t.levels.Sparse {
			b.sums[entry>>8] += kernel.Scale(uint8(entry), weight)
		}
	}
	if b.mask != nil {
		kernel.MaskSums(b.sums, b.mask)
	}
}

// needed returns the least sum that may still be wanted.
func (b *blockBounds) needed() int {
	return int(min(max((float64(b.top.floor)/roundingSlack-b.base*roundingSlack)*b.scale, 1), kernel.MaxSum+1))
}

func (b *blockBounds) visit() {
	peaks := b.execution.sums.take((len(b.sums) + kernel.PeakSpan - 1) / kernel.PeakSpan)
	kernel.Peaks(peaks, b.sums)
	defer b.batches.release(b.batches.used)
	blocks, spans := b.batches.take(blockBatch + kernel.PeakSpan)[:0], b.batches.take(len(peaks))

	high, low := kernel.MaxSum, firstBand(peaks, b.top.limit)
	for ; high >= b.needed() && b.running(); high, low = low-1, low*7/8 {
		if low = max(low, b.needed()); len(b.top.keys) < b.top.limit {
			low = max(low*7/8, 1)
		}
		least := low
		for _, span := range kernel.Between(spans[:0], peaks, uint16(low), kernel.MaxSum, 0) {
			from := int(span) * kernel.PeakSpan
			if least <= min(high, int(peaks[span])) {
				blocks = kernel.Between(blocks, b.sums[from:min(from+kernel.PeakSpan, len(b.sums))], uint16(least), uint16(high), uint32(from))
			}
			if len(blocks) >= blockBatch {
				b.offerBlocks(blocks[:blockBatch])
				blocks = blocks[:copy(blocks, blocks[blockBatch:])]
				least = max(least, b.needed())
			}
		}
		b.offerBlocks(blocks)
		blocks = blocks[:0]
	}
}

// firstBand returns a sum that about count of the peaks reach.
func firstBand(peaks []uint16, count int) int {
	var histogram [256]int32
	for _, peak := range peaks {
		histogram[peak>>8]++
	}
	band := len(histogram)
	for band > 0 && count > 0 {
		band--
		count -= int(histogram[band])
	}
	return band << 8
}

// offerBlocks bounds each document of some blocks, by taking from its block's sum the dense terms
// that it lacks, and offers those that may still be wanted.
func (b *blockBounds) offerBlocks(blocks []uint32) {
	if len(blocks) == 0 {
		return
	}
	var lacking [blockBatch]kernel.BlockSums
	for _, leaf := range b.terms {
		if t := leaf.(*termScorer); t.levels.Dense != nil {
			kernel.AddLacking(lacking[:], blocks, t.bitmap(), t.levels.Dense, b.weight(t))
		}
	}
	defer b.batches.release(b.batches.used)
	docs := kernel.Reaching(b.batches.take(batchSize), lacking[:], blocks, b.sums, b.needed(), b.mask)
	if b.docs%(1<<kernel.BlockShift) != 0 && b.mask == nil {
		docs = withoutSpare(docs, uint32(b.docs))
	}
	b.offer(b.scorer, docs)
}

// withoutSpare drops the numbers past the last document from an ascending list.
func withoutSpare(docs []uint32, limit uint32) []uint32 {
	for len(docs) > 0 && docs[len(docs)-1] >= limit {
		docs = docs[:len(docs)-1]
	}
	return docs
}
