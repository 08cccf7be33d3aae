package clienttest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/elastic/go-elasticsearch/v9"
	"github.com/elastic/go-elasticsearch/v9/typedapi/core/search"
	"github.com/elastic/go-elasticsearch/v9/typedapi/esdsl"
	"github.com/elastic/go-elasticsearch/v9/typedapi/types"
	"github.com/elastic/go-elasticsearch/v9/typedapi/types/enums/calendarinterval"
	"github.com/elastic/go-elasticsearch/v9/typedapi/types/enums/healthstatus"
	"github.com/elastic/go-elasticsearch/v9/typedapi/types/enums/result"
	"github.com/elastic/go-elasticsearch/v9/typedapi/types/enums/sortorder"
)

const books = "typed"

type book struct {
	Title string `json:"title,omitempty"`
	Tag   string `json:"tag,omitempty"`
	Pages int    `json:"pages,omitempty"`
	Sold  string `json:"sold,omitempty"`
}

// testTypedClient matters because this client decodes every answer into generated types.
func testTypedClient(t *testing.T, one, other string) {
	w := must(elasticsearch.NewTyped(elasticsearch.WithAddresses(one), elasticsearch.WithAPIKey(apiKey)))(t)
	r := must(elasticsearch.NewTyped(elasticsearch.WithAddresses(other), elasticsearch.WithAPIKey(readKey)))(t)
	typedIndexes(t, w, r)
	typedDocuments(t, w, r)
	typedQueries(t, r)
	typedPaging(t, w, r)
	typedAggregations(t, r)

	ctx := t.Context()
	equal(t, *must(w.DeleteByQuery(books).Query(esdsl.NewTermQuery("tag", esdsl.NewFieldValue().String("sea"))).Do(ctx))(t).Deleted, 2)
	equal(t, must(w.Delete(books, "b").Do(ctx))(t).Result, result.Deleted)
	equal(t, must(r.Count().Index(books).Do(ctx))(t).Count, 0)
	equal(t, must(w.Indices.Delete(books).Do(ctx))(t).Acknowledged, true)
	_, err := r.Search().Index(books).Do(ctx)
	wantFailure(t, err, 404, "index_not_found_exception")
}

func wantFailure(t *testing.T, err error, status int, exception string) {
	t.Helper()
	if failure, ok := errors.AsType[*types.ElasticsearchError](err); !ok || failure.Status != status || failure.ErrorCause.Type != exception {
		t.Errorf("got %v, want %d %s", err, status, exception)
	}
}

func typedIndexes(t *testing.T, w, r *elasticsearch.TypedClient) {
	ctx := t.Context()
	equal(t, must(r.Info().Do(ctx))(t).Version.Int, "9.0.0")
	equal(t, must(r.Cluster.Health().Do(ctx))(t).Status, healthstatus.Green)
	equal(t, must(r.Indices.Exists(books).Do(ctx))(t), false)
	mapping := &types.TypeMapping{Properties: map[string]types.Property{"tag": types.NewKeywordProperty(), "title": types.NewTextProperty()}}
	equal(t, must(w.Indices.Create(books).Mappings(mapping).Do(ctx))(t).Index, books)
	equal(t, must(r.Indices.Exists(books).Do(ctx))(t), true)
	equal(t, must(w.Indices.PutMapping(books).Properties(map[string]types.Property{"sold": types.NewDateProperty()}).Do(ctx))(t).Acknowledged, true)
	equal(t, fmt.Sprintf("%T", must(r.Indices.GetMapping().Index(books).Do(ctx))(t)[books].Mappings.Properties["sold"]), "*types.DateProperty")
	equal(t, must(r.Indices.Analyze().Index(books).Field("title").Text("Zürich").Do(ctx))(t).Tokens[0].Token, "zurich")
	equal(t, must(w.Indices.Refresh().Index(books).Do(ctx))(t).Shards_.Successful, 1)
}

