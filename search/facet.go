package search

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/lucandra/lucandra/internal/kernel"
	"github.com/lucandra/lucandra/internal/segment"
	"github.com/lucandra/lucandra/query"
	"github.com/lucandra/lucandra/schema"
)

const (
	maxFacets        = 256
	defaultFacetSize = 10
)

// facet gathers one Facet over the segments.
type facet struct {
	*Facet
	kinds  []*values
	values []valueCount // of top values, with repeats across segments
	ranges []int
	starts map[float64]int // of a histogram's buckets
	stats  Stats
}

type valueCount struct {
	sortValue
	count int
}

func (f *Facet) isHistogram() bool { return f.Interval != 0 || f.Calendar != "" }

func (x *execution) newFacets(asked []Facet) []facet {
	if len(asked) == 0 || len(asked) > maxFacets {
		if len(asked) > 0 {
			x.refuse("a search can have at most %d facets", maxFacets)
		}
		return nil
	}
	facets := make([]facet, len(asked))
	for i := range facets {
		f := &facets[i]
		f.Facet, f.ranges = &asked[i], make([]int, len(asked[i].Ranges))
		if f.Size < 0 || max(f.Size, len(f.Ranges)) > MaxBuckets || !(f.Interval >= 0) || math.IsInf(f.Interval, 0) {
			x.refuse("the facet of %q needs a positive interval and at most %d buckets", f.Field, MaxBuckets)
		} else if _, ok := calendarStart(epoch, f.Calendar); f.Calendar != "" && !ok {
			x.refuse("%q is not a calendar unit; use minute, hour, day, week, month, quarter or year", f.Calendar)
		}
		f.kinds = x.facetKinds(f.Facet)
	}
	return facets
}

func (x *execution) facetKinds(f *Facet) []*values {
	kinds := x.columns(f.Field, "faceted")
	find := func(kind schema.Kind) int {
		return slices.IndexFunc(kinds, func(v *values) bool { return v.kind == kind })
	}
	if !f.isHistogram() && !f.Stats && len(f.Ranges) == 0 {
		// A string that is also a date counts once.
		if date := find(schema.KindDate); date >= 0 && find(schema.KindWhole) >= 0 {
			return slices.Delete(slices.Clone(kinds), date, date+1)
		}
		return kinds
	}
	i := find(schema.KindNumber)
	if i < 0 || f.Calendar != "" {
		i = find(schema.KindDate)
	}
	if i >= 0 {
		return kinds[i : i+1]
	}
	if len(kinds) > 0 && f.Calendar != "" {
		x.refuse("a calendar facet needs dates, and field %q has none", f.Field)
	} else if len(kinds) > 0 {
		x.refuse("this facet needs numbers or dates, and field %q has none", f.Field)
	}
	return nil
}

func (f *facet) collect(x *execution, matches docSet, count int) {
	for _, v := range f.kinds {
		fd := v.in[x.number]
		if fd == nil {
			continue
		}
		if len(f.Ranges) > 0 {
			f.collectRanges(x, v, matches)
			continue
		}
		column, err := fd.Column(&x.fetch)
		if !x.ok(err) {
			return
		}
		ranks, counts := x.tally(fd, column, matches, count)
		switch {
		case f.isHistogram():
			f.collectHistogram(x, v, column, matches, ranks, counts)
		case f.Stats:
			x.eachTerm(fd, ranks, func(i int, term string) { f.stats.add(schema.Float(v.kind, kernel.Bytes(term)), int(counts[i])) })
		default:
			kind := kindPlace(v.kind)
			f.values = slices.Grow(f.values, len(ranks))
			x.eachTerm(fd, ranks, func(i int, term string) {
				f.values = append(f.values, valueCount{sortValue{kind, term}, int(counts[i])})
			})
		}
	}
}

func (s *Stats) add(value float64, count int) {
	if s.Count == 0 {
		s.Min, s.Max = value, value
	}
	s.Count, s.Min, s.Max, s.Sum = s.Count+count, min(s.Min, value), max(s.Max, value), s.Sum+value*float64(count)
}

