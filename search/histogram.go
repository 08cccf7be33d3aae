package search

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/lucandra/lucandra/internal/kernel"
	"github.com/lucandra/lucandra/internal/segment"
	"github.com/lucandra/lucandra/schema"
)

func dateOf(milliseconds int64) time.Time { return time.UnixMilli(milliseconds).UTC() }

// calendarStart returns the start of the unit that t is in, in t's zone.
func calendarStart(t time.Time, unit CalendarUnit) (time.Time, bool) {
	year, month, day := t.Date()
	pastMinute := time.Duration(t.Second())*time.Second + time.Duration(t.Nanosecond())
	switch unit {
	case Minute:
		return t.Add(-pastMinute), true
	case Hour:
		return t.Add(-pastMinute - time.Duration(t.Minute())*time.Minute), true
	case Day:
	case Week:
		day -= (int(t.Weekday()) + 6) % 7
	case Month:
		day = 1
	case Quarter:
		month, day = month-(month-1)%3, 1
	case Year:
		month, day = time.January, 1
	default:
		return t, false
	}
	return time.Date(year, month, day, 0, 0, 0, 0, t.Location()), true
}

func (f *Facet) zone() *time.Location { return cmp.Or(f.Zone, time.UTC) }

// bucketStart takes and gives dates as milliseconds.
func (f *Facet) bucketStart(kind schema.Kind, term []byte) float64 {
	if f.Calendar == "" {
		return math.Floor(schema.Float(kind, term)/f.Interval) * f.Interval
	}
	start, _ := calendarStart(schema.Decode(kind, term).(time.Time).In(f.zone()), f.Calendar)
	return float64(start.UnixMilli())
}

func (f *facet) collectHistogram(x *execution, v *values, column *segment.Column, matches docSet, ranks, counts []uint32) {
	if f.starts == nil {
		f.starts = map[float64]int{}
	}
	starts := make([]float64, len(ranks))
	x.eachTerm(v.in[x.number], ranks, func(i int, term string) {
		if starts[i] = f.bucketStart(v.kind, kernel.Bytes(term)); len(f.starts) <= MaxBuckets {
			f.starts[starts[i]] += int(counts[i])
		}
	})
	if len(f.starts) > MaxBuckets {
		x.refuse("the histogram of %q has more than %d buckets; use a wider interval", f.Field, MaxBuckets)
	}
	if !column.HasLists() || x.err != nil {
		return
	}
	// A document counts once in a bucket, however many of its values fall there.
	startOf := func(rank uint32) float64 {
		i, _ := slices.BinarySearch(ranks, rank)
		return starts[i]
	}
	x.eachBatch(matches, func(docs []uint32) bool {
		for _, doc := range docs {
			previous := column.Lowest[doc]
			for _, rank := range column.More(doc) {
				if start := startOf(rank); start == startOf(previous) {
					f.starts[start]--
				}
				previous = rank
			}
		}
		return x.running()
	})
}

func (f *facet) histogramBuckets() []Bucket {
	buckets := make([]Bucket, 0, len(f.starts))
	for _, start := range slices.Sorted(maps.Keys(f.starts)) {
		var value any = json.Number(strconv.FormatFloat(start+0, 'f', -1, 64))
		if f.kinds[0].kind == schema.KindDate {
			value = dateOf(int64(start)).In(f.zone())
		}
		buckets = append(buckets, Bucket{value, f.starts[start]})
	}
	return buckets
}
