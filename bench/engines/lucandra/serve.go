package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"time"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/query"
	"github.com/lucandra/lucandra/search"
)

var (
	body     = []string{"body"}
	requests = map[string]lucandra.Request{
		"top10":  {DefaultFields: body, Limit: 10, SkipTotal: true, SkipDocuments: true},
		"top100": {DefaultFields: body, Limit: 100, SkipTotal: true, SkipDocuments: true},
		"count":  {DefaultFields: body},
		"sorted": {DefaultFields: body, Limit: 10, SkipTotal: true, SkipDocuments: true, Sort: []search.SortField{{Field: "n"}}},
		"facet":  {DefaultFields: body, Facets: []search.Facet{{Field: "source", Size: search.MaxBuckets}}},
		"page":   {DefaultFields: body, Limit: 10, Highlight: &search.Highlight{Fields: body, Count: 1}},
	}
	unsupported = map[string]any{"unsupported": true}
)

type server struct {
	ix       *lucandra.Index
	snapshot *lucandra.Snapshot
	// Remembered, as the peers do, so that reading documents does not evict the CPU's caches between queries.
	ids map[uint32]string
}

func serve(ctx context.Context, ix *lucandra.Index, in io.Reader, out io.Writer) error {
	snapshot, err := ix.Snapshot(ctx)
	if err != nil {
		return err
	}
	s := server{ix, snapshot, map[uint32]string{}}
	lines, replies := bufio.NewScanner(in), json.NewEncoder(out)
	for lines.Scan() {
		var asked struct{ Op, Q string }
		if err := json.Unmarshal(lines.Bytes(), &asked); err != nil {
			return err
		}
		reply, err := s.answer(ctx, asked.Op, asked.Q)
		if err == nil {
			err = replies.Encode(reply)
		}
		if err != nil {
			return err
		}
	}
	return lines.Err()
}

func (s *server) answer(ctx context.Context, op, text string) (map[string]any, error) {
	request, known := requests[op]
	if !known {
		return unsupported, nil
	}
	run := s.snapshot.Run
	if op == "page" {
		run = s.ix.Run
	}
	start := time.Now()
	var result *lucandra.Result
	var err error
	if request.Query, err = query.Parse(text); err == nil {
		result, err = run(ctx, &request)
	}
	elapsed := time.Since(start)
	if syntax := new(query.SyntaxError); errors.As(err, &syntax) || errors.Is(err, search.ErrBadRequest) {
		return unsupported, nil
	} else if err != nil {
		return nil, err
	}

	reply := map[string]any{"ns": elapsed.Nanoseconds(), "count": result.Total}
	if op == "facet" {
		counts := map[string]int{}
		for _, bucket := range result.Facets[0].Buckets {
			counts[bucket.Value.(string)] = bucket.Count
		}
		reply["facets"] = counts
	}
	hits, snippets := make([][2]any, len(result.Hits)), 0
	for i, hit := range result.Hits {
		if hit.Stored != nil {
			s.ids[hit.Doc], snippets = hit.ID, snippets+len(hit.Highlights["body"])
		} else if s.ids[hit.Doc] == "" {
			if err := s.snapshot.Load(ctx, result.Hits[i:i+1]); err != nil {
				return nil, err
			}
			s.ids[hit.Doc] = result.Hits[i].ID
		}
		if hits[i] = [2]any{s.ids[hit.Doc], hit.Score}; op == "sorted" {
			hits[i][1] = hit.SortValues[0]
		}
	}
	reply["hits"], reply["snippets"] = hits, snippets
	return reply, nil
}
