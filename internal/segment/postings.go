package segment

import (
	"math"

	"github.com/lucandra/lucandra/internal/kernel"
)

// The postings stream has, for each term, its gaps between documents less one (the first document is
// in the dictionary) and then, for words, its frequencies less one, followed by its documents' norms
// if it is rare and by its head if it is common. The positions stream has each document's first position
// and then the gaps less one.

// rareDocs is the most documents of a rare word. Having its own norms, it is scored without reading
// those of the whole field. Any other word is common, and alone in its block, so the directory tells them apart.
const rareDocs = 1024

// Postings lists where a term occurs.
type Postings struct {
	Docs []uint32
	// Freqs has a count for each document. Only words have them.
	Freqs []uint32
	// Positions has Freqs[i] positions for Docs[i], one document after another.
	Positions []uint32

	norms []uint32 // of a rare word
}

func (p *Postings) reset() {
	p.Docs = p.Docs[:0]
	p.Freqs = p.Freqs[:0]
	p.Positions = p.Positions[:0]
	p.norms = p.norms[:0]
}

// docs appends a term's documents to dst. They rise strictly and are below limit.
func (d *decoder) docs(dst []uint32, docFreq int, first uint32, limit int) []uint32 {
	from := len(dst)
	if dst = append(dst, first); docFreq == 1 && int(first) < limit {
		return dst
	}
	dst = d.packed(dst, docFreq-1)
	if int(max(first, kernel.Accumulate(dst[from+1:], first))) >= limit {
		d.fail()
	}
	return dst
}

// freqs reads what follows a word's documents, but for a head.
func (d *decoder) freqs(p *Postings, docFreq int) {
	p.Freqs = d.packed(p.Freqs, docFreq)
	var all uint32
	for i, freq := range p.Freqs {
		all |= freq
		p.Freqs[i] = freq + 1
	}
	if docFreq <= rareDocs {
		p.norms = d.packed(p.norms, docFreq)
	}
	if all > math.MaxInt32 {
		d.fail()
	}
}

// positions fills p.Positions for p.Freqs. With starts, each document's are offset by its start.
func (d *decoder) positions(p *Postings, starts []uint32) {
	total := 0
	for _, freq := range p.Freqs {
		total += int(freq)
	}
	if p.Positions = d.packed(p.Positions[:0], total); d.bad {
		return
	}
	rest := p.Positions
	for i, freq := range p.Freqs {
		start, end := uint64(0), uint64(math.MaxUint32)
		if starts != nil {
			start, end = uint64(starts[p.Docs[i]]), uint64(starts[p.Docs[i]+1])
		}
		for j, gap := range rest[:freq] {
			start += uint64(gap) + 1
			rest[j] = uint32(start - 1)
		}
		if rest = rest[freq:]; start >= end {
			d.fail()
			return
		}
	}
}

// readPostings replaces all of p but the positions, and returns a common word's head.
func (fd *Field) readPostings(f *Fetch, e *entry, p *Postings) (head []byte, err error) {
	data, err := f.read(&fd.streams[postingsStream], e.postings)
	if err != nil {
		return nil, err
	}
	d := decoder{data: data}
	p.reset()
	if p.Docs = d.docs(p.Docs, e.docFreq, e.firstDoc, fd.segmentDocs); fd.HasPositions() {
		d.freqs(p, e.docFreq)
	}
	if d.bad {
		return nil, fd.corrupt(f, postingsStream)
	}
	return d.data, nil
}

// readPositions is decoder.positions for a term.
func (fd *Field) readPositions(f *Fetch, e *entry, p *Postings, starts []uint32) error {
	data, err := f.read(&fd.streams[positionsStream], e.positions)
	if err != nil {
		return err
	}
	d := decoder{data: data}
	if d.positions(p, starts); !d.done() {
		return fd.corrupt(f, positionsStream)
	}
	return nil
}

// encode turns the postings, in place, into the numbers that are stored.
func (p *Postings) encode() {
	for i := len(p.Docs) - 1; i > 0; i-- {
		p.Docs[i] -= p.Docs[i-1] + 1
	}
	rest := p.Positions
	for i, freq := range p.Freqs {
		for j := freq - 1; j > 0; j-- {
			rest[j] -= rest[j-1] + 1
		}
		rest, p.Freqs[i] = rest[freq:], freq-1
	}
}
