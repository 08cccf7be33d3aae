package index

import (
	"context"
	"hash/maphash"
	"math/bits"
	"sync/atomic"

	"github.com/lucandra/lucandra/internal/cache"
	"github.com/lucandra/lucandra/internal/segment"
)

const (
	filterSlot = stateSlot + 1
	// idsPerFilterWord gives each id 32 bits, and lets about one absent id in 1,500 through.
	idsPerFilterWord = 2
	// minFilteredIDs is the smallest lookup that counts towards a filter.
	minFilteredIDs = 8
	counterSize    = 8
)

var idSeed = maphash.MakeSeed()

// idFilter is a Bloom filter of a segment's ids, with all of an id's bits in one word. Most ids of a
// batch are absent from most segments, and it says so for a fraction of a lookup's cost. It is never
// stored. Nil lets every id through.
type idFilter []uint64

func (f idFilter) locate(hash uint64) (word *uint64, mask uint64) {
	i, _ := bits.Mul64(hash, uint64(len(f)))
	return &f[i], 1<<(hash&63) | 1<<(hash>>6&63) | 1<<(hash>>12&63) | 1<<(hash>>18&63) | 1<<(hash>>24&63)
}

func (f idFilter) mayHave(hash uint64) bool {
	if f == nil {
		return true
	}
	word, mask := f.locate(hash)
	return *word&mask == mask
}

// filterFor returns the filter to use for so many lookups in a segment. It builds one once the
// lookups that were made without it have cost as much as building it does.
func filterFor(ctx context.Context, source *segment.Source, s *segment.Segment, lookups int) (idFilter, error) {
	if lookups < minFilteredIDs {
		return nil, nil
	}
	key := cache.Key{Object: s.Info().Directory.Object, Slot: filterSlot}
	var unfiltered *atomic.Int64
	switch cached, _ := source.Cache.Get(key); cached := cached.(type) {
	case idFilter:
		return cached, nil
	case *atomic.Int64:
		unfiltered = cached
	default:
		unfiltered = new(atomic.Int64)
		source.Cache.Put(key, unfiltered, counterSize)
	}
	if unfiltered.Add(int64(lookups)) < int64(s.Docs()/probeCost) {
		return nil, nil
	}
	f := make(idFilter, s.Docs()/idsPerFilterWord+1)
	err := segment.EachID(segment.NewScan(ctx, source), []*segment.Segment{s}, func(id []byte, _ []segment.Place) error {
		word, mask := f.locate(maphash.Bytes(idSeed, id))
		*word |= mask
		return nil
	})
	if err != nil {
		return nil, err
	}
	source.Cache.Put(key, f, int64(8*len(f)))
	return f, nil
}
