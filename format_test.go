package lucandra_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/internal/cql"
	"github.com/lucandra/lucandra/internal/testenv"
	"github.com/lucandra/lucandra/schema"
)

// Once a format is released its fixtures never change: a change to what is stored gets a new format
// number and fixtures of its own.
var update = flag.Bool("update", false, "rewrite testdata/format1 with what the code writes now")

const (
	frozenFolder = "testdata/format1/folder"
	// Each line is a table's name and one of its rows, as SELECT JSON gives it.
	frozenRows    = "testdata/format1/cassandra.txt"
	frozenIndex   = "frozen/é"
	frozenFillers = 2400
	frozenDeleted = 2200
	frozenSource  = `{"text":"Zürich harbour lights","standard":"The Quick fox","english":"running shoes","url":"https://www.example.org/a",` +
		`"keyword":"Case Kept","number":9007199254740993,"date":"2021-03-02T18:00:00Z","bool":true,"stored":{"hidden":"secret"},` +
		`"inferred":{"list":["Ada Stone","Ben Marsh",2.5,"2024-03-01"]}}`
)

var frozenExpiry = time.Date(2999, 1, 1, 0, 0, 0, 0, time.UTC)

// writeFrozen makes a segment in rows with a deletion bitmap and a riding deletion, an inline
// segment and a tombstone.
func writeFrozen(t *testing.T, location string) {
	db := open(t, location, lucandra.WithManualMerge())
	ix, ctx, fields := db.Index(frozenIndex), t.Context(), map[string]schema.Type{}
	for _, name := range strings.Fields("text standard english url keyword number date bool stored") {
		fields[name] = schema.Type(name)
	}
	w, err := ix.Writer(ctx, lucandra.WriterOptions{Threads: 1, Fields: fields})
	ok(t, err)
	ok(t, w.Add(lucandra.Document{ID: "rows", Source: []byte(frozenSource), Version: 7, Expires: frozenExpiry, Origin: "ks.table"}))
	ok(t, w.Add(lucandra.Document{ID: "expired", Source: []byte(frozenSource), Expires: time.Unix(1e9, 0)}))
	var ids []string
	for i := range frozenFillers {
		ids = append(ids, fmt.Sprint(i))
		ok(t, w.Add(lucandra.Document{ID: ids[i], Source: fmt.Appendf(nil, `{"text":"%sw%d","number":%d}`, strings.Repeat("filler ", 60), i%7, i)}))
	}
	_, err = w.Commit(ctx)
	ok(t, err)
	_, err = ix.Delete(ctx, ids[:frozenDeleted-1]...)
	ok(t, err)
	_, err = ix.Apply(ctx,
		lucandra.Op{Document: lucandra.Document{ID: ids[frozenDeleted-1], Version: 9, Expires: frozenExpiry}, Delete: true},
		lucandra.Op{Document: lucandra.Document{ID: "inline", Source: []byte(frozenSource)}})
	ok(t, err)
	ok(t, db.Close())
}

func readFrozen(t *testing.T, location string) {
	ix, ctx := open(t, location, lucandra.WithManualMerge()).Index(frozenIndex), t.Context()
	searches := func() {
		ok(t, ix.Check(ctx))
		for _, text := range []string{
			`text:"zurich harbour"`, `text:Harb*`, `text.keyword:"Zürich harbour lights"`, `standard:the`, `standard.keyword:"The Quick fox"`,
			`english:runs`, `url:example`, `keyword:"Case Kept"`, `number:>9007199254740992`, `date:2021-03-02`, `bool:true`,
			`inferred.list:"ben marsh"`, `inferred.list:[2 TO 3]`, `inferred.list:2024-03-01`, `-text:filler`,
		} {
			equal(t, text, ids(t, ix, text, lucandra.SortBy("_id")), "inline rows")
		}
		equal(t, "hits in a stored field", ids(t, ix, "secret"), "")
		equal(t, "first fillers", ids(t, ix, `text:"filler w2"`, lucandra.SortBy("number"), lucandra.Limit(2)), "2200 2207")
		equal(t, "best fillers", ids(t, ix, "text:filler", lucandra.Limit(2)), "2200 2201")
		doc, err := ix.Get(ctx, "rows")
		ok(t, err)
		want := lucandra.Document{ID: "rows", Source: []byte(frozenSource), Version: 7, Expires: frozenExpiry, Origin: "ks.table", Revision: 2}
		equal(t, "document", fmt.Sprint(doc), fmt.Sprint(want))
		outcomes, err := ix.Apply(ctx, lucandra.Op{Document: lucandra.Document{ID: fmt.Sprint(frozenDeleted - 1), Source: []byte("{}"), Version: 8}})
		ok(t, err)
		equal(t, "a write below the tombstone is stale", outcomes[0].Stale, true)
	}
	stats, err := ix.Stats(ctx)
	ok(t, err)
	equal(t, "documents", stats.Documents, 2+frozenFillers-frozenDeleted)
	equal(t, "kinds of segment", fmt.Sprint(len(stats.Segments), stats.Segments[0].Inline, stats.Segments[1].Inline), "3 false true")
	searches()
	ok(t, ix.Merge(ctx))
	searches()
}

func TestFormat1InAFolder(t *testing.T) {
	if *update {
		ok(t, os.RemoveAll(frozenFolder))
		writeFrozen(t, frozenFolder)
	}
	folder := t.TempDir()
	ok(t, os.CopyFS(folder, os.DirFS(frozenFolder)))
	readFrozen(t, folder)
}

func TestFormat1InCassandra(t *testing.T) {
	if *update {
		location := testenv.Cassandra(t)
		writeFrozen(t, location)
		dumpRows(t, connect(t, location))
	}
	location := testenv.Cassandra(t)
	ok(t, open(t, location).Index("makes the tables").Create(t.Context(), nil))
	session := connect(t, location)
	rows, err := os.ReadFile(frozenRows)
	ok(t, err)
	for line := range strings.Lines(string(rows)) {
		table, row, _ := strings.Cut(line, " ")
		ok(t, session.Query(fmt.Sprintf("INSERT INTO %s.%s JSON ? USING TIMESTAMP 1", session.Keyspace, table), row).Exec())
	}
	readFrozen(t, location)
}

func connect(t *testing.T, location string) *cql.Session {
	session, err := cql.Connect(t.Context(), location, cql.Options{})
	ok(t, err)
	t.Cleanup(session.Close)
	return session
}

func dumpRows(t *testing.T, session *cql.Session) {
	var lines []string
	for _, table := range []string{"lucandra_manifests", "lucandra_rows", "lucandra_candidates"} {
		rows := session.Query(fmt.Sprintf("SELECT JSON * FROM %s.%s", session.Keyspace, table)).Iter()
		for row := ""; rows.Scan(&row); {
			lines = append(lines, table+" "+row+"\n")
		}
		ok(t, rows.Close())
	}
	slices.Sort(lines)
	ok(t, os.WriteFile(frozenRows, []byte(strings.Join(lines, "")), 0o644))
}
