package dsl

import (
	"slices"

	"github.com/lucandra/lucandra/internal/server/wire"
	"github.com/lucandra/lucandra/search"
)

// Shards is the member by which clients know that an answer is complete.
const Shards = `"_shards":{"total":1,"successful":1,"skipped":0,"failed":0}`

// Write adds a search's result to an open object. After an error, what it wrote is of no use.
func (t *Search) Write(w *wire.Writer, index string, result *search.Result) error {
	w.Literal(`"timed_out":false,` + Shards).Key("hits").Object()
	if t.totalAsInt {
		w.Key("total").Int(result.Total)
	} else if result.Total >= 0 {
		w.Key("total").Object().Key("value").Int(result.Total).Literal(`"relation":"eq"`).EndObject()
	}
	sort := t.Request.Sort
	scored := len(sort) == 0 || slices.ContainsFunc(sort, func(key search.SortField) bool { return key.Field == search.ByScore })
	if w.Key("max_score"); len(result.Hits) > 0 && (len(sort) == 0 || sort[0] == byScore) {
		w.Score(result.Hits[0].Score)
	} else {
		w.Null()
	}
	w.Key("hits").List()
	for i := range result.Hits {
		t.writeHit(w, index, &result.Hits[i], scored)
	}
	w.EndList().EndObject()
	return t.writeAggregations(w, result.Facets)
}

func (t *Search) writeHit(w *wire.Writer, index string, hit *search.Hit, scored bool) {
	w.Object().Key("_index").String(index).Key("_id").String(hit.ID)
	if w.Key("_score"); scored {
		w.Score(hit.Score)
	} else {
		w.Null()
	}
	t.source.Write(w, hit.Source)
	t.writeHighlights(w, hit.Highlights)
	if t.shownSort > 0 {
		w.Key("sort").List()
		for i, value := range hit.SortValues[:t.shownSort] {
			t.writeSortValue(w, t.Request.Sort[i].Field, value)
		}
		w.EndList()
	}
	if hit.Explanation != nil {
		writeExplanation(w.Key("_explanation"), hit.Explanation)
	}
	w.EndObject()
}

func writeExplanation(w *wire.Writer, e *search.Explanation) {
	w.Object().Key("value").Score(e.Score).Key("description").String(e.Description).Key("details").List()
	for i := range e.Parts {
		writeExplanation(w, &e.Parts[i])
	}
	w.EndList().EndObject()
}
