package search

import (
	"cmp"
	"slices"
)

// roundingSlack keeps a bound above a score, however the sums of either were rounded.
const roundingSlack = 1 + 1e-6

// scorer is a matcher whose matches have scores.
type scorer interface {
	matcher
	// max bounds the scores.
	max() float32
	// score finds the docs that match. The i-th of them is docs[places[i]], and has scores[i]. It may
	// leave out those that score below floor. It returns their number.
	score(places []uint32, scores []float32, docs []uint32, floor float32) int
}

// constantScorer gives every match one score.
type constantScorer struct {
	matcher
	value float32
}

func (m *constantScorer) max() float32 { return m.value }

func (m *constantScorer) score(places []uint32, scores []float32, docs []uint32, _ float32) int {
	n := len(placesOf(m.keep(places, docs), docs))
	for i := range scores[:n] {
		scores[i] = m.value
	}
	return n
}

// sumScorer adds the scores of clauses, a clause at a time, dropping documents as they fall behind.
type sumScorer struct {
	matcher
	x                 *execution
	must              []scorer // fewest matches first
	should            []scorer // highest scores first
	filters, excluded []matcher
	minShould         int
	bestOnly          bool
	tie               float32
}

// candidate is a document's score so far.
type candidate struct {
	sum float64
	// other is the score of the required clauses or, for bestOnly, the best clause's.
	other       float32
	place, hits uint16
}

func (x *execution) newSumScorer(p *plan, must, should, filters, excluded []matcher) *sumScorer {
	m := x.sumScorers.new()
	m.x, m.filters, m.excluded, m.minShould, m.bestOnly, m.tie = x, filters, excluded, p.minShould, p.op == opDisMax, p.tie
	m.must, m.should = x.scorers.take(len(must)), x.scorers.take(len(should))
	for i, clause := range must {
		m.must[i] = clause.(scorer)
	}
	for i, clause := range should {
		m.should[i] = clause.(scorer)
	}
	slices.SortFunc(m.must, fewestFirst)
	slices.SortFunc(m.should, func(a, b scorer) int { return cmp.Compare(b.max(), a.max()) })
	return m
}

func sumOfMax(clauses []scorer) (sum float64) {
	for _, clause := range clauses {
		sum += float64(clause.max())
	}
	return sum
}

func (m *sumScorer) max() float32 {
	return float32((sumOfMax(m.must) + sumOfMax(m.should)) * roundingSlack)
}

func (m *sumScorer) score(places []uint32, scores []float32, docs []uint32, floor float32) int {
	x := m.x
	defer x.batches.release(x.batches.used)
	defer x.candidates.release(x.candidates.used)
	given := docs
	docs = x.batches.take(len(given))
	state := x.candidates.take(len(given))
	copy(docs, given)
	for i, clauses := range [...][]matcher{m.filters, m.excluded} {
		for _, clause := range clauses {
			docs = x.sift(docs, docs, clause, i == 0)
		}
	}
	state = state[:len(docs)]
	for i, place := 0, 0; i < len(docs); i, place = i+1, place+1 {
		for len(docs) < len(given) && given[place] != docs[i] {
			place++
		}
		state[i] = candidate{place: uint16(place)}
	}

	// behind is the least that a document must have so far to reach the floor.
	behind := float64(floor)/roundingSlack - (sumOfMax(m.must)+sumOfMax(m.should))*roundingSlack
	for _, clause := range m.must {
		behind += float64(clause.max())
		n := 0
		for i, place := range places[:clause.score(places, scores, docs, 0)] {
			c := state[place]
			c.sum += float64(scores[i])
			docs[n], state[n] = docs[place], c
			if c.sum >= behind {
				n++
			}
		}
		docs, state = docs[:n], state[:n]
	}
	if len(m.must) > 0 {
		for i := range state {
			state[i].other, state[i].sum = float32(state[i].sum), 0
		}
	}
	for _, clause := range m.should {
		if len(docs) == 0 {
			break
		}
		for i, place := range places[:clause.score(places, scores, docs, 0)] {
			c := &state[place]
			c.sum += float64(scores[i])
			if c.hits = min(c.hits, 1<<16-2) + 1; m.bestOnly {
				c.other = max(c.other, scores[i])
			}
		}
		if behind += float64(clause.max()); behind > 0 {
			n := 0
			for i, c := range state {
				docs[n], state[n] = docs[i], c
				if c.sum+float64(c.other) >= behind {
					n++
				}
			}
			docs, state = docs[:n], state[:n]
		}
	}

	n := 0
	for _, c := range state {
		places[n], scores[n] = uint32(c.place), c.other+float32(c.sum)
		if m.bestOnly {
			scores[n] = float32(float64(c.other) + float64((c.sum-float64(c.other))*float64(m.tie)))
		}
		if int(c.hits) >= m.minShould {
			n++
		}
	}
	return n
}
