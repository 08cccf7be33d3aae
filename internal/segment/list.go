package segment

import (
	"bytes"

	"github.com/lucandra/lucandra/internal/kernel"
)

// Decoded postings are probed several times faster than packed ones, but decoding takes time and ten
// times the room. So a common term is first probed where it lies. It is decoded and kept when a second
// search uses it or, if the cache is full, once the probing has cost several times what decoding does.
//
// Work is counted in the time that it takes to decode one document's number.
const (
	docsPrice    = 1 // for each posting
	impactsPrice = 2
	offsetsPrice = 6

	docProbe     = 12 // for each probe
	impactProbe  = 3
	offsetsProbe = 30

	// crowding is how many times over a part must earn its price before it may push others out.
	crowding = 4
	// partBytes is about the most that a decoded part holds for a posting.
	partBytes = 16

	// ListRatio says when a list beats a bitmap: when it has under one in so many documents.
	ListRatio = 48
	// chunkSize postings are decoded at a time, within the processor's first cache.
	chunkSize = 32 * kernel.GroupSize
)

// List is one search's use of a term that the field has.
type List struct {
	f     *Fetch
	field *Field
	term  *Term
	// These stay at hand whether or not the term keeps them.
	docs    *kernel.Set
	impacts *impactList
	offsets *kernel.Set
	packed  *packedPostings
	// worked is this search's share of each of the term's accounts.
	worked [accountCount]int
}

// packedPostings is a common term's postings as they are stored.
type packedPostings struct {
	data        []byte
	gaps, freqs kernel.Packed
}

// Open makes l the list of a term.
func (l *List) Open(f *Fetch, fd *Field, t *Term) {
	l.f, l.field, l.term, l.docs, l.impacts = f, fd, t, t.docs.Load(), t.impacts.Load()
}

// Hold keeps the postings that were wanted for a need, which the next search would otherwise want again.
func (l *List) Hold(need Need) error {
	lacksDocs, lacksImpacts := need&NeedDocs != 0 && l.docs == nil, need&NeedImpacts != 0 && l.impacts == nil && l.field.HasPositions()
	if !lacksDocs && !lacksImpacts {
		return nil
	} else if l.term.isCommon() {
		return l.openPacked()
	}
	_, err := l.Docs()
	return err
}

// Len returns the number of documents.
func (l *List) Len() int { return l.term.docFreq }

// Decoded returns the documents if that takes no work, and otherwise nil.
func (l *List) Decoded() *kernel.Set { return l.docs }

// inPlace books some work, and reports whether it is better done without decoding the part that has a price.
func (l *List) inPlace(a account, work, price int) bool {
	if !l.term.isCommon() {
		return false
	}
	l.worked[a] += work
	usedBefore := int(l.term.spent[a].Add(int64(work))) > l.worked[a]
	return l.worked[a] < price*l.Len() && (!usedBefore || !l.hasRoom(a) && !l.hasEarned(a, price))
}

func (l *List) hasRoom(a account) bool {
	return l.f.source.Cache.HasRoom(int64(partBytes*l.Len()), a == positionsAccount)
}

func (l *List) hasEarned(a account, price int) bool {
	return int(l.term.spent[a].Load()) >= crowding*price*l.Len()
}

// keeps reports whether the term is to keep a part that was just decoded.
func (l *List) keeps(a account, price int) bool {
	if !l.term.isCommon() || l.hasRoom(a) {
		return true
	}
	l.term.spent[a].Add(int64(price * l.Len()))
	if !l.hasEarned(a, price) {
		return false
	}
	l.term.spent[a].Store(0)
	return true
}

// stored returns the term's part of the postings stream.
func (l *List) stored() ([]byte, error) {
	if l.packed == nil {
		l.packed = l.term.packed.Load()
	}
	if l.packed != nil {
		return l.packed.data, nil
	}
	return l.f.read(&l.field.streams[postingsStream], l.term.postings)
}

// owned keeps a short part of a row from holding on to all of it.
func owned(data []byte) []byte {
	if len(data) <= rowSize {
		return bytes.Clone(data)
	}
	return data
}

