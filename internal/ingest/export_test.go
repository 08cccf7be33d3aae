package ingest

import (
	"bytes"
	"io"
	"iter"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lucandra/lucandra/schema"
)

func documents(idsAndSources ...string) (list []schema.Document) {
	for pair := range slices.Chunk(idsAndSources, 2) {
		list = append(list, schema.Document{ID: pair[0], Source: []byte(pair[1])})
	}
	return list
}

func each(list []schema.Document) iter.Seq2[schema.Document, error] {
	return func(yield func(schema.Document, error) bool) {
		for _, doc := range list {
			if !yield(doc, nil) {
				return
			}
		}
	}
}

func TestExportReadsBackTheSame(t *testing.T) {
	want := documents(
		"1", `{"id":1,"n":1.10}`,
		"a\"\n", `{ "b":1}`,
		"empty", `{}`,
		"other", `{"id":1}`,
		"own", `{"_id": "own", "$expires": "2030-01-01T00:00:00Z"}`,
		"overridden", `{"_id":"own"}`,
		"lookalike", `{"_id":"lookalike", "b":1}`,
		"expiring", `{"id":"expiring"}`,
	)
	want[len(want)-1].Expires = time.Date(2030, 1, 2, 3, 4, 5, 6e6, time.UTC)
	var out bytes.Buffer
	if n, err := WriteJSONL(&out, each(want)); n != len(want) || err != nil {
		t.Fatal(n, err)
	}
	expect(t, strings.Split(out.String(), "\n")[:4], `{"id":1,"n":1.10}`, `{"_id":"a\"\n",  "b":1}`, `{"_id":"empty" }`, `{"_id":"other", "id":1}`)
	var got []schema.Document
	for doc, err := range NewReader(Options{}).Stream(t.Context(), "f", &out) {
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, schema.Document{ID: doc.ID, Source: slices.Clone(doc.Source), Expires: doc.Expires})
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q\nwant %q", transcript(each(got)), transcript(each(want)))
	}
}

func TestExpirySurvivesReformattingAndAnotherID(t *testing.T) {
	expires := time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	for _, test := range []struct{ line, idField, id, source string }{
		{`{"_id":"a","$expires":"2030-01-02T03:04:05Z","n":1.10}`, "", "a", `{"_id":"a","n":1.10}`},
		{`{"n": [1], "_id": "a", "$expires": "2030-01-02T03:04:05Z"}`, "", "a", `{"n":[1],"_id":"a"}`},
		{`{"_id":"a", "$expires":"2030-01-02T03:04:05Z", "n":7}`, "n", "7", `{"n":7}`},
		{`{"$expires":"2030-01-02T03:04:05Z","n":7}`, "n", "7", `{"n":7}`},
	} {
		count := 0
		for doc, err := range NewReader(Options{ID: test.idField}).Stream(t.Context(), "f", strings.NewReader(test.line)) {
			if count++; err != nil || doc.ID != test.id || string(doc.Source) != test.source || !doc.Expires.Equal(expires) {
				t.Errorf("%s: got %s %s %v, %v", test.line, doc.ID, doc.Source, doc.Expires, err)
			}
		}
		if count != 1 {
			t.Errorf("%s gave %d documents", test.line, count)
		}
	}
	if got := strings.Join(read(t, "f", `{"id":1,"$expires":"soon"}`, Options{}), ""); !strings.Contains(got, "write a time such as") {
		t.Errorf("got %s", got)
	}
}

func TestIndentedDocumentTakesOneLine(t *testing.T) {
	var out strings.Builder
	if _, err := WriteJSONL(&out, each(documents("1", " {\r\n \"id\": 1\n}\n"))); err != nil || out.String() != "{\"id\":1}\n" {
		t.Errorf("got %q, %v", out.String(), err)
	}
}

