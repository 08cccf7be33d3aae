package segment

import (
	"bytes"

	"github.com/lucandra/lucandra/analysis"
	"github.com/lucandra/lucandra/schema"
)

// inverter gathers one field of a segment. Each token appends its term's number to a flat log, and a
// counting sort turns the log into postings at the end, so nothing is allocated for a token.
type inverter struct {
	slot  schema.Slot
	terms termTable
	log   []uint32
	// runs says which document and positions each stretch of the log stands for.
	runs  []run
	shape shape
	// nextPosition is where the current document's next value starts.
	nextPosition uint32
	used         bool
	// repeats is set once nearly all values prove distinct, as ids do. Looking them up is then wasted,
	// so each takes a number of its own, and equal ones meet when they are sorted.
	repeats bool
	// derived is set once the field's whole values turn out not to be worth keeping.
	derived    bool
	valueBytes int
}

const distinctSample = 1024

type run struct{ doc, position, tokens uint32 }

func (v *inverter) reset() {
	v.terms.reset()
	v.shape.reset()
	*v = inverter{slot: v.slot, terms: v.terms, shape: v.shape, log: v.log[:0], runs: v.runs[:0]}
}

// memory counts what is gathered, and what inverting it will take.
func (v *inverter) memory() int {
	return 12*len(v.log) + 12*len(v.runs) + 12*len(v.shape.lengths) + len(v.terms.bytes) + 64*len(v.terms.ends)
}

// addValue adds a term that is a whole value.
func (v *inverter) addValue(doc uint32, term []byte) {
	if len(v.log)%distinctSample == distinctSample-1 && 4*len(v.terms.ends) > 3*len(v.log) {
		v.repeats = true
	}
	var number uint32
	if v.repeats {
		number = v.terms.add(term)
	} else {
		number = v.terms.number(term)
	}
	v.log = append(grown(v.log, 1), number)
	v.runs = append(grown(v.runs, 1), run{doc, 0, 1})
}

// addWords adds the tokens of one value.
func (v *inverter) addWords(doc uint32, tokens *analysis.Tokens) {
	if len(v.shape.lengths) <= int(doc) {
		v.shape.lengths, v.shape.values = grown(v.shape.lengths, 1), grown(v.shape.values, 1)
		v.shape.pad(int(doc) + 1)
		v.nextPosition = 0
	}
	list, from := tokens.List, len(v.log)
	v.log = grown(v.log, len(list))[:from+len(list)]
	v.terms.numbers(v.log[from:], list, tokens.Bytes)
	start := 0
	for i := range list {
		if i+1 == len(list) || list[i+1].Position != list[i].Position+1 {
			v.runs = append(grown(v.runs, 1), run{doc, v.nextPosition + list[start].Position, uint32(i + 1 - start)})
			start = i + 1
		}
	}
	var width uint32
	if len(list) > 0 {
		width = list[len(list)-1].Position + 1
	}
	v.shape.lengths[doc] += uint32(len(list))
	v.shape.values[doc]++
	v.shape.widths = append(grown(v.shape.widths, 1), width)
	v.nextPosition += width + 1
}

// inversion is the memory for turning a log into postings, shared by all the fields of a builder.
type inversion struct {
	keys, spare []sortKey
	next        []uint32
	occurrences []uint64 // doc<<32 | position
	postings    Postings
}

func (n *inversion) write(w *writer, v *inverter) {
	w.startField(v.slot.Field, v.slot.Kind, &v.shape)
	if !v.derived {
		n.invert(v)
		from := uint32(0)
		for i, key := range n.keys {
			if v.repeats && i+1 < len(n.keys) && bytes.Equal(v.terms.term(key.number), v.terms.term(n.keys[i+1].number)) {
				continue
			}
			to := n.next[key.number]
			n.gather(n.occurrences[from:to], w.field.words)
			w.addTerm(v.terms.term(key.number), &n.postings)
			from = to
		}
	}
	w.finishField(v.derived)
}

// invert sorts the terms into keys and their occurrences likewise, leaving each term's end in next.
func (n *inversion) invert(v *inverter) {
	count := len(v.terms.ends)
	n.keys, n.spare, n.next = resize(n.keys, count), resize(n.spare, count), resize(n.next, count)
	n.occurrences = resize(n.occurrences, len(v.log))
	for i := range n.keys {
		n.keys[i].number = uint32(i)
	}
	v.terms.sort(n.keys, n.spare, 0)

	next, occurrences, log := n.next, n.occurrences, v.log
	clear(next)
	for _, number := range log {
		next[number]++
	}
	var sum uint32
	for _, key := range n.keys {
		next[key.number], sum = sum, sum+next[key.number]
	}
	for _, r := range v.runs {
		occurrence := uint64(r.doc)<<32 | uint64(r.position)
		for _, number := range log[:r.tokens] {
			occurrences[next[number]] = occurrence
			next[number]++
			occurrence++
		}
		log = log[r.tokens:]
	}
}

// gather makes postings of one term's occurrences. One that is repeated counts once.
func (n *inversion) gather(occurrences []uint64, words bool) {
	p := &n.postings
	docs, ends, positions := resize(p.Docs, len(occurrences)), resize(p.Freqs, len(occurrences)), resize(p.Positions, len(occurrences))
	previous := ^uint64(0)
	last, kept := -1, 0
	for _, occurrence := range occurrences {
		if occurrence == previous {
			continue
		}
		if (occurrence^previous)>>32 != 0 {
			last++
		}
		positions[kept] = uint32(occurrence)
		kept++
		docs[last], ends[last], previous = uint32(occurrence>>32), uint32(kept), occurrence
	}
	p.Docs, p.Freqs, p.Positions = docs[:last+1], ends[:0], positions[:0]
	if words {
		for i := last; i > 0; i-- {
			ends[i] -= ends[i-1]
		}
		p.Freqs, p.Positions = ends[:last+1], positions[:kept]
	}
}
