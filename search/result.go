package search

import (
	"encoding/json"
	"time"

	"github.com/lucandra/lucandra/codec"
	"github.com/lucandra/lucandra/internal/highlight"
)

// Result is the answer to a Request.
type Result struct {
	// Total is the exact number of matches, or -1 if the request skipped it.
	Total int
	Hits  []Hit
	// Next is the cursor of the next page, or empty on the last.
	Next string
	// Facets answers Request.Facets, in the same order.
	Facets []FacetResult
	// Suggestion is a respelt query that does find something, in the syntax of package query.
	Suggestion string
	// UnknownFields lists the fields of the request that no document has. A declared field is listed
	// only if documents have an undeclared one whose name differs from it just in case.
	UnknownFields []UnknownField
	Cost          Cost
}

// Hit is one matching document. Stored is nil while the request's SkipDocuments holds it back.
type Hit struct {
	// Score is 0 when the sort does not use it.
	Score float32
	// Doc numbers the document within the snapshot that was searched.
	Doc uint32
	// SortValues has a value for each Request.Sort field: a string, json.Number, time.Time, bool,
	// float32 (ByScore), int (ByDoc), or nil where the document has none.
	SortValues []any
	*Stored
}

// Stored is the part of a hit that comes from reading its document.
type Stored struct {
	ID     string
	Source json.RawMessage
	// Highlights holds the best snippets of each field that matched.
	Highlights  map[string][]Snippet
	Explanation *Explanation

	codecs *codec.Registry
}

// Decode stores the document in the value that dst points to.
func (s *Stored) Decode(dst any) error { return s.codecs.Unmarshal(s.Source, dst) }

// Snippet is a piece of a field's text with the matches in it marked.
type Snippet = highlight.Snippet

// Explanation is a score with the parts that add up to it.
type Explanation struct {
	Score       float32       `json:"score"`
	Description string        `json:"description"`
	Parts       []Explanation `json:"parts,omitempty"`
}

// FacetResult answers one Facet.
type FacetResult struct {
	Field string
	// Buckets holds top values by falling count, ranges as they were asked for, or a histogram's
	// buckets in order, without the empty ones.
	Buckets []Bucket
	// Other is the sum of the counts of the values beyond Facet.Size.
	Other int
	Stats Stats
}

// Bucket counts documents. Value is a string, json.Number, time.Time or bool: the value itself, or a
// histogram bucket's start. For a range it is the FacetRange.
type Bucket struct {
	Value any `json:"value"`
	Count int `json:"count"`
}

// Stats summarises values. Dates count as milliseconds since 1970.
type Stats struct {
	Count         int
	Min, Max, Sum float64
}

// UnknownField is a field that no document has, with the nearest one that exists, if any is near.
type UnknownField struct{ Name, Nearest string }

// Cost is what a search took.
type Cost struct {
	Time time.Duration
	// Rows and Bytes were read from the store, in RoundTrips one after another.
	Rows, Bytes, RoundTrips int
	CacheHits               int
}
