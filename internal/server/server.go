// Package server answers Elasticsearch's HTTP API from a database. It keeps nothing between
// requests, so any number of servers can share one store.
package server

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/internal/server/wire"
	"github.com/lucandra/lucandra/internal/web"
)

// The defaults of Options.
const (
	DefaultTimeout     = 30 * time.Second
	DefaultMaxRequests = 1024
	DefaultMaxMemory   = 512 << 20
)

// Options adjust a server. The zero value suits one that listens on loopback.
type Options struct {
	// With either key set, every request needs one of them. ReadKey cannot change anything.
	APIKey, ReadKey string
	// Timeout is the longest that a request which only reads may take.
	Timeout time.Duration
	// MaxRequests and MaxMemory bound the requests in progress and the bytes of their bodies and
	// answers. A request that would pass either is answered 429.
	MaxRequests int
	MaxMemory   int64
	// Version is the program's own, for the root endpoint.
	Version string
	Logger  *slog.Logger
}

type server struct {
	Options
	db      *lucandra.DB
	keys    keys
	page    http.Handler
	metrics *meters
	updates turns

	requests, memory atomic.Int64
	// searching lets a few searches run and queues the rest, because each takes working memory.
	searching *semaphore.Weighted
}

// New returns the handler of the API, the search page and the metrics.
func New(db *lucandra.DB, options Options) http.Handler {
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	options.MaxRequests = cmp.Or(options.MaxRequests, DefaultMaxRequests)
	options.MaxMemory = cmp.Or(options.MaxMemory, DefaultMaxMemory)
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	s := &server{
		Options:   options,
		db:        db,
		keys:      newKeys(options.APIKey, options.ReadKey),
		updates:   turns{queues: map[documentKey]*queue{}},
		page:      web.SearchPage(db),
		searching: semaphore.NewWeighted(int64(max(64, 8*runtime.GOMAXPROCS(0)))),
	}
	s.metrics = newMeters(s)
	refuse := func(w http.ResponseWriter, r *http.Request, message string) {
		s.serve(w, r, func(*call) error { return wire.Errorf(http.StatusForbidden, "security_exception", "%s", message) })
	}
	guard := web.Guard{AnyHost: s.keys.required(), Refuse: refuse}
	return guard.Wrap(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, (*call).dispatch) }))
}

func (s *server) serve(w http.ResponseWriter, r *http.Request, handle func(*call) error) {
	c := newCall(s, w, r)
	defer c.release()
	err := handle(c)
	if err != nil {
		failure := explain(err)
		c.status, c.out.Bytes, c.contentType = failure.Status, c.out.Bytes[:0], nil
		failure.Write(c.out.Object())
		c.out.EndObject()
	}
	if len(c.out.Bytes) <= smallAnswer {
		c.leave() // The client may send its next request as soon as it has this answer.
	}
	if err != nil {
		c.drain()
	}
	if !c.sent {
		c.send()
	}
	s.metrics.observe(c)
	c.log(err)
}

// dispatch takes a request through the checks that every endpoint shares, cheapest first.
func (c *call) dispatch() error {
	mayWrite, err := c.keys.check(c.request)
	if err != nil {
		return err
	}
	if c.route, c.index, c.id, err = findRoute(c.request); err != nil {
		return err
	}
	if c.route.writes && !mayWrite {
		return wire.Errorf(http.StatusForbidden, "security_exception", "this key can only read, and [%s] writes", c.route.name)
	}
	if c.admitted = true; c.requests.Add(1) > int64(c.MaxRequests) && c.route.name != metricsRoute {
		return tooBusy("%d requests", c.MaxRequests)
	}
	if err := c.readParameters(); err != nil {
		return err
	}
	if err := c.readBody(); err != nil {
		return err
	}
	limit := c.Timeout
	if c.route.writes {
		limit = writeTimeout
	}
	limit = min(limit, cmp.Or(c.parameter("timeout").Duration(), limit))
	if err := c.reader.Err(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(c.request.Context(), limit)
	defer cancel()
	return c.route.handle(c, ctx)
}