func (l *List) openPacked() error {
	data, err := l.stored()
	if err != nil || l.packed != nil {
		return err
	}
	p := &packedPostings{data: owned(data)}
	var ok bool
	if p.gaps, data, ok = kernel.NewPacked(p.data, l.Len()-1); ok && l.field.HasPositions() {
		p.freqs, _, ok = kernel.NewPacked(data, l.Len())
	}
	if !ok || int(l.term.firstDoc)+int(p.gaps.Total()) >= l.field.segmentDocs {
		return l.field.corrupt(l.f, postingsStream)
	}
	l.packed = p
	l.term.packed.Store(p)
	l.term.account(l.f)
	return nil
}

// decode leaves the term's documents in p.Docs, and with freqs fills the rest but the positions.
func (l *List) decode(p *Postings, freqs bool) error {
	data, err := l.stored()
	if err != nil {
		return err
	}
	d := decoder{data: data}
	if l.docs != nil && l.docs.Values != nil {
		p.Docs = l.docs.Values
		d.skipPacked(l.Len() - 1)
	} else {
		p.Docs = d.docs(p.Docs, l.Len(), l.term.firstDoc, l.field.segmentDocs)
	}
	if freqs {
		d.freqs(p, l.Len())
	}
	if d.bad {
		return l.field.corrupt(l.f, postingsStream)
	}
	return nil
}

// Docs returns the documents as a set.
func (l *List) Docs() (*kernel.Set, error) {
	if l.docs != nil {
		return l.docs, nil
	}
	if err := l.decodeDocs(); err != nil {
		return nil, err
	}
	if l.keeps(postingsAccount, docsPrice) {
		l.keepPostings()
	}
	return l.docs, nil
}

func (l *List) decodeDocs() error {
	if l.docs != nil {
		return nil
	}
	if !l.term.isCommon() || l.Len()*ListRatio < l.field.segmentDocs {
		p := Postings{Docs: make([]uint32, 0, l.Len())}
		err := l.decode(&p, false)
		if err == nil {
			l.docs = new(kernel.NewSet(p.Docs, l.field.segmentDocs))
		}
		return err
	}
	if err := l.openPacked(); err != nil {
		return err
	}
	l.docs = new(kernel.NewBitSet(l.field.segmentDocs, func(bits kernel.Bitmap) {
		var room [chunkSize + 1]uint32
		for from := 0; from < l.Len(); from += chunkSize {
			bits.AddAll(l.packed.gaps.Sums(room[:], from, l.term.firstDoc))
		}
	}))
	return nil
}

// keepPostings leaves what is decoded in the term, and drops the packed form once that says no more.
func (l *List) keepPostings() {
	if l.term.docs.Store(l.docs); l.impacts != nil || !l.field.HasPositions() {
		l.term.impacts.Store(l.impacts)
		l.term.packed.Store(nil)
	}
	l.term.account(l.f)
}

// Listed returns the documents in order, in memory from room if they are not decoded. It returns
// nil where Docs serves better.
func (l *List) Listed(room func(n int) []uint32) ([]uint32, error) {
	if l.docs != nil || l.field.isDense(uint32(l.Len())) || !l.inPlace(postingsAccount, docsPrice*l.Len()/4, docsPrice) {
		return nil, nil
	}
	p := Postings{Docs: room(l.Len())[:0]}
	err := l.openPacked()
	if err == nil {
		err = l.decode(&p, false)
	}
	return p.Docs, err
}

// Locate is kernel.Set.Locate.
func (l *List) Locate(places, ranks, docs []uint32) (int, error) {
	if l.docs == nil && l.inPlace(postingsAccount, docProbe*len(docs), docsPrice) {
		if err := l.openPacked(); err != nil {
			return 0, err
		}
		return l.packed.gaps.Locate(places, ranks, docs, l.term.firstDoc), nil
	}
	set, err := l.Docs()
	if err != nil {
		return 0, err
	}
	return set.Locate(places, ranks, docs), nil
}
