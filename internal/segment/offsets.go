package segment

import (
	"github.com/lucandra/lucandra/internal/cache"
	"github.com/lucandra/lucandra/internal/kernel"
)

// packedPositions is a common word's positions as they are stored.
type packedPositions struct {
	data []byte
	gaps kernel.Packed
}

func (t *Term) offsetsKey() cache.Key {
	key := t.key
	key.Slot += uint64(offsetsPiece-termPiece) << pieceShift
	return key
}

// cachedOffsets looks for those of a common word in their own entry: they are its largest part, and the
// first to go.
func (t *Term) cachedOffsets(f *Fetch) *kernel.Set {
	if !t.isCommon() {
		return t.offsets.Load()
	}
	offsets, _ := lookup[*kernel.Set](f, t.offsetsKey())
	return offsets
}

// HasOffsets reports whether Offsets takes little work.
func (l *List) HasOffsets() bool {
	if l.offsets == nil {
		l.offsets = l.term.cachedOffsets(l.f)
	}
	return l.offsets != nil || !l.term.isCommon()
}

// Offsets returns a word's places in the field's Layout.
func (l *List) Offsets(layout *Layout) (*kernel.Set, error) {
	if l.HasOffsets(); l.offsets != nil {
		return l.offsets, nil
	}
	p := Postings{Docs: make([]uint32, 0, l.Len())}
	if err := l.decode(&p, true); err != nil {
		return nil, err
	}
	data, err := l.storedPositions()
	if err != nil {
		return nil, err
	}
	d := decoder{data: data}
	if d.positions(&p, layout.DocStarts); !d.done() {
		return nil, l.field.corrupt(l.f, positionsStream)
	}
	l.offsets = new(kernel.NewSet(p.Positions, layout.Size()))
	if !l.keeps(positionsAccount, offsetsPrice) {
		return l.offsets, nil
	}
	if l.term.isCommon() {
		l.f.source.Cache.PutBulky(l.term.offsetsKey(), l.offsets, l.offsets.Size())
		l.term.positionGaps.Store(nil)
	} else {
		l.term.offsets.Store(l.offsets)
	}
	if err := l.decodeDocs(); err != nil {
		return nil, err
	}
	l.keepPostings()
	return l.offsets, nil
}

func (l *List) storedPositions() ([]byte, error) {
	if p := l.term.positionGaps.Load(); p != nil {
		return p.data, nil
	}
	return l.f.read(&l.field.streams[positionsStream], l.term.positions)
}

func (l *List) openPositions() (*packedPositions, error) {
	if err := l.openPacked(); err != nil {
		return nil, err
	}
	if p := l.term.positionGaps.Load(); p != nil {
		return p, nil
	}
	data, err := l.storedPositions()
	if err != nil {
		return nil, err
	}
	p := &packedPositions{data: owned(data)}
	var ok bool
	if p.gaps, _, ok = kernel.NewPacked(p.data, int(l.packed.freqs.Total())); !ok {
		return nil, l.field.corrupt(l.f, positionsStream)
	}
	l.term.positionGaps.Store(p)
	l.term.account(l.f)
	return p, nil
}

// OffsetsIn is Offsets, but may leave out those that are not in some ascending documents.
func (l *List) OffsetsIn(layout *Layout, docs []uint32) (*kernel.Set, error) {
	// Probes that are close together share their groups, and never cost what decoding all does.
	if l.HasOffsets() || !l.inPlace(positionsAccount, min(offsetsProbe*len(docs), offsetsPrice*l.Len()/2), offsetsPrice) {
		return l.Offsets(layout)
	}
	positions, err := l.openPositions()
	if err != nil {
		return nil, err
	}
	ends, gaps := l.packed.freqs.Cursor(), positions.gaps.Cursor()
	found := make([]uint32, 0, 2*len(docs))
	var places, ranks [256]uint32
	for len(docs) > 0 {
		batch := docs[:min(len(docs), len(places))]
		docs = docs[len(batch):]
		kernel.Prefetch(layout.DocStarts, batch)
		var n int
		if l.docs != nil {
			n = l.docs.Locate(places[:], ranks[:], batch)
		} else {
			n = l.packed.gaps.Locate(places[:], ranks[:], batch, l.term.firstDoc)
		}
		for i, rank := range ranks[:n] {
			starts, from, to := layout.DocStarts[batch[places[i]]:], ends.Sum(rank), ends.Sum(rank+1)
			before := gaps.Sum(from)
			for ; from < to; from++ {
				position := gaps.Sum(from+1) - before - 1
				if position >= starts[1]-starts[0] {
					return nil, l.field.corrupt(l.f, positionsStream)
				}
				found = append(found, starts[0]+position)
			}
		}
	}
	offsets := kernel.NewSet(found, layout.Size())
	return &offsets, nil
}
