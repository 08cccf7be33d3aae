package table_test

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/lucandra/lucandra/codec"
	"github.com/lucandra/lucandra/connector/table"
	"github.com/lucandra/lucandra/internal/tabletest"
	"github.com/lucandra/lucandra/schema"
)

var must = tabletest.Must

// TestTables shares one keyspace, and most cases one table, because creating them is slow.
func TestTables(t *testing.T) {
	k := tabletest.New(t)
	k.Exec(t, `CREATE TABLE ks.people ("userId" text PRIMARY KEY, "order" int, state text, big bigint, tiny tinyint,
		exact decimal, at timestamp, none frozen<list<int>>, tags list<text>, data blob)`,
		"CREATE TABLE ks.cells (id text, part int, name text, value text, PRIMARY KEY ((id, part), name))")
	for name, test := range map[string]func(*testing.T, *tabletest.Keyspace){
		"all types": testAllTypes, "nested sets are sorted": testNestedSetsAreSorted,
		"absent is not null": testAbsentIsNotNull, "null is not empty": testNullIsNotEmpty,
		"names": testNames, "numbers": testNumbers, "times": testTimes, "bad records": testBadRecords,
		"a repeat changes nothing": testRepeat, "expiry": testExpiry, "blobs hold Go values": testCodecs,
		"field types": testFieldTypes, "sync": testSync, "wide": testWide, "many rows": testManyRows, "counters": testCounters, "missing things": testMissing,
	} {
		t.Run(name, func(t *testing.T) { test(t, k) })
	}
}

func scan(t *testing.T, from *table.Table) map[string]schema.Document {
	t.Helper()
	docs := map[string]schema.Document{}
	for doc, err := range from.Scan(t.Context()) {
		must(t, err)
		if _, twice := docs[doc.ID]; twice {
			t.Fatalf("%s came twice", doc.ID)
		}
		doc.Source = bytes.Clone(doc.Source)
		docs[doc.ID] = doc
	}
	return docs
}

func write(t *testing.T, to *table.Table, sources ...string) table.Summary {
	t.Helper()
	w, err := to.NewWriter(t.Context())
	must(t, err)
	for _, source := range sources {
		must(t, w.Write(schema.Document{Source: []byte(source)}))
	}
	summary, err := w.Close()
	must(t, err)
	return summary
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %s", err, part)
		}
	}
}

func wantFields(t *testing.T, doc schema.Document, members ...string) {
	t.Helper()
	for _, member := range members {
		if !bytes.Contains(doc.Source, []byte(member)) {
			t.Errorf("%s lacks %s", doc.Source, member)
		}
	}
}

func testAbsentIsNotNull(t *testing.T, k *tabletest.Keyspace) {
	people := k.Open(t, "people", false)
	const state = `state FROM ks.people WHERE "userId" = 'absent'`
	write(t, people, `{"userId":"absent","big":1}`)
	// A tombstone from that write would hide this older cell.
	k.Exec(t, `UPDATE ks.people USING TIMESTAMP 1 SET state = 'CA' WHERE "userId" = 'absent'`)
	write(t, people, `{"userId":"absent","big":2}`)
	k.Want(t, state, `{"state": "CA"}`)
	write(t, people, `{"userId":"absent","state":null}`)
	k.Want(t, state, `{"state": null}`)
}

func testNullIsNotEmpty(t *testing.T, k *tabletest.Keyspace) {
	people := k.Open(t, "people", false)
	k.Exec(t, `INSERT INTO ks.people ("userId", state, none) VALUES ('empty', '', [])`)
	doc := scan(t, people)["empty"]
	k.Exec(t, `UPDATE ks.people SET state = null, none = null, big = 5 WHERE "userId" = 'empty'`)
	write(t, people, string(doc.Source))
	k.Want(t, `big, state, none FROM ks.people WHERE "userId" = 'empty'`, `{"big": null, "state": "", "none": []}`)
}

func testNames(t *testing.T, k *tabletest.Keyspace) {
	people := k.Open(t, k.Session.Keyspace+".People", false)
	summary := write(t, people, `{"userId":"it's","order":3,"userid":1,"extra":2}`, `{"userId":"it's","extra":2}`)
	k.Want(t, `"order" FROM ks.people WHERE "userId" = 'it''s'`, `{"order": 3}`)
	if got := fmt.Sprint(summary); got != "{2 0 3 map[extra:2 userid:1]}" {
		t.Errorf("got the summary %s", got)
	}
}

func testNumbers(t *testing.T, k *tabletest.Keyspace) {
	people := k.Open(t, "people", false)
	write(t, people, `{"userId":"numbers","big":7,"exact":123456789012345678901234567.891}`)
	k.Want(t, `big, exact FROM ks.people WHERE "userId" = 'numbers'`, `{"big": 7, "exact": 123456789012345678901234567.891}`)
	_, err := people.Convert(schema.Document{Source: []byte(`{"userId":"numbers","tiny":300}`)})
	wantError(t, err, `column "tiny"`, "300", "tinyint")
}

