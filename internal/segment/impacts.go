package segment

import (
	"github.com/lucandra/lucandra/internal/bm25"
	"github.com/lucandra/lucandra/internal/kernel"
)

const maxFreq = 1<<24 - 1

// Impact is a posting's frequency<<8 | norm, which is all that its score depends on.
type Impact uint32

func newImpact(freq uint32, norm uint8) Impact { return Impact(min(freq, maxFreq))<<8 | Impact(norm) }

// Score is the posting's exact score.
func (i Impact) Score(table *bm25.Table, weight float32) float32 {
	return table.Score(weight, float32(i>>8), uint8(i))
}

// impactList has a word's impacts in the order of its documents, nearly all in two bytes each.
type impactList struct {
	small []uint16
	large map[uint32]Impact
}

// largeImpact in small says that the impact is in large.
const largeImpact = 1<<16 - 1

func (l *impactList) at(rank uint32) Impact {
	if impact := l.small[rank]; impact != largeImpact {
		return Impact(impact)
	}
	return l.large[rank]
}

func (l *impactList) set(rank int, impact Impact) {
	if l.small[rank] = uint16(min(impact, largeImpact)); impact >= largeImpact {
		l.setLarge(rank, impact)
	}
}

func (l *impactList) setLarge(rank int, impact Impact) {
	if l.large == nil {
		l.large = map[uint32]Impact{}
	}
	l.large[uint32(rank)] = impact
}

func (l *impactList) size() int64 { return int64(32 + 2*len(l.small) + 24*len(l.large)) }

// Impacts finds the docs that have a word. The i-th of them is docs[places[i]], and has the i-th impact
// returned. Those are in room. Both places and room must be as long as docs.
func (l *List) Impacts(places, room, docs []uint32) ([]Impact, error) {
	n, err := l.Locate(places, room, docs)
	if err != nil || n == 0 {
		return nil, err
	}
	ranks := room[:n]
	found := kernel.Retype[Impact](ranks)
	if l.impacts == nil && l.inPlace(postingsAccount, impactProbe*n, impactsPrice) {
		norms, err := l.field.Norms(l.f)
		if err == nil {
			err = l.openPacked()
		}
		if err != nil {
			return nil, err
		}
		for i, rank := range ranks {
			found[i] = newImpact(l.packed.freqs.Value(rank)+1, norms[docs[places[i]]])
		}
		return found, nil
	}
	if l.impacts == nil {
		if err := l.decodeImpacts(); err != nil {
			return nil, err
		}
	}
	all := *l.impacts
	for i, rank := range ranks {
		found[i] = all.at(rank)
	}
	return found, nil
}

// decodeImpacts also decodes the documents.
func (l *List) decodeImpacts() error {
	if l.impacts != nil && l.docs != nil {
		return nil
	}
	all := &impactList{small: make([]uint16, l.Len())}
	fill := l.fillRare
	if l.term.isCommon() {
		fill = l.fillCommon
	}
	if err := fill(all); err != nil {
		return err
	}
	if l.impacts = all; l.keeps(postingsAccount, impactsPrice) {
		l.keepPostings()
	}
	return nil
}

func (l *List) fillRare(all *impactList) error {
	p := Postings{Docs: make([]uint32, 0, l.Len())}
	if err := l.decode(&p, true); err != nil {
		return err
	}
	for i, norm := range p.norms {
		all.set(i, newImpact(p.Freqs[i], uint8(norm)))
	}
	if l.docs == nil {
		l.docs = new(kernel.NewSet(p.Docs, l.field.segmentDocs))
	}
	return nil
}

func (l *List) fillCommon(all *impactList) error {
	norms, err := l.field.Norms(l.f)
	if err == nil {
		err = l.openPacked()
	}
	if err == nil {
		err = l.decodeDocs()
	}
	if err != nil {
		return err
	}
	var room [chunkSize + 1]uint32
	var buffer [chunkSize]uint32
	for from := 0; from < l.Len(); from += chunkSize {
		docs := l.packed.gaps.Sums(room[:], from, l.term.firstDoc)
		for i, freq := range l.packed.freqs.Values(buffer[:], from) {
			all.set(from+i, newImpact(freq+1, norms[docs[i]]))
		}
	}
	return nil
}
