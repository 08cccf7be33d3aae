package ingest

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestJSON(t *testing.T) {
	check(t, "f.json", []example{
		{"lines", Options{}, "\n{\"id\":1}\n \n {\"id\":2} ", []string{`1 {"id":1}`, `2 {"id":2}`}},
		{"old Mac lines", Options{}, "{\"id\":1}\r{\"id\":2}\r", []string{`1 {"id":1}`, `2 {"id":2}`}},
		{"array", Options{}, "[{\"id\":1},\n7,\n{\"id\":\"]\"}]", []string{`1 {"id":1}`, `bad: f.json:2: …must be a JSON object…`, `] {"id":"]"}`}},
		{"empty array", Options{}, "[ ]", nil},
		{"indented objects", Options{}, "{\n \"id\": 1\n}\n{\n \"id\": 2\n}", []string{"1 {\n \"id\": 1\n}", "2 {\n \"id\": 2\n}"}},
		{"broken first line", Options{}, "{\"id\" 1}\n{\"id\":2}", []string{"bad: f.json:1: invalid JSON at byte 7…", `2 {"id":2}`}},
		{"cut-off line", Options{}, "{\"id\":1}\n{\"id\":2,\"a", []string{`1 {"id":1}`, `bad: f.json:2: document "2": the JSON is cut off…`}},
		{"cut-off array", Options{}, "[{\"id\":1},\n", []string{`1 {"id":1}`, "fatal: f.json:2: the JSON is cut off…"}},
		{"cut-off element", Options{}, "[\n{\"id\":1", []string{"fatal: f.json:2: the JSON is cut off…"}},
		{"broken element", Options{}, "[{\n\"a\":\"x\n}]", []string{"fatal: f.json:2: invalid JSON…"}},
		{"missing comma", Options{}, "[{\"id\":1}\n{}]", []string{`1 {"id":1}`, "fatal: f.json:2: …expected a comma…"}},
	})
}

func TestIDs(t *testing.T) {
	check(t, "f", []example{
		{"spellings", Options{}, `[{"id":42},{"id":"4\u0032"},{"id":42.0},{"id":4.5},{"_id":{"$oid":"ab"}}]`, []string{"42 …", "42 …", "42 …", "4.5 …", "ab …"}},
		{"_id first", Options{}, `[{"id":1,"_id":"a"},{"user_id":3,"o":{"_id":4},"id":2}]`, []string{`a {"id":1,"_id":"a"}`, "2 …"}},
		{"named", Options{ID: "a.b"}, `[{"id":1,"a":{"b":"x"}},{"id":2}]`, []string{"x …", `bad: f:1: …id field "a.b"`}},
		{"composite", Options{ID: "a, b"}, `[{"a":"x,y","b":1},{"a":"x","b":"y,1"}]`, []string{`["x,y","1"] …`, `["x","y,1"] …`}},
		{"list", Options{}, `{"id":[1]}`, []string{"bad: f:1: …an id is a string or a number…"}},
		{"none", Options{}, "{\"a\":1}\n{\"a\":1}", []string{`* {"a":1}`, `* {"a":1}`}},
		{"some", Options{}, "{\"a\":1}\n{\"id\":2}\n{\"id\":null}", []string{"bad: f:1: the record has no id…", "2 …", "bad: f:3: the record has no id…"}},
	})
	late := read(t, "f", strings.Repeat("{\"a\":1}\n", 50_000)+`{"id":1}`, Options{})
	expect(t, late[len(late)-1:], "fatal: f:1: the record has no id, although the one on line 50001 has…")
}

func TestGeneratedIDsRepeatOnlyForTheSameFile(t *testing.T) {
	dir := t.TempDir()
	ids := func(name string, records int) (list []string) {
		r := NewReader(Options{})
		for doc, err := range r.File(t.Context(), writeFile(t, filepath.Join(dir, name), strings.Repeat("{}\n", records))) {
			if err != nil {
				t.Fatal(err)
			}
			list = append(list, doc.ID)
		}
		if r.Summary().GeneratedIDs != records {
			t.Errorf("summary is %+v", r.Summary())
		}
		return list
	}
	first, grown, other := ids("a", 2), ids("a", 3), ids("b", 2)
	if !slices.Equal(first, grown[:2]) || len(slices.Compact(slices.Sorted(slices.Values(append(grown, other...))))) != 5 {
		t.Errorf("ids are %v, then %v, and %v in another file", first, grown, other)
	}
}

func corpus(header, format string) string {
	var content strings.Builder
	content.WriteString(header)
	for i := range 50_000 {
		fmt.Fprintf(&content, format+"\n", i, strings.Repeat("the lamps came on, one by one; ", 6), i*7919)
	}
	return content.String()
}

const corpusLine = `{"id":"d%d","title":"Harbour lights","body":"%s","n":%d}`

func TestLinesAreReadWithoutAllocating(t *testing.T) {
	content, count := corpus("", corpusLine), 0
	allocations := testing.AllocsPerRun(1, func() {
		count = 0
		for _, err := range NewReader(Options{}).Stream(t.Context(), "f", strings.NewReader(content)) {
			if err == nil {
				count++
			}
		}
	})
	if count != 50_000 || allocations > 1000 {
		t.Errorf("%v allocations for %d lines", allocations, count)
	}
}

func BenchmarkStream(b *testing.B) {
	lines := corpus("", corpusLine)
	for name, content := range map[string]string{"jsonl": lines, "gzip": gzipped(lines), "csv": corpus("id,title,body,n\n", `d%d,Harbour lights,"%s",%d`)} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(lines)))
			for b.Loop() {
				for _, err := range NewReader(Options{}).Stream(b.Context(), "f", strings.NewReader(content)) {
					if err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}
