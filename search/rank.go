package search

import "github.com/lucandra/lucandra/internal/kernel"

// directShare says how much work is worth doing without bounds: one probe for so many documents.
// Summing the bounds of every block costs about the same.
const directShare = 64

// ranker finds the best matches of one segment. Bounds only decide what to skip, and whatever is not
// skipped gets its exact score. Documents come out of order, so a bound equal to the floor is visited.
type ranker struct {
	*execution
	base uint32
	// seen has the documents that were dealt with by an earlier step.
	seen kernel.Bitmap
}

func (x *execution) rank(m scorer) {
	r := ranker{execution: x, base: x.segments[x.number].Base}
	if m.max() < x.top.floor {
		return
	}
	switch m := m.(type) {
	case *constantScorer:
		r.rankEarliest(m)
	case *phraseScorer:
		r.rankPhrase(m)
	case *termScorer:
		if !r.rankHead(m, m) {
			x.wantBeyondHead(m.plan)
			r.rankMatches(m)
		}
	case *sumScorer:
		if len(m.must)+len(m.filters) == 0 && m.minShould == 1 {
			r.rankUnion(m)
		} else {
			r.rankOptional(m)
			r.rankRest(m)
		}
	}
}

// settle offers some documents, and keeps later steps from meeting them again.
func (r *ranker) settle(m scorer, s docSet) {
	r.offerAll(m, s)
	if r.seenSet().AddAll(s.list); s.bits != nil {
		r.seen.Or(r.seen, s.bits)
	}
}

func (r *ranker) budget() int { return max(r.docs/directShare, 256) }

func (r *ranker) isVisible(doc uint32) bool { return r.live == nil || r.live.Has(doc) }

// offer scores a batch of documents that may match.
func (r *ranker) offer(m scorer, docs []uint32) bool {
	defer r.batches.release(r.batches.used)
	defer r.scores.release(r.scores.used)
	buffer, places, scores := r.batches.take(len(docs)), r.batches.take(len(docs)), r.scores.take(len(docs))
	if r.live != nil {
		docs = r.live.Keep(buffer, docs, true)
	}
	if r.seen != nil {
		docs = r.seen.Keep(buffer, docs, false)
	}
	for i, place := range places[:m.score(places, scores, docs, r.top.floor)] {
		r.top.offer(scores[i], r.base+docs[place])
	}
	return r.running()
}

func (r *ranker) offerAll(m scorer, s docSet) {
	r.eachBatch(s, func(docs []uint32) bool { return r.offer(m, docs) })
}

func (r *ranker) seenSet() kernel.Bitmap {
	if r.seen == nil {
		r.seen = r.emptyBitmap()
	}
	return r.seen
}

// rankEarliest ranks equal scores, among which the lowest numbers win.
func (r *ranker) rankEarliest(m *constantScorer) {
	offer := func(docs []uint32) {
		for _, doc := range docs {
			if r.isVisible(doc) {
				r.top.offer(m.value, r.base+doc)
			}
		}
	}
	wanted := func(word int) bool { return scoreKey(m.value, r.base+uint32(64*word)) > r.top.worst }
	var buffer [128]uint32
	words, word := kernel.Words(r.docs), 0
	walk := func(bits kernel.Bitmap) {
		for word < len(bits) && wanted(word) {
			var docs []uint32
			docs, word = bits.Extract(buffer[:], word)
			offer(docs)
		}
	}
	if terms, ok := m.matcher.(*termsMatcher); ok && !terms.done && terms.total > 4*r.top.limit {
		for reach := 2*r.top.limit*words/terms.size() + 1; word < words && wanted(word); reach *= 4 {
			walk(terms.earliest(min(reach, words)))
		}
	} else if wanted(0) {
		s := m.matches(false)
		offer(s.list)
		walk(s.bits)
	}
}

func (r *ranker) rankPhrase(m *phraseScorer) {
	offer := func(found *phraseMatches) {
		kernel.Prefetch(m.norms, found.docs[:min(len(found.docs), batchSize)])
		for i, doc := range found.docs {
			if score := m.table.Score(m.weight, found.freqs[i], m.norms[doc]); score >= r.top.floor && r.isVisible(doc) {
				r.top.offer(score, r.base+doc)
			}
		}
	}
	if m.found.freqs != nil {
		offer(&m.found)
		return
	}
	// Whole documents at a time, so that each stretch is judged by the floor that those before it set.
	defer r.batches.release(r.batches.used)
	defer r.scores.release(r.scores.used)
	docs, freqs, lead := r.batches.take(batchSize), r.scores.take(batchSize), m.words[0].offsets
	for from := 0; from < len(lead.Values) && r.running(); {
		to := min(from+batchSize, len(lead.Values))
		if to < len(lead.Values) {
			to = lead.Rank(m.layout.DocStarts[m.docOf(uint32(m.layout.Values.Rank(lead.Values[to-1]+1)))+1])
		}
		found := phraseMatches{docs[:0], freqs[:0]}
		m.evaluate(&found, lead.Values[from:to], r.top.floor)
		offer(&found)
		from = to
	}
}

// rankHead tries a term's best postings, and reports whether no other can be wanted.
func (r *ranker) rankHead(m scorer, lead *termScorer) bool {
	head := lead.head.Postings
	others := max(m.max()-lead.max(), 0) * roundingSlack
	beaten := func(level uint8) bool { return (lead.bound(level)+others)*roundingSlack < r.top.floor }
	if m == scorer(lead) {
		level := 256
		for _, posting := range head {
			if int(posting.Level) < level {
				if level = int(posting.Level); beaten(posting.Level) {
					return true
				}
			}
			if r.isVisible(posting.Doc) && (r.seen == nil || !r.seen.Has(posting.Doc)) {
				r.top.offer(posting.Impact.Score(lead.table, lead.weight), r.base+posting.Doc)
			}
		}
	} else {
		defer r.batches.release(r.batches.used)
		buffer := r.batches.take(batchSize)
		for rest, size := head, 2*r.top.limit; len(rest) > 0; size *= 2 {
			if beaten(rest[0].Level) {
				return true
			}
			docs := buffer[:min(len(rest), size, batchSize)]
			for i := range docs {
				docs[i] = rest[i].Doc
			}
			size, rest = len(docs), rest[len(docs):]
			r.offer(m, docs)
		}
	}
	if lead.head.Rest == 0 || beaten(lead.head.Rest) {
		return true
	}
	seen := r.seenSet()
	for _, posting := range head {
		seen.Add(posting.Doc)
	}
	return false
}

// rankMatches finds all the matches, and scores them all if they are few.
func (r *ranker) rankMatches(m scorer) {
	s := m.matches(true)
	count := s.count()
	if 4*count > r.budget() && count > 4*r.top.limit {
		r.rankBlocks(m, r.bitmapOf(m.matches(false)))
	} else if count > 0 {
		r.offerAll(m, s)
	}
}
