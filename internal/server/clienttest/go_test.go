package clienttest

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/elastic/go-elasticsearch/v9"
	"github.com/elastic/go-elasticsearch/v9/esapi"
	"github.com/elastic/go-elasticsearch/v9/esutil"
)

// testGoClient covers the client that takes bodies as text, and its bulk helper.
func testGoClient(t *testing.T, one, other string) {
	w := must(elasticsearch.New(elasticsearch.WithAddresses(one), elasticsearch.WithAPIKey(apiKey), elasticsearch.WithCompression()))(t)
	r := must(elasticsearch.New(elasticsearch.WithAddresses(other), elasticsearch.WithAPIKey(readKey), elasticsearch.WithCompatibilityMode()))(t)
	text := strings.NewReader
	want := func(status int, part string) func(*esapi.Response, error) string {
		return func(response *esapi.Response, err error) string {
			t.Helper()
			defer must(response, err)(t).Body.Close()
			body := string(must(io.ReadAll(response.Body))(t))
			if response.StatusCode != status || !strings.Contains(body, part) {
				t.Fatalf("got %d %s\nwant %d with %s", response.StatusCode, body, status, part)
			}
			return body
		}
	}
	const index = "plain"
	want(200, `"distribution":"lucandra"`)(r.Info())
	want(200, "")(r.Ping())
	want(200, `"status":"green"`)(r.Cluster.Health(r.Cluster.Health.WithWaitForStatus("yellow")))
	want(404, "")(r.Indices.Exists([]string{index}))
	want(200, `"acknowledged":true`)(w.Indices.Create(index, w.Indices.Create.WithBody(text(`{"mappings":{"properties":{"tag":{"type":"keyword"}}}}`))))
	want(200, "")(r.Indices.Exists([]string{index}))
	want(200, `"acknowledged":true`)(w.Indices.PutMapping([]string{index}, text(`{"properties":{"n":{"type":"long"}}}`)))
	want(200, `"n":{"type":"double"}`)(r.Indices.GetMapping(r.Indices.GetMapping.WithIndex(index)))
	want(200, `"token":"fox"`)(r.Indices.Analyze(text(`{"analyzer":"english","text":"Foxes"}`)))

	want(201, `"result":"created"`)(w.Index(index, text(`{"title":"red fox"}`), w.Index.WithDocumentID("a"), w.Index.WithRefresh("true")))
	want(409, "version_conflict")(w.Create(index, "a", text(`{}`)))
	want(403, "can only read")(r.Delete(index, "a"))
	want(200, `"result":"updated"`)(w.Update(index, "a", text(`{"doc":{"tag":"x"}}`)))
	want(200, `"_source":{"title":"red fox","tag":"x"}`)(r.Get(index, "a"))
	want(200, `"_id":"b","found":false`)(r.Mget(text(`{"ids":["a","b"]}`), r.Mget.WithIndex(index)))

	indexer := must(esutil.NewBulkIndexer(esutil.BulkIndexerConfig{Client: w, Index: index, NumWorkers: 2, FlushBytes: 4000}))(t)
	for n := range 300 {
		check(t, indexer.Add(t.Context(), esutil.BulkIndexerItem{Action: "index", Body: text(fmt.Sprintf(`{"n":%d}`, n))}))
	}
	check(t, indexer.Close(t.Context()))
	equal(t, indexer.Stats().NumIndexed, 300)
	want(200, `"count":301`)(r.Count(r.Count.WithIndex(index)))
	want(200, `"successful":1`)(w.Indices.Refresh(w.Indices.Refresh.WithIndex(index)))
	want(200, "plain 301")(r.Cat.Indices(r.Cat.Indices.WithIndex(index), r.Cat.Indices.WithFormat("text")))

	want(200, `"sort":[298]`)(r.Search(r.Search.WithIndex(index), r.Search.WithQuery("n:>100"), r.Search.WithSort("n:desc"), r.Search.WithFrom(1), r.Search.WithSize(1)))
	want(200, `"_id":"a"`)(r.Msearch(text("{}\n"+`{"query":{"match":{"title":"fox"}}}`+"\n"), r.Msearch.WithIndex(index)))
	_, id, _ := strings.Cut(want(200, `"sort":[0]`)(r.Search(r.Search.WithIndex(index), r.Search.WithSort("n"), r.Search.WithScroll(60e9))), `"_scroll_id":"`)
	id, _, _ = strings.Cut(id, `"`)
	want(200, `"sort":[10]`)(w.Scroll(w.Scroll.WithBody(text(fmt.Sprintf(`{"scroll_id":%q}`, id))), w.Scroll.WithScroll(60e9)))
	want(200, `"succeeded":true`)(r.ClearScroll(r.ClearScroll.WithScrollID(id)))

	want(200, `"deleted":300`)(w.DeleteByQuery([]string{index}, text(`{"query":{"exists":{"field":"n"}}}`)))
	want(200, `"result":"deleted"`)(w.Delete(index, "a"))
	want(404, "")(r.Exists(index, "a"))
	want(200, `"acknowledged":true`)(w.Indices.Delete([]string{index}))
	want(404, "index_not_found_exception")(r.Count(r.Count.WithIndex(index)))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