func testTimes(t *testing.T, k *tabletest.Keyspace) {
	people := k.Open(t, "people", false)
	for given, want := range map[string][2]string{
		`0`: {"0", "1970-01-01T00:00:00.000Z"}, `-1`: {"-1", "1969-12-31T23:59:59.999Z"},
		`"2300-01-01T01:00:00.123+01:00"`: {"10413792000123", "2300-01-01T00:00:00.123Z"},
	} {
		write(t, people, `{"userId":"times","at":`+given+`}`)
		k.Want(t, `toUnixTimestamp(at) AS ms FROM ks.people WHERE "userId" = 'times'`, `{"ms": `+want[0]+`}`)
		wantFields(t, scan(t, people)["times"], `"at":"`+want[1]+`"`)
	}
}

func testBadRecords(t *testing.T, k *tabletest.Keyspace) {
	w, err := k.Open(t, "people", false).NewWriter(t.Context())
	must(t, err)
	for source, want := range map[string]string{
		`{"state":"CA"}`: `"userId" is missing`, `{"userId":null}`: "is null", `{"userId":""}`: "is empty",
		`{"userId":"a"`: "not valid JSON", `[1]`: "want a JSON object", "{\"userId\":\"\xff\"}": "UTF-8", ``: "not valid JSON",
		`{"userId":"a","tags":[null]}`:                                           "cannot hold null",
		`{"userId":"` + strings.Repeat("k", 1<<16) + `"}`:                        "65535",
		`{"userId":"a","state":"` + strings.Repeat("v", table.MaxRowSize) + `"}`: "15 MiB",
	} {
		err := w.Write(schema.Document{Source: []byte(source), Place: schema.Place{File: "f", Line: 3}})
		if _, ok := errors.AsType[*schema.DocumentError](err); !ok {
			t.Errorf("%.40s: got %v", source, err)
		}
		wantError(t, err, want, "f:3")
	}
	must(t, w.Write(schema.Document{Source: []byte(`{"userId":"good"}`)}))
	_, err = w.Close()
	must(t, err)
	k.Want(t, `state FROM ks.people WHERE "userId" IN ('good', 'a')`, `{"state": null}`)
}

func testRepeat(t *testing.T, k *tabletest.Keyspace) {
	people := k.Open(t, "people", false)
	apply := func(timestamp int64, tags string) {
		change, err := people.Convert(schema.Document{Source: []byte(`{"userId":"repeat","tags":` + tags + `}`)})
		must(t, err)
		must(t, people.Apply(t.Context(), change, timestamp))
	}
	apply(10, `["a","b"]`)
	apply(10, `["a","b"]`)
	k.Want(t, `tags FROM ks.people WHERE "userId" = 'repeat'`, `{"tags": ["a", "b"]}`)
	apply(30, `["a","b"]`)
	apply(20, `["older"]`)
	k.Want(t, `tags FROM ks.people WHERE "userId" = 'repeat'`, `{"tags": ["a", "b"]}`)
}

func testExpiry(t *testing.T, k *tabletest.Keyspace) {
	people := k.Open(t, "people", false)
	k.Exec(t, `INSERT INTO ks.people ("userId", state) VALUES ('brief', 'a') USING TTL 1000`,
		`UPDATE ks.people USING TTL 90000 SET tags = ['b'] WHERE "userId" = 'brief'`,
		`INSERT INTO ks.people ("userId", state) VALUES ('lasting', 'a') USING TTL 1000`,
		`UPDATE ks.people SET tags = ['b'] WHERE "userId" = 'lasting'`)
	expires := time.Now().Add(90000 * time.Second)
	w, err := people.NewWriter(t.Context())
	must(t, err)
	must(t, w.Write(schema.Document{Source: []byte(`{"userId":"written","big":1}`), Expires: expires}))
	_, err = w.Close()
	must(t, err)
	docs := scan(t, people)
	for _, id := range []string{"brief", "written"} {
		if docs[id].Expires.Sub(expires).Abs() > time.Hour {
			t.Errorf("%s expires at %v, want %v", id, docs[id].Expires, expires)
		}
	}
	if !docs["lasting"].Expires.IsZero() {
		t.Errorf("a row with a cell that has no TTL expires at %v", docs["lasting"].Expires)
	}
}

