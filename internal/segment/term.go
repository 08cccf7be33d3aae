package segment

import (
	"sync/atomic"

	"github.com/lucandra/lucandra/internal/cache"
	"github.com/lucandra/lucandra/internal/kernel"
)

// Need says how much of a term a search is going to ask for.
type Need uint8

// The needs.
const (
	NeedCount Need = 0
	NeedDocs  Need = 1 << iota
	NeedImpacts
	NeedOffsets
	// NeedHead is for a search that a word's best postings are likely to answer.
	NeedHead
	// NeedNorms goes with NeedOffsets, for a phrase that is scored.
	NeedNorms
)

// Term is the cached form of one term in one field. A List adds its parts as they prove useful.
type Term struct {
	entry
	docs    atomic.Pointer[kernel.Set]
	impacts atomic.Pointer[impactList]
	head    atomic.Pointer[Head]
	levels  atomic.Pointer[Levels]
	offsets atomic.Pointer[kernel.Set] // of a rare word

	packed       atomic.Pointer[packedPostings]
	positionGaps atomic.Pointer[packedPositions]
	// spent is the work that searches have done for want of decoded parts.
	spent [accountCount]atomic.Int64
	key   cache.Key
}

type account int

const (
	postingsAccount account = iota
	positionsAccount
	accountCount
)

// DocFreq returns the number of documents with the term, hidden ones included. It is 0 if none has it.
func (t *Term) DocFreq() int { return t.docFreq }

// WantTerm adds what a search needs of a term to the next round trip. It returns the term if that
// takes no read, and otherwise nil.
func (fd *Field) WantTerm(f *Fetch, text string, need Need) *Term {
	t := fd.CachedTerm(f, text)
	if t == nil {
		fd.wantTerm(f, text, need)
		return nil
	}
	fd.Want(f, t, need)
	return t
}

// Want adds the parts of a term that are needed and not at hand to the next round trip.
func (fd *Field) Want(f *Fetch, t *Term, need Need) {
	if !fd.HasPositions() && need&NeedImpacts != 0 {
		need = NeedDocs
	} else if need&NeedImpacts != 0 {
		need |= NeedHead
	}
	need &^= atHand(t.docs.Load(), need&NeedDocs) | atHand(t.impacts.Load(), need&NeedImpacts) | atHand(t.head.Load(), need&NeedHead)
	if need&NeedOffsets != 0 {
		need &^= atHand(t.cachedOffsets(f), NeedOffsets)
	}
	if need&^NeedNorms == NeedCount || t.docFreq == 0 {
		return
	}
	postings, positions := t.postings, t.positions
	if t.packed.Load() != nil {
		postings = span{}
	}
	if t.positionGaps.Load() != nil {
		positions = span{}
	}
	fd.wantParts(f, postings, positions, need, t.isCommon())
}

// atHand returns the need if a part meets it. The part then loads while other terms are looked up.
func atHand[T any](part *T, need Need) Need {
	if part == nil || need == NeedCount {
		return NeedCount
	}
	kernel.PrefetchOne(part)
	return need
}

func (fd *Field) wantTerm(f *Fetch, text string, need Need) {
	if block := fd.possibleBlock(text); block >= 0 {
		f.want(&fd.streams[termsStream], fd.blockSpan(block, termsStream))
		fd.wantParts(f, fd.blockSpan(block, postingsStream), fd.blockSpan(block, positionsStream), need, fd.isAlone(block))
	}
}

// WantOffsetsBetween adds what a phrase needs of the words from low up to but not including high, unless
// that is empty, to the next round trip. Their postings and positions come only if that reads little.
func (fd *Field) WantOffsetsBetween(f *Fetch, low, high string) {
	first, last := max(fd.blockOf(low), 0), len(fd.blocks)-2
	if high != "" {
		last = fd.blockOf(high)
	}
	cold := false
	for page := first / blocksPerPage; last >= 0 && page <= last/blocksPerPage; page++ {
		cold = fd.WantPage(f, page) == nil || cold
	}
	if !cold {
		return
	}
	// A neighbour that is alone in its block may be large.
	if fd.isAlone(first) && fd.blocks[first].first < low {
		first++
	}
	if high != "" && fd.blocks[last].first == high {
		last--
	}
	between := func(stream int) span {
		return span{fd.blocks[first].offsets[stream], fd.blocks[last+1].offsets[stream]}
	}
	if positions := between(positionsStream); positions.to-positions.from <= readAhead {
		fd.wantParts(f, between(postingsStream), positions, NeedDocs|NeedOffsets, false)
	}
}

func (fd *Field) wantParts(f *Fetch, postings, positions span, need Need, common bool) {
	if need == NeedHead && common {
		postings = headSpan(postings)
	}
	if need != NeedCount {
		f.want(&fd.streams[postingsStream], postings)
	}
	if need&NeedNorms != 0 || need&NeedImpacts != 0 && fd.HasPositions() && common {
		fd.wantAll(f, valuesStream, lengthsPiece)
	}
	if need&NeedOffsets != 0 {
		f.want(&fd.streams[positionsStream], positions)
		fd.WantLayout(f)
	}
}

func (fd *Field) termKey(text string) cache.Key {
	key := fd.key(termPiece, 0)
	key.Name = text[:min(len(text), maxTermSize)]
	return key
}

// CachedTerm returns a term if it is in the cache, and otherwise nil.
func (fd *Field) CachedTerm(f *Fetch, text string) *Term {
	t, _ := lookup[*Term](f, fd.termKey(text))
	return t
}

// Term looks a term up. One that the field lacks has a DocFreq of 0.
func (fd *Field) Term(f *Fetch, text string) (*Term, error) {
	key := fd.termKey(text)
	if t, ok := lookup[*Term](f, key); ok {
		return t, nil
	}
	e, err := fd.find(f, key.Name)
	if err != nil {
		return nil, err
	}
	return newTerm(f, key, e), nil
}

func newTerm(f *Fetch, key cache.Key, e entry) *Term {
	t := &Term{entry: e, key: key}
	t.key.Name = string(kernel.Bytes(key.Name))
	t.account(f)
	return t
}

// account tells the cache the term's size, which changes with its parts. It looks again afterwards, as it
// may have overwritten the newer size from another search.
func (t *Term) account(f *Fetch) {
	for told, size := int64(0), t.size(); told != size; told, size = size, t.size() {
		f.source.Cache.Put(t.key, t, size)
	}
}

func (t *Term) size() int64 {
	size := int64(192 + len(t.key.Name))
	for _, set := range []*kernel.Set{t.docs.Load(), t.offsets.Load()} {
		if set != nil {
			size += 96 + set.Size()
		}
	}
	if impacts := t.impacts.Load(); impacts != nil {
		size += impacts.size()
	}
	if head := t.head.Load(); head != nil {
		size += head.size()
	}
	if levels := t.levels.Load(); levels != nil {
		size += levels.size()
	}
	if p := t.packed.Load(); p != nil {
		size += int64(192+len(p.data)) + p.gaps.Size() + p.freqs.Size()
	}
	if p := t.positionGaps.Load(); p != nil {
		size += int64(112+len(p.data)) + p.gaps.Size()
	}
	return size
}
