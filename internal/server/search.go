package server

import (
	"cmp"
	"context"
	"maps"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/internal/server/dsl"
	"github.com/lucandra/lucandra/internal/server/wire"
	"github.com/lucandra/lucandra/query"
	"github.com/lucandra/lucandra/search"
)

func (c *call) search(ctx context.Context) error {
	if keepAlive := c.parameter("scroll"); keepAlive.Present() {
		keepAlive.Duration()
		return c.scrollPage(ctx, scrollState{Index: c.index, Body: c.body, Parameters: c.parameters, Now: c.started})
	}
	c.out.Object()
	err := c.searchOne(ctx, c.index, c.reader.Body(c.body))
	c.out.EndObject()
	return err
}

// searchOne adds the result of one search to an open object.
func (c *call) searchOne(ctx context.Context, index string, body wire.Value) error {
	snapshot, err := c.snapshot(ctx, index)
	if err != nil {
		return err
	}
	s := dsl.Scope{Schema: snapshot.Schema(), Now: c.started}.Search(body, c.parameter)
	if err := c.reader.Err(); err != nil {
		return err
	}
	result, err := c.runSearch(ctx, snapshot, s)
	if err != nil {
		return err
	}
	c.took()
	return s.Write(&c.out, index, result)
}

// runSearch repeats the search for each further size of snippet, as a request has only one.
func (c *call) runSearch(ctx context.Context, snapshot *lucandra.Snapshot, s *dsl.Search) (*search.Result, error) {
	if s.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, s.Timeout)
		defer cancel()
	}
	highlights := s.Highlights()
	if len(highlights) > 0 {
		s.Request.Highlight, highlights = highlights[0], highlights[1:]
	}
	result, err := c.run(ctx, snapshot, &s.Request)
	if err != nil {
		return nil, err
	}
	for _, highlight := range highlights {
		again := s.Request
		again.Highlight, again.Facets, again.Explain, again.SkipTotal = highlight, nil, false, true
		more, err := c.run(ctx, snapshot, &again)
		if err != nil {
			return nil, err
		}
		addHighlights(result.Hits, more.Hits)
	}
	return result, nil
}

func addHighlights(hits, from []search.Hit) {
	byID := make(map[string]map[string][]search.Snippet, len(from))
	for _, hit := range from {
		byID[hit.ID] = hit.Highlights
	}
	for _, hit := range hits {
		if hit.Highlights == nil {
			hit.Highlights = map[string][]search.Snippet{}
		}
		maps.Copy(hit.Highlights, byID[hit.ID])
	}
}

func (c *call) run(ctx context.Context, snapshot *lucandra.Snapshot, request *search.Request) (*search.Result, error) {
	if err := c.searching.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer c.searching.Release(1)
	result, err := snapshot.Run(ctx, request)
	if err != nil {
		return nil, err
	}
	c.metrics.addCost(result.Cost)
	size := 0
	for _, hit := range result.Hits {
		size += len(hit.Source)
	}
	return result, c.reserve(2 * size)
}

// selection reads a request whose body can hold only a query.
func (c *call) selection(scope dsl.Scope) query.Query {
	body := c.reader.Body(c.body)
	inBody := body.Absent()
	for m := range body.Members() {
		if inBody = m; m.Name() != "query" {
			m.Refuse()
		}
	}
	return scope.Selection(inBody, c.parameter)
}

func (c *call) count(ctx context.Context) error {
	snapshot, err := c.snapshot(ctx, c.index)
	if err != nil {
		return err
	}
	q := c.selection(dsl.Scope{Schema: snapshot.Schema(), Now: c.started})
	if err := c.reader.Err(); err != nil {
		return err
	}
	result, err := c.run(ctx, snapshot, &search.Request{Query: q})
	if err != nil {
		return err
	}
	c.out.Object().Key("count").Int(result.Total).Literal(dsl.Shards).EndObject()
	return nil
}

// multiSearch gives each search its own status. Together they have the time limit of one.
func (c *call) multiSearch(ctx context.Context) error {
	searches, err := c.readSearches()
	if err != nil {
		return err
	}
	c.out.Object().Key("responses").List()
	for _, s := range searches {
		start := len(c.out.Object().Bytes)
		c.reader = wire.Reader{}
		if err := c.searchOne(ctx, s.index, c.reader.Body(s.body)); err != nil {
			c.out.Bytes = c.out.Bytes[:start]
			explain(err).Write(&c.out)
		} else {
			c.out.Literal(`"status":200`)
		}
		c.out.EndObject()
	}
	c.out.EndList()
	c.took()
	c.out.EndObject()
	return nil
}

type headedSearch struct {
	index string
	body  []byte
}

func (c *call) readSearches() (searches []headedSearch, err error) {
	body, index := lines{rest: c.body}, cmp.Or(c.parameter("index").Text(), c.index)
	for header, ok := body.next(); ok; header, ok = body.next() {
		s := headedSearch{index: index}
		for m := range c.reader.Line(header).Members() {
			if m.Name() != "index" {
				m.Refuse()
			} else if names := m.Texts(); len(names) == 1 {
				s.index = names[0]
			} else {
				m.Failf("must name one index")
			}
		}
		if err := c.reader.Err(); err != nil {
			return nil, body.place(err)
		}
		if s.body, _ = body.next(); len(s.body) > 0 {
			searches = append(searches, s)
		} else if len(header) > 0 {
			return nil, body.place(wire.Invalid("a header needs its search on the next line"))
		}
		if len(searches) > maxSearches {
			break
		}
	}
	if len(searches) == 0 || len(searches) > maxSearches {
		return nil, wire.Invalid("[_msearch] takes from 1 to %d searches, each a line of header and a line of body", maxSearches)
	}
	return searches, nil
}
