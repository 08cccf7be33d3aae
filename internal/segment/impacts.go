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
	if err := l.decodeImpacts(); err != nil {
		return nil, err
	}
	all := *l.impacts
	for i, rank := range ranks {
		found[i] = all[rank]
	}
	return found, nil
}

// decodeImpacts also decodes the documents.
func (l *List) decodeImpacts() error {
	if l.impacts != nil && l.docs != nil {
		return nil
	}
	var p Postings
	if err := l.decode(&p, true); err != nil {
		return err
	}
	all := kernel.Retype[Impact](p.Freqs)
	for i, norm := range p.norms {
		all[i] = newImpact(p.Freqs[i], uint8(norm))
	}
	if l.term.isCommon() {
		norms, err := l.field.Norms(l.f)
		if err != nil {
			return err
		}
		for i, doc := range p.Docs {
			all[i] = newImpact(uint32(all[i]), norms[doc])
		}
	}
	l.indexDocs(p.Docs)
	if l.impacts = &all; l.keeps(postingsAccount, impactsPrice) {
		l.keepPostings()
	}
	return nil
}
