package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // time zones on systems that have none

	"github.com/lucandra/lucandra/search"
)

var calendarUnits = []search.CalendarUnit{
	search.Minute, search.Hour, search.Day, search.Week, search.Month, search.Quarter, search.Year,
}

// cutField splits FIELD:REST. Names may hold colons, so the longest known one is taken.
func cutField(spec string, known func(field string) bool) (field, rest string) {
	if !strings.Contains(spec, ":") {
		return spec, ""
	}
	for end := len(spec); end > 0; end = strings.LastIndexByte(spec[:end], ':') {
		if known(spec[:end]) {
			return spec[:end], strings.TrimPrefix(spec[end:], ":")
		}
	}
	field, rest, _ = strings.Cut(spec, ":")
	return field, rest
}

// parseSort reads FIELD[:asc|:desc]. Scores fall unless told otherwise.
func parseSort(spec string, known func(field string) bool) (search.SortField, error) {
	field, direction := cutField(spec, known)
	direction = strings.ToLower(direction)
	if field == "" || direction != "" && direction != "asc" && direction != "desc" {
		return search.SortField{}, fmt.Errorf("--sort %s: write FIELD, FIELD:asc or FIELD:desc", spec)
	}
	return search.SortField{Field: field, Descending: direction == "desc" || direction == "" && field == search.ByScore}, nil
}

// parseFacet reads FIELD[:HOW], as the help of search describes it.
func parseFacet(spec string, known func(field string) bool) (search.Facet, error) {
	field, how := cutField(spec, known)
	facet := search.Facet{Field: field}
	var err error
	switch width, isHistogram := strings.CutPrefix(how, "by="); {
	case field == "":
		err = errors.New("name a field")
	case how == "":
	case how == "stats":
		facet.Stats = true
	case isHistogram:
		err = setHistogram(&facet, width)
	case strings.Contains(how, ".."):
		facet.Ranges, err = parseRanges(how)
	default:
		if facet.Size, err = strconv.Atoi(how); err != nil || facet.Size < 1 {
			err = errors.New("after the colon write a number of values, ranges such as ..10,10..50, by=10, by=month or stats")
		}
	}
	if err != nil {
		return facet, fmt.Errorf("--facet %s: %w", spec, err)
	}
	return facet, nil
}

func setHistogram(facet *search.Facet, width string) (err error) {
	unit, zone, zoned := strings.Cut(width, "@")
	if !slices.Contains(calendarUnits, search.CalendarUnit(unit)) {
		if facet.Interval, err = strconv.ParseFloat(width, 64); err != nil || !(facet.Interval > 0) || math.IsInf(facet.Interval, 0) {
			return errors.New("by= takes a number above 0, or minute, hour, day, week, month, quarter or year")
		}
		return nil
	}
	facet.Calendar = search.CalendarUnit(unit)
	if zoned {
		if facet.Zone, err = time.LoadLocation(zone); err != nil {
			return fmt.Errorf("%w; write a name such as Europe/Paris", err)
		}
	}
	return nil
}

func parseRanges(list string) ([]search.FacetRange, error) {
	var ranges []search.FacetRange
	for item := range strings.SplitSeq(list, ",") {
		from, to, ok := strings.Cut(strings.TrimSpace(item), "..")
		if !ok || strings.HasPrefix(to, ".") {
			return nil, fmt.Errorf("%q is not a range; write FROM.., ..TO or FROM..TO", item)
		}
		ranges = append(ranges, search.FacetRange{From: from, To: to})
	}
	return ranges, nil
}

// bucketValue is a bucket's value as output shows it: ranges as they are written, dates in the facet's zone.
func bucketValue(facet search.Facet, bucket search.Bucket) any {
	switch value := bucket.Value.(type) {
	case search.FacetRange:
		return value.From + ".." + value.To
	case time.Time:
		if facet.Zone != nil {
			return value.In(facet.Zone)
		}
	}
	return bucket.Value
}

// bucketLabel writes a calendar bucket's date only as finely as its unit.
func bucketLabel(facet search.Facet, bucket search.Bucket) string {
	value := bucketValue(facet, bucket)
	date, isDate := value.(time.Time)
	if !isDate {
		return fmt.Sprint(value)
	}
	switch facet.Calendar {
	case search.Year:
		return date.Format("2006")
	case search.Quarter, search.Month:
		return date.Format("2006-01")
	case search.Week, search.Day:
		return date.Format(time.DateOnly)
	}
	return date.Format(time.RFC3339Nano)
}