func TestCSVExport(t *testing.T) {
	var out strings.Builder
	_, err := WriteCSV(&out, each(documents(
		"=a", `{"t":"=1+1","n":-5,"o":{"p":true,"q":null}}`,
		"b", `{"t":"'@x","l":[1, "y"],"+h":" -z","o.p":"one","o":{"p":"two"}}`,
	)))
	if err != nil {
		t.Fatal(err)
	}
	expect(t, strings.Split(out.String(), "\n"), `_id,t,n,o.p,o.q,l,'+h,o.p`, `'=a,'=1+1,-5,true,,,,`, `b,''@x,,one,,"[1,""y""]",' -z,two`, "")
	expect(t, read(t, "f", out.String(), Options{}), `=a {"_id":"=a","t":"=1+1","n":-5,"o.p":true}`, `b {"_id":"b","t":"'@x",…"+h":" -z",…`)

	out.Reset()
	if _, err := WriteCSV(&out, each(documents("1", `{"id":1,"t":"a\nb"}`))); err != nil || out.String() != "id,t\n1,\"a\nb\"\n" {
		t.Errorf("got %q, %v", out.String(), err)
	}
}

func TestCSVKeepsExpiryTimes(t *testing.T) {
	expiring := documents("1", `{"id":1}`, "2", `{"id":2}`, "3", `{"id":3}`)
	expiring[1].Expires = time.Date(2030, 1, 2, 3, 4, 5, 6e6, time.UTC)
	for want, list := range map[string][]schema.Document{
		"$expires,id\n,1\n2030-01-02T03:04:05.006Z,2\n,3\n": expiring,
		"$expires,id,$Expires\n,1,2020-01-01T00:00:00Z\n":   documents("1", `{"id":1,"$Expires":"2020-01-01T00:00:00Z"}`),
	} {
		var out strings.Builder
		if _, err := WriteCSV(&out, each(list)); err != nil || out.String() != want {
			t.Fatalf("got %q, %v", out.String(), err)
		}
		for doc, err := range NewReader(Options{}).Stream(t.Context(), "f.csv", strings.NewReader(want)) {
			if err != nil || doc.ID != list[0].ID || !doc.Expires.Equal(list[0].Expires) || hasCarrier(doc.Source) {
				t.Fatalf("%q gave %s %s %v, %v", want, doc.ID, doc.Source, doc.Expires, err)
			}
			list = list[1:]
		}
		if len(list) > 0 {
			t.Errorf("%q lost %d documents", want, len(list))
		}
	}
}

func TestExportsKeepVersionsAndOrigins(t *testing.T) {
	want := documents("1", `{"id":1}`, "2", `{"id":2}`, "3", `{"id":3,"$version":4}`, "4", `{"id":4}`)
	want[0].Version, want[0].Origin = 1<<63-1, "shop.orders"
	want[0].Expires = time.Date(2030, 1, 2, 3, 4, 5, 6e6, time.UTC)
	want[1].Origin, want[3].Version = `=/home/"a, b"`, 1799038225000001
	for name, write := range map[string]func(io.Writer, iter.Seq2[schema.Document, error]) (int, error){"f.jsonl": WriteJSONL, "f.csv": WriteCSV} {
		var out strings.Builder
		if _, err := write(&out, each(want)); err != nil {
			t.Fatal(err)
		}
		var got []schema.Document
		for doc, err := range NewReader(Options{}).Stream(t.Context(), name, strings.NewReader(out.String())) {
			if err != nil {
				t.Fatal(err)
			}
			doc.Source, doc.Place = slices.Clone(doc.Source), schema.Place{}
			got = append(got, doc)
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s\ngave %v\nwant %v", &out, got, want)
		}
	}
	expect(t, read(t, "f", `{"id":1,"$write_version":7}`, Options{}), `1 {"id":1}`)
	if got := strings.Join(read(t, "f", `{"id":1,"$write_version":-7}`, Options{}), ""); !strings.Contains(got, "write a positive whole number") {
		t.Errorf("got %s", got)
	}
}
