package server

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/store"
	"github.com/lucandra/lucandra/store/memory"
)

// client sends raw requests to a server on a real socket.
type client struct {
	t   *testing.T
	url string
}

func start(t *testing.T, options Options) client { return startOn(t, memory.New(), options) }

func startOn(t *testing.T, s store.Store, options Options) client {
	t.Helper()
	db, err := lucandra.New(s)
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(New(db, options))
	t.Cleanup(func() {
		server.Close()
		if err := db.Close(); err != nil {
			t.Error(err)
		}
	})
	return client{t, server.URL}
}

type answer struct {
	t       *testing.T
	request string
	status  int
	header  http.Header
	body    string
}

// do sends "METHOD /path" with a JSON body. Headers are pairs of name and value.
func (c client) do(line, body string, headers ...string) answer {
	c.t.Helper()
	return c.stream(line, strings.NewReader(body), fmt.Sprintf("%s %.300s", line, body), headers...)
}

func (c client) stream(line string, body io.Reader, description string, headers ...string) answer {
	c.t.Helper()
	a := answer{t: c.t, request: description}
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.url+strings.ReplaceAll(path, " ", "%20"), body)
	if err != nil {
		c.t.Error(err)
		return a
	}
	request.Header.Set("Content-Type", "application/json")
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		c.t.Errorf("%s: %v", description, err)
		return a
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		c.t.Errorf("%s: %v", description, err)
	}
	a.status, a.header, a.body = response.StatusCode, response.Header, string(text)
	return a
}

// load puts documents with the ids a, b, c... into an index.
func (c client) load(index string, documents ...string) {
	c.t.Helper()
	var body strings.Builder
	for i, document := range documents {
		fmt.Fprintf(&body, "{\"index\":{\"_id\":\"%c\"}}\n%s\n", 'a'+i, document)
	}
	c.do("POST /"+index+"/_bulk", body.String()).is(200, `{"errors":false}`)
}

func (a answer) decode(into any) {
	a.t.Helper()
	decoder := json.NewDecoder(strings.NewReader(a.body))
	decoder.UseNumber()
	if err := decoder.Decode(into); err != nil {
		a.t.Errorf("%s: %v in %.500s", a.request, err, a.body)
	}
}

// is wants a status and a body that has all the members of want, with numbers spelt the same.
func (a answer) is(status int, want string) answer {
	a.t.Helper()
	var got, wanted any
	if want != "" {
		a.decode(&got)
		answer{t: a.t, request: "the test's own JSON", body: want}.decode(&wanted)
	}
	if a.status != status || !includes(got, wanted) {
		a.t.Errorf("%s\n got %d %.2000s\nwant %d %s", a.request, a.status, a.body, status, want)
	}
	return a
}

func includes(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		object, ok := got.(map[string]any)
		for name, value := range want {
			member, has := object[name]
			ok = ok && has && includes(member, value)
		}
		return ok
	case []any:
		list, ok := got.([]any)
		return ok && slices.EqualFunc(list, want, includes)
	}
	return got == want
}

// has wants text in the body.
func (a answer) has(text string) answer {
	a.t.Helper()
	if !strings.Contains(a.body, text) {
		a.t.Errorf("%s\n got %d %.2000s\nwant it to hold %s", a.request, a.status, a.body, text)
	}
	return a
}

// fails wants an error in Elasticsearch's shape, whose reason holds some text.
func (a answer) fails(status int, reason string) {
	a.t.Helper()
	a.is(status, fmt.Sprintf(`{"error":{"root_cause":[{}]},"status":%d}`, status))
	var body struct{ Error struct{ Type, Reason string } }
	if a.decode(&body); body.Error.Type == "" || !strings.Contains(body.Error.Reason, reason) {
		a.t.Errorf("%s\n got %.1000s\nwant a type, and a reason with %s", a.request, a.body, reason)
	}
}

type page struct {
	ScrollID string `json:"_scroll_id"`
	Hits     struct {
		Hits []struct {
			ID   string `json:"_id"`
			Sort json.RawMessage
		}
	}
}

func (a answer) page() (p page) {
	a.t.Helper()
	a.is(200, "").decode(&p)
	return p
}

func (p page) ids() (ids []string) {
	for _, hit := range p.Hits.Hits {
		ids = append(ids, hit.ID)
	}
	return ids
}

// ranks wants these one-letter ids in this order, and finds in any order.
func (a answer) ranks(want string) { a.t.Helper(); a.wantIDs(a.page().ids(), want) }
func (a answer) finds(want string) {
	a.t.Helper()
	a.wantIDs(slices.Sorted(slices.Values(a.page().ids())), want)
}

func (a answer) wantIDs(ids []string, want string) {
	a.t.Helper()
	if got := strings.Join(ids, ""); got != want {
		a.t.Errorf("%s: got %q, want %q", a.request, got, want)
	}
}
