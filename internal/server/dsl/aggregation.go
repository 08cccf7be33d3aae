package dsl

import (
	"strings"
	"time"

	"github.com/lucandra/lucandra/internal/server/wire"
	"github.com/lucandra/lucandra/schema"
	"github.com/lucandra/lucandra/search"
)

// maxAggregations is how many aggregations one search may have.
const maxAggregations = 100

// aggregation is a facet with the way to present its result.
type aggregation struct {
	search.Facet
	name, kind string
	// dates says that the field's values are dates, which are also printed in layout.
	dates     bool
	layout    string
	minCount  int
	keyed     bool
	rangeKeys []string
}

var calendarUnits = map[string]search.CalendarUnit{
	"1m": search.Minute, "1h": search.Hour, "1d": search.Day, "1w": search.Week,
	"1M": search.Month, "1q": search.Quarter, "1y": search.Year,
}

func (t *Search) readAggregations(v wire.Value) {
	for named := range v.Members() {
		for m := range named.Members() {
			if name := m.Name(); name == "aggs" || name == "aggregations" {
				m.Failf("is not supported: an aggregation cannot hold others")
			}
		}
		a := t.scope.aggregation(named.Sole("kind of aggregation"))
		a.name = named.Name()
		t.aggregations, t.Request.Facets = append(t.aggregations, a), append(t.Request.Facets, a.Facet)
		if len(t.aggregations) > maxAggregations {
			v.Failf("can hold at most %d aggregations", maxAggregations)
		}
	}
}

func (s Scope) aggregation(v wire.Value) aggregation {
	a := aggregation{kind: v.Name(), layout: dateLayout}
	read := func(wire.Value) bool { return false }
	switch a.kind {
	case "terms":
		read = a.readTerms
	case "range", "date_range":
		read = func(m wire.Value) bool { return a.readRange(s, m) }
	case "histogram", "date_histogram":
		read = a.readHistogram
	case "min", "max", "sum", "avg", "stats":
		a.Stats = true
	default:
		v.Refuse()
	}
	for m := range v.Members() {
		if m.Name() == "field" {
			a.Field = m.Text()
		}
	}
	kinds := s.kinds(fieldName(v, a.Field))
	a.dates = s.countsMillis(a.Field) || strings.HasPrefix(a.kind, "date_")
	for m := range v.Members() {
		switch name := m.Name(); {
		case name == "field":
		case name == "format" && a.dates:
			a.layout = readLayout(m)
		case !read(m):
			m.Refuse()
		}
	}
	switch {
	case strings.HasSuffix(a.kind, "range") && len(a.Ranges) == 0:
		v.Failf("needs [ranges]")
	case a.kind == "histogram" && a.Interval <= 0:
		v.Failf("needs an [interval] above 0")
	case a.kind == "date_histogram" && (a.Interval > 0) == (a.Calendar != ""):
		v.Failf("needs either [calendar_interval] or [fixed_interval]")
	case a.Interval > 0 && a.Zone != nil && a.Zone != time.UTC:
		v.Failf("supports [time_zone] only with [calendar_interval]")
	case strings.HasPrefix(a.kind, "date_") && kinds != 0 && !s.countsMillis(a.Field):
		v.Failf("needs a field of dates, but [%.100s] holds %v", a.Field, kinds)
	case a.kind != "terms" && kinds != 0 && !kinds.Has(schema.KindNumber) && !kinds.Has(schema.KindDate):
		v.Failf("needs a field of numbers or dates, but [%.100s] holds %v", a.Field, kinds)
	}
	return a
}

func (a *aggregation) readTerms(m wire.Value) bool {
	switch m.Name() {
	case "size":
		if a.Size = m.Int(); a.Size == 0 {
			m.Failf("must be 1 or more")
		}
	case "min_doc_count":
		m.OneOf("1")
	case "order":
		for element := range m.Elements() {
			if by := element.Sole("key"); by.Name() == "_count" {
				by.OneOf("desc")
			} else {
				by.Refuse()
			}
		}
	default:
		return false
	}
	return true
}

func (a *aggregation) readRange(s Scope, m wire.Value) bool {
	switch m.Name() {
	case "keyed":
		a.keyed = m.Bool()
	case "ranges":
		for element := range m.Elements() {
			var r search.FacetRange
			var key string
			for end := range element.Members() {
				switch end.Name() {
				case "from":
					r.From = s.value(a.Field, end, false)
				case "to":
					r.To = s.value(a.Field, end, false)
				case "key":
					key = end.Text()
				default:
					end.Refuse()
				}
			}
			a.Ranges, a.rangeKeys = append(a.Ranges, r), append(a.rangeKeys, key)
		}
	default:
		return false
	}
	return true
}

func (a *aggregation) readHistogram(m wire.Value) bool {
	switch name, byDate := m.Name(), a.kind == "date_histogram"; {
	case name == "min_doc_count":
		a.minCount = m.Int()
	case name == "keyed":
		m.OneOf("false")
	case name == "interval" && !byDate:
		a.Interval = m.Float()
	case name == "fixed_interval" && byDate:
		if a.Interval = float64(m.Duration().Milliseconds()); a.Interval == 0 {
			m.Failf("must be 1ms or more")
		}
	case name == "calendar_interval" && byDate:
		if a.Calendar = calendarUnits[m.Text()]; a.Calendar == "" {
			a.Calendar = search.CalendarUnit(m.OneOf("minute", "hour", "day", "week", "month", "quarter", "year"))
		}
	case name == "time_zone" && byDate:
		a.Zone = readZone(m)
	default:
		return false
	}
	return true
}
