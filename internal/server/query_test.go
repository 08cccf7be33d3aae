package server

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func startWithBooks(t *testing.T) client {
	c := start(t, Options{})
	c.do("PUT /books", `{"mappings":{"properties":{"tag":{"type":"keyword"},"note":{"type":"text","analyzer":"english"}}}}`).is(200, "")
	c.load("books",
		`{"title":"Harbour Lights","body":"green tea with milk","tag":["sea","Night"],"n":5,"t":"2021-03-02T18:00:00Z","ok":true,"author":{"name":"Ada Stone"}}`,
		`{"title":"Green Tea","body":"tea with lemon, and more tea","tag":"tea","n":-1,"t":"2021-03-03T00:00:00Z","ok":false,"note":"running shoes"}`,
		`{"title":"Night Harbour","body":"black coffee","tag":"sea","n":12.5,"t":"2021-06-30T23:30:00Z","author":{"name":"Ben Marsh"}}`,
		`{"title":"Coffee","body":"milk & <b>coffee</b>","big":9007199254740993}`,
	)
	return c
}

func TestQueries(t *testing.T) {
	c := startWithBooks(t)
	for _, row := range [][2]string{
		{`{"match_all":{}}`, "abcd"},
		{`{"match_none":{}}`, ""},
		{`{"match":{"body":"Milk lemon"}}`, "abd"},
		{`{"match":{"body":{"query":"milk tea","operator":"AND"}}}`, "a"},
		{`{"match":{"body":{"query":"milk tea lemon","minimum_should_match":"67%"}}}`, "ab"},
		{`{"match":{"body":{"query":"cofee lemno","fuzziness":"AUTO"}}}`, "bcd"},
		{`{"match":{"body":{"query":"cofee mlk","fuzziness":1,"operator":"and"}}}`, "d"},
		{`{"match":{"body":{"query":"voffee","fuzziness":1,"prefix_length":1}}}`, ""},
		{`{"match":{"body":"title:coffee OR (tea"}}`, "ab"},
		{`{"match":{"note":"runs"}}`, "b"},
		{`{"match":{"n":5}}`, "a"},
		{`{"match":{"ok":false}}`, "b"},
		{`{"match":{"t":"2021-03-02"}}`, "a"},
		{`{"match":{"title.keyword":"Green Tea"}}`, "b"},
		{`{"match":{"title.keyword":"green tea"}}`, ""},
		{`{"match":{"nowhere":"tea"}}`, ""},
		{`{"match_phrase":{"body":"tea with milk"}}`, "a"},
		{`{"match_phrase":{"body":{"query":"tea milk","slop":1}}}`, "a"},
		{`{"match_phrase_prefix":{"body":"with le"}}`, "b"},
		{`{"multi_match":{"query":"green","fields":["title^2","body"]}}`, "ab"},
		{`{"multi_match":{"query":"marsh","fields":"author.*"}}`, "c"},
		{`{"multi_match":{"query":"marsh","fields":"none.*"}}`, ""},
		{`{"multi_match":{"query":"stone shoe"}}`, "ab"},
		{`{"multi_match":{"query":"night har","type":"phrase_prefix","fields":["title","body"]}}`, "c"},
		{`{"query_string":{"query":"title:harb* AND NOT body:milk"}}`, "c"},
		{`{"query_string":{"query":"green","default_field":"title"}}`, "b"},
		{`{"query_string":{"query":"harbour milk","fields":["title","body"],"default_operator":"AND"}}`, "a"},
		{`{"query_string":{"query":"green milk lemon","default_field":"body","minimum_should_match":2}}`, "a"},
		{`{"query_string":{"query":"_exists_:author AND n:>=6"}}`, "c"},
		{`{"query_string":{"query":"author.\\*:ada"}}`, "a"},
		{`{"query_string":{"query":"t:[now-100y TO now]"}}`, "abc"},
		{`{"simple_query_string":{"query":"tea + milk"}}`, "a"},
		{`{"simple_query_string":{"query":"(lemon | coffee) -milk","default_operator":"and"}}`, "bc"},
		{`{"simple_query_string":{"query":"lemon | black + coffee","fields":["body"]}}`, "c"},
		{`{"simple_query_string":{"query":"\"tea milk\"~1 blac* lemno~1","fields":["body"]}}`, "abc"},
		{`{"simple_query_string":{"query":"+ )\"(lemon | \\"}}`, "b"},
		{`{"term":{"tag":"Night"}}`, "a"},
		{`{"term":{"tag":{"value":"night"}}}`, ""},
		{`{"term":{"title":"harbour"}}`, "ac"},
		{`{"term":{"title":"Harbour"}}`, ""},
		{`{"term":{"title.keyword":"Coffee"}}`, "d"},
		{`{"term":{"big":9007199254740993}}`, "d"},
		{`{"term":{"big":9007199254740992}}`, ""},
		{`{"term":{"t":1614729600000}}`, "b"},
		{`{"term":{"_id":"c"}}`, "c"},
		{`{"terms":{"tag":["tea","Night"],"boost":2}}`, "ab"},
		{`{"terms":{"n":[5,12.5]}}`, "ac"},
		{`{"terms":{"_id":["a","d"]}}`, "ad"},
		{`{"terms":{"tag":[]}}`, ""},
		{`{"range":{"n":{"gt":-1,"lte":12.5}}}`, "ac"},
		{`{"range":{"n":{"gte":null,"lt":5}}}`, "b"},
		{`{"range":{"t":{"lte":"2021-03-02"}}}`, "a"},
		{`{"range":{"t":{"gte":1614729600000,"format":"epoch_millis"}}}`, "bc"},
		{`{"range":{"t":{"gt":"2021-03-01T12:00:00Z||+1d/d","lte":"2021-05-31||+1M/M"}}}`, "bc"},
		{`{"range":{"tag":{"gte":"t"}}}`, "b"},
		{`{"prefix":{"title":"harb"}}`, "ac"},
		{`{"prefix":{"title.keyword":{"value":"Night H"}}}`, "c"},
		{`{"wildcard":{"body":{"wildcard":"*o?fee"}}}`, "cd"},
		{`{"regexp":{"body":"l[ae]mon|black"}}`, "bc"},
		{`{"fuzzy":{"title":"harbor"}}`, "ac"},
		{`{"fuzzy":{"title":{"value":"harbor","fuzziness":0}}}`, ""},
		{`{"exists":{"field":"author"}}`, "ac"},
		{`{"ids":{"values":["b","zz"]}}`, "b"},
		{`{"bool":{}}`, "abcd"},
		{`{"bool":{"must_not":{"term":{"tag":"sea"}}}}`, "bd"},
		{`{"bool":{"filter":{"term":{"tag":"sea"}},"should":{"match":{"body":"tea"}}}}`, "ac"},
		{`{"bool":{"filter":{"term":{"tag":"sea"}},"should":[{"match":{"body":"tea"}}],"minimum_should_match":1}}`, "a"},
		{`{"constant_score":{"filter":{"match":{"body":"tea"}}}}`, "ab"},
		{`{"dis_max":{"queries":[{"match":{"title":"coffee"}},{"match":{"body":"lemon"}}],"tie_breaker":0.5}}`, "bd"},
	} {
		body := `{"query":` + row[0] + `}`
		c.do("POST /books/_search", body).finds(row[1])
		c.do("POST /books/_count", body).is(200, fmt.Sprintf(`{"count":%d}`, len(row[1])))
	}
	c.do("GET /books/_search?q=green milk&df=body&default_operator=AND", "").finds("a")
	c.do("GET /books/_count?q=tag:sea", "").is(200, `{"count":2}`)
}

