package lucandra_test

import (
	"testing"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/store/memory"
)

func TestSearchOptionsPageThroughTypedText(t *testing.T) {
	ix := on(t, memory.New())
	ok(t, ix.Put(t.Context(), "a", `{"subject": "invoice", "size": 1}`))
	ok(t, ix.Put(t.Context(), "b", `{"subject": "invoice", "size": 2}`))
	ok(t, ix.Put(t.Context(), "c", `{"body": "invoice", "size": 3}`))
	cursor := ""
	for _, want := range []string{"b", "a"} {
		result, err := ix.Search(t.Context(), "invoice (", lucandra.Plain(), lucandra.DefaultFields("subject"),
			lucandra.SortByDescending("size"), lucandra.Limit(1), lucandra.After(cursor))
		ok(t, err)
		equal(t, "hits", len(result.Hits), 1)
		equal(t, "id", result.Hits[0].ID, want)
		cursor = result.Next
	}
	equal(t, "cursor of the last page", cursor, "")
}

func TestAnOlderVersionChangesNothing(t *testing.T) {
	ix := on(t, memory.New())
	ok(t, ix.Put(t.Context(), "a", `{"n":2}`, lucandra.WithVersion(2)))
	ok(t, ix.Put(t.Context(), "a", `{"n":1}`, lucandra.WithVersion(1)))
	doc, err := ix.Get(t.Context(), "a")
	ok(t, err)
	equal(t, "source", string(doc.Source), `{"n":2}`)
}
