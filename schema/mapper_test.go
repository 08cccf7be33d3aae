package schema

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/lucandra/lucandra/analysis"
)

func declare(t testing.TB, pairs ...string) *Schema {
	t.Helper()
	s, err := New(fieldsOf(pairs...), nil)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func fieldsOf(pairs ...string) (fields []Field) {
	for _, pair := range pairs {
		name, typ, _ := strings.Cut(pair, "=")
		fields = append(fields, Field{Name: name, Type: Type(typ)})
	}
	return fields
}

// mapped returns a document's values as "field/kind=value".
func mapped(m *Mapper, source string) ([]string, error) {
	values, err := m.Map(&Document{ID: "d1", Source: []byte(source), Place: Place{"in.jsonl", 7}})
	var shown []string
	for _, v := range values {
		slot := m.Slots()[v.Slot]
		value := Decode(slot.Kind, v.Bytes)
		if date, ok := value.(time.Time); ok {
			value = date.Format(time.RFC3339Nano)
		}
		shown = append(shown, fmt.Sprintf("%s/%s=%v", slot.Field, slot.Kind, value))
	}
	return shown, err
}

var declaredTypes = []string{"t=english", "k=keyword", "n=number", "d=date", "b=bool", "s=stored", "u=url"}

func TestMapValues(t *testing.T) {
	m := NewMapper(declare(t, declaredTypes...))
	for source, want := range map[string]string{
		`{}`:                                                  ``,
		` { "a" : "x" } `:                                     `a/text=x a/keyword=x`,
		`{"a":""}`:                                            `a/text= a/keyword=`,
		`{"a":[1,[2.50],true,null,-0]}`:                       `a/number=1 a/number=2.5 a/bool=true a/number=0`,
		`{"a":9007199254740993}`:                              `a/number=9007199254740993`,
		`{"a":-1e999}`:                                        `a/number=-1.7976931348623157e+308`,
		`{"a":"2024-03-01"}`:                                  `a/text=2024-03-01 a/keyword=2024-03-01 a/date=2024-03-01T00:00:00Z`,
		`{"a":"2024-02-30"}`:                                  `a/text=2024-02-30 a/keyword=2024-02-30`,
		`{"a":"git+ssh://h/p"}`:                               `a/text=git+ssh://h/p a/keyword=git+ssh://h/p a/url=git+ssh://h/p`,
		`{"a":"http://h is down"}`:                            `a/text=http://h is down a/keyword=http://h is down`,
		`{"a":{"b":[{"c":1}]},"a.b.c":2}`:                     `a.b.c/number=1 a.b.c/number=2`,
		`{"\u006b":"\u00e9\ud83d\ude00\ud83d."}`:              "k/keyword=é😀\uFFFD.",
		`{"_id":"x","_origin":"y","":1,"o":{"_id":2}}`:        `o._id/number=2`,
		`{"k":[5.0,true],"t":7,"u":"a.org"}`:                  `k/keyword=5.0 k/keyword=true t/text=7 t/keyword=7 u/text=a.org u/keyword=a.org`,
		`{"n":["007"," -2.5e1 ",null,{}],"b":"TRUE"}`:         `n/number=7 n/number=-25 b/bool=true`,
		`{"d":[-1,"1614708000000","2021-03-02T18:00+01:00"]}`: `d/date=1969-12-31T23:59:59.999Z d/date=2021-03-02T18:00:00Z d/date=2021-03-02T17:00:00Z`,
		`{"s":{"a":[1]},"s.b":2,"sb":3}`:                      `sb/number=3`,
		`{"a":{"$codec":"x","v":1},"c":{"v":2,"$codec":3}}`:   `c.v/number=2`,
		`{"$codec":"gob","v":1}`:                              ``,
		`{"n":{"$codec":"float","v":"NaN"}}`:                  ``,
	} {
		got, err := mapped(m, source)
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s\n got %q, %v\nwant %s", source, got, err, want)
		}
	}
}

func TestMapErrors(t *testing.T) {
	m := NewMapper(declare(t, declaredTypes...))
	for source, want := range map[string]string{
		`{"n":"n/a"}`:                           `field "n" is declared as number, but "n/a" is not a number`,
		`{"n":"NaN"}`:                           `"NaN" is not a number`,
		`{"n":true}`:                            `but true is not a number`,
		`{"n":1e999}`:                           `1e999 is beyond the range`,
		`{"d":"01/02/2024"}`:                    `field "d" is declared as date, but "01/02/2024" is not a date`,
		`{"d":"20240301"}`:                      `is not a date`,
		`{"d":253402300800000}`:                 `is not a date`,
		`{"b":1}`:                               `but 1 is not true or false`,
		`{"k":{"a":1}}`:                         `field "k" is declared as keyword, but holds the object`,
		``:                                      `is empty`,
		`[1]`:                                   `must be a JSON object, not "[1]"`,
		`{"a":1,}`:                              `at byte 8: expected a name in double quotes`,
		`{"a":01}`:                              `expected a comma or }`,
		`{"a":1.}`:                              `expected a digit`,
		`{"a":"\x"}`:                            `expected an escape`,
		`{"a":"b`:                               `cut off`,
		`{} {}`:                                 `nothing after the object`,
		"{\"s\":\"caf\xe9\"}":                   `not valid UTF-8`,
		`{"a":` + strings.Repeat("[", MaxDepth): `nested more than 64 deep`,
		`{"` + strings.Repeat("x", MaxFieldName+1) + `":1}`:    `longer than 1024 bytes`,
		`{"a":"` + strings.Repeat("x", MaxDocumentSize) + `"}`: `at most 32 MiB`,
	} {
		_, err := mapped(m, source)
		var bad *DocumentError
		if !errors.As(err, &bad) || !strings.HasPrefix(err.Error(), `in.jsonl:7: document "d1": `) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want %s", source, err, want)
		}
	}
	for _, id := range []string{"", "\xff", strings.Repeat("x", MaxIDSize+1)} {
		if _, err := m.Map(&Document{ID: id, Source: []byte("{}")}); err == nil {
			t.Errorf("id %.10q was accepted", id)
		}
	}
	if len(m.Slots()) != 0 || len(m.Seen().Fields()) != 0 {
		t.Errorf("bad documents left %v and %v", m.Slots(), m.Seen().Fields())
	}
}

