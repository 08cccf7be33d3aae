package server

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/lucandra/lucandra/store"
	"github.com/lucandra/lucandra/store/memory"
)

func TestConditionalWrites(t *testing.T) {
	c := start(t, Options{})
	var first struct {
		SeqNo int `json:"_seq_no"`
	}
	c.do("PUT /docs/_create/a", `{"v":1}`).is(201, `{"_index":"docs","_id":"a","result":"created"}`).decode(&first)
	c.do("PUT /docs/_create/a", `{"v":2}`).fails(409, "already exists")
	c.do("PUT /docs/_doc/a?op_type=create", `{"v":2}`).fails(409, "already exists")
	ifUnchanged := fmt.Sprintf("/a?if_seq_no=%d&if_primary_term=1", first.SeqNo)
	c.do("GET /docs/_doc/a", "").is(200, fmt.Sprintf(`{"_seq_no":%d,"_source":{"v":1}}`, first.SeqNo))
	c.do("PUT /docs/_doc"+ifUnchanged, `{"v":3}`).is(200, `{"result":"updated"}`)
	c.do("PUT /docs/_doc"+ifUnchanged, `{"v":4}`).fails(409, "has changed")
	c.do("POST /docs/_update"+ifUnchanged, `{"doc":{"v":4}}`).fails(409, "has changed")
	c.do("DELETE /docs/_doc"+ifUnchanged, "").fails(409, "has changed")
	c.do("GET /docs/_doc/a", "").is(200, `{"_source":{"v":3}}`)

	const external = "/docs/_doc/b?version_type=external&version="
	c.do("PUT "+external+"70", `{"v":1}`).is(201, `{"_version":70}`)
	c.do("PUT "+external+"70", `{"v":2}`).fails(409, "version conflict")
	c.do("POST /docs/_update/b", `{"doc":{"w":1}}`).is(200, `{"_version":71}`)
	c.do("GET /docs/_doc/b", "").is(200, `{"_version":71,"_source":{"v":1,"w":1}}`)
	c.do("DELETE "+external+"80", "").is(200, `{"result":"deleted"}`)
	c.do("PUT "+external+"75", `{"v":2}`).fails(409, "version conflict")
	c.do("DELETE /docs/_doc/b", "").is(404, `{"result":"not_found"}`)
}

