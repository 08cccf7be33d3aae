package web

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/lucandra/lucandra/search"
)

// Results is what the "search" template draws.
type Results struct {
	// Status is the page's HTTP status. Unless it is 200, Problem says why.
	Status  int
	Problem string

	Text  string
	Sort  Sort
	Sorts []Sort
	Page  int
	// Kept holds the filters and the other parameters that outlast a change of text.
	Kept url.Values

	Total      int
	Hits       []search.Hit
	Facets     []FacetLinks
	Suggestion string
	Took       time.Duration
}

// FacetLinks is a facet's values, with the chosen ones first.
type FacetLinks struct {
	Label string
	Links []FacetLink
}

// FacetLink adds a filter, or removes it if it is Chosen.
type FacetLink struct {
	Value, URL string
	Count      int
	Chosen     bool
}

func (r *Results) keep(name string, parameters url.Values) {
	if values := slices.Compact(slices.Sorted(slices.Values(parameters[name]))); len(values) > 0 {
		r.Kept[name] = values
	}
}

func (r *Results) addFacet(facet Facet, buckets []search.Bucket) {
	chosen := r.Kept[facet.Parameter]
	var links []FacetLink
	for _, value := range chosen {
		links = append(links, FacetLink{Value: value, URL: r.Toggle(facet.Parameter, value), Count: r.Total, Chosen: true})
	}
	for _, bucket := range buckets {
		if value := fmt.Sprint(bucket.Value); value != "" && !slices.Contains(chosen, value) {
			links = append(links, FacetLink{Value: value, URL: r.Toggle(facet.Parameter, value), Count: bucket.Count})
		}
	}
	if len(links) > 0 {
		r.Facets = append(r.Facets, FacetLinks{facet.Label, links})
	}
}

// Refined reports whether the user has gone on from typing to filtering or paging. The search box
// then does not take the focus, which on a phone would cover the results with a keyboard.
func (r *Results) Refined() bool {
	return r.Page > 1 || slices.ContainsFunc(r.Facets, func(facet FacetLinks) bool { return facet.Links[0].Chosen })
}

// Offset is the number of hits on earlier pages.
func (r *Results) Offset() int { return (r.Page - 1) * pageSize }

// Pages is the number of pages that can be reached, at least 1.
func (r *Results) Pages() int { return min(max((r.Total+pageSize-1)/pageSize, 1), lastPage) }

// PageURL is the address of the page that is step pages away, or "" if there is none.
func (r *Results) PageURL(step int) string {
	page := r.Page + step
	if page < 1 || page > r.Pages() {
		return ""
	}
	parameters := r.parameters(r.Text)
	if page > 1 {
		parameters.Set("page", strconv.Itoa(page))
	}
	return "?" + parameters.Encode()
}

// TextURL is the address of this search with other text.
func (r *Results) TextURL(text string) string { return "?" + r.parameters(text).Encode() }

// Toggle is the address of this search with a filter added, or removed if the search has it.
func (r *Results) Toggle(parameter, value string) string {
	parameters := r.parameters(r.Text)
	values := slices.Clone(parameters[parameter])
	if i := slices.Index(values, value); i >= 0 {
		parameters[parameter] = slices.Delete(values, i, i+1)
	} else {
		parameters[parameter] = append(values, value)
	}
	return "?" + parameters.Encode()
}

func (r *Results) parameters(text string) url.Values {
	parameters := maps.Clone(r.Kept)
	if text != "" {
		parameters.Set("q", text)
	}
	if r.Sort.Name != r.Sorts[0].Name {
		parameters.Set("sort", r.Sort.Name)
	}
	return parameters
}
