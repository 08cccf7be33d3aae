package search_test

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lucandra/lucandra/query"
	"github.com/lucandra/lucandra/search"
)

func (w *naiveWorld) facet() search.Facet {
	field := oneOf(w, "n", "size", "t")
	switch w.IntN(7) {
	case 0:
		end := func() string { return oneOf(w, "", w.spelt(field), w.spelt(field)) }
		return search.Facet{Field: field, Ranges: []search.FacetRange{{From: end(), To: end()}, {From: end(), To: end()}}}
	case 1:
		return search.Facet{Field: oneOf(w, "n", "size"), Interval: oneOf(w, 0.5, 3, 100)}
	case 2:
		return search.Facet{
			Field: "t", Zone: oneOf(w, time.UTC, time.FixedZone("", -7*3600)),
			Calendar: oneOf(w, search.Hour, search.Day, search.Week, search.Month, search.Quarter, search.Year),
		}
	case 3:
		return search.Facet{Field: oneOf(w, "n", "size"), Stats: true}
	}
	return search.Facet{Field: oneOf(w, field, "tag", "tag", "meta.kind", "title", "ok", "absent"), Size: oneOf(w, 0, 2, 1000)}
}

func naiveCompare(a, b any) int {
	switch a := a.(type) {
	case float64:
		return cmp.Compare(a, b.(float64))
	case time.Time:
		return a.Compare(b.(time.Time))
	case bool:
		return naiveCompareSpelt(a, strconv.FormatBool(b.(bool)))
	}
	return strings.Compare(a.(string), b.(string))
}

func naiveDistinct(values []any) []any {
	return slices.Compact(slices.SortedFunc(slices.Values(values), naiveCompare))
}

// naiveShown is a value as a result gives it.
func naiveShown(value any) any {
	if number, ok := value.(float64); ok {
		return json.Number(strconv.FormatFloat(number, 'f', -1, 64))
	}
	return value
}

func naiveFacet(f search.Facet, docs []*naiveDoc) search.FacetResult {
	result := search.FacetResult{Field: f.Field}
	for _, r := range f.Ranges {
		bucket := search.Bucket{Value: r}
		within := query.Range{
			Low:  query.Bound{Value: r.From, Kind: query.Inclusive * query.BoundKind(min(len(r.From), 1))},
			High: query.Bound{Value: r.To, Kind: query.Exclusive * query.BoundKind(min(len(r.To), 1))},
		}
		for _, d := range docs {
			if slices.ContainsFunc(d.values[f.Field], func(value any) bool { return naiveInRange(within, value) }) {
				bucket.Count++
			}
		}
		result.Buckets = append(result.Buckets, bucket)
	}
	if len(f.Ranges) > 0 {
		return result
	}

	counts := map[any]int{}
	for _, d := range docs {
		var keys []any
		for _, value := range d.values[f.Field] {
			keys = append(keys, naiveBucket(f, value))
		}
		for _, key := range naiveDistinct(keys) {
			counts[key]++
		}
	}
	keys := slices.SortedFunc(maps.Keys(counts), naiveCompare)
	size := len(keys)
	if f.Interval == 0 && f.Calendar == "" && !f.Stats {
		slices.SortStableFunc(keys, func(a, b any) int { return counts[b] - counts[a] })
		size = cmp.Or(f.Size, 10)
	}
	for i, key := range keys {
		switch s := &result.Stats; {
		case f.Stats:
			s.Min, s.Max = keys[0].(float64), key.(float64)
			s.Count, s.Sum = s.Count+counts[key], s.Sum+key.(float64)*float64(counts[key])
		case i < size:
			result.Buckets = append(result.Buckets, search.Bucket{Value: naiveShown(key), Count: counts[key]})
		default:
			result.Other += counts[key]
		}
	}
	return result
}

// naiveBucket steps back a midnight at a time to the start of a calendar unit.
func naiveBucket(f search.Facet, value any) any {
	if f.Interval != 0 {
		return math.Floor(value.(float64)/f.Interval) * f.Interval
	}
	if f.Calendar == "" {
		return value
	}
	for t := value.(time.Time).In(f.Zone); ; t = t.Add(-time.Duration(cmp.Or(t.Hour(), 24)) * time.Hour) {
		midnight := t.Hour() == 0
		first := midnight && t.Day() == 1
		switch {
		case f.Calendar == search.Hour,
			f.Calendar == search.Day && midnight,
			f.Calendar == search.Week && midnight && t.Weekday() == time.Monday,
			f.Calendar == search.Month && first,
			f.Calendar == search.Quarter && first && t.Month()%3 == 1,
			f.Calendar == search.Year && first && t.Month() == time.January:
			return t
		}
	}
}
