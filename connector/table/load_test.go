package table_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/connector/table"
	"github.com/lucandra/lucandra/internal/tabletest"
	"github.com/lucandra/lucandra/schema"
)

func copyThroughIndex(t *testing.T, from, to *table.Table) int {
	t.Helper()
	ix := tabletest.NewIndex(t)
	_, err := from.Load(t.Context(), ix, table.LoadOptions{})
	must(t, err)
	w, err := to.NewWriter(t.Context())
	must(t, err)
	for _, doc := range tabletest.Documents(t, ix) {
		must(t, w.Write(doc))
	}
	summary, err := w.Close()
	must(t, err)
	if summary.Dropped != 0 {
		t.Errorf("dropped %v", summary.DroppedFields)
	}
	return summary.Written
}

func testFieldTypes(t *testing.T, k *tabletest.Keyspace) {
	k.Exec(t, `INSERT INTO ks.people ("userId", state, big, at) VALUES ('typed', 'New York', 9007199254740993, -1) USING TTL 90000`)
	ix := tabletest.NewIndex(t)
	must(t, ix.Declare(t.Context(), map[string]schema.Type{"tags": "english"}))
	_, err := k.Open(t, "people", false).Load(t.Context(), ix, table.LoadOptions{Fields: map[string]schema.Type{"userId": schema.Keyword}})
	must(t, err)
	snapshot, err := ix.Snapshot(t.Context())
	must(t, err)
	for name, want := range map[string]schema.Type{
		"tags": "english", "userId": schema.Keyword, "state": schema.Text, "big": schema.Number, "at": schema.Date, "data": schema.Stored,
	} {
		if got, _ := snapshot.Schema().Field(name); got.Type != want {
			t.Errorf("%s is %q, want %q", name, got.Type, want)
		}
	}
	if doc, err := ix.Get(t.Context(), "typed"); err != nil || time.Until(doc.Expires).Round(time.Hour) != 25*time.Hour {
		t.Errorf("got the expiry %v, %v", doc.Expires, err)
	}
}

func testSync(t *testing.T, k *tabletest.Keyspace) {
	const rows = 1100 // enough for a call of Progress
	k.Exec(t, "CREATE TABLE ks.notes (id text PRIMARY KEY, body text)")
	notes := k.Open(t, "notes", false)
	var sources []string
	for i := range rows {
		sources = append(sources, fmt.Sprintf(`{"id":"%d","body":"row"}`, i))
	}
	write(t, notes, sources...)
	ix := tabletest.NewIndex(t)
	load := func(ctx context.Context, options table.LoadOptions) error {
		_, err := notes.Load(ctx, ix, options)
		return err
	}
	put := func(id, origin string) {
		_, err := ix.Apply(t.Context(), lucandra.Op{Document: lucandra.Document{ID: id, Origin: origin, Source: []byte(`{"body":"put"}`)}})
		must(t, err)
	}
	want := func(count int, bodies ...string) {
		t.Helper()
		docs := tabletest.Documents(t, ix)
		if len(docs) != count {
			t.Errorf("got %d documents, want %d", len(docs), count)
		}
		for _, pair := range bodies {
			id, body, _ := strings.Cut(pair, "=")
			if got, _ := schema.Member(docs[id].Source, "body"); strings.Trim(string(got), `"`) != body {
				t.Errorf("%s has the body %s, want %q", id, got, body)
			}
		}
	}
	must(t, load(t.Context(), table.LoadOptions{}))
	put("another table's", "ks.other")
	put("nobody's", "")
	k.Exec(t, "DELETE FROM ks.notes WHERE id IN ('1', '2')")

	must(t, load(t.Context(), table.LoadOptions{}))
	want(rows+2, "1=row")

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if err := load(ctx, table.LoadOptions{Sync: true, Progress: func(int64) { cancel() }}); !errors.Is(err, context.Canceled) {
		t.Errorf("an interrupted scan gave %v", err)
	}
	want(rows+2, "1=row")

	must(t, load(t.Context(), table.LoadOptions{Sync: true, Progress: func(int64) {
		for _, id := range []string{"2", "3", "new"} {
			put(id, notes.Name())
		}
	}}))
	want(rows+2, "0=row", "1=", "2=put", "3=put", "new=put", "another table's=put", "nobody's=put")
}
