package server

import (
	"fmt"
	"strings"
	"testing"
)

func TestSortingAndPaging(t *testing.T) {
	c := startWithBooks(t)
	c.do("GET /books/_search?sort=n:desc&from=1&size=2", "").ranks("ab")
	c.do("POST /books/_search", `{"sort":[{"nowhere":{"unmapped_type":"long"}},"n"]}`).ranks("bacd")
	c.do("POST /books/_search", `{"sort":[{"t":"desc"},"title.keyword"],"size":1}`).is(200,
		`{"hits":{"total":{"value":4,"relation":"eq"},"max_score":null,"hits":[{"_index":"books","_score":null,"sort":[1625095800000,"Night Harbour"]}]}}`)
	c.do("GET /books/_search?size=0&rest_total_hits_as_int=true", "").is(200, `{"hits":{"total":4,"hits":[]}}`)
	c.do("GET /books/_search?track_total_hits=false", "").has(`"hits":{"max_score"`)
	c.do("GET /books/_search?q=lemon&explain", "").has(`"_explanation":{"value":`)
}

func TestSearchAfterResumesFromEveryKindOfValue(t *testing.T) {
	c := start(t, Options{})
	c.load("all",
		`{"n":9007199254740993,"t":"2021-03-02T18:00:00.000700Z","s":"é","ok":true,"w":"x"}`,
		`{"n":9007199254740992,"t":"2021-03-02T18:00:00.000300Z","s":"","ok":false,"w":"x x y"}`,
		`{"n":-0.5,"t":"1969-12-31T23:59:59.999500Z","s":"a\"b","w":"x y y y y"}`,
		`{"w":"x y y y y y y y y"}`,
	)
	for sort, want := range map[string]string{
		`"n"`: "cbad", `{"n":"desc"}`: "abcd", `"t"`: "cbad", `{"t":"desc"}`: "abcd", `"s.keyword"`: "bcad",
		`"ok","_id"`: "bacd", `"_doc"`: "abcd", `{"_id":"desc"}`: "dcba", `{"_score":"asc"}`: "dcab",
	} {
		got, after := "", ""
		for range 5 {
			p := c.do("POST /all/_search?q=w:x", fmt.Sprintf(`{"size":1,"sort":[%s]%s}`, sort, after)).page()
			for _, hit := range p.Hits.Hits {
				got, after = got+hit.ID, `,"search_after":`+string(hit.Sort)
			}
		}
		if got != want {
			t.Errorf("paging by %s gave %s, want %s", sort, got, want)
		}
	}
}

func TestAScrollSeesEachDocumentOnceWhileTheIndexChanges(t *testing.T) {
	const documents = 26
	for _, sort := range []string{`"_doc"`, `{"group":"desc"}`} {
		c := start(t, Options{})
		var sources []string
		for i := range documents {
			sources = append(sources, fmt.Sprintf(`{"group":%d}`, i%3))
		}
		c.load("items", sources...)
		seen := map[string]int{}
		p := c.do("POST /items/_search?scroll=1m", `{"size":4,"sort":`+sort+`}`).page()
		for pages := 0; len(p.Hits.Hits) > 0 && pages < documents; pages++ {
			for i, id := range p.ids() {
				if seen[id]++; i%2 == 0 {
					c.do("POST /items/_update/"+id, `{"doc":{"seen":true}}`).is(200, "")
				} else {
					c.do("DELETE /items/_doc/"+id, "").is(200, "")
				}
			}
			p = c.do("POST /_search/scroll", fmt.Sprintf(`{"scroll":"1m","scroll_id":%q}`, p.ScrollID)).
				is(200, `{"hits":{"total":{"value":26}}}`).page()
		}
		for id := range documents {
			if times := seen[string(rune('a'+id))]; times != 1 {
				t.Errorf("sorted by %s, %c was seen %d times", sort, 'a'+id, times)
			}
		}
		c.do("GET /_search/scroll/"+p.ScrollID, "").ranks("")
	}
}

func TestAScrollKeepsTheOrderOfScores(t *testing.T) {
	c := startWithBooks(t)
	first := c.do("GET /books/_search?scroll=1m&size=1&q=body:tea", "")
	first.ranks("b")
	c.do("GET /_search/scroll?scroll_id="+first.page().ScrollID, "").ranks("a")
}

