package search

import (
	"context"
	"fmt"
	"sort"
)

// Load reads the documents of hits that were found on this snapshot with SkipDocuments.
func (s *Searcher) Load(ctx context.Context, hits []Hit) error {
	x := s.begin(ctx, nil)
	x.load(hits)
	return x.end()
}

// locate returns the number of a hit's segment, and the hit's number within it.
func (s *Searcher) locate(hit *Hit) (number int, doc uint32) {
	number = sort.Search(len(s.segments), func(i int) bool { return s.segments[i].Base > hit.Doc }) - 1
	return number, hit.Doc - s.segments[number].Base
}

// load reads the hits' documents in one round trip.
func (x *execution) load(hits []Hit) {
	if len(hits) > 0 && len(x.segments) == 0 {
		x.ok(fmt.Errorf("%w: the hits are from another snapshot", ErrBadRequest))
		return
	}
	for i := range hits {
		number, doc := x.locate(&hits[i])
		x.segments[number].WantDocument(&x.fetch, doc)
	}
	stored := make([]Stored, len(hits))
	for i := range hits {
		number, doc := x.locate(&hits[i])
		document, err := x.segments[number].Document(&x.fetch, doc)
		if !x.ok(err) {
			return
		}
		stored[i] = Stored{ID: document.ID, Source: document.Source, codecs: x.codecs}
		hits[i].Stored = &stored[i]
	}
}

// describe adds what the request asks to know of each hit.
func (x *execution) describe(req *Request, p *plan, hits []Hit) {
	if len(hits) == 0 || req.SkipDocuments && req.Highlight == nil && !req.Explain {
		return
	}
	if x.load(hits); req.Highlight != nil && x.err == nil {
		x.highlight(p, req.Highlight, hits)
	}
	if req.Explain && x.err == nil {
		x.explainHits(x.prepare(req.Query, purpose{scoring: true, listing: true}), hits)
	}
}
