package segment

import (
	"math"

	"github.com/lucandra/lucandra/internal/bm25"
	"github.com/lucandra/lucandra/internal/kernel"
	"github.com/lucandra/lucandra/store"
)

// A level bounds a score: a posting of level l scores at most weight × l/255. Levels only prune.
//
// They are computed for an average length a little above the true one, and serve until the true one
// passes it or falls well below. So commits do not make them stale.
const (
	averageSlack = 1.002
	averageStep  = 1<<15 - 1 // rounds it up, so that few level tables are ever made
	averageRange = 1.03
)

func aboveAverage(average float32) float32 {
	return math.Float32frombits(math.Float32bits(average*averageSlack) | averageStep)
}

func serves(computedFor, average float32) bool {
	return average <= computedFor && computedFor <= average*averageRange
}

// levelTable has the levels of the common impacts ready.
type levelTable struct {
	scores *bm25.Table
	common [8 << 8]uint8
}

func newLevelTable(average float32) *levelTable {
	t := &levelTable{scores: bm25.NewTable(average)}
	for impact := range t.common {
		t.common[impact] = t.compute(Impact(impact))
	}
	return t
}

func (f *Fetch) levelTable(average float32) *levelTable {
	t, _ := cached(f, pieceKey(store.ObjectID{}, levelsPiece, 0, int(math.Float32bits(average))), func() (*levelTable, int64, error) {
		return newLevelTable(average), 4 << 10, nil
	})
	return t
}

//go:noinline // It would keep level from being inlined.
func (t *levelTable) compute(impact Impact) uint8 {
	// The margin covers the rounding of a score with any other weight.
	return uint8(min(impact.Score(t.scores, 255)+1.001, 255))
}

func (t *levelTable) level(impact Impact) uint8 {
	if impact < 8<<8 {
		return t.common[impact]
	}
	return t.compute(impact)
}

// Levels has a word's highest level in each kernel block.
type Levels struct {
	// Dense has one for every block, if the word's documents are a dense set.
	Dense []uint8
	// Sparse otherwise has block<<8 | level for each block with a posting.
	Sparse []uint32

	average float32
}

func (v *Levels) size() int64 { return int64(64 + cap(v.Dense) + 4*cap(v.Sparse)) }

// Levels returns a word's levels for an average length. It leaves the documents decoded.
func (l *List) Levels(average float32) (*Levels, error) {
	if err := l.decodeImpacts(); err != nil {
		return nil, err
	}
	if old := l.term.levels.Load(); old != nil && serves(old.average, average) {
		return old, nil
	}
	v := &Levels{average: aboveAverage(average)}
	table, impacts := l.f.levelTable(v.average), *l.impacts
	if l.docs.Bitmap() != nil {
		dense := make([]uint8, kernel.Blocks(l.field.segmentDocs))
		for first, docs := range l.docs.Chunks {
			for i, doc := range docs {
				block := &dense[doc>>kernel.BlockShift]
				*block = uint8(max(uint32(*block), uint32(table.level(impacts.at(uint32(first+i))))))
			}
		}
		v.Dense = dense
	} else {
		sparse, last, previous := make([]uint32, l.Len()), -1, uint32(math.MaxUint32)
		for i, doc := range l.docs.Values {
			// Arithmetic takes the place of a branch that could not be predicted.
			block := doc >> kernel.BlockShift
			last, previous = last+int((uint64(block^previous)+math.MaxUint32)>>32), block
			sparse[last] = max(sparse[last], block<<8|uint32(table.level(impacts.at(uint32(i)))))
		}
		v.Sparse = sparse[:last+1]
	}
	if l.term.impacts.Load() != nil {
		l.term.levels.Store(v)
		l.term.account(l.f)
	}
	return v, nil
}
