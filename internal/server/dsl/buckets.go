package dsl

import (
	"cmp"
	"encoding/json"
	"iter"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/lucandra/lucandra/internal/server/wire"
	"github.com/lucandra/lucandra/schema"
	"github.com/lucandra/lucandra/search"
)

func (t *Search) writeAggregations(w *wire.Writer, results []search.FacetResult) error {
	if len(t.aggregations) == 0 {
		return nil
	}
	room := search.MaxBuckets
	w.Key("aggregations").Object()
	for i := range t.aggregations {
		a, result := &t.aggregations[i], &results[i]
		if t.typedKeys {
			w.Name(a.typeName(result) + "#" + a.name).Object()
		} else {
			w.Name(a.name).Object()
		}
		room -= len(result.Buckets)
		switch {
		case a.Stats:
			a.writeStats(w, result.Stats)
		case a.Ranges != nil:
			a.writeRanges(w, result.Buckets)
		case a.kind == "terms":
			a.writeTerms(w, result)
		default:
			a.writeHistogram(w, result.Buckets, &room)
		}
		if room < 0 {
			return wire.Errorf(http.StatusBadRequest, "too_many_buckets_exception",
				"[%.100s] takes the search past its limit of %d buckets; use a wider interval, a [min_doc_count] of 1 or a smaller size", a.name, search.MaxBuckets)
		}
		w.EndObject()
	}
	w.EndObject()
	return nil
}

// typeName tells a typed client which class decodes the result.
func (a *aggregation) typeName(result *search.FacetResult) string {
	if a.kind != "terms" {
		return a.kind
	}
	name := "lterms"
	for _, bucket := range result.Buckets {
		switch value := bucket.Value.(type) {
		case string:
			return "sterms"
		case json.Number:
			if _, err := value.Int64(); err != nil {
				name = "dterms"
			}
		}
	}
	if len(result.Buckets) == 0 {
		return "sterms"
	}
	return name
}

func (a *aggregation) format(t time.Time) string {
	return t.In(cmp.Or(a.Zone, time.UTC)).Format(a.layout)
}

func (a *aggregation) writeStats(w *wire.Writer, stats search.Stats) {
	if stats.Count == 0 {
		stats.Min, stats.Max = math.NaN(), math.NaN() // written as null
	}
	write := func(name string, value float64) {
		w.Key(name).Float(value)
		if a.dates && stats.Count > 0 && a.kind != "sum" && name != "sum" {
			w.Key(name + "_as_string").String(a.format(time.UnixMilli(int64(math.Floor(value)))))
		}
	}
	names := [...]string{"min", "max", "avg", "sum"}
	if a.kind == "stats" {
		w.Key("count").Int(stats.Count)
	}
	for i, value := range [...]float64{stats.Min, stats.Max, stats.Sum / float64(stats.Count), stats.Sum} {
		switch a.kind {
		case "stats":
			write(names[i], value)
		case names[i]:
			write("value", value)
		}
	}
}

func (a *aggregation) writeTerms(w *wire.Writer, result *search.FacetResult) {
	w.Literal(`"doc_count_error_upper_bound":0`).Key("sum_other_doc_count").Int(result.Other).Key("buckets").List()
	for _, bucket := range result.Buckets {
		a.writeBucket(w, bucket.Value, bucket.Count)
	}
	w.EndList()
}

func (a *aggregation) writeBucket(w *wire.Writer, key any, count int) {
	w.Object().Key("key")
	switch key := key.(type) {
	case string:
		w.String(key)
	case json.Number:
		w.Literal(string(key))
	case float64:
		w.Float(key)
	case time.Time:
		w.Int64(key.UnixMilli()).Key("key_as_string").String(a.format(key))
	case bool:
		if key {
			w.Literal(`1,"key_as_string":"true"`)
		} else {
			w.Literal(`0,"key_as_string":"false"`)
		}
	}
	w.Key("doc_count").Int(count).EndObject()
}

func (a *aggregation) writeRanges(w *wire.Writer, buckets []search.Bucket) {
	if w.Key("buckets"); a.keyed {
		w.Object()
		defer w.EndObject()
	} else {
		w.List()
		defer w.EndList()
	}
	for i, r := range a.Ranges {
		var ends wire.Writer
		key := a.writeRangeEnd(&ends, "from", r.From) + "-" + a.writeRangeEnd(&ends, "to", r.To)
		if key = cmp.Or(a.rangeKeys[i], key); a.keyed {
			w.Name(key).Object()
		} else {
			w.Object().Key("key").String(key)
		}
		if len(ends.Bytes) > 0 {
			w.Raw(ends.Bytes)
		}
		w.Key("doc_count").Int(buckets[i].Count).EndObject()
	}
}

// writeRangeEnd writes an end unless it is open, and returns how it reads in the range's key.
func (a *aggregation) writeRangeEnd(w *wire.Writer, name, end string) string {
	if end == "" {
		return "*"
	}
	number, err := strconv.ParseFloat(end, 64)
	if date, _, ok := schema.ParseDate(end); ok && (a.dates || err != nil) {
		w.Key(name).Int64(date.UnixMilli()).Key(name + "_as_string").String(a.format(date))
		return a.format(date)
	}
	start := len(w.Key(name).Bytes)
	return string(w.Float(number).Bytes[start:])
}

// writeHistogram adds the empty buckets that the library leaves out, while there is room.
func (a *aggregation) writeHistogram(w *wire.Writer, buckets []search.Bucket, room *int) {
	w.Key("buckets").List()
	var previous any
	for _, bucket := range buckets {
		key := bucket.Value
		if number, ok := key.(json.Number); ok {
			key, _ = number.Float64()
		}
		if previous != nil && a.minCount == 0 {
			for empty := range a.between(previous, key) {
				if *room--; *room < 0 {
					return
				}
				a.writeBucket(w, empty, 0)
			}
		}
		if previous = key; bucket.Count >= a.minCount {
			a.writeBucket(w, key, bucket.Count)
		}
	}
	w.EndList()
}

// between yields the starts of the buckets that lie between two others.
func (a *aggregation) between(from, to any) iter.Seq[any] {
	return func(yield func(any) bool) {
		low, isLow := from.(float64)
		high, isHigh := to.(float64)
		if isLow && isHigh {
			first := math.Round(low / a.Interval)
			for i := 1.0; i < math.Round(high/a.Interval)-first && yield((first+i)*a.Interval); i++ {
			}
		}
		start, isStart := from.(time.Time)
		end, isEnd := to.(time.Time)
		if isStart && isEnd {
			for t := a.next(start); t.Before(end) && yield(t); t = a.next(t) {
			}
		}
	}
}

// next returns the start of the date bucket after the one that starts at t.
func (a *aggregation) next(t time.Time) time.Time {
	zone := cmp.Or(a.Zone, time.UTC)
	year, month, day := t.In(zone).Date()
	switch a.Calendar {
	case "":
		return time.UnixMicro(t.UnixMicro() + int64(a.Interval*1000))
	case search.Minute:
		return t.Add(time.Minute)
	case search.Hour:
		return t.Add(time.Hour)
	case search.Day:
		day++
	case search.Week:
		day += 7
	case search.Month:
		month++
	case search.Quarter:
		month += 3
	case search.Year:
		year++
	}
	start := time.Date(year, month, day, 0, 0, 0, 0, zone)
	if start.Day() != time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Day() {
		_, start = start.ZoneBounds() // The clocks skipped midnight, and the day began with the change.
	}
	return start
}
