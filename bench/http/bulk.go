package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"os"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/lucandra/lucandra/schema"
)

const bulkSize = 5_000_000

// timeLoads returns the best times of loading the corpus each way. It leaves the command's index.
func (s *settings) timeLoads(ctx context.Context, corpus []byte) (byCommand, byBulk time.Duration, err error) {
	bodies, documents, err := bulkBodies(corpus)
	if err != nil {
		return 0, 0, err
	}
	byCommand, byBulk = math.MaxInt64, math.MaxInt64
	for range s.rounds {
		s.drop(ctx, s.index)
		took, err := s.timeBulk(ctx, bodies, documents)
		if err != nil {
			return 0, 0, err
		}
		start := time.Now()
		if err := s.command(ctx, s.index, "index", s.corpus); err != nil {
			return 0, 0, err
		}
		byCommand, byBulk = min(byCommand, time.Since(start)), min(byBulk, took)
	}
	return byCommand, byBulk, nil
}

func bulkBodies(corpus []byte) (bodies [][]byte, documents int, err error) {
	var body []byte
	ids := map[string]bool{}
	for line := range bytes.Lines(corpus) {
		id, ok := schema.Member(line, "id")
		if !ok {
			return nil, 0, fmt.Errorf("a line of the corpus has no id: %.100s", line)
		}
		if ids[string(id)] = true; len(body)+len(line) > bulkSize {
			bodies, body = append(bodies, body), nil
		}
		body = fmt.Appendf(body, "{\"index\":{\"_id\":%s}}\n%s", id, line)
	}
	return append(bodies, body), len(ids), nil
}

// timeBulk runs until the last request is answered, when every document is stored and searchable.
func (s *settings) timeBulk(ctx context.Context, bodies [][]byte, documents int) (took time.Duration, err error) {
	server, err := s.serve(ctx)
	if err != nil {
		return 0, err
	}
	index := s.index + "-bulk"
	defer s.drop(ctx, index)
	defer func() { err = errors.Join(err, server.stop(os.Interrupt)) }()

	var senders errgroup.Group
	senders.SetLimit(s.senders)
	start := time.Now()
	for _, body := range bodies {
		senders.Go(func() error {
			_, err := server.expect(ctx, http.MethodPost, "/"+index+"/_bulk", body, `{"errors":false`)
			return err
		})
	}
	if err := senders.Wait(); err != nil {
		return 0, err
	}
	took = time.Since(start)
	_, err = server.expect(ctx, http.MethodGet, "/"+index+"/_count", nil, fmt.Sprintf(`"count":%d,`, documents))
	return took, err
}
