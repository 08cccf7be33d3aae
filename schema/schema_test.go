package schema

import (
	"errors"
	"strings"
	"testing"

	"github.com/lucandra/lucandra/analysis"
)

func TestNewRefuses(t *testing.T) {
	for pairs, want := range map[string]string{
		"a=txt":             `unknown type "txt"; the types are bool, date, english,`,
		"a=text a=number":   "declared twice",
		"_id=text":          "built in",
		"=text":             "must be 1 to",
		"a=stored a.b=text": "hides everything",
	} {
		if _, err := New(fieldsOf(strings.Fields(pairs)...), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", pairs, err, want)
		}
	}
	if _, err := New(nil, Analyzers{"number": analysis.Text()}); err == nil {
		t.Error("a custom analyzer took the name of a built-in type")
	}
}

func inferredFrom(t *testing.T, source string) *Schema {
	t.Helper()
	m := NewMapper(nil)
	if _, err := mapped(m, source); err != nil {
		t.Fatal(err)
	}
	return m.Seen()
}

func TestMerge(t *testing.T) {
	for _, c := range []struct {
		a, b *Schema
		want Field // the zero value for a conflict
	}{
		{inferredFrom(t, `{"a":1}`), inferredFrom(t, `{"a":true}`), Field{"a", Inferred, Number.Kinds() | Bool.Kinds()}},
		{nil, declare(t, "a=url"), Field{"a", URL, URL.Kinds()}},
		{declare(t, "a=text"), inferredFrom(t, `{"a":"2024-03-01"}`), Field{"a", Text, Text.Kinds()}},
		{declare(t, "a=number"), inferredFrom(t, `{"a":1}`), Field{"a", Number, Number.Kinds()}},
		{declare(t, "a=text"), declare(t, "a=english"), Field{}},
		{declare(t, "a=text"), inferredFrom(t, `{"a":1}`), Field{}},
		{declare(t, "a=english"), inferredFrom(t, `{"a":"x"}`), Field{}},
		{declare(t, "a=date"), inferredFrom(t, `{"a":["2024-03-01","lunch"]}`), Field{}},
		{declare(t, "a=stored"), inferredFrom(t, `{"a":{"b":1}}`), Field{}},
	} {
		for _, pair := range [][2]*Schema{{c.a, c.b}, {c.b, c.a}} {
			merged, err := pair[0].Merge(pair[1])
			if got, _ := merged.Field("a"); got != c.want || errors.Is(err, ErrConflict) != (c.want == Field{}) {
				t.Errorf("%v with %v: got %v, %v", pair[0].Fields(), pair[1].Fields(), got, err)
			}
			if again, _ := merged.Merge(pair[1]); err == nil && again != merged {
				t.Errorf("merging %v twice made a new schema", pair[1].Fields())
			}
		}
	}
}

func TestMergeKeepsTheFieldLimit(t *testing.T) {
	_, err := inferredFrom(t, wide("a", 600, "1")).Merge(inferredFrom(t, wide("b", 401, "1")))
	if !errors.Is(err, ErrTooManyFields) {
		t.Errorf("got %v", err)
	}
}

func TestCustomAnalyzerSurvivesMerge(t *testing.T) {
	custom, err := New(fieldsOf("a=mine"), Analyzers{"mine": analysis.URL()})
	if err != nil {
		t.Fatal(err)
	}
	merged, _ := declare(t, "b=text").Merge(custom)
	field, _ := merged.Field("a")
	if got, err := merged.Analyzer(field, KindWords); got != analysis.URL() {
		t.Errorf("got %v, %v", got, err)
	}
}
