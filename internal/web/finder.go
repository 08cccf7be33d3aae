package web

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/query"
	"github.com/lucandra/lucandra/search"
)

const (
	pageSize      = 10
	lastPage      = search.MaxWindow / pageSize
	facetSize     = 20
	searchTimeout = 30 * time.Second
)

// Finder answers the search that a page's URL holds: the text in q, a sort, a page, and a
// parameter for each facet. Other parameters that Keep names are carried from link to link.
type Finder struct {
	Facets []Facet
	// Sorts lists the orders on offer. The first is the default.
	Sorts []Sort
	Keep  []string
}

// Facet is a field whose most frequent values are offered as filters.
type Facet struct{ Field, Parameter, Label string }

// Sort is an order of the hits. No Fields means by relevance.
type Sort struct {
	Name, Label string
	Fields      []search.SortField
}

// Relevance is the order by score.
var Relevance = Sort{Name: "relevance", Label: "Relevance"}

// Find runs the search. A failure is reported in the Results, so that the page keeps its search box.
func (f *Finder) Find(ctx context.Context, snapshot *lucandra.Snapshot, parameters url.Values) *Results {
	ctx, cancel := context.WithTimeout(ctx, searchTimeout)
	defer cancel()
	results := f.newResults(parameters)
	if err := f.run(ctx, snapshot, results); err != nil {
		results.Fail(err)
	}
	return results
}

func (f *Finder) newResults(parameters url.Values) *Results {
	page, _ := strconv.Atoi(parameters.Get("page"))
	r := &Results{
		Status: http.StatusOK,
		Text:   parameters.Get("q"),
		Sorts:  f.Sorts,
		Sort:   f.Sorts[0],
		Page:   min(max(page, 1), lastPage),
		Kept:   url.Values{},
	}
	for _, sort := range f.Sorts {
		if sort.Name == parameters.Get("sort") {
			r.Sort = sort
		}
	}
	for _, name := range f.Keep {
		r.keep(name, parameters)
	}
	for _, facet := range f.Facets {
		r.keep(facet.Parameter, parameters)
	}
	return r
}

func (f *Finder) run(ctx context.Context, snapshot *lucandra.Snapshot, r *Results) error {
	started := time.Now()
	fields := snapshot.Schema()
	typed := readTyped(r.Text, snapshot.HasField)
	selection := query.Bool{Must: []query.Query{completeLastWord(typed, r.Text, fields)}}
	request := &search.Request{Limit: pageSize, Offset: r.Offset(), Sort: r.Sort.Fields, Highlight: &search.Highlight{}}
	for _, facet := range f.Facets {
		request.Facets = append(request.Facets, search.Facet{Field: facet.Field, Size: facetSize})
		for _, value := range r.Kept[facet.Parameter] {
			selection.Filter = append(selection.Filter, wholeValue(fields, facet.Field, value))
		}
	}
	request.Query = selection
	found, err := snapshot.Run(ctx, request)
	if err != nil {
		return err
	}
	if r.Total = found.Total; r.Page > r.Pages() { // the last page has emptied since its link was made
		r.Page = r.Pages()
		return f.run(ctx, snapshot, r)
	}
	r.Hits = found.Hits
	for i, facet := range f.Facets {
		r.addFacet(facet, found.Facets[i].Buckets)
	}
	if found.Total == 0 {
		// A suggestion respells the user's own words, so it is asked for without our additions.
		respelt, err := snapshot.Run(ctx, &search.Request{Query: typed, Suggest: true})
		if err != nil {
			return err
		}
		r.Suggestion = withoutPluses(respelt.Suggestion)
	}
	r.Took = time.Since(started)
	return nil
}

// Fail replaces the hits with an error's message.
func (r *Results) Fail(err error) {
	r.Status, r.Problem = http.StatusInternalServerError, err.Error()
	switch {
	case errors.Is(err, search.ErrBadRequest), errors.Is(err, query.ErrLimit):
		r.Status = http.StatusBadRequest
	case errors.Is(err, context.DeadlineExceeded):
		r.Status, r.Problem = http.StatusServiceUnavailable, "The search took too long. Try a narrower one."
	}
}

// Failed returns the page of a search that could not start.
func (f *Finder) Failed(parameters url.Values, err error) *Results {
	results := f.newResults(parameters)
	results.Fail(err)
	return results
}