func TestScores(t *testing.T) {
	c := startWithBooks(t)
	for _, row := range [][2]string{
		{`{"match_all":{"boost":2.5}}`, "2.5"},
		{`{"constant_score":{"filter":{"match":{"body":"tea"}},"boost":3}}`, "3.0"},
		{`{"terms":{"tag":["sea","Night"]}}`, "1.0"},
		{`{"bool":{"filter":{"term":{"tag":"sea"}}}}`, "0.0"},
		{`{"bool":{"must_not":{"term":{"tag":"sea"}}}}`, "0.0"},
		{`{"dis_max":{"queries":[{"match_all":{"boost":4}},{"match_all":{"boost":2}}],"tie_breaker":0.5}}`, "5.0"},
	} {
		c.do("POST /books/_search", `{"size":1,"query":`+row[0]+`}`).is(200, fmt.Sprintf(`{"hits":{"max_score":%s,"hits":[{"_score":%[1]s}]}}`, row[1]))
	}
	c.do("POST /books/_search", `{"query":{"multi_match":{"query":"green","fields":["title^9","body"]}}}`).ranks("ba")
	c.do("POST /books/_search", `{"query":{"multi_match":{"query":"green","fields":["title","body^9"]}}}`).ranks("ab")
}

func TestDateMathCountsFromNow(t *testing.T) {
	c := start(t, Options{})
	ago := func(hours time.Duration) string {
		return fmt.Sprintf(`{"t":%q}`, time.Now().Add(-hours*time.Hour).Format(time.RFC3339))
	}
	c.load("log", ago(1), ago(30), ago(24*9))
	c.do("POST /log/_search", `{"query":{"range":{"t":{"gte":"now-1d"}}}}`).finds("a")
	c.do("POST /log/_search", `{"query":{"range":{"t":{"gte":"now-1w/d","lt":"now-2h"}}}}`).finds("b")
}

