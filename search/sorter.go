package search

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/lucandra/lucandra/internal/kernel"
	"github.com/lucandra/lucandra/internal/segment"
)

// sorter finds the first matches of one segment in an order. Within a segment a value is known by its
// rank, so only the few documents that win have their terms read.
type sorter struct {
	*execution
	// These three are the order's.
	limit  int
	cursor *sortedHit
	scored bool
	base   uint32
	keys   []segmentKey
	// after has the cursor's codes, if there is one.
	after []uint64
	rows  []sortRow // a heap with the last first, once it is full
}

// segmentKey gives each document a code, and lower codes sort first. A value's code is its kind's
// place<<40 | twice its rank, which leaves odd codes for a cursor between two terms.
type segmentKey struct {
	SortField
	columns []sortColumn
}

type sortColumn struct {
	field *segment.Field
	ranks []uint32
	lists bool
	kind  uint64
}

type sortRow struct {
	code  uint64 // of the first key
	doc   uint32
	score float32
}

const (
	kindShift   = 40
	codeMask    = 1<<48 - 1
	missingCode = math.MaxUint64
)

func (k *segmentKey) directed(code uint64) uint64 {
	if k.Descending {
		return code ^ codeMask
	}
	return code
}

func (s *sorter) code(k *segmentKey, row sortRow) uint64 {
	for i := range k.columns {
		if rank := k.columns[i].ranks[row.doc]; rank != 0 {
			return k.directed(k.columns[i].kind<<kindShift | 2*uint64(rank))
		}
	}
	switch k.Field {
	case ByScore:
		return k.directed(uint64(math.Float32bits(row.score)))
	case ByDoc:
		return k.directed(uint64(s.base + row.doc))
	}
	return missingCode
}

// sortSegment adds the first matches of the current segment to the order.
func (x *execution) sortSegment(o *order, m matcher) {
	s := sorter{execution: x, limit: o.limit, cursor: o.after, scored: o.scored, base: x.segments[x.number].Base, keys: make([]segmentKey, len(o.keys))}
	s.rows = make([]sortRow, 0, min(o.limit, 128))
	for i, key := range o.keys {
		s.keys[i].SortField = key.SortField
		for _, v := range key.kinds {
			if fd := v.in[x.number]; fd != nil {
				column, err := fd.Column(&x.fetch)
				if !x.ok(err) {
					return
				}
				c := sortColumn{fd, column.Lowest, column.HasLists(), uint64(kindPlace(v.kind))}
				if key.Descending {
					c.ranks = column.Highest
				}
				s.keys[i].columns = append(s.keys[i].columns, c)
			}
		}
		if o.after != nil {
			s.after = append(s.after, s.codeOf(&s.keys[i], o.after.values[i]))
		}
	}
	if !s.walk(m, m, m.size()) {
		matches := m.matches(true)
		if count := matches.count(); matches.bits == nil || !s.walk(m, &bitsMatcher{matches.bits, count}, count) {
			x.eachBatch(matches, func(docs []uint32) bool { return s.offer(m, docs) })
		}
	}
	slices.SortFunc(s.rows, s.compare)
	if len(s.rows) > 0 {
		o.sorted = append(o.sorted, s)
	}
}

// codeOf places a cursor's value among the segment's.
func (s *sorter) codeOf(k *segmentKey, value sortValue) uint64 {
	if value.kind == missing {
		return missingCode
	} else if k.Field == ByScore || k.Field == ByDoc {
		return k.directed(uint64(value.number()))
	}
	code := uint64(value.kind) << kindShift
	for _, c := range k.columns {
		if c.kind == uint64(value.kind) {
			below, err := c.field.Rank(&s.fetch, value.term)
			upTo, err2 := c.field.Rank(&s.fetch, afterTerm(value.term))
			s.ok(cmp.Or(err, err2))
			code |= uint64(below + upTo + 1)
		}
	}
	return k.directed(code)
}

func (s *sorter) compare(a, b sortRow) int {
	if a.code != b.code {
		return cmp.Compare(a.code, b.code)
	}
	for i := 1; i < len(s.keys); i++ {
		if order := cmp.Compare(s.code(&s.keys[i], a), s.code(&s.keys[i], b)); order != 0 {
			return order
		}
	}
	return cmp.Compare(a.doc, b.doc)
}