func testCodecs(t *testing.T, k *tabletest.Keyspace) {
	type point struct{ X, Y int }
	type person struct {
		ID   string `json:"userId"`
		Data any    `json:"data"`
	}
	registry := codec.New()
	must(t, codec.Register[point](registry, ""))
	source, err := registry.Marshal(person{"coded", point{1, 2}})
	must(t, err)
	people := k.Open(t, "people", false)
	write(t, people, string(source))

	var blob []byte
	var direct any
	var scanned person
	must(t, k.Session.Query("SELECT data FROM "+people.Name()+` WHERE "userId" = 'coded'`).Scan(&blob))
	must(t, errors.Join(registry.Decode(blob, &direct), registry.Unmarshal(scan(t, people)["coded"].Source, &scanned)))
	if direct != (point{1, 2}) || scanned.Data != direct {
		t.Errorf("got %#v and %#v", direct, scanned.Data)
	}
}

func testWide(t *testing.T, k *tabletest.Keyspace) {
	cells := k.Open(t, "cells", true)
	const rows = "name, value FROM ks.cells WHERE id = 'w' AND part = 1"
	write(t, cells, `{"id":"w","part":1,"title":"old","kept":"k","gone":"g","~id":"mine","n":5,"n":6}`,
		`{"id":"w","part":1,"title":"new","gone":null}`)
	k.Exec(t, "INSERT INTO ks.cells (id, part, name) VALUES ('w', 1, 'blank')")
	want := []string{`{"name": "blank", "value": null}`, `{"name": "id", "value": "mine"}`, `{"name": "kept", "value": "k"}`,
		`{"name": "n", "value": "6"}`, `{"name": "title", "value": "new"}`}
	k.Want(t, rows, want...)

	doc := scan(t, cells)[`["w","1"]`]
	wantFields(t, doc, `{"id":"w","part":1,`, `"~id":"mine","kept":"k","n":"6","title":"new"}`)
	for _, id := range []string{doc.ID, `{"part":"1","id":"w"}`} {
		change, err := cells.Deletion(id)
		must(t, err)
		must(t, cells.Apply(t.Context(), change, time.Now().UnixMicro()))
		if gone, err := cells.Get(t.Context(), change); err != nil || gone.Source != nil || gone.ID != doc.ID {
			t.Errorf("after a deletion, got %+v, %v", gone, err)
		}
		write(t, cells, string(doc.Source))
		k.Want(t, rows, want...)
	}
	_, err := cells.Deletion("w")
	wantError(t, err, `"id", "part"`)
}

// testManyRows crosses pages and token ranges, with a document that is longer than a page.
func testManyRows(t *testing.T, k *tabletest.Keyspace) {
	const documents, fields = 500, 700
	long := `{"id":"many","part":-1`
	for i := range fields {
		long += fmt.Sprintf(`,"f%03d":"v"`, i)
	}
	sources := []string{long + "}"}
	for i := range documents {
		sources = append(sources, fmt.Sprintf(`{"id":"many","part":%d,"a":"1","b":"2"}`, i))
	}
	cells := k.Open(t, "cells", true)
	write(t, cells, sources...)
	var got []string
	for id, doc := range scan(t, cells) {
		if strings.HasPrefix(id, `["many"`) {
			got = append(got, string(doc.Source))
		}
	}
	tabletest.Same(t, got, sources)
	for _, err := range cells.Scan(t.Context()) {
		must(t, err)
		break // The readers must stop.
	}
}

func testCounters(t *testing.T, k *tabletest.Keyspace) {
	k.Exec(t, "CREATE TABLE ks.visits (page int PRIMARY KEY, hits counter)", "UPDATE ks.visits SET hits = hits + 9007199254740993 WHERE page = 42")
	visits := k.Open(t, "visits", false)
	wantFields(t, scan(t, visits)["42"], `{"page":42,"hits":9007199254740993}`)
	_, err := visits.NewWriter(t.Context())
	wantError(t, err, `"hits"`, "counter")

	k.Exec(t, "DROP TABLE ks.visits")
	for _, err = range visits.Scan(t.Context()) {
	}
	wantError(t, err, "visits")
}

func testMissing(t *testing.T, k *tabletest.Keyspace) {
	open := func(url, name string, wide bool) error {
		_, err := table.Open(t.Context(), url, name, table.Options{Wide: wide})
		return err
	}
	t.Setenv("LUCANDRA_PASSWORD", "")
	wantError(t, open(k.URL, "nowhere.people", false), `keyspace "nowhere" does not exist`)
	wantError(t, open(k.URL, "persons", false), `table "persons" does not exist`, "people")
	wantError(t, open(k.URL+"_absent", "people", false), "write KEYSPACE.TABLE")
	wantError(t, open(k.URL, "people", true), "not wide")
	wantError(t, open(strings.Replace(k.URL, "//", "//ada@", 1), "people", false), "no password", "ada")
	wantError(t, open(k.URL+"?password_file=secret", "people", false), "need a user")
	people := k.Open(t, "people", false)
	wantError(t, people.CheckFields("userId", "State"), `no column "State"`)
	wantError(t, people.CheckKey("state"), `key column "userId"`)
}
