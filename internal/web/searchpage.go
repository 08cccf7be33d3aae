package web

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/internal/preview"
	"github.com/lucandra/lucandra/schema"
	"github.com/lucandra/lucandra/search"
)

// How much of a store the page looks at to choose what to offer.
const (
	listedIndexes  = 100
	sampledDocs    = 30
	maxFacets      = 3
	maxFacetLength = 40 // bytes of a value
	maxSortFields  = 8
)

var anyIndexPage = NewPage(assets, "assets/anyindex.html")

type anyIndex struct {
	Index   string
	Indexes []string
	Results *Results
}

// SearchPage serves a page that searches any index of db. The URL holds the whole search, with the
// index in the parameter "index", and the page needs no other route.
func SearchPage(db *lucandra.DB) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var page anyIndex
		parameters := r.URL.Query()
		if err := page.load(r.Context(), db, parameters); err != nil {
			page.Results = newFinder().Failed(parameters, err)
		}
		anyIndexPage.Render(w, page.Results.Status, &page)
	})
}

func newFinder() *Finder { return &Finder{Sorts: []Sort{Relevance}, Keep: []string{"index"}} }

func (p *anyIndex) load(ctx context.Context, db *lucandra.DB, parameters url.Values) error {
	if err := p.chooseIndex(ctx, db, parameters.Get("index")); err != nil || p.Index == "" {
		p.Results = newFinder().newResults(parameters)
		return err
	}
	parameters.Set("index", p.Index)
	snapshot, err := db.Index(p.Index).Snapshot(ctx)
	if err != nil {
		return err
	}
	if !snapshot.Exists() {
		p.Results = newFinder().Failed(parameters, fmt.Errorf("there is no index %q; choose another above", p.Index))
		p.Results.Status = http.StatusNotFound
		return nil
	}
	finder, err := finderFor(ctx, snapshot, parameters)
	if err != nil {
		return err
	}
	p.Results = finder.Find(ctx, snapshot, parameters)
	return nil
}

func (p *anyIndex) chooseIndex(ctx context.Context, db *lucandra.DB, asked string) error {
	for name, err := range db.Indexes(ctx) {
		if err != nil {
			return err
		}
		if p.Indexes = append(p.Indexes, name); len(p.Indexes) == listedIndexes {
			break
		}
	}
	slices.Sort(p.Indexes)
	switch {
	case asked != "":
		p.Index = asked
	case slices.Contains(p.Indexes, "default"):
		p.Index = "default"
	case len(p.Indexes) > 0:
		p.Index = p.Indexes[0]
	}
	return nil
}

// finderFor offers sorts on an index's numbers and dates, and facets on the fields that look like
// categories in its first documents. A filter that the URL already has is obeyed on any field.
func finderFor(ctx context.Context, snapshot *lucandra.Snapshot, parameters url.Values) (*Finder, error) {
	sample, err := snapshot.Run(ctx, &search.Request{Limit: sampledDocs, SkipTotal: true})
	if err != nil {
		return nil, err
	}
	finder := newFinder()
	for _, field := range snapshot.Schema().Fields() {
		ordered := field.Kinds.Has(schema.KindNumber) || field.Kinds.Has(schema.KindDate)
		if ordered && len(finder.Sorts) < 2*maxSortFields {
			finder.Sorts = append(finder.Sorts,
				Sort{field.Name + ":desc", field.Name + " ↓", []search.SortField{{Field: field.Name, Descending: true}}},
				Sort{field.Name + ":asc", field.Name + " ↑", []search.SortField{{Field: field.Name}}})
		}
		facet := Facet{Field: field.Name, Parameter: "f." + field.Name, Label: field.Name}
		offered := len(finder.Facets) < maxFacets && !ordered && field.Type != schema.Stored && !preview.IsTitle(field.Name)
		if parameters.Has(facet.Parameter) || offered && isCategory(sample.Hits, field.Name) {
			finder.Facets = append(finder.Facets, facet)
		}
	}
	return finder, nil
}

// isCategory reports whether a field's values are short and at least a quarter of them are repeats.
func isCategory(sample []search.Hit, field string) bool {
	values, distinct := 0, map[string]bool{}
	for _, hit := range sample {
		for _, value := range preview.Values(hit.Source, field) {
			if len(value) > maxFacetLength {
				return false
			}
			values++
			distinct[value] = true
		}
	}
	return values > 0 && 4*len(distinct) <= 3*values
}