func typedDocuments(t *testing.T, w, r *elasticsearch.TypedClient) {
	ctx := t.Context()
	equal(t, must(w.Index(books).Id("a").Document(book{"Harbour Lights", "sea", 1, "2021-03-02"}).Do(ctx))(t).Result, result.Created)
	_, err := w.Create(books, "a").Document(book{}).Do(ctx)
	wantFailure(t, err, 409, "version_conflict_engine_exception")
	equal(t, must(w.Update(books, "a").Doc(book{Pages: 100}).Do(ctx))(t).Result, result.Updated)
	equal(t, string(must(r.Get(books, "a").SourceIncludes_("pages").Do(ctx))(t).Source_), `{"pages":100}`)
	equal(t, must(r.Get(books, "b").Do(ctx))(t).Found, false)

	bulk := w.Bulk().Index(books)
	check(t, bulk.IndexOp(types.IndexOperation{Id_: new("b")}, book{"Green Tea", "tea", 200, "2021-05-10"}))
	check(t, bulk.CreateOp(types.CreateOperation{Id_: new("c")}, book{"Night Harbour", "sea", 1, "2021-05-11"}))
	check(t, bulk.UpdateOp(types.UpdateOperation{Id_: new("c")}, book{Pages: 600}, nil))
	check(t, bulk.CreateOp(types.CreateOperation{Id_: new("a")}, book{}))
	check(t, bulk.DeleteOp(types.DeleteOperation{Id_: new("z")}))
	var statuses []int
	for _, item := range must(bulk.Do(ctx))(t).Items {
		for _, outcome := range item {
			statuses = append(statuses, outcome.Status)
		}
	}
	equal(t, fmt.Sprint(statuses), "[201 201 200 409 404]")
	docs := must(r.Mget().Index(books).Ids("c", "z").Do(ctx))(t).Docs
	equal(t, docs[0].(*types.GetResult).Found && !docs[1].(*types.GetResult).Found, true)
	equal(t, *must(r.Cat.Indices().Index(books).Do(ctx))(t)[0].DocsCount, "3")
}

func ids(hits types.HitsMetadata) string {
	var ids []string
	for _, hit := range hits.Hits {
		ids = append(ids, *hit.Id_)
	}
	slices.Sort(ids)
	return strings.Join(ids, "")
}

func typedQueries(t *testing.T, r *elasticsearch.TypedClient) {
	tea := esdsl.NewMatchQuery("title", "tea")
	for i, row := range []struct {
		query types.QueryVariant
		want  string
	}{
		{esdsl.NewMatchAllQuery(), "abc"},
		{esdsl.NewMatchNoneQuery(), ""},
		{tea, "b"},
		{esdsl.NewMatchPhraseQuery("title", "night harbour"), "c"},
		{esdsl.NewMatchPhrasePrefixQuery("title", "harbour li"), "a"},
		{esdsl.NewMultiMatchQuery("sea").Fields("title^2", "tag"), "ac"},
		{esdsl.NewQueryStringQuery("harbour -night"), "a"},
		{esdsl.NewSimpleQueryStringQuery("green | night"), "bc"},
		{esdsl.NewTermQuery("title.keyword", esdsl.NewFieldValue().String("Green Tea")), "b"},
		{&types.Query{Terms: &types.TermsQuery{TermsQuery: map[string]types.TermsQueryField{"pages": []int{100, 600}}}}, "ac"},
		{esdsl.NewNumberRangeQuery("pages").Gt(100).Lte(200), "b"},
		{esdsl.NewDateRangeQuery("sold").Gte("2021-05-11").Lt("now"), "c"},
		{esdsl.NewPrefixQuery("title", "gr"), "b"},
		{esdsl.NewWildcardQuery("title", "*ight*"), "ac"},
		{esdsl.NewRegexpQuery("tag", "[st]ea"), "abc"},
		{esdsl.NewFuzzyQuery("title", "grene"), "b"},
		{esdsl.NewExistsQuery().Field("sold"), "abc"},
		{esdsl.NewIdsQuery().Values("a", "c"), "ac"},
		{esdsl.NewBoolQuery().Filter(esdsl.NewMatchAllQuery()).MustNot(tea), "ac"},
		{esdsl.NewConstantScoreQuery(tea), "b"},
		{esdsl.NewDisMaxQuery().Queries(tea, esdsl.NewMatchQuery("title", "lights")), "ab"},
	} {
		if got := ids(must(r.Search().Index(books).Query(row.query).Do(t.Context()))(t).Hits); got != row.want {
			t.Errorf("query %d found %q, want %q", i, got, row.want)
		}
	}
	marked := must(r.Search().Index(books).Raw(strings.NewReader(`{"query":{"match":{"title":"tea"}},"highlight":{"fields":[{"title":{}}]}}`)).Do(t.Context()))(t)
	equal(t, marked.Hits.Hits[0].Highlight["title"][0], "Green <em>Tea</em>")

	many := r.Msearch()
	check(t, many.AddSearch(types.MultisearchHeader{Index: []string{books}}, types.SearchRequestBody{Query: tea.QueryCaster()}))
	check(t, many.AddSearch(types.MultisearchHeader{Index: []string{"absent"}}, types.SearchRequestBody{}))
	responses := must(many.Do(t.Context()))(t).Responses
	equal(t, ids(responses[0].(*types.MultiSearchItem).Hits), "b")
	equal(t, responses[1].(*types.ErrorResponseBase).Status, 404)
}

