package server

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"io"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lucandra/lucandra/store"
	"github.com/lucandra/lucandra/store/memory"
)

func TestOtherSitesAreKeptOut(t *testing.T) {
	c := startWithBooks(t)
	c.do("GET /books/_search", "", "Host", "rebound.example").fails(403, "rebound.example")
	c.do("DELETE /books", "", "Origin", "https://other.example").fails(403, "another site")
	c.do("POST /books/_doc", "{}", "Sec-Fetch-Site", "cross-site").fails(403, "another site")
	c.do("POST /books/_doc", "{}", "Content-Type", "text/plain").fails(406, "[text/plain]")
	c.do("GET /books/_search", "", "Host", "localhost:9200").finds("abcd")
}

func TestKeysGuardEveryEndpoint(t *testing.T) {
	c := start(t, Options{APIKey: "writer-secret", ReadKey: "reader-secret"})
	c.do("PUT /docs/_doc/a", "{}", "Authorization", "ApiKey writer-secret", "Host", "search.example").is(201, "")
	for _, route := range routes {
		for _, pattern := range route.paths {
			line := route.methods[0] + " /" + strings.NewReplacer("{index}", "docs", "{id}", "a").Replace(strings.Join(pattern, "/"))
			c.do(line, "{}").fails(401, "needs a key")
			c.do(line, "", "Authorization", "ApiKey writer-secre").fails(401, "not one of")
			// Whatever a reader is let through to, the index must come out unchanged.
			for _, method := range route.methods {
				line := method + strings.TrimPrefix(line, route.methods[0])
				if got := c.do(line, `{"query":{"match_all":{}}}`, "Authorization", "ApiKey reader-secret"); (got.status == 403) != route.writes {
					t.Errorf("%s with the read-only key gave %d", line, got.status)
				}
			}
		}
	}
	c.do("GET /docs/_search", "", "Authorization", "Bearer reader-secret").is(200, `{"hits":{"hits":[{"_id":"a"}]}}`).has(`"_source":{}`)

	if got := c.do("GET /", "", "Accept", "text/html").is(401, ""); !strings.HasPrefix(got.header.Get("WWW-Authenticate"), "Basic") {
		t.Errorf("a browser is not asked for the key: %v", got.header)
	}
	password := "Basic " + base64.StdEncoding.EncodeToString([]byte("anyone:reader-secret"))
	c.do("GET /?index=docs", "", "Accept", "text/html", "Authorization", password).is(200, "").has("<form")

	onlyReads := start(t, Options{ReadKey: "reader-secret"})
	onlyReads.do("PUT /docs", "", "Authorization", "ApiKey ").fails(401, "needs a key")
}

func TestBodiesAreBounded(t *testing.T) {
	c := startWithBooks(t)
	zipped := func(text string) string {
		var out bytes.Buffer
		w := gzip.NewWriter(&out)
		_, _ = io.WriteString(w, text)
		_ = w.Close()
		return out.String()
	}
	const search = "POST /books/_search"
	fits := `{"size":1}` + strings.Repeat(" ", maxQueryBody-10)
	c.do(search, fits).finds("a")
	c.do(search, fits+" ").fails(413, "8 MiB")
	c.stream(search, io.MultiReader(strings.NewReader(fits)), "chunked").finds("a")
	c.stream(search, io.MultiReader(strings.NewReader(fits+" ")), "chunked and too long").fails(413, "8 MiB")
	c.do(search, zipped(fits), "Content-Encoding", "gzip").finds("a")
	c.do(search, zipped(fits+fits), "Content-Encoding", "gzip").fails(413, "8 MiB")
	c.do(search, zipped(fits)[:2000], "Content-Encoding", "gzip").fails(400, "to its end")
	c.do(search, "{}", "Content-Encoding", "br").fails(400, "[br]")
	c.do("PUT /books/_doc/z", strings.Repeat(`{"a":`, 100)+"1"+strings.Repeat("}", 100)).fails(400, "64")
}

// stalled is a store whose reads of manifests wait, once it is told to stall.
type stalled struct {
	store.Store
	stalling         atomic.Bool
	waiting, release chan struct{}
}

func newStalled() *stalled {
	return &stalled{Store: memory.New(), waiting: make(chan struct{}, 100), release: make(chan struct{})}
}

func (s *stalled) Manifest(ctx context.Context, index string) (store.Manifest, error) {
	if s.stalling.Load() {
		s.waiting <- struct{}{}
		select {
		case <-s.release:
		case <-ctx.Done():
			return store.Manifest{}, ctx.Err()
		}
	}
	return s.Store.Manifest(ctx, index)
}

func TestPastItsCapacityTheServerAnswers429(t *testing.T) {
	padded := "{}" + strings.Repeat(" ", 3<<20)
	for limit, options := range map[string]Options{"1 requests": {MaxRequests: 1}, "4 MiB": {MaxMemory: 4 << 20}} {
		slow := newStalled()
		c := startOn(t, slow, options)
		c.load("docs", `{}`)
		slow.stalling.Store(true)
		var first sync.WaitGroup
		first.Go(func() { c.do("POST /docs/_search", padded).finds("a") })
		<-slow.waiting
		c.do("PUT /docs/_doc/b", padded).fails(429, limit)
		c.do("GET /metrics", "").has(`lucandra_http_requests_total{endpoint="index",status="429"} 1`)
		close(slow.release)
		first.Wait()
		c.do("PUT /docs/_doc/b", padded).is(201, "")
	}
	start(t, Options{MaxMemory: 1 << 20}).do("PUT /docs/_doc/b", padded).fails(413, "1 MiB")
}

func TestASearchHasATimeLimit(t *testing.T) {
	slow := newStalled()
	patient, hasty := startOn(t, slow, Options{}), startOn(t, slow, Options{Timeout: time.Millisecond})
	patient.load("docs", `{}`)
	slow.stalling.Store(true)
	defer close(slow.release)
	hasty.do("GET /docs/_search?timeout=1h", "").fails(504, "time limit")
	patient.do("GET /docs/_search?timeout=1ms", "").fails(504, "time limit")
	hasty.do("GET /_cluster/health", "").is(503, `{"status":"red"}`)
}

// channelWriter hands each log line to a test.
type channelWriter chan string

func (w channelWriter) Write(line []byte) (int, error) {
	w <- string(line)
	return len(line), nil
}

func TestLogsAndMetricsHoldNoUsersText(t *testing.T) {
	lines := make(channelWriter, 10)
	c := start(t, Options{Logger: slog.New(slog.NewJSONHandler(lines, &slog.HandlerOptions{Level: slog.LevelDebug}))})
	c.do("PUT /docs/_doc/private", `{"a":"private"}`).is(201, "")
	c.do("GET /docs/_search?q=private(", "").is(400, "")
	c.do("GET /private/private", "").is(400, "")
	metrics := c.do("GET /metrics", "").has("lucandra_documents_written_total 1").has(`lucandra_http_request_seconds_count{endpoint="search"} 1`)
	logged := <-lines + <-lines + <-lines
	if !strings.Contains(logged, `"method":"PUT","endpoint":"index","index":"docs","status":201`) || strings.Contains(logged+metrics.body, "private") {
		t.Errorf("logs:\n%smetrics:\n%s", logged, metrics.body)
	}
}
