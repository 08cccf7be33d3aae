package segment

import (
	"math"

	"github.com/lucandra/lucandra/internal/bm25"
	"github.com/lucandra/lucandra/internal/kernel"
	"github.com/lucandra/lucandra/store"
)

const (
	// Levels are computed for an average length a little above the true one, and serve until the true
	// one passes it or falls well below. So commits do not make them stale.
	averageSlack = 1.002
	averageStep  = 1<<15 - 1 // rounds it up, so that few level tables are ever made
	averageRange = 1.03

	// A head has at least headSize postings, and one in headShare of a long list.
	headSize  = 128
	headShare = 64

	maxFreq = 1<<24 - 1
)

// Impact is a posting's frequency<<8 | norm, which is all that its score depends on.
type Impact uint32

// Score is the posting's exact score.
func (i Impact) Score(table *bm25.Table, weight float32) float32 {
	return table.Score(weight, float32(i>>8), uint8(i))
}

// Impacts holds what ranking needs of a word's postings.
//
// A level bounds a score: a posting of level l scores at most weight × l/255. Levels only prune.
type Impacts struct {
	// All has each posting's impact, in the order of the term's documents.
	All []Impact
	// Head is the best postings by falling level, and by document within one.
	Head []HeadPosting
	// Top is the highest level, and Rest the highest outside the head, or 0 if the head has them all.
	Top, Rest uint8
	// Levels has the highest level in each kernel block. Only a dense term has them.
	Levels []uint8
	// Sparse has block<<8 | highest level for each block with a posting, if the term is not dense.
	Sparse []uint32

	average float32
}

// HeadPosting is one of a term's best postings.
type HeadPosting struct {
	Doc    uint32
	Impact Impact
	Level  uint8
}

func (im *Impacts) size() int64 {
	return int64(128 + 4*cap(im.All) + 12*cap(im.Head) + cap(im.Levels) + 4*cap(im.Sparse))
}

// Impacts returns those of a word that the field has, with levels that hold for this average length.
func (fd *Field) Impacts(f *Fetch, t *Term, average float32) (*Impacts, error) {
	old := t.impacts.Load()
	if old != nil && average <= old.average && old.average <= average*averageRange {
		return old, nil
	}
	im := &Impacts{average: math.Float32frombits(math.Float32bits(average*averageSlack) | averageStep)}
	if old != nil {
		im.All = old.All
	} else {
		p, err := fd.decodePostings(f, t, true)
		if err != nil {
			return nil, err
		}
		im.All = kernel.Retype[Impact](p.Freqs)
		for i, norm := range p.norms {
			im.All[i] = min(im.All[i], maxFreq)<<8 | Impact(uint8(norm))
		}
		if len(p.norms) == 0 {
			norms, err := fd.Norms(f)
			if err != nil {
				return nil, err
			}
			for i, doc := range p.Docs {
				im.All[i] = min(im.All[i], maxFreq)<<8 | Impact(norms[doc])
			}
		}
	}
	im.bound(t.docs.Load().Values, fd.segmentDocs, f.levelTable(im.average))
	t.impacts.Store(im)
	t.account(f)
	return im, nil
}

// levelTable has the levels of the common impacts ready.
type levelTable struct {
	scores *bm25.Table
	common [8 << 8]uint8
}

func (f *Fetch) levelTable(average float32) *levelTable {
	t, _ := cached(f, pieceKey(store.ObjectID{}, levelsPiece, 0, int(math.Float32bits(average))), func() (*levelTable, int64, error) {
		t := &levelTable{scores: bm25.NewTable(average)}
		for impact := range t.common {
			t.common[impact] = t.compute(Impact(impact))
		}
		return t, 4 << 10, nil
	})
	return t
}

func (t *levelTable) compute(impact Impact) uint8 {
	// The margin covers the rounding of a score with any other weight.
	return uint8(min(impact.Score(t.scores, 255)+1.001, 255))
}

func (t *levelTable) level(impact Impact) uint8 {
	if int(impact) < len(t.common) {
		return t.common[impact]
	}
	return t.compute(impact)
}

func (im *Impacts) bound(docs []uint32, segmentDocs int, table *levelTable) {
	var counts [256]int
	if kernel.IsDense(len(docs), segmentDocs) {
		im.Levels = make([]uint8, kernel.Blocks(segmentDocs))
		for i, impact := range im.All {
			level, block := table.level(impact), &im.Levels[docs[i]>>kernel.BlockShift]
			counts[level]++
			*block = uint8(max(uint32(*block), uint32(level)))
		}
	} else {
		im.Sparse = make([]uint32, 0, len(docs))
		for i, impact := range im.All {
			level := table.level(impact)
			counts[level]++
			entry := docs[i]>>kernel.BlockShift<<8 | uint32(level)
			if last := len(im.Sparse) - 1; last >= 0 && im.Sparse[last]>>8 == entry>>8 {
				im.Sparse[last] = max(im.Sparse[last], entry)
			} else {
				im.Sparse = append(im.Sparse, entry)
			}
		}
	}

	// A counting sort of whole levels, from the top down.
	size, lowest := 0, len(counts)
	for lowest > 1 && size < max(headSize, len(docs)/headShare) {
		lowest--
		counts[lowest], size = size, size+counts[lowest]
	}
	if size < len(docs) {
		im.Rest = uint8(lowest - 1)
	}
	im.Head = make([]HeadPosting, size)
	for i, impact := range im.All {
		if level := table.level(impact); int(level) >= lowest {
			im.Head[counts[level]] = HeadPosting{docs[i], impact, level}
			counts[level]++
		}
	}
	im.Top = im.Head[0].Level
}