func TestSeenAndSlots(t *testing.T) {
	m := NewMapper(declare(t, declaredTypes...))
	for _, source := range []string{`{"a":1,"k":"x","s":{"z":1},"none":null}`, `{"a":true,"new":"x","n":"bad"}`, `{"a":"x"}`} {
		_, _ = mapped(m, source)
	}
	wantFields := []Field{{"a", Inferred, Text.Kinds() | Number.Kinds()}, {"k", Keyword, Keyword.Kinds()}, {"s", Stored, 0}}
	if got := m.Seen().Fields(); !reflect.DeepEqual(got, wantFields) {
		t.Errorf("seen %v, want %v", got, wantFields)
	}
	wantSlots := []Slot{{"a", KindNumber, nil, false}, {"k", KindWhole, nil, false}, {"a", KindWords, analysis.Text(), false}, {"a", KindWhole, nil, true}}
	if got := m.Slots(); !reflect.DeepEqual(got, wantSlots) {
		t.Errorf("slots %v, want %v", got, wantSlots)
	}
}

func wide(prefix string, members int, value string) string {
	parts := make([]string, members)
	for i := range parts {
		parts[i] = fmt.Sprintf(`"%s%d":%s`, prefix, i, value)
	}
	return "{" + strings.Join(parts, ",") + "}"
}

func TestFieldLimit(t *testing.T) {
	m := NewMapper(declare(t, "s=stored"))
	if _, err := mapped(m, wide("a", MaxFields, "1")); !errors.Is(err, ErrTooManyFields) {
		t.Fatalf("got %v", err)
	}
	for _, source := range []string{wide("b", MaxFields-1, "1"), `{"s":` + wide("c", 5*MaxFields, "1") + `}`} {
		if _, err := mapped(m, source); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := mapped(m, `{"one":1}`); !errors.Is(err, ErrTooManyFields) {
		t.Fatalf("got %v", err)
	}
}

func TestMapperStaysBounded(t *testing.T) {
	m := NewMapper(nil)
	for i := range 12 {
		prefix := fmt.Sprint("p", i, "_")
		_, _ = mapped(m, wide(prefix, 900, "1")+"broken")
		got, err := mapped(m, `{"x":`+wide(prefix, 700*i, "null")+`,"a":1}`)
		if err != nil || len(got) != 1 || len(m.members) > maxMembers || len(m.byName) != 1 || len(m.slots) != 1 {
			t.Fatalf("%v, %v with %d members, %d fields, %d slots", got, err, len(m.members), len(m.byName), len(m.slots))
		}
	}
}

func TestMissingAnalyzerIsNotTheDocumentsFault(t *testing.T) {
	m := NewMapper(Restore(fieldsOf("a=mine"), nil))
	for range 2 {
		var bad *DocumentError
		if _, err := mapped(m, `{"a":"x"}`); err == nil || errors.As(err, &bad) || !strings.Contains(err.Error(), `"mine"`) {
			t.Fatalf("got %v", err)
		}
	}
	if _, err := mapped(m, `{"b":"x"}`); err != nil {
		t.Fatal(err)
	}
}

var typical = Document{ID: "d1", Source: []byte(`{"id":"d1","title":"Harbour lights","year":1987,"price":12.5,"at":"2021-03-02T18:00:00Z",` +
	`"tags":["sea","night"],"body":"The lamps along the quay came on one by one as the ferry turned for home, and the gulls\nwent quiet over the water."}`)}

func TestMapDoesNotAllocate(t *testing.T) {
	m := NewMapper(nil)
	if n := testing.AllocsPerRun(100, func() { _, _ = m.Map(&typical) }); n != 0 {
		t.Errorf("%v allocations for each document", n)
	}
}

func BenchmarkMap(b *testing.B) {
	m := NewMapper(nil)
	b.SetBytes(int64(len(typical.Source)))
	for b.Loop() {
		_, _ = m.Map(&typical)
	}
}

func BenchmarkMapOnce(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		_, _ = NewMapper(nil).Map(&typical)
	}
}
