package server

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/lucandra/lucandra/internal/server/dsl"
	"github.com/lucandra/lucandra/internal/server/wire"
	"github.com/lucandra/lucandra/store"
)

// route is one endpoint.
type route struct {
	name    string
	handle  func(*call, context.Context) error
	methods []string
	paths   [][]string
	// parameters are all that the URL may have. Nil leaves them to the handler.
	parameters []string
	maxBody    int
	writes     bool
}

const (
	metricsRoute     = "metrics"
	conditions       = "if_seq_no if_primary_term "
	versions         = "version version_type "
	commonParameters = " pretty timeout"
)

var routes = []*route{
	{name: "info", handle: (*call).root, methods: []string{"GET", "HEAD"}, paths: [][]string{{""}}},
	reads(metricsRoute, (*call).writeMetrics, "GET /metrics", "", 0),
	reads("cluster.health", (*call).health, "GET /_cluster/health", "wait_for_status", 0),
	reads("cat.indices", (*call).listIndexes, "GET /_cat/indices /_cat/indices/{id}", "format v h", 0),

	reads("search", (*call).search, "GET POST /{index}/_search", dsl.SearchParameters+" scroll", maxQueryBody),
	reads("scroll", (*call).scroll, "GET POST /_search/scroll /_search/scroll/{id}", "scroll scroll_id rest_total_hits_as_int", maxDocumentBody),
	reads("clear_scroll", (*call).clearScroll, "DELETE /_search/scroll /_search/scroll/{id}", "", maxDocumentBody),
	reads("msearch", (*call).multiSearch, "GET POST /_msearch /{index}/_msearch", "index typed_keys rest_total_hits_as_int", maxQueryBody),
	reads("count", (*call).count, "GET POST /{index}/_count", dsl.QueryParameters, maxQueryBody),

	reads("get", (*call).get, "GET HEAD /{index}/_doc/{id}", dsl.SourceParameters+" refresh", 0),
	reads("get_source", (*call).getSource, "GET HEAD /{index}/_source/{id}", "_source_includes _source_excludes refresh", 0),
	reads("mget", (*call).multiGet, "GET POST /_mget /{index}/_mget", dsl.SourceParameters+" refresh", maxQueryBody),
	writes("index", (*call).put, "PUT POST /{index}/_doc/{id}", conditions+versions+"op_type refresh", maxDocumentBody),
	writes("index", (*call).put, "POST /{index}/_doc", "op_type refresh", maxDocumentBody),
	writes("create", (*call).create, "PUT POST /{index}/_create/{id}", "refresh", maxDocumentBody),
	writes("update", (*call).update, "POST /{index}/_update/{id}", conditions+"retry_on_conflict refresh", maxDocumentBody),
	writes("delete", (*call).delete, "DELETE /{index}/_doc/{id}", conditions+versions+"refresh", 0),
	writes("bulk", (*call).bulk, "PUT POST /_bulk /{index}/_bulk", "refresh", maxBulkBody),
	writes("delete_by_query", (*call).deleteByQuery, "POST /{index}/_delete_by_query", dsl.QueryParameters+" conflicts wait_for_completion refresh", maxQueryBody),

	reads("indices.get", (*call).getMapping, "GET HEAD /{index}", "", 0),
	reads("indices.get_mapping", (*call).getMapping, "GET /{index}/_mapping", "", 0),
	reads("indices.analyze", (*call).analyze, "GET POST /_analyze /{index}/_analyze", "", maxQueryBody),
	reads("indices.refresh", (*call).refresh, "GET POST /_refresh /{index}/_refresh", "", 0),
	writes("indices.create", (*call).createIndex, "PUT /{index}", "", maxQueryBody),
	writes("indices.put_mapping", (*call).putMapping, "PUT POST /{index}/_mapping", "", maxQueryBody),
	writes("indices.delete", (*call).deleteIndex, "DELETE /{index}", "ignore_unavailable", 0),
}

