package search

import (
	"errors"
	"time"

	"github.com/lucandra/lucandra/query"
)

// Limits on one request.
const (
	MaxWindow  = 100_000 // Offset + Limit; cursors have no limit
	MaxBuckets = 65_536  // of one facet
)

var (
	// ErrBadRequest marks a request that the caller has to change.
	ErrBadRequest = errors.New("bad search")
	// ErrStaleCursor means that a cursor's place cannot be found because the index has changed.
	ErrStaleCursor = errors.New("the index has changed since this cursor was made; search again from the first page")
)

// Request is one search.
type Request struct {
	// Query selects and scores documents. Nil matches them all.
	Query query.Query
	// DefaultFields are searched by clauses that name no field. Empty means every text field.
	DefaultFields []string
	// Limit is the most hits to return, after skipping Offset. With 0 the search only counts.
	Limit, Offset int
	// Sort orders the hits. Empty means by score. Ties go to the document that was indexed first.
	Sort []SortField
	// After continues from Result.Next of the same search.
	After string
	// AfterValues continues after the hit with these Hit.SortValues, skipping any that tie with it.
	AfterValues []any
	Facets      []Facet
	// Highlight asks for marked snippets.
	Highlight *Highlight
	// Explain gives each hit the parts of its score.
	Explain bool
	// Suggest fills Result.Suggestion when nothing matches.
	Suggest bool
	// SkipTotal leaves Result.Total at -1, which is faster when hits are all that is needed.
	SkipTotal bool
	// SkipDocuments leaves out each hit's ID and Source. Searcher.Load adds them later.
	SkipDocuments bool
}

// Names that a SortField may have besides a document's fields.
const (
	ByScore = "_score" // lowest first unless Descending, as for any field
	ByDoc   = "_doc"   // the order of indexing
)

// SortField is one key of a sort. A list sorts by its lowest value, or by its highest when
// Descending. Documents without a value come last in both directions.
type SortField struct {
	Field      string
	Descending bool
}

// Facet summarises one field over all the matches. With none of Ranges, Interval, Calendar and Stats
// it counts the most frequent values.
type Facet struct {
	Field string
	// Size is how many of the most frequent values to return; 0 means 10.
	Size int
	// Ranges counts the documents in each range of numbers or dates.
	Ranges []FacetRange
	// Interval makes a histogram of numbers with buckets this wide, or of dates in milliseconds.
	Interval float64
	// Calendar makes a histogram of dates by calendar unit, in Zone (UTC if nil).
	Calendar CalendarUnit
	Zone     *time.Location
	// Stats computes the count, minimum, maximum and sum of numbers or dates.
	Stats bool
}

// FacetRange holds the values from From up to but not including To. An empty end is open.
type FacetRange struct{ From, To string }

// CalendarUnit is the width of a date histogram's buckets.
type CalendarUnit string

// The calendar units. Weeks start on Monday.
const (
	Minute  CalendarUnit = "minute"
	Hour    CalendarUnit = "hour"
	Day     CalendarUnit = "day"
	Week    CalendarUnit = "week"
	Month   CalendarUnit = "month"
	Quarter CalendarUnit = "quarter"
	Year    CalendarUnit = "year"
)

// Highlight says which snippets to make. The zero value gives the defaults.
type Highlight struct {
	// Fields to highlight. Empty means every field that the query searches.
	Fields []string
	// Size is a snippet's length in characters, 160 by default. Negative gives whole values.
	Size int
	// Count is the most snippets for each field, 3 by default.
	Count int
}