func TestAScrollByScoreNeverMissesADocumentSilently(t *testing.T) {
	c := start(t, Options{})
	c.load("notes", `{"t":"tea tea","n":1,"k":"x"}`, `{"t":"tea and more","n":1,"k":"x"}`, `{"t":"milk","n":1,"k":"x"}`)
	next := func(q string) answer {
		id := c.do("POST /notes/_search?scroll=1m", `{"size":2,"query":`+q+`}`).page().ScrollID
		c.do("POST /notes/_doc", `{"t":"milk"}`).is(201, "")
		return c.do("GET /_search/scroll/"+id, "")
	}
	next(`{"match":{"t":"tea milk"}}`).fails(404, "[sort] of [_doc]")
	for _, tied := range []string{
		`{"term":{"k.keyword":"x"}}`, `{"terms":{"k":["x"]}}`, `{"bool":{"must":{"range":{"n":{"gte":1}}},"filter":{"match":{"k":"x"}}}}`,
	} {
		next(tied).ranks("c")
	}
}

func TestSourceFiltering(t *testing.T) {
	c := start(t, Options{})
	const whole = `{"a": 1.50, "b":{"c":2,"d":{"e":3}},"list":[{"x":1,"y":2},{"y":3},4],"b.z":5,"q?":6}`
	c.load("docs", whole)
	for filter, want := range map[string]string{
		`true`:                                  whole,
		`"a"`:                                   `{"a":1.50}`,
		`["b"]`:                                 `{"b":{"c":2,"d":{"e":3}},"b.z":5}`,
		`["*.e","list.x"]`:                      `{"b":{"d":{"e":3}},"list":[{"x":1}]}`,
		`{"includes":"b","excludes":["b.d.e"]}`: `{"b":{"c":2,"d":{}},"b.z":5}`,
		`{"excludes":["b*","list.y","q?"]}`:     `{"a":1.50,"list":[{"x":1},{},4]}`,
		`"?"`:                                   `{}`,
	} {
		c.do("POST /docs/_search", `{"_source":`+filter+`}`).has(`"_source":` + want + `}`)
	}
	if got := c.do("GET /docs/_search?_source=false", "").body; strings.Contains(got, "_source") {
		t.Errorf("_source=false gave %s", got)
	}
	c.do("GET /docs/_doc/a?_source_includes=a,b&_source_excludes=b.d,b.z", "").has(`"_source":{"a":1.50,"b":{"c":2}}}`)
	c.do("GET /docs/_source/a", "").has(whole)
}

func TestHighlights(t *testing.T) {
	c := startWithBooks(t)
	for options, want := range map[string]string{
		`"fields":{"*":{}}`:                                       `{"title":["<em>Coffee</em>"],"body":["milk &amp; &lt;b&gt;<em>coffee</em>&lt;/b&gt;"]}`,
		`"fields":[{"body":{}}],"encoder":"default"`:              `{"body":["milk & <b><em>coffee</em></b>"]}`,
		`"fields":{"body":{}},"pre_tags":["*"],"post_tags":["*"]`: `{"body":["milk & <b>*coffee*</b>"]}`,
	} {
		c.do("POST /books/_search?q=%2Bcoffee %2B_id:d", `{"highlight":{`+options+`}}`).is(200, `{"hits":{"hits":[{"highlight":`+want+`}]}}`)
	}
	long := strings.Repeat("plain words here. ", 20)
	c.load("long", fmt.Sprintf(`{"one":%q,"two":%[1]q}`, "kettle "+long+"kettle "+long+"kettle"))
	var result struct {
		Hits struct {
			Hits []struct{ Highlight map[string][]string }
		}
	}
	c.do("POST /long/_search?q=kettle", `{"highlight":{"fragment_size":30,"fields":{"one":{"number_of_fragments":2},"two":{"number_of_fragments":0}}}}`).decode(&result)
	got := result.Hits.Hits[0].Highlight
	if len(got["one"]) != 2 || len(got["one"][0]) > 50 || len(got["two"]) != 1 || strings.Count(got["two"][0], "<em>kettle</em>") != 3 {
		t.Errorf("each field should have its own size and number of fragments, got %q", got)
	}
}

