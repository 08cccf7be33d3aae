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
)

// Term is the cached form of one term in one field. Its parts are decoded when first asked for.
type Term struct {
	entry
	docs    atomic.Pointer[kernel.Set]
	impacts atomic.Pointer[Impacts]
	offsets atomic.Pointer[kernel.Set]
	key     cache.Key
}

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

// Want adds the parts of a term that are needed and not yet decoded to the next round trip.
func (fd *Field) Want(f *Fetch, t *Term, need Need) {
	if t.docs.Load() != nil {
		need &^= NeedDocs
	}
	if t.impacts.Load() != nil {
		need &^= NeedImpacts
	}
	if t.offsets.Load() != nil {
		need &^= NeedOffsets
	}
	if need != NeedCount && t.docFreq > 0 {
		fd.wantParts(f, t.postings, t.positions, need, t.docFreq > rareDocs)
	}
}

func (fd *Field) wantTerm(f *Fetch, text string, need Need) {
	if block := fd.possibleBlock(text); block >= 0 {
		f.want(&fd.streams[termsStream], fd.blockSpan(block, termsStream))
		fd.wantParts(f, fd.blockSpan(block, postingsStream), fd.blockSpan(block, positionsStream), need, fd.isAlone(block))
	}
}

func (fd *Field) wantParts(f *Fetch, postings, positions span, need Need, common bool) {
	if need != NeedCount {
		f.want(&fd.streams[postingsStream], postings)
	}
	if need&NeedImpacts != 0 && fd.HasPositions() && (common || need&NeedOffsets != 0) {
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

// account tells the cache the term's size, which grows as its parts are decoded.
func (t *Term) account(f *Fetch) {
	size := int64(128 + len(t.key.Name))
	for _, set := range []*kernel.Set{t.docs.Load(), t.offsets.Load()} {
		if set != nil {
			size += 96 + set.Size()
		}
	}
	if impacts := t.impacts.Load(); impacts != nil {
		size += impacts.size()
	}
	f.source.Cache.Put(t.key, t, size)
}

// DocSet returns the documents of a term that the field has.
func (fd *Field) DocSet(f *Fetch, t *Term) (*kernel.Set, error) {
	if docs := t.docs.Load(); docs != nil {
		return docs, nil
	}
	if _, err := fd.decodePostings(f, t, false); err != nil {
		return nil, err
	}
	t.account(f)
	return t.docs.Load(), nil
}

// decodePostings also leaves the set of documents in the term.
func (fd *Field) decodePostings(f *Fetch, t *Term, freqs bool) (*Postings, error) {
	p := &Postings{Docs: make([]uint32, 0, t.docFreq)}
	if err := fd.readPostings(f, &t.entry, p, freqs); err != nil {
		return nil, err
	}
	if t.docs.Load() == nil {
		docs := kernel.NewSet(p.Docs, fd.segmentDocs)
		t.docs.Store(&docs)
	}
	return p, nil
}

// Offsets returns a term's places in the field's Layout.
func (fd *Field) Offsets(f *Fetch, t *Term) (*kernel.Set, error) {
	if offsets := t.offsets.Load(); offsets != nil {
		return offsets, nil
	}
	layout, err := fd.Layout(f)
	if err != nil {
		return nil, err
	}
	p, err := fd.decodePostings(f, t, true)
	if err != nil {
		return nil, err
	}
	if err := fd.readPositions(f, &t.entry, p, layout.DocStarts); err != nil {
		return nil, err
	}
	offsets := kernel.NewSet(p.Positions, int(layout.DocStarts[fd.segmentDocs]))
	t.offsets.Store(&offsets)
	t.account(f)
	return &offsets, nil
}
