// Package search runs queries on a snapshot of an index: scoring, sorting, facets and highlights.
//
// A query is compiled once into a plan, which knows fields, terms and weights. For each segment the
// plan is bound to a tree of matchers, which work on whole lists and bitmaps of documents and never
// on one at a time. What the segments find is then merged.
package search

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/lucandra/lucandra/analysis"
	"github.com/lucandra/lucandra/codec"
	"github.com/lucandra/lucandra/index"
	"github.com/lucandra/lucandra/internal/kernel"
	"github.com/lucandra/lucandra/internal/segment"
	"github.com/lucandra/lucandra/query"
	"github.com/lucandra/lucandra/schema"
)

// Searcher searches one snapshot. It is safe for concurrent use.
type Searcher struct {
	reader   *index.Reader
	segments []*index.Segment
	fields   *catalog
	codecs   *codec.Registry
}

// New returns a searcher of a snapshot. Hits are decoded with codecs, which may be nil.
func New(r *index.Reader, codecs *codec.Registry) *Searcher {
	fields := r.Memo(func() any { return newCatalog(r) }).(*catalog)
	return &Searcher{r, r.Segments(), fields, codecs}
}

// execution is the state of one search. Executions are pooled, so that a search allocates little
// but its result.
type execution struct {
	*Searcher
	ctx   context.Context
	fetch segment.Fetch
	now   time.Time
	// err is the first failure. Work that meets it gives up with any result.
	err      error
	defaults []string
	unknown  []UnknownField
	tokens   analysis.Tokens
	top      topScores

	// The segment being searched:
	number  int
	docs    int
	live    kernel.Bitmap // nil if every document is visible
	visible int

	memory
	mapper       *schema.Mapper
	mapperSchema *schema.Schema
}

var executions = sync.Pool{New: func() any { return new(execution) }}

func (s *Searcher) begin(ctx context.Context, defaultFields []string) *execution {
	x := executions.Get().(*execution)
	x.Searcher, x.ctx, x.now, x.defaults = s, ctx, s.reader.Now(), defaultFields
	x.fetch.Reset(ctx, s.reader.Source())
	return x
}

// end returns the execution's error.
func (x *execution) end() error {
	err := x.err
	x.Searcher, x.ctx, x.err, x.defaults, x.unknown, x.live = nil, nil, nil, nil, nil, nil
	x.fetch.Reset(context.Background(), nil)
	if x.recycle() {
		executions.Put(x)
	}
	return err
}

// ok records an error, and reports whether the search goes on.
func (x *execution) ok(err error) bool {
	if err != nil && x.err == nil {
		x.err = err
	}
	return x.err == nil
}

func (x *execution) running() bool { return x.ok(x.ctx.Err()) }

func (x *execution) refuse(format string, args ...any) {
	x.ok(fmt.Errorf("%w: %w", ErrBadRequest, fmt.Errorf(format, args...)))
}

// enter makes a segment the current one, and reports whether it has anything to search.
func (x *execution) enter(number int) bool {
	x.leaveSegment()
	s := x.segments[number]
	live, visible, err := s.Visible(&x.fetch, x.now)
	x.number, x.docs, x.live, x.visible = number, s.Docs(), live, visible
	return x.ok(err) && x.running() && visible > 0
}

// epoch lets a search be timed with the monotonic clock alone.
var epoch = time.Now()

// Search answers a request.
func (s *Searcher) Search(ctx context.Context, req *Request) (*Result, error) {
	start := time.Since(epoch)
	x := s.begin(ctx, req.DefaultFields)
	result := &Result{}
	x.search(req, result)
	cost := x.fetch.Cost
	result.UnknownFields = x.unknown
	if err := x.end(); err != nil {
		return nil, err
	}
	result.Cost = Cost{time.Since(epoch) - start, cost.Rows, cost.Bytes, cost.RoundTrips, cost.CacheHits}
	return result, nil
}

func (x *execution) search(req *Request, result *Result) {
	if req.Limit < 0 || req.Offset < 0 || req.Limit > MaxWindow-req.Offset {
		x.refuse("offset and limit must not be negative, nor add up to more than %d; use a cursor to go further", MaxWindow)
		return
	}
	order := x.newOrder(req)
	scoring := req.Limit > 0 && order.scored
	counting := !req.SkipTotal || req.Suggest
	p := x.prepare(req.Query, purpose{scoring, counting, len(req.Facets) > 0 || req.Limit > 0 && len(order.keys) > 0})
	facets := x.newFacets(req.Facets)
	x.resume(req, p, &order)

	for number := range x.segments {
		if !x.enter(number) {
			continue
		}
		if req.Limit == 0 && len(facets) == 0 {
			result.Total += x.count(p)
			continue
		}
		m := x.bind(p, scoring)
		if m == nil || x.err != nil {
			continue
		}
		if len(facets) > 0 {
			matches := x.visibleMatches(m, true)
			count := matches.count()
			result.Total += count
			for i := range facets {
				facets[i].collect(x, matches, count)
			}
		} else if counting {
			result.Total += x.countVisible(m)
		}
		if req.Limit > 0 {
			order.collect(x, m)
		}
	}
	if order.mergeSegments(x); !x.running() {
		return
	}

	more := order.hits(x, req, result)
	if len(facets) > 0 {
		result.Facets = make([]FacetResult, len(facets))
		for i := range facets {
			result.Facets[i] = facets[i].finish(x)
		}
	}
	x.describe(req, p, result.Hits)
	if more {
		result.Next = x.cursor(&order, &result.Hits[len(result.Hits)-1])
	}
	if req.Suggest && result.Total == 0 {
		result.Suggestion = x.suggest(req.Query)
	}
	if req.SkipTotal {
		result.Total = -1
	}
}

// count returns the number of matches in the current segment.
func (x *execution) count(p *plan) int {
	if p = p.matching(); p.op == opTerm && x.live == nil {
		if t := p.term.found[x.number]; t != nil {
			return t.DocFreq()
		}
		return 0
	}
	if m := x.bind(p, false); m != nil && x.err == nil {
		return x.countVisible(m)
	}
	return 0
}

// Matches yields the visible documents that match a query, in ascending order and in batches. The
// numbers count within the segment, and are valid during the call.
func (s *Searcher) Matches(ctx context.Context, q query.Query, defaultFields []string, yield func(seg *index.Segment, docs []uint32) error) error {
	x := s.begin(ctx, defaultFields)
	p := x.prepare(q, purpose{listing: true})
	for number, seg := range s.segments {
		if !x.enter(number) {
			continue
		}
		if m := x.bind(p, false); m != nil && x.err == nil {
			ascending := docSet{bits: x.bitmapOf(x.visibleMatches(m, false))}
			x.eachBatch(ascending, func(docs []uint32) bool { return x.running() && x.ok(yield(seg, docs)) })
		}
	}
	return x.end()
}

// UnknownFields returns the fields of a query that Result.UnknownFields would list.
func (s *Searcher) UnknownFields(q query.Query) []UnknownField {
	var unknown []UnknownField
	for _, name := range query.Fields(q) {
		if s.fields.isUnknown(s.fields.byName[name]) && len(s.fields.nested(name)) == 0 {
			unknown = append(unknown, s.fields.unknown(name))
		}
	}
	return unknown
}
