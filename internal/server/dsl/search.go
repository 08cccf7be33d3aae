package dsl

import (
	"slices"
	"time"

	"github.com/lucandra/lucandra/internal/server/wire"
	"github.com/lucandra/lucandra/search"
)

// MaxWindow is the most that from and size may add up to.
const MaxWindow = 10_000

// Parameters of a URL that Search and SourceFilter read.
const (
	SourceParameters = "_source _source_includes _source_excludes"
	SearchParameters = QueryParameters + " " + SourceParameters +
		" from size sort track_total_hits explain typed_keys rest_total_hits_as_int"
)

// Search is a request for the library, with what is needed to present its result.
type Search struct {
	Request search.Request
	// Timeout is the time limit that the body asks for, or 0.
	Timeout time.Duration

	scope Scope
	// shownSort is how many keys of Request.Sort the caller asked for.
	shownSort             int
	source                wire.SourceFilter
	highlights            []highlightedField
	aggregations          []aggregation
	typedKeys, totalAsInt bool
}

// Search translates the body and parameters of a search. A parameter overrides the body.
func (s Scope) Search(body wire.Value, parameter Parameters) *Search {
	t := &Search{Request: search.Request{Limit: 10}, scope: s}
	selection, after := body.Absent(), body.Absent()
	for m := range body.Members() {
		switch m.Name() {
		case "query":
			selection = m
		case "search_after":
			after = m
		case "_source":
			t.source.Read(m)
		case "highlight":
			t.readHighlight(m)
		case "aggs", "aggregations":
			t.readAggregations(m)
		case "timeout":
			t.Timeout = m.Duration()
		case "track_scores", "version", "seq_no_primary_term", "profile":
			m.OneOf("false")
		default:
			t.readShared(m)
		}
	}
	for _, name := range [...]string{"from", "size", "sort", "track_total_hits", "explain"} {
		if p := parameter(name); p.Present() {
			t.readShared(p)
		}
	}
	t.Request.Query = s.Selection(selection, parameter)
	t.source = SourceFilter(t.source, parameter)
	t.typedKeys, t.totalAsInt = parameter("typed_keys").Bool(), parameter("rest_total_hits_as_int").Bool()
	t.readAfter(after)
	if t.Request.Offset+t.Request.Limit > MaxWindow {
		body.Failf("asks for a result window that is too large: [from] + [size] can be at most %d; page with [search_after] or a scroll", MaxWindow)
	}
	return t
}

// readShared reads an option that can be in the body or in the URL.
func (t *Search) readShared(v wire.Value) {
	switch v.Name() {
	case "from":
		t.Request.Offset = v.Int()
	case "size":
		t.Request.Limit = v.Int()
	case "sort":
		t.readSort(v)
	case "explain":
		t.Request.Explain = v.Bool()
	case "track_total_hits":
		// A number asks for a total that is exact at least that far, and ours always is.
		if text := v.Text(); text == "true" || text == "false" || text == "-1" {
			t.Request.SkipTotal = text != "true"
		} else {
			v.Int()
		}
	default:
		v.Refuse()
	}
}

// SourceFilter adds the SourceParameters to a filter.
func SourceFilter(f wire.SourceFilter, parameter Parameters) wire.SourceFilter {
	f.Read(parameter("_source"))
	f.Include(parameter("_source_includes"))
	f.Exclude(parameter("_source_excludes"))
	return f
}

// Scroll makes the search one page of a scroll, the first or a later one. Ids break ties, and stand
// in for the order of indexing, because they alone keep their order when the index changes.
func (t *Search) Scroll(first bool, cursor string) error {
	r := &t.Request
	if r.Offset > 0 || r.AfterValues != nil || r.Limit == 0 {
		return wire.Invalid("a scroll cannot have [from], [search_after] or a [size] of 0")
	}
	if byDoc := slices.IndexFunc(r.Sort, func(key search.SortField) bool { return key.Field == search.ByDoc }); byDoc >= 0 {
		r.Sort, t.shownSort = r.Sort[:byDoc], byDoc
	} else if len(r.Sort) == 0 && r.Query != nil && !scoresAlike(r.Query) {
		r.Sort = append(r.Sort, byScore)
	}
	r.Sort = append(r.Sort, byID)
	if r.After = cursor; !first {
		r.SkipTotal, r.Facets, t.aggregations = true, nil, nil
	}
	return nil
}