// reads makes a route from methods and paths, and from parameters, each separated by spaces.
func reads(name string, handle func(*call, context.Context) error, where, parameters string, maxBody int) *route {
	r := &route{name: name, handle: handle, parameters: strings.Fields(parameters + commonParameters), maxBody: maxBody}
	for word := range strings.FieldsSeq(where) {
		if path, isPath := strings.CutPrefix(word, "/"); isPath {
			r.paths = append(r.paths, strings.Split(path, "/"))
		} else {
			r.methods = append(r.methods, word)
		}
	}
	return r
}

func writes(name string, handle func(*call, context.Context) error, where, parameters string, maxBody int) *route {
	r := reads(name, handle, where, parameters, maxBody)
	r.writes = true
	return r
}

// label names the route in logs and metrics, also for a request that reached none.
func (r *route) label() string {
	if r == nil {
		return "none"
	}
	return r.name
}

// findRoute takes the path as it was sent. http.ServeMux would tidy it, and so send the deletion
// of a document with the id ".." on to the whole index.
func findRoute(r *http.Request) (found *route, index, id string, err error) {
	path := strings.TrimPrefix(r.URL.EscapedPath(), "/")
	var buffer [4]string
	segments := buffer[:0]
	for segment := range strings.SplitSeq(path, "/") {
		if segments = append(segments, segment); len(segments) == len(buffer) {
			break
		}
	}
	if last := len(segments) - 1; last > 0 && last < len(buffer)-1 && segments[last] == "" && r.Method != http.MethodDelete {
		segments = segments[:last]
	}
	var allowed []string
	for _, route := range routes {
		for _, pattern := range route.paths {
			index, id, ok := match(pattern, segments)
			if !ok {
				continue
			}
			if !slices.Contains(route.methods, r.Method) {
				allowed = append(allowed, route.methods...)
				continue
			}
			index, _ = url.PathUnescape(index) // EscapedPath is always valid.
			id, _ = url.PathUnescape(id)
			if index != "" {
				err = checkIndexName(index)
			}
			return route, index, id, err
		}
	}
	if allowed != nil {
		return nil, "", "", wire.Errorf(http.StatusMethodNotAllowed, "illegal_argument_exception",
			"[/%.200s] does not take the method [%.20s]; it takes [%s]", path, r.Method, strings.Join(allowed, "], ["))
	}
	if len(segments) == 1 && slices.Contains([]string{"_search", "_count", "_mapping"}, path) {
		return nil, "", "", wire.Invalid("[/%s] over all indexes is not supported; name one, as in /books/%[1]s", path)
	}
	return nil, "", "", wire.Invalid("[%.20s /%.200s] is not supported; Lucandra's docs/http.md lists the endpoints", r.Method, path)
}

func match(pattern, segments []string) (index, id string, ok bool) {
	if len(pattern) != len(segments) {
		return "", "", false
	}
	for i, want := range pattern {
		switch got := segments[i]; {
		case want == "{index}" && got != "" && got[0] != '_':
			index = got
		case want == "{id}" && got != "":
			id = got
		case want != got:
			return "", "", false
		}
	}
	return index, id, true
}

// checkIndexName refuses what Elasticsearch would read as several indexes, or as an endpoint.
func checkIndexName(name string) error {
	invalid := func(why any) error {
		return wire.Errorf(http.StatusBadRequest, "invalid_index_name_exception", "the index name [%.300s] is not supported: %v", name, why)
	}
	switch {
	case name == "":
		return wire.Errorf(http.StatusBadRequest, "action_request_validation_exception", "an index is missing; name it in the path or in the body")
	case strings.ContainsAny(name, "*,"):
		return invalid("a request takes one index, with no pattern or list")
	case name[0] == '_':
		return invalid("it cannot start with an underscore")
	}
	if err := store.CheckIndexName(name); err != nil {
		return invalid(err)
	}
	return nil
}
