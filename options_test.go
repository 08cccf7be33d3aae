package lucandra_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/cenkalti/backoff/v5"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/codec"
	"github.com/lucandra/lucandra/internal/testenv"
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

type (
	shape   interface{ width() float64 }
	circle  struct{ R float64 }
	drawing struct {
		Title string
		Shape shape
	}
)

func (c circle) width() float64 { return 2 * c.R }

func TestWithCodecsGivesBackTheTypeInAnInterface(t *testing.T) {
	registry, folder := codec.New(), t.TempDir()
	ok(t, codec.Register[circle](registry, ""))
	db, want := open(t, folder, lucandra.WithCodecs(registry)), drawing{"Moon", circle{R: 2}}
	ok(t, db.Index("art").Put(t.Context(), "d1", want))

	var found, got drawing
	result, err := db.Index("art").Search(t.Context(), "Title:moon")
	ok(t, err)
	equal(t, "hits", len(result.Hits), 1)
	ok(t, result.Hits[0].Decode(&found))
	equal(t, "the hit", found, want)
	doc, err := db.Index("art").Get(t.Context(), "d1")
	ok(t, err)
	ok(t, db.Decode(doc, &got))
	equal(t, "width", got.Shape.width(), 4)
	fails(t, open(t, folder).Decode(doc, new(drawing)), codec.ErrUnknownType)
}

func TestWithPasswordComesBeforeTheEnvironment(t *testing.T) {
	const meaning = "what scripts/cassandra-secure start prints"
	location := "cassandra://cassandra@" + testenv.Require(t, "LUCANDRA_TEST_CASSANDRA_SECURE", meaning) +
		"/absent?ca=" + url.QueryEscape(testenv.Require(t, "LUCANDRA_TEST_CASSANDRA_CA", meaning))
	t.Setenv("LUCANDRA_PASSWORD", "stale")
	// A new node makes its first user shortly after it starts to listen.
	db, err := backoff.Retry(t.Context(), func() (*lucandra.DB, error) {
		return lucandra.Open(t.Context(), location, lucandra.WithPassword("cassandra"))
	}, backoff.WithMaxTries(10))
	ok(t, err)
	ok(t, db.Close())

	t.Setenv("LUCANDRA_PASSWORD", "cassandra")
	_, err = lucandra.Open(t.Context(), location, lucandra.WithPassword("mistyped"))
	if err == nil || !strings.Contains(err.Error(), "incorrect") || strings.Contains(err.Error(), "mistyped") {
		t.Errorf("a wrong password gave %v", err)
	}
}