func TestAnyTextIsAnID(t *testing.T) {
	c := start(t, Options{})
	c.load("docs", `{}`)
	for _, id := range []string{"..", ".", "a/b", "https://example.org/?q=1#x", "_search", `"\`, "ü 50%", "a+b"} {
		path := "/docs/_doc/" + url.PathEscape(id)
		c.do("PUT "+path, `{}`).is(201, fmt.Sprintf(`{"_id":%q}`, id))
		c.do("GET "+path, "").is(200, fmt.Sprintf(`{"_id":%q}`, id))
		c.do("DELETE "+path, "").is(200, `{"result":"deleted"}`)
	}
	c.do("PUT /docs/_doc/%FF", `{}`).fails(400, "UTF-8")
	c.do("PUT /docs/_doc/"+strings.Repeat("x", 2000), `{}`).fails(400, "1024")
	// A client that forgets an id must not delete more than it meant to.
	c.do("DELETE /docs/_doc/", "").fails(400, "not supported")
	c.do("DELETE /docs/", "").fails(400, "not supported")
	c.do("GET /docs/_search", "").finds("a")
}

func TestUpdateMergesObjectsAndKeepsTheRest(t *testing.T) {
	c := start(t, Options{})
	c.load("docs", `{"z":1.50,"o":{"x":1,"y":[1, 2]},"big":9007199254740993,"gone":1}`)
	c.do("POST /docs/_update/a", `{"doc":{"new":"é","o":{"x":{"deep":true}},"gone":null}}`).is(200, `{"result":"updated"}`)
	c.do("GET /docs/_source/a", "").has(`{"z":1.50,"o":{"x":{"deep":true},"y":[1, 2]},"big":9007199254740993,"gone":null,"new":"é"}`)
	c.do("POST /docs/_update/a", `{"doc":{"o":{"y":[1,2]},"new":"\u00e9"}}`).is(200, `{"result":"noop"}`)
	c.do("POST /docs/_update/a", `{"doc":{"big":9007199254740992}}`).is(200, `{"result":"updated"}`)
	c.do("POST /docs/_update/a", `{"doc":{},"detect_noop":false}`).is(200, `{"result":"updated"}`)
	c.do("POST /docs/_update/b", `{"doc":{"n":1}}`).fails(404, "document missing")
	c.do("POST /docs/_update/b", `{"doc":{"n":1},"upsert":{"n":0}}`).is(201, `{"result":"created"}`)
	c.do("POST /docs/_update/c", `{"doc":{"n":1},"doc_as_upsert":true}`).is(201, `{"result":"created"}`)
	c.do("GET /docs/_search?q=n:0", "").finds("b")
}

func TestUpdatesThroughTwoServersLoseNothing(t *testing.T) {
	shared := memory.New()
	servers := []client{startOn(t, shared, Options{}), startOn(t, shared, Options{})}
	var writers sync.WaitGroup
	var want []string
	for i := range 24 {
		member := fmt.Sprintf(`"f%d":%d`, i, i)
		want = append(want, member)
		writers.Go(func() {
			servers[i%2].do("POST /docs/_update/a", `{"doc_as_upsert":true,"doc":{`+member+`}}`).has(`"result":`)
		})
	}
	writers.Wait()
	servers[0].do("GET /docs/_source/a", "").is(200, "{"+strings.Join(want, ",")+"}")
}

func TestOneServersUpdatesToADocumentDoNotRace(t *testing.T) {
	const updates = 30
	c := start(t, Options{})
	c.load("docs", `{}`, `{}`)
	var writers sync.WaitGroup
	for i := range updates {
		first, second := "ab"[i%2], "ba"[i%2] // Opposite orders must not deadlock.
		body := fmt.Sprintf("{\"update\":{\"_id\":\"%c\"}}\n{\"doc\":{\"n\":%d}}\n{\"update\":{\"_id\":\"%c\"}}\n{\"doc\":{\"n\":%[2]d}}", first, i, second)
		writers.Go(func() { c.do("POST /docs/_bulk", body).is(200, `{"errors":false}`) })
	}
	writers.Wait()
	var a, b struct{ N int }
	c.do("GET /docs/_source/a", "").decode(&a)
	if c.do("GET /docs/_source/b", "").decode(&b); a != b {
		t.Errorf("the requests interleaved: a has %v and b has %v", a, b)
	}
}

func TestBulkAppliesActionsInOrderWithAStatusForEach(t *testing.T) {
	c := start(t, Options{})
	c.do("PUT /docs", `{"mappings":{"properties":{"n":{"type":"long"}}}}`).is(200, "")
	var actions, items []string
	for _, row := range [][2]string{
		{`{"index":{"_id":"a"}}` + "\r\n" + `{"n":1}`, `{"index":{"_id":"a","status":201,"result":"created"}}`},
		{`{"update":{"_id":"a","retry_on_conflict":3}}` + "\n" + `{"doc":{"m":2}}`, `{"update":{"status":200,"result":"updated"}}`},
		{`{"update":{"_id":"a"}}` + "\n" + `{"doc":{"k":3}}`, `{"update":{"status":200}}`},
		{`{"create":{"_id":"a"}}` + "\n{}", `{"create":{"status":409,"error":{"type":"version_conflict_engine_exception"}}}`},
		{`{"index":{"_id":7}}` + "\n{}", `{"index":{"_id":"7","status":201}}`},
		{`{"index":{"_id":"7"}}` + "\n{}", `{"index":{"status":200}}`},
		{`{"delete":{"_id":"7"}}`, `{"delete":{"status":200,"result":"deleted"}}`},
		{`{"delete":{"_id":"7"}}`, `{"delete":{"status":404,"result":"not_found"}}`},
		{`{"index":{"_index":"other"}}` + "\n{}", `{"index":{"_index":"other","status":201}}`},
		{`{"index":{"_id":"b"}}` + "\n" + `{"n":"many"}`, `{"index":{"_index":"docs","status":400,"error":{"type":"document_parsing_exception"}}}`},
		{`{"index":{"_id":"c"}}` + "\n" + `{"n":`, `{"index":{"status":400}}`},
		{`{"update":{"_id":"d"}}` + "\n" + `{"doc":{}}`, `{"update":{"status":404,"error":{"type":"document_missing_exception"}}}`},
		{`{"index":{"_index":"a*"}}` + "\n{}", `{"index":{"status":400,"error":{"type":"invalid_index_name_exception"}}}`},
	} {
		actions, items = append(actions, row[0]), append(items, row[1])
	}
	c.do("PUT /docs/_bulk?refresh=wait_for", strings.Join(actions, "\n")).is(200, `{"errors":true,"items":[`+strings.Join(items, ",")+`]}`)
	c.do("GET /docs/_search", "").is(200, `{"hits":{"hits":[{"_source":{"n":1,"m":2,"k":3}}]}}`)
	c.do("GET /other/_count", "").is(200, `{"count":1}`)
}

func TestABulkThatCannotBeReadWritesNothing(t *testing.T) {
	c := start(t, Options{})
	const good = `{"index":{"_index":"docs"}}` + "\n{}\n"
	for rest, reason := range map[string]string{
		`{"upsert":{}}`: "line 3: [upsert]",
		`{"index":{"_index":"docs","routing":"x"}}`: "line 3: [routing]",
		`{"index":{"_index":"docs"}}`:               "needs its document",
		`{"index":{"_index":"docs","_id":""}}`:      "is empty",
		`{"index":{}}` + "\n{}":                     "needs an [_index]",
		`{"delete":{"_index":"docs"}}`:              "needs an [_id]",
		`{"index":`:                                 "not acceptable JSON",
	} {
		c.do("POST /_bulk", good+rest).fails(400, reason)
	}
	c.do("POST /_bulk", "").fails(400, "at least one action")
	c.do("DELETE /docs/_doc/a", "").is(404, "")
	c.do("HEAD /docs", "").is(404, "")
}

func TestAMappingCanBeReadBackAndUsedAgain(t *testing.T) {
	c := start(t, Options{})
	c.do("PUT /docs", `{"settings":{"index.number_of_shards":1},"mappings":{"properties":{
		"title":{"type":"text","analyzer":"english","fields":{"keyword":{"type":"keyword","ignore_above":256}}},
		"raw":{"enabled":false},"author":{"properties":{"born":{"type":"date"},"id":{"type":"keyword"}}}}}}`).is(200, `{"acknowledged":true}`)
	c.do("PUT /docs", "").fails(400, "already exists")
	c.do("PUT /docs/_mapping", `{"properties":{"ok":{"type":"boolean"}}}`).is(200, "")
	c.load("docs", `{"both":1,"raw":{"x":1}}`, `{"both":{"inner":"text"}}`)
	const declared = `"title":{"type":"text","analyzer":"english"},"raw":{"enabled":false},"ok":{"type":"boolean"},
		"author":{"properties":{"born":{"type":"date"},"id":{"type":"keyword"}}}`
	got := c.do("GET /docs/_mapping", "").is(200, `{"docs":{"mappings":{"properties":{`+declared+`,
		"both":{"type":"double","meta":{"inferred":"number"}},"both.inner":{"type":"text","fields":{"keyword":{"type":"keyword"}}}}}}}`)
	c.do("PUT /copy", strings.TrimSuffix(strings.TrimPrefix(got.body, `{"docs":`), "}")).is(200, "")
	c.do("GET /copy", "").is(200, `{"copy":{"mappings":{"properties":{`+declared+`}}}}`)
	c.do("PUT /copy/_doc/a", `{"both":"still inferred"}`).is(201, "")
}

func TestAnalyzeCountsOffsetsInUTF16(t *testing.T) {
	c := startWithBooks(t)
	c.do("POST /_analyze", `{"text":"Café 𝒳 x"}`).is(200,
		`{"tokens":[{"token":"cafe","start_offset":0,"end_offset":4},{"start_offset":5,"end_offset":7},{"token":"x","start_offset":8,"position":2}]}`)
	c.do("POST /books/_analyze", `{"field":"note","text":"the Runners"}`).is(200, `{"tokens":[{"token":"runner","position":1}]}`)
	c.do("POST /books/_analyze", `{"field":"title.keyword","text":["A b"]}`).is(200, `{"tokens":[{"token":"A b"}]}`)
}

func TestListingIndexes(t *testing.T) {
	c := startWithBooks(t)
	c.do("PUT /a%1B[2Jb", "").is(200, "")
	if got, want := c.do("GET /_cat/indices?v&h=index,docs.count", "").body, "index       docs.count\n\"a\\x1b[2Jb\" 0\nbooks       4\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	c.do("GET /_cat/indices/bo*?format=json", "").is(200, `[{"index":"books","health":"green","docs.count":"4"}]`)
	c.do("GET /_cat/indices/films", "").fails(404, "[films]")
}

// overtaken runs a rival's write just before its first swap.
type overtaken struct {
	store.Store
	rival func()
}

func (s overtaken) Swap(ctx context.Context, index string, version int64, data []byte) (bool, error) {
	s.rival()
	return s.Store.Swap(ctx, index, version, data)
}

func TestADocumentThatANewMappingRefusesFailsOnlyItsOwnItem(t *testing.T) {
	shared := memory.New()
	rival := startOn(t, shared, Options{})
	c := startOn(t, overtaken{shared, sync.OnceFunc(func() {
		rival.do("PUT /books", `{"mappings":{"properties":{"pages":{"type":"long"}}}}`).is(200, "")
	})}, Options{})
	const index = `{"index":{}}` + "\n"
	c.do("POST /books/_bulk", index+`{"title":"a"}`+"\n"+index+`{"pages":"many"}`+"\n"+index+`{"title":"c"}`).
		is(200, `{"items":[{"index":{"status":201}},{"index":{"status":400}},{"index":{"status":201}}]}`)
}
