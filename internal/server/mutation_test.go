package server

import (
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"testing"
)

// Each scalar, name and empty container of a request is a place to put something else.
var replaceable = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|-?\d+(?:\.\d+)?|true|false|\{\}|\[\]`)

func TestOddRequestsGetJSONAndNever5xx(t *testing.T) {
	c := startWithBooks(t)
	requests := [][2]string{
		{"POST /books/_search", `{"query":{"bool":{"must":[{"match":{"body":{"query":"tea","fuzziness":1}}}],"should":{"range":{"t":{"gte":"now-9y/d","lt":1714729600000}}},"minimum_should_match":"50%"}}}`},
		{"POST /books/_search", `{"query":{"dis_max":{"queries":[{"terms":{"n":[5,1]}},{"regexp":{"tag":"s.a"}},{"match_phrase":{"body":{"query":"tea milk","slop":1}}}],"tie_breaker":0.5}},"explain":true}`},
		{"POST /books/_search", `{"query":{"simple_query_string":{"query":"tea","fields":["body^2","t*"]}},"highlight":{"fragment_size":9,"fields":{"body":{"number_of_fragments":1},"title":{}}},"_source":["a*"]}`},
		{"POST /books/_search", `{"sort":[{"t":"desc"},"n","_score","_doc"],"search_after":[1614729600000,5,1.5,0],"size":2}`},
		{"POST /books/_search?scroll=1m", `{"query":{"query_string":{"query":"tea","default_field":"body"}},"sort":["tag"],"size":1}`},
		{"POST /books/_search?typed_keys", `{"aggs":{"a":{"histogram":{"field":"n","interval":5}},"b":{"range":{"field":"n","ranges":[{"from":1,"to":9}]}},"c":{"stats":{"field":"t"}},"d":{"terms":{"field":"ok","size":2}}}}`},
		{"POST /books/_search", `{"aggs":{"a":{"date_histogram":{"field":"t","calendar_interval":"1d","time_zone":"+01:00"}},"b":{"date_histogram":{"field":"t","fixed_interval":"1d"}}}}`},
		{"POST /books/_mget", `{"docs":[{"_index":"books","_id":"a","_source":{"excludes":["n"]}}],"ids":["b"]}`},
		{"POST /odd/_bulk", `{"index":{"_id":"a","version":5,"version_type":"external"}}` + "\n" + `{"n":1}` + "\n" + `{"update":{"_id":"a"}}` + "\n" + `{"doc":{"o":{}},"upsert":{}}`},
		{"PUT /books/_mapping", `{"properties":{"o":{"properties":{"p":{"type":"text","analyzer":"english"}}}}}`},
		{"POST /books/_analyze", `{"field":"note","text":"Runs"}`},
	}
	odd := []string{
		`null`, `true`, `0`, `-1`, `1e-300`, `1e308`, `1e999`, `9223372036854775807`, `[]`, `{}`, `[null]`, `[[]]`, `{"":{}}`,
		`""`, `"*"`, `"\u0000"`, `"NaN"`, `"."`, `"n"`, `"t"`, `"ok"`, `"title"`, `"_id"`, `"_score"`, `"t.keyword"`, `"9999-12-31"`, `"now+999999y"`, `"1ms"`,
	}
	const seed = 1
	random := rand.New(rand.NewPCG(seed, 0))
	for range 1500 {
		request := requests[random.IntN(len(requests))]
		body := request[1]
		for range 1 + random.IntN(2) {
			places := replaceable.FindAllStringIndex(body, -1)
			at := places[random.IntN(len(places))]
			body = body[:at[0]] + odd[random.IntN(len(odd))] + body[at[1]:]
		}
		if got := c.do(request[0], body); got.status >= 500 || !json.Valid([]byte(got.body)) || serverFault.MatchString(got.body) {
			t.Errorf("%s %s\n got %d %.500s", request[0], body, got.status, got.body)
		}
	}
}

var serverFault = regexp.MustCompile(`"status":5\d\d`)