func typedPaging(t *testing.T, w, r *elasticsearch.TypedClient) {
	ctx := t.Context()
	request := &search.Request{Size: new(2), Sort: []types.SortCombinations{
		types.SortOptions{SortOptions: map[string]types.FieldSort{"sold": {Order: &sortorder.Desc}}},
	}}
	first := must(r.Search().Index(books).Request(request).Scroll("1m").Do(ctx))(t)
	equal(t, ids(first.Hits), "bc")
	equal(t, first.Hits.Total.Value, 3)
	second := must(w.Scroll().ScrollId(*first.ScrollId_).Do(ctx))(t)
	equal(t, ids(second.Hits), "a")
	equal(t, must(r.ClearScroll().ScrollId(*second.ScrollId_).Do(ctx))(t).Succeeded, true)

	request.SearchAfter = first.Hits.Hits[0].Sort
	equal(t, ids(must(r.Search().Index(books).Request(request).Do(ctx))(t).Hits), "ab")
}

func typedAggregations(t *testing.T, r *elasticsearch.TypedClient) {
	pages := new("pages")
	got := must(r.Search().Index(books).Request(&search.Request{Aggregations: map[string]types.Aggregations{
		"tags":   {Terms: &types.TermsAggregation{Field: new("tag")}},
		"sizes":  {Terms: &types.TermsAggregation{Field: pages}},
		"range":  {Range: &types.RangeAggregation{Field: pages, Ranges: []types.AggregationRange{{From: new(types.Float64(200))}}}},
		"steps":  {Histogram: &types.HistogramAggregation{Field: pages, Interval: new(types.Float64(300))}},
		"months": {DateHistogram: &types.DateHistogramAggregation{Field: new("sold"), CalendarInterval: &calendarinterval.Month}},
		"min":    {Min: &types.MinAggregation{Field: pages}},
		"max":    {Max: &types.MaxAggregation{Field: pages}},
		"sum":    {Sum: &types.SumAggregation{Field: pages}},
		"avg":    {Avg: &types.AverageAggregation{Field: pages}},
		"stats":  {Stats: &types.StatsAggregation{Field: pages}},
	}}).Do(t.Context()))(t).Aggregations
	equal(t, got["tags"].(*types.StringTermsAggregate).Buckets.([]types.StringTermsBucket)[0].DocCount, 2)
	equal(t, got["sizes"].(*types.LongTermsAggregate).Buckets.([]types.LongTermsBucket)[0].Key, 100)
	equal(t, got["range"].(*types.RangeAggregate).Buckets.([]types.RangeBucket)[0].DocCount, 2)
	equal(t, got["steps"].(*types.HistogramAggregate).Buckets.([]types.HistogramBucket)[2].Key, 600)
	equal(t, *got["months"].(*types.DateHistogramAggregate).Buckets.([]types.DateHistogramBucket)[1].KeyAsString, "2021-04-01T00:00:00.000Z")
	equal(t, *got["min"].(*types.MinAggregate).Value, 100)
	equal(t, *got["max"].(*types.MaxAggregate).Value, 600)
	equal(t, *got["sum"].(*types.SumAggregate).Value, 900)
	equal(t, *got["avg"].(*types.AvgAggregate).Value, 300)
	equal(t, got["stats"].(*types.StatsAggregate).Count, 3)
}
