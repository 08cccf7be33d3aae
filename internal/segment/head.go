package segment

import (
	"encoding/binary"
	"slices"
)

// A common word's postings end with its head: its best postings by the segment's own average length,
// and the frontier of the others, which is those of their impacts that no other beats in both frequency
// and length. The frontier bounds their scores whatever the average.
//
//	head  postings, frontier, the documents' zigzag changes, the frequencies of both, their norms,
//	      the number of all those bytes as a uint16

const (
	// A head aims at one posting in headShare, within these limits.
	headShare = 64
	minHead   = 160
	maxHead   = 2048
	// headBytes is more than the longest head takes.
	headBytes = 18 << 10
)

// Head is a word's best postings, with levels that hold for an average length.
type Head struct {
	// Postings come by falling level.
	Postings []HeadPosting
	// Top is the word's highest level. Rest is the highest outside Postings, or 0 if that has them all.
	Top, Rest uint8

	average  float32
	all      []HeadPosting // Postings, and then those below Rest
	frontier []Impact
}

// HeadPosting is one of a term's best postings.
type HeadPosting struct {
	Doc    uint32
	Impact Impact
	Level  uint8
}

func (h *Head) size() int64 { return int64(96 + 12*cap(h.all) + 4*cap(h.frontier)) }

// Head returns a word's head for an average length. That of a rare word has all its postings.
func (l *List) Head(average float32) (*Head, error) {
	old := l.term.head.Load()
	if old != nil && serves(old.average, average) {
		return old, nil
	}
	h := &Head{average: aboveAverage(average)}
	var err error
	switch {
	case old != nil:
		h.all, h.frontier = slices.Clone(old.all), old.frontier
	case l.term.isCommon():
		err = l.readHead(h)
	default:
		err = l.listAll(h)
	}
	if err != nil {
		return nil, err
	}
	h.sort(l.f.levelTable(h.average))
	l.term.head.Store(h)
	l.term.account(l.f)
	return h, nil
}

func (l *List) listAll(h *Head) error {
	if err := l.decodeImpacts(); err != nil {
		return err
	}
	h.all = make([]HeadPosting, l.Len())
	for i, doc := range l.docs.Values {
		h.all[i] = HeadPosting{Doc: doc, Impact: l.impacts.at(uint32(i))}
	}
	return nil
}

// headSpan returns a part of some postings that has their head.
func headSpan(postings span) span {
	return span{max(postings.from, postings.to-headBytes), postings.to}
}

func (l *List) readHead(h *Head) (err error) {
	var data []byte
	if p := l.term.packed.Load(); p != nil {
		data = p.data
	} else if data, err = l.f.read(&l.field.streams[postingsStream], headSpan(l.term.postings)); err != nil {
		return err
	}
	if !h.parse(data, l.field.segmentDocs) {
		return l.field.corrupt(l.f, postingsStream)
	}
	return nil
}

// parse reads the head that some postings end with, in the order of its documents.
func (h *Head) parse(data []byte, segmentDocs int) bool {
	end := len(data) - 2
	if end < 0 || end < int(binary.LittleEndian.Uint16(data[end:])) {
		return false
	}
	d := decoder{data: data[end-int(binary.LittleEndian.Uint16(data[end:])):]}
	count, frontier := d.int(maxHead), d.int(256)
	docs := d.changes(count, segmentDocs-1)
	freqs, norms := d.packed(nil, count+frontier), d.packed(nil, count+frontier)
	if d.bytes(2); !d.done() || frontier == 0 {
		return false
	}
	h.all, h.frontier = make([]HeadPosting, count), make([]Impact, frontier)
	for i, doc := range docs {
		h.all[i] = HeadPosting{Doc: doc, Impact: newImpact(freqs[i], uint8(norms[i]))}
	}
	for i := range h.frontier {
		h.frontier[i] = newImpact(freqs[count+i], uint8(norms[count+i]))
	}
	return true
}

// headHolds reports whether each posting is either in a stored head or bounded by its frontier.
func headHolds(data []byte, p *Postings, norms []uint8) bool {
	var h Head
	if !h.parse(data, len(norms)) {
		return false
	}
	var most [256]Impact // the highest frequency that is bounded, by norm
	for _, impact := range h.frontier {
		for norm := int(uint8(impact)); norm < len(most); norm++ {
			most[norm] = max(most[norm], impact>>8)
		}
	}
	for i, doc := range p.Docs {
		impact := newImpact(p.Freqs[i], norms[doc])
		if len(h.all) > 0 && h.all[0] == (HeadPosting{Doc: doc, Impact: impact}) {
			h.all = h.all[1:]
		} else if impact>>8 > most[norms[doc]] {
			return false
		}
	}
	return len(h.all) == 0
}

// sort gives the postings their levels, and orders them by counting.
func (h *Head) sort(table *levelTable) {
	for _, impact := range h.frontier {
		h.Rest = max(h.Rest, table.level(impact))
	}
	var next [256]uint16
	h.Top = h.Rest
	for i := range h.all {
		level := table.level(h.all[i].Impact)
		h.all[i].Level, h.Top = level, max(h.Top, level)
		next[level]++
	}
	sorted := make([]HeadPosting, len(h.all))
	for level, sum := int(h.Top), uint16(0); level >= 0 && int(sum) < len(sorted); level-- {
		if next[level], sum = sum, sum+next[level]; level >= int(h.Rest) {
			h.Postings = sorted[:sum]
		}
	}
	for _, posting := range h.all {
		sorted[next[posting.Level]] = posting
		next[posting.Level]++
	}
	h.all = sorted
}
