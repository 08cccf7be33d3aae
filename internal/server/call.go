package server

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/lucandra/lucandra/internal/server/wire"
)

const (
	// smallAnswer is the size up to which an answer's buffer is reused, and a socket takes it at once.
	smallAnswer = 64 << 10
	slowRequest = 5 * time.Second
	vendorJSON  = "application/vnd.elasticsearch+json"
)

// Header values are shared between responses, which only read them.
var (
	product  = []string{"Elasticsearch"}
	jsonType = []string{"application/json"}
	textType = []string{"text/plain; charset=utf-8"}
	vendor8  = []string{vendorJSON + ";compatible-with=8"}
	vendor9  = []string{vendorJSON + ";compatible-with=9"}
)

// call is one request and its answer.
type call struct {
	*server
	response http.ResponseWriter
	request  *http.Request
	started  time.Time

	route      *route
	index, id  string
	parameters url.Values
	body       []byte
	reader     wire.Reader
	admitted   bool
	reserved   int64

	status      int
	out         wire.Writer
	contentType []string // nil for JSON
	pretty      bool
	sent        bool
}

var calls = sync.Pool{New: func() any { return new(call) }}

func newCall(s *server, w http.ResponseWriter, r *http.Request) *call {
	c := calls.Get().(*call)
	c.server, c.response, c.request, c.started, c.status = s, w, r, time.Now(), http.StatusOK
	return c
}

func (c *call) release() {
	c.leave()
	out := c.out.Bytes[:0]
	if cap(out) > smallAnswer {
		out = nil
	}
	*c = call{out: wire.Writer{Bytes: out}}
	calls.Put(c)
}

// leave gives back the request's share of the server's capacity.
func (c *call) leave() {
	if c.admitted {
		c.requests.Add(-1)
		c.memory.Add(-c.reserved)
		c.admitted, c.body = false, nil
	}
}

func (c *call) readParameters() (err error) {
	if c.request.URL.RawQuery == "" || c.route.parameters == nil {
		return nil
	}
	if c.parameters, err = url.ParseQuery(c.request.URL.RawQuery); err != nil {
		return wire.Invalid("the URL's parameters cannot be read: %v", err)
	}
	for name, values := range c.parameters {
		if !slices.Contains(c.route.parameters, name) {
			return wire.Invalid("[%s] does not support the parameter [%.100s]; it takes [%s]", c.route.name, name, strings.Join(c.route.parameters, "], ["))
		}
		if len(values) > 1 {
			return wire.Invalid("the parameter [%s] is given %d times; give it once", name, len(values))
		}
	}
	c.pretty = c.parameter("pretty").Bool()
	// A write is searchable as soon as it is answered, which is all that these can ask for.
	if refresh := c.parameter("refresh"); refresh.Text() != "" {
		refresh.OneOf("true", "false", "wait_for")
	}
	return nil
}

func (c *call) parameter(name string) wire.Value {
	return c.reader.Parameter(name, c.parameters[name])
}

// took adds the member that says how long the request has taken.
func (c *call) took() { c.out.Key("took").Int64(time.Since(c.started).Milliseconds()) }

func (c *call) accepts(contentType string) bool {
	return strings.Contains(c.request.Header.Get("Accept"), contentType)
}

func (c *call) send() {
	header, body := c.response.Header(), c.out.Bytes
	header["X-Elastic-Product"] = product
	switch {
	case c.contentType != nil:
		header["Content-Type"] = c.contentType
	case !c.accepts(vendorJSON):
		header["Content-Type"] = jsonType
	case c.accepts("compatible-with=8"):
		header["Content-Type"] = vendor8
	default:
		header["Content-Type"] = vendor9
	}
	if c.pretty && c.contentType == nil {
		var indented bytes.Buffer
		if json.Indent(&indented, body, "", "  ") == nil {
			body = append(indented.Bytes(), '\n')
		}
	}
	header["Content-Length"] = []string{strconv.Itoa(len(body))}
	switch c.status {
	case http.StatusUnauthorized:
		header["Www-Authenticate"] = []string{`Basic realm="Lucandra", charset="UTF-8"`, "ApiKey"}
	case http.StatusTooManyRequests:
		header.Set("Retry-After", "1")
	}
	// This fails only on a connection that has no deadlines, or whose client has left.
	if len(body) > smallAnswer {
		_ = http.NewResponseController(c.response).SetWriteDeadline(time.Now().Add(transferTimeout))
	}
	c.response.WriteHeader(c.status)
	_, _ = c.response.Write(body)
}

// log records a request without its parameters, id or body, which hold users' data. Only a
// failure of the server's own has its reason recorded.
func (c *call) log(err error) {
	level, took := slog.LevelDebug, time.Since(c.started)
	switch {
	case c.status >= http.StatusInternalServerError:
		level = slog.LevelError
	case took >= slowRequest:
		level = slog.LevelWarn
	case c.status == http.StatusUnauthorized, c.status == http.StatusForbidden:
		level = slog.LevelInfo
	}
	ctx := c.request.Context()
	if !c.Logger.Enabled(ctx, level) {
		return
	}
	attributes := []slog.Attr{
		slog.String("method", c.request.Method), slog.String("endpoint", c.route.label()), slog.String("index", c.index),
		slog.Int("status", c.status), slog.Float64("seconds", took.Seconds()), slog.String("client", c.request.RemoteAddr),
	}
	if level == slog.LevelError && err != nil {
		attributes = append(attributes, slog.String("error", err.Error()))
	}
	c.Logger.LogAttrs(ctx, level, "request", attributes...)
}