func TestWhatIsNotSupportedIsRefusedByName(t *testing.T) {
	c := startWithBooks(t)
	const search = "POST /books/_search"
	for _, row := range [][3]string{
		{search, `{"collapse":{"field":"tag"}}`, "[collapse]"},
		{search, `{"query":{"geo_distance":{}}}`, "[geo_distance]"},
		{search, `{"query":{}}`, "needs one query"},
		{search, `{"query":{"match":{"a":"x","b":"y"}}}`, "both [a] and [b]"},
		{search, `{"query":{"match":{"":"x"}}}`, "needs a field name"},
		{search, `{"query":{"match":{"body":{"query":"x","analyzer":"french"}}}}`, "[analyzer]"},
		{search, `{"query":{"match":{"body":{"query":"x","slop":1}}}}`, "[slop]"},
		{search, `{"query":{"match":{"body":{"query":"x","minimum_should_match":"3<90%"}}}}`, "3<90%"},
		{search, `{"query":{"match":{"body":["x"]}}}`, "must be a string"},
		{search, `{"query":{"multi_match":{"query":"x","type":"cross_fields"}}}`, "[cross_fields]"},
		{search, `{"query":{"term":{"tag":{"value":"x","case_insensitive":true}}}}`, "[case_insensitive]"},
		{search, `{"query":{"term":{"tag":null}}}`, "needs one field"},
		{search, `{"query":{"terms":{"tag":{"index":"other"}}}}`, "lookup"},
		{search, `{"query":{"range":{"t":{"gte":"now-1x"}}}}`, "date math"},
		{search, `{"query":{"range":{"t":{"gte":"01/02/2021","format":"dd/MM/yyyy"}}}}`, "[dd/MM/yyyy]"},
		{search, `{"query":{"range":{"n":{"gt":1,"gte":2}}}}`, "second bound"},
		{search, `{"query":{"regexp":{"body":"(a"}}}`, "(a"},
		{search, `{"query":{"query_string":{"query":"a AND ("}}}`, "cannot be parsed"},
		{search, `{"query":{"match_all":{"boost":-1}}}`, "boost"},
		{search, `{"query":{"bool":{"must":[],"_name":"x"}}}`, "[_name]"},
		{search, `{"size":1,"size":2}`, "duplicate"},
		{search, `{"size":-1}`, "[size]"},
		{search, `{"size":1} {}`, "more text"},
		{search, `[]`, "must be an object"},
		{search, `{"from":9999,"size":2}`, "at most 10000"},
		{search, `{"sort":"nowhere"}`, "[nowhere]"},
		{search, `{"sort":{"n":{"missing":"_first"}}}`, "[_first]"},
		{search, `{"sort":"n","search_after":[1,2]}`, "[search_after]"},
		{search, `{"highlight":{"fields":{"body":{"no_match_size":9}}}}`, "[no_match_size]"},
		{search, `{"aggs":{"x":{"cardinality":{"field":"tag"}}}}`, "[cardinality]"},
		{search, `{"aggs":{"x":{"terms":{"field":"tag"},"aggs":{}}}}`, "[aggs] in [x]"},
		{search, `{"aggs":{"x":{"terms":{"field":"tag","order":{"_key":"asc"}}}}}`, "[_key]"},
		{search, `{"aggs":{"x":{"avg":{"field":"title"}}}}`, "numbers or dates"},
		{search, `{"aggs":{"x":{"histogram":{"field":"n","interval":0.00001}}}}`, "65536 buckets"},
		{search, `{"aggs":{"x":{"date_histogram":{"field":"t","calendar_interval":"2d"}}}}`, "[2d]"},
		{search, `{"aggs":{"x":{"date_histogram":{"field":"t","calendar_interval":"1d","time_zone":"Mars"}}}}`, "[Mars]"},
		{search, strings.Repeat(`{"query":`, 200) + "1" + strings.Repeat("}", 200), "128 levels"},
		{search, `{"query":{"terms":{"n":[` + strings.Repeat("1,", 20_000) + `1]}}}`, "16384 clauses"},
		{search, `{"query":{"simple_query_string":{"query":"` + strings.Repeat("(", 500) + `"}}}`, "levels deep"},
		{search, `{"query":{"multi_match":{"query":"x","fields":[` + strings.Repeat(`"z*",`, 1000) + `"z*"]}}}`, "1000 fields"},
		{search + "?routing=x", ``, "[routing]"},
		{search + "?size=1&size=2", ``, "[size]"},
		{search + "?df=title", ``, "[df]"},
		{search + "?q=a", `{"query":{"match_all":{}}}`, "both"},
		{search + "?scroll=1m", `{"from":1}`, "[from]"},
		{"POST /_search/scroll", `{"scroll_id":"nonsense"}`, "[scroll_id]"},
		{"POST /books,films/_search", ``, "[books,films]"},
		{"POST /_search", ``, "[/_search]"},
		{"POST /books/_count", `{"size":1}`, "[size]"},
		{"POST /books/_update_by_query", ``, "_update_by_query"},
		{"POST /books/_update/a", `{"script":"ctx"}`, "[script]"},
		{"POST /books/_delete_by_query", `{}`, "needs a [query]"},
		{"POST /books/_delete_by_query", `{"query":{"bool":{"must_not":{"term":{"tga":"sea"}}}}}`, "tga"},
		{"POST /books/_delete_by_query?max_docs=1", `{"query":{"match_all":{}}}`, "[max_docs]"},
		{"PUT /books/_doc/z?pipeline=x", `{}`, "[pipeline]"},
		{"PUT /books/_doc/z?refresh=soon", `{}`, "[soon]"},
		{"PUT /books/_doc/z?version=2", `{}`, "[version_type]"},
		{"PUT /books/_doc/z?if_seq_no=0&if_primary_term=1", `{}`, "start at 1"},
		{"PUT /books/_doc/z", ``, "is missing"},
		{"DELETE /books/_doc/a", `{}`, "does not take a body"},
		{"PUT /films", `{"aliases":{}}`, "[aliases]"},
		{"PUT /films", `{"settings":{"index":{"number_of_shards":5}}}`, "[number_of_shards]"},
		{"PUT /films", `{"mappings":{"dynamic":"strict"}}`, "[strict]"},
		{"PUT /films", `{"mappings":{"properties":{"at":{"type":"geo_point"}}}}`, "[geo_point]"},
		{"PUT /films", `{"mappings":{"properties":{"a":{"type":"text","fields":{"raw":{"type":"keyword"}}}}}}`, "[raw]"},
		{"PUT /books/_mapping", `{"properties":{"tag":{"type":"long"}}}`, "tag"},
		{"POST /_analyze", `{"text":"a","tokenizer":"ngram"}`, "[tokenizer]"},
		{"GET /_cat/indices?h=pri", ``, "[pri]"},
	} {
		c.do(row[0], row[1]).fails(400, row[2])
	}
	c.do("PATCH /books", "").fails(405, "[PATCH]")
	c.do("GET /films/_search", "").fails(404, "no such index [films]")
	c.do("GET /books/_search", "").finds("abcd")
}
