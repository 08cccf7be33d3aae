// Package tabletest gives the connectors' tests a keyspace, and reads it through the server's own JSON.
package tabletest

import (
	"slices"
	"strings"
	"testing"

	"github.com/lucandra/lucandra/connector/table"
	"github.com/lucandra/lucandra/internal/cql"
	"github.com/lucandra/lucandra/internal/testenv"
)

// Keyspace is a fresh keyspace on the test cluster. In statements, "ks." stands for its name.
type Keyspace struct {
	URL     string
	Session *cql.Session
}

// New creates a keyspace that is dropped when the test ends, or skips the test if there is no cluster.
func New(t testing.TB) *Keyspace {
	t.Helper()
	url := testenv.Cassandra(t)
	session, err := cql.Connect(t.Context(), url+"?timeout=1m", cql.Options{})
	Must(t, err)
	t.Cleanup(session.Close)
	Must(t, session.CreateTables(t.Context()))
	return &Keyspace{url, session}
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (k *Keyspace) qualify(statement string) string {
	return strings.ReplaceAll(statement, " ks.", " "+k.Session.Keyspace+".")
}

// Exec runs statements.
func (k *Keyspace) Exec(t testing.TB, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		if err := k.Session.Query(k.qualify(statement)).Exec(); err != nil {
			t.Fatalf("%s: %v", statement, err)
		}
	}
}

// Rows returns the sorted results of SELECT JSON with the rest of a statement, such as "* FROM ks.t".
func (k *Keyspace) Rows(t testing.TB, rest string) []string {
	t.Helper()
	var rows []string
	Must(t, k.Session.Retry(t.Context(), func() error {
		rows = nil
		results := k.Session.Query(k.qualify("SELECT JSON " + rest)).Iter()
		for row := ""; results.Scan(&row); {
			rows = append(rows, row)
		}
		return results.Close()
	}))
	slices.Sort(rows)
	return rows
}

// Want checks Rows.
func (k *Keyspace) Want(t testing.TB, rest string, want ...string) {
	t.Helper()
	Same(t, k.Rows(t, rest), want)
}

// Same checks that two lists have the same lines, in any order, and shows the first that differs.
func Same(t testing.TB, got, want []string) {
	t.Helper()
	got, want = append(slices.Sorted(slices.Values(got)), "(the end)"), append(slices.Sorted(slices.Values(want)), "(the end)")
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Errorf("got %d lines and want %d; line %d is\n%s\nand should be\n%s", len(got)-1, len(want)-1, i+1, got[i], want[i])
			return
		}
	}
}

// Open opens a table of the keyspace until the test ends.
func (k *Keyspace) Open(t testing.TB, name string, wide bool) *table.Table {
	t.Helper()
	opened, err := table.Open(t.Context(), k.URL, name, table.Options{Wide: wide})
	Must(t, err)
	t.Cleanup(opened.Close)
	return opened
}