func (f *facet) collectRanges(x *execution, v *values, matches docSet) {
	for i, r := range f.Ranges {
		var q query.Range
		if r.From != "" {
			q.Low = query.Bound{Value: r.From, Kind: query.Inclusive}
		}
		if r.To != "" {
			q.High = query.Bound{Value: r.To, Kind: query.Exclusive}
		}
		s, ok := rangeSelection(q, v.spell)
		if !ok {
			x.refuse("%q to %q is not a range of field %q, which holds %ss", r.From, r.To, f.Field, v.kind)
		} else if s.isRange() && x.running() {
			lists, words := x.lists.used, x.words.used
			if m := x.bindRanks(v.in[x.number], s); m != nil {
				f.ranges[i] += x.narrow(matches, m, true).count()
			}
			x.lists.release(lists)
			x.words.release(words)
		}
	}
}

// tally returns the ranks that some documents have, in order, and how many have each.
func (x *execution) tally(fd *segment.Field, column *segment.Column, matches docSet, count int) (ranks, counts []uint32) {
	if matches.bits == nil && !column.HasLists() && 16*len(matches.list) < fd.Terms {
		ranks, counts = x.lists.take(len(matches.list)), x.lists.take(len(matches.list))
		for i, doc := range matches.list {
			ranks[i], counts[i] = column.Lowest[doc], 1
		}
		slices.Sort(ranks)
	} else {
		ranks, counts = x.lists.take(fd.Terms+1), x.lists.take(fd.Terms+1)
		for rank := range ranks {
			ranks[rank], counts[rank] = uint32(rank), 0
		}
		x.countRanks(counts, column, matches, count)
	}
	n := 0
	for i, rank := range ranks {
		if n > 0 && ranks[n-1] == rank {
			counts[n-1]++
		} else if rank != 0 && counts[i] != 0 {
			ranks[n], counts[n] = rank, counts[i]
			n++
		}
	}
	return ranks[:n], counts[:n]
}

func (x *execution) countRanks(counts []uint32, column *segment.Column, matches docSet, count int) {
	// A run costs about what a document does, and a word of the bitmap half that.
	if column.Runs != nil && matches.bits != nil && len(column.Runs)+len(matches.bits)/2 < 2*count {
		kernel.TallyRuns(counts, matches.bits, column.Runs, x.lists.take(len(matches.bits)))
		return
	}
	if column.Narrow != nil && count < batchSize/4 && matches.bits == nil {
		for _, doc := range matches.list {
			counts[column.Narrow[doc]]++
		}
		return
	}
	if column.Narrow == nil {
		x.eachBatch(matches, func(docs []uint32) bool {
			for _, doc := range docs {
				if counts[column.Lowest[doc]]++; column.HasLists() {
					for _, rank := range column.More(doc) {
						counts[rank]++
					}
				}
			}
			return x.running()
		})
		return
	}
	var tables [4][256]uint32
	x.eachBatch(matches, func(docs []uint32) bool {
		kernel.Tally(&tables, docs, column.Narrow)
		return true
	})
	for rank := range counts {
		counts[rank] = tables[0][rank] + tables[1][rank] + tables[2][rank] + tables[3][rank]
	}
}

func (f *facet) finish(x *execution) FacetResult {
	result := FacetResult{Field: f.Field, Stats: f.stats}
	for i, r := range f.Ranges {
		result.Buckets = append(result.Buckets, Bucket{r, f.ranges[i]})
	}
	if len(f.starts) > 0 {
		result.Buckets = f.histogramBuckets()
	}
	if len(f.values) == 0 {
		return result
	}

	byValue := func(a, b valueCount) int { return cmp.Or(cmp.Compare(a.kind, b.kind), strings.Compare(a.term, b.term)) }
	merged := f.values
	if len(x.segments) > 1 {
		slices.SortFunc(f.values, byValue)
		merged = f.values[:1]
		for _, value := range f.values[1:] {
			if last := &merged[len(merged)-1]; last.sortValue == value.sortValue {
				last.count += value.count
			} else {
				merged = append(merged, value)
			}
		}
	}
	slices.SortFunc(merged, func(a, b valueCount) int {
		if a.count != b.count {
			return b.count - a.count
		}
		return byValue(a, b)
	})
	result.Buckets = make([]Bucket, min(len(merged), cmp.Or(f.Size, defaultFacetSize)))
	for i, value := range merged {
		if i < len(result.Buckets) {
			result.Buckets[i] = Bucket{schema.Decode(kindOrder[value.kind], kernel.Bytes(value.term)), value.count}
		} else {
			result.Other += value.count
		}
	}
	return result
}
