package lucandra

import (
	"context"
	"time"

	"github.com/lucandra/lucandra/index"
	"github.com/lucandra/lucandra/query"
	"github.com/lucandra/lucandra/search"
)

// DefaultLimit is how many hits Search returns unless it is told otherwise.
const DefaultLimit = 10

// SearchOption qualifies a Search. Run takes a Request, which can say more.
type SearchOption func(*searchOptions)

type searchOptions struct {
	Request
	plain bool
}

// Limit sets the most hits to return. With 0 the search only counts.
func Limit(hits int) SearchOption { return func(o *searchOptions) { o.Limit = hits } }

// After continues from Result.Next of the same search.
func After(cursor string) SearchOption { return func(o *searchOptions) { o.After = cursor } }

// SortBy adds an ascending sort key.
func SortBy(field string) SearchOption {
	return func(o *searchOptions) { o.Sort = append(o.Sort, search.SortField{Field: field}) }
}

// SortByDescending adds a descending sort key.
func SortByDescending(field string) SearchOption {
	return func(o *searchOptions) { o.Sort = append(o.Sort, search.SortField{Field: field, Descending: true}) }
}

// Facet counts the most frequent values of a field over all the matches.
func Facet(field string) SearchOption {
	return func(o *searchOptions) { o.Facets = append(o.Facets, search.Facet{Field: field}) }
}

// Highlight asks for marked snippets of these fields, or of all that the query searches.
func Highlight(fields ...string) SearchOption {
	return func(o *searchOptions) { o.Highlight = &search.Highlight{Fields: fields} }
}

// DefaultFields names the fields that a bare word searches, instead of all text fields.
func DefaultFields(fields ...string) SearchOption {
	return func(o *searchOptions) { o.DefaultFields = fields }
}

// Plain reads the text as a search box does: what is not valid syntax is searched as words.
func Plain() SearchOption { return func(o *searchOptions) { o.plain = true } }

// Search runs a query in Lucene's syntax. It returns the best hits with their documents, and the total.
func (ix *Index) Search(ctx context.Context, text string, options ...SearchOption) (*Result, error) {
	return ix.read(ctx, func(s *Snapshot) (*Result, error) { return s.Search(ctx, text, options...) })
}

// Run runs a search on the index as it is now.
func (ix *Index) Run(ctx context.Context, request *Request) (*Result, error) {
	return ix.read(ctx, func(s *Snapshot) (*Result, error) { return s.Run(ctx, request) })
}

func (ix *Index) read(ctx context.Context, run func(*Snapshot) (*Result, error)) (result *Result, err error) {
	began := time.Now()
	cost, err := ix.index.Read(ctx, func(r *index.Reader) (err error) {
		result, err = run(ix.snapshot(r))
		return err
	})
	if err != nil {
		return nil, err
	}
	result.Cost.Time = time.Since(began)
	result.Cost.Rows += cost.Rows
	result.Cost.Bytes += cost.Bytes
	result.Cost.RoundTrips += cost.RoundTrips
	result.Cost.CacheHits += cost.CacheHits
	return result, nil
}

// Get returns the document with the id, or ErrNotFound.
func (ix *Index) Get(ctx context.Context, id string) (doc Document, err error) {
	_, err = ix.index.Read(ctx, func(r *index.Reader) (err error) {
		doc, err = r.Get(ctx, id)
		return err
	})
	return doc, err
}

func (s *Snapshot) request(text string, options []SearchOption) (request *Request, err error) {
	o := searchOptions{Request: Request{Limit: DefaultLimit}}
	for _, option := range options {
		option(&o)
	}
	if o.plain {
		o.Query = query.PlainWith(text, s.HasField)
	} else {
		o.Query, err = query.Parse(text)
	}
	return &o.Request, err
}