func TestAggregations(t *testing.T) {
	c := startWithBooks(t)
	for _, row := range [][3]string{
		{`{"terms":{"field":"tag","size":1}}`, "sterms", `{"sum_other_doc_count":2,"buckets":[{"key":"sea","doc_count":2}]}`},
		{`{"terms":{"field":"author.name.keyword"}}`, "sterms", `{"buckets":[{"key":"Ada Stone"},{"key":"Ben Marsh"}]}`},
		{`{"terms":{"field":"big"}}`, "lterms", `{"buckets":[{"key":9007199254740993,"doc_count":1}]}`},
		{`{"terms":{"field":"n"}}`, "dterms", `{"buckets":[{"key":-1},{"key":5},{"key":12.5}]}`},
		{`{"terms":{"field":"ok"}}`, "lterms", `{"buckets":[{"key":0,"key_as_string":"false"},{"key":1,"key_as_string":"true"}]}`},
		{`{"terms":{"field":"nowhere"}}`, "sterms", `{"buckets":[]}`},
		{`{"range":{"field":"n","ranges":[{"to":5},{"from":5,"to":12.5},{"key":"big","from":100}]}}`, "range",
			`{"buckets":[{"key":"*-5.0","to":5.0,"doc_count":1},{"key":"5.0-12.5","from":5.0,"doc_count":1},{"key":"big","doc_count":0}]}`},
		{`{"range":{"field":"nowhere","keyed":true,"ranges":[{"from":0}]}}`, "range", `{"buckets":{"0.0-*":{"doc_count":0}}}`},
		{`{"date_range":{"field":"t","format":"yyyy-MM-dd","ranges":[{"from":"2021-03-03","to":"now"}]}}`, "date_range",
			`{"buckets":[{"from":1614729600000,"from_as_string":"2021-03-03","doc_count":2}]}`},
		{`{"histogram":{"field":"n","interval":5}}`, "histogram",
			`{"buckets":[{"key":-5.0,"doc_count":1},{"key":0.0,"doc_count":0},{"key":5.0,"doc_count":1},{"key":10.0,"doc_count":1}]}`},
		{`{"histogram":{"field":"n","interval":5,"min_doc_count":1}}`, "histogram", `{"buckets":[{"key":-5.0},{"key":5.0},{"key":10.0}]}`},
		{`{"date_histogram":{"field":"t","calendar_interval":"month","format":"yyyy-MM"}}`, "date_histogram",
			`{"buckets":[{"key":1614556800000,"key_as_string":"2021-03","doc_count":2},{"key_as_string":"2021-04","doc_count":0},{"doc_count":0},{"doc_count":1}]}`},
		{`{"date_histogram":{"field":"t","calendar_interval":"1q","time_zone":"Europe/Paris"}}`, "date_histogram",
			`{"buckets":[{"key_as_string":"2021-01-01T00:00:00.000+01:00","doc_count":2},{"key_as_string":"2021-04-01T00:00:00.000+02:00","doc_count":0},{"doc_count":1}]}`},
		{`{"date_histogram":{"field":"t","fixed_interval":"12h","min_doc_count":1}}`, "date_histogram",
			`{"buckets":[{"key_as_string":"2021-03-02T12:00:00.000Z"},{"key":1614729600000},{"doc_count":1}]}`},
		{`{"min":{"field":"n"}}`, "min", `{"value":-1.0}`},
		{`{"max":{"field":"t"}}`, "max", `{"value":1625095800000.0,"value_as_string":"2021-06-30T23:30:00.000Z"}`},
		{`{"sum":{"field":"n"}}`, "sum", `{"value":16.5}`},
		{`{"avg":{"field":"nowhere"}}`, "avg", `{"value":null}`},
		{`{"stats":{"field":"n"}}`, "stats", `{"count":3,"min":-1.0,"max":12.5,"avg":5.5,"sum":16.5}`},
	} {
		c.do("POST /books/_search?size=0&typed_keys=true", `{"aggs":{"x":`+row[0]+`}}`).is(200, fmt.Sprintf(`{"aggregations":{"%s#x":%s}}`, row[1], row[2]))
	}
	c.do("POST /books/_search?q=tag:sea", `{"aggregations":{"a \"name\"":{"min":{"field":"n"}}}}`).is(200, `{"aggregations":{"a \"name\"":{"value":5.0}}}`)
}

func TestEmptyDaysFollowAZoneThatSkipsMidnight(t *testing.T) {
	c := start(t, Options{})
	c.load("log", `{"t":"2018-11-03T15:00:00Z"}`, `{"t":"2018-11-06T15:00:00Z"}`)
	c.do("POST /log/_search", `{"aggs":{"x":{"date_histogram":{"field":"t","calendar_interval":"day","time_zone":"America/Sao_Paulo","format":"dd HH"}}}}`).is(200,
		`{"aggregations":{"x":{"buckets":[{"key_as_string":"03 00"},{"key_as_string":"04 01"},{"key_as_string":"05 00"},{"key_as_string":"06 00"}]}}}`)
}

func TestEachSearchOfManyHasItsOwnStatus(t *testing.T) {
	c := startWithBooks(t)
	c.do("POST /books/_msearch", `{}
{"size":0}
{"index":"films"}
{}

{"knn":{}}
{"index":["books"]}
{"query":{"ids":{"values":["b"]}}}
`).is(200, `{"responses":[{"status":200,"hits":{"total":{"value":4}}},{"status":404,"error":{"type":"index_not_found_exception"}},
		{"status":400},{"status":200,"hits":{"hits":[{"_id":"b"}]}}]}`)
	c.do("POST /books/_msearch", "{}\n{}\n{\"routing\":\"x\"}\n{}\n").fails(400, "line 3: [routing]")
}