func (s *sorter) isPastCursor(row sortRow) bool {
	for i, after := range s.after {
		if code := s.code(&s.keys[i], row); code != after {
			return code > after
		}
	}
	return s.after == nil || s.base+row.doc > s.cursor.doc
}

func (s *sorter) isFull() bool { return len(s.rows) == s.limit }

// walk tries the documents in the order of the first key, which for a query with many matches ends
// almost at once. It reports false, with nothing kept, if that takes too long.
func (s *sorter) walk(m, filter matcher, expected int) bool {
	first := &s.keys[0]
	steps := s.limit * s.docs / max(expected, 1)
	if len(first.columns) != 1 || first.columns[0].lists || 2*steps > expected {
		return false
	}
	sorted, err := first.columns[0].field.Order(&s.fetch)
	if !s.ok(err) {
		return true
	}
	docs := sorted.Docs[sorted.Starts[1]:]
	at := func(i int) uint32 {
		if first.Descending {
			i = len(docs) - 1 - i
		}
		return docs[i]
	}
	next := 0
	if s.after != nil {
		next = sort.Search(len(docs), func(i int) bool { return s.code(first, sortRow{doc: at(i)}) >= s.after[0] })
	}
	defer s.batches.release(s.batches.used)
	buffer, kept := s.batches.take(batchSize), s.batches.take(batchSize)
	for end := min(len(docs), next+max(expected, 8*steps)); next < end; {
		n := min(end-next, steps/4+16, batchSize)
		batch := docs[next : next+n]
		if first.Descending {
			batch = buffer[:n]
			for i := range batch {
				batch[i] = at(next + i)
			}
		}
		if next += n; !s.offer(m, filter.keep(kept, batch)) {
			return true
		}
		if s.isFull() && (next == len(docs) || s.code(first, sortRow{doc: at(next)}) > s.rows[0].code) {
			return true
		}
	}
	s.rows = s.rows[:0]
	return false
}

// offer takes a batch of matches.
func (s *sorter) offer(m matcher, docs []uint32) bool {
	defer s.batches.release(s.batches.used)
	defer s.scores.release(s.scores.used)
	buffer, first := s.batches.take(len(docs)), &s.keys[0]
	if s.live != nil {
		docs = s.live.Keep(buffer, docs, true)
	}
	if s.scored {
		places, scores := s.batches.take(len(docs)), s.scores.take(len(docs))
		for i, place := range places[:m.(scorer).score(places, scores, docs, 0)] {
			s.insert(sortRow{doc: docs[place], score: scores[i]})
		}
		return s.running()
	}
	// Small steps at first let the bound tighten before most documents meet it.
	for step := 2 * s.limit; len(docs) > 0; step *= 4 {
		part := docs[:min(len(docs), step)]
		docs, step = docs[len(part):], len(part)
		if s.isFull() && len(first.columns) == 1 && s.rows[0].code != missingCode {
			low, high := uint32(1), uint32(first.directed(s.rows[0].code)&(1<<kindShift-1)/2)
			if first.Descending {
				low, high = high, math.MaxUint32-1
			}
			part = kernel.KeepInRange(buffer, part, first.columns[0].ranks, low, high-low+1)
		} else if len(first.columns) > 0 {
			kernel.Prefetch(first.columns[0].ranks, part)
		}
		for _, doc := range part {
			s.insert(sortRow{doc: doc})
		}
	}
	return s.running()
}

func (s *sorter) insert(row sortRow) {
	row.code = s.code(&s.keys[0], row)
	if s.isFull() && s.compare(row, s.rows[0]) > 0 || !s.isPastCursor(row) {
		return
	}
	if s.isFull() {
		s.sink(0, row)
	} else if s.rows = append(s.rows, row); s.isFull() {
		for i := len(s.rows)/2 - 1; i >= 0; i-- {
			s.sink(i, s.rows[i])
		}
	}
}

func (s *sorter) sink(i int, row sortRow) {
	for child := 2*i + 1; child < len(s.rows); child = 2*i + 1 {
		if child+1 < len(s.rows) && s.compare(s.rows[child+1], s.rows[child]) > 0 {
			child++
		}
		if s.compare(row, s.rows[child]) > 0 {
			break
		}
		s.rows[i], i = s.rows[child], child
	}
	s.rows[i] = row
}
