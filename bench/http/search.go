package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/internal/server"
	"github.com/lucandra/lucandra/query"
	"github.com/lucandra/lucandra/schema"
)

const distinctQueries = 200

// bareHandler is the least that a handler can do: it has no routes, limits or JSON to read, and
// copies the documents out as they are.
func bareHandler(ix *lucandra.Index) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		q := query.Match{Field: "body", Text: r.URL.Query().Get("q"), Join: query.AllWords}
		result, err := ix.Run(r.Context(), &lucandra.Request{Query: q, Limit: 10})
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		body := fmt.Appendf(make([]byte, 0, 4096), `{"total":{"value":%d},"hits":[`, result.Total)
		for _, hit := range result.Hits {
			body = schema.AppendQuoted(append(body, '['), []byte(hit.ID))
			body = strconv.AppendFloat(append(body, ','), float64(hit.Score), 'g', -1, 32)
			body = append(append(append(body, ','), hit.Source...), "],"...)
		}
		body = append(bytes.TrimSuffix(body, []byte(",")), "]}"...)
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Length", strconv.Itoa(len(body)))
		_, _ = w.Write(body) // The client reports a short answer.
	}
}

// searcher sends prepared requests on one connection, so that little of the time is the client's.
type searcher struct {
	net.Conn
	answers  *bufio.Reader
	requests [][]byte
	answer   bytes.Buffer
	passes   []time.Duration
}

// pass times all the requests, and returns the sum of their totals.
func (s *searcher) pass(checkTotals bool) (matches int, err error) {
	start := time.Now()
	for _, request := range s.requests {
		if _, err := s.Write(request); err != nil {
			return 0, err
		}
		response, err := http.ReadResponse(s.answers, nil)
		if err != nil {
			return 0, err
		}
		s.answer.Reset()
		_, err = io.Copy(&s.answer, response.Body)
		if err := errors.Join(err, response.Body.Close()); err != nil || response.StatusCode != http.StatusOK {
			return 0, errors.Join(fmt.Errorf("a search answered %s: %.500s", response.Status, &s.answer), err)
		}
		if checkTotals {
			var total int
			_, after, _ := strings.Cut(s.answer.String(), `"total":{"value":`)
			if _, err := fmt.Sscanf(after, "%d", &total); err != nil {
				return 0, err
			}
			matches += total
		}
	}
	s.passes = append(s.passes, time.Since(start))
	return matches, nil
}

// median returns the mean time of a search in the median pass.
func (s *searcher) median() time.Duration {
	slices.Sort(s.passes)
	return s.passes[len(s.passes)/2] / time.Duration(len(s.requests))
}

// timeSearches alternates between the two handlers, which share one database and its cache.
func (s *settings) timeSearches(ctx context.Context, corpus []byte) (bare, served time.Duration, err error) {
	db, err := lucandra.Open(ctx, s.store)
	if err != nil {
		return 0, 0, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	var both [2]searcher
	for i, handler := range []http.Handler{bareHandler(db.Index(s.index)), server.New(db, server.Options{})} {
		listener := httptest.NewServer(handler)
		defer listener.Close()
		if both[i].Conn, err = net.Dial("tcp", listener.Listener.Addr().String()); err != nil {
			return 0, 0, err
		}
		defer both[i].Close()
		both[i].answers = bufio.NewReader(both[i].Conn)
	}
	for _, text := range drawQueries(corpus) {
		body := fmt.Appendf(nil, `{"query":{"match":{"body":{"query":%s,"operator":"and"}}}}`, schema.AppendQuoted(nil, []byte(text)))
		both[0].requests = append(both[0].requests, fmt.Appendf(nil, "GET /?q=%s HTTP/1.1\r\nHost: localhost\r\n\r\n", url.QueryEscape(text)))
		both[1].requests = append(both[1].requests, fmt.Appendf(nil,
			"POST /%s/_search HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", s.index, len(body), body))
	}
	for pass := range 2 + s.searches/distinctQueries {
		var matches [2]int
		for i := range both {
			if matches[i], err = both[i].pass(pass == 0); err != nil {
				return 0, 0, err
			}
			if pass == 0 {
				both[i].passes = nil // It filled the cache.
			}
		}
		if pass == 0 && (matches[0] != matches[1] || matches[0] == 0) {
			return 0, 0, fmt.Errorf("the handlers found %d and %d matches", matches[0], matches[1])
		}
	}
	return both[0].median(), both[1].median(), ctx.Err()
}

// drawQueries takes one to three words from each of some documents' bodies.
func drawQueries(corpus []byte) (queries []string) {
	lines, random := slices.Collect(bytes.Lines(corpus)), rand.New(rand.NewPCG(1, 1))
	for range distinctQueries {
		var document struct{ Body string }
		_ = json.Unmarshal(lines[random.IntN(len(lines))], &document) // It has been indexed, so it is JSON.
		words := strings.Fields(document.Body)
		random.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
		queries = append(queries, strings.Join(words[:min(len(words), 1+random.IntN(3))], " "))
	}
	return queries
}
