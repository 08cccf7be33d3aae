package codec_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math/big"
	"net/netip"
	"net/url"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/lucandra/lucandra/codec"
)

type shape interface{ Area() float64 }

type circle struct{ Radius float64 }
type square struct{ Side float64 }
type label string
type secret struct{ word string }
type group struct{ Members []shape }
type pair[A, B any] struct {
	First  A
	Second B
}
type node struct{ Next *node }

func (c circle) Area() float64  { return 3 * c.Radius * c.Radius }
func (s *square) Area() float64 { return s.Side * s.Side }
func (*square) String() string  { return "square" }
func (label) Area() float64     { return 0 }

type secretCodec struct{}

func (secretCodec) Marshal(p any) ([]byte, error) { return []byte(p.(*secret).word), nil }
func (secretCodec) Unmarshal(data []byte, p any) error {
	p.(*secret).word = string(data)
	return nil
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func registry(t *testing.T) *codec.Registry {
	r := codec.New()
	must(t, r.AddCodec("secret", secretCodec{}), codec.Register[secret](r, "secret"),
		codec.AddType[circle](r, "circle"), codec.Register[circle](r, ""), codec.Register[group](r, ""),
		codec.AddType[square](r, "square"), codec.AddType[label](r, "label"))
	return r
}

func TestDocumentsComeBackWithTheirTypes(t *testing.T) {
	type drawing struct {
		Title   string `json:"title"`
		When    time.Time
		Took    time.Duration
		Shapes  []shape
		Any     any
		Secret  secret
		Pointer *circle
		Nil     *circle
		Group   group
		Grid    map[[2]int]string
		Link    *url.URL
		Address netip.Addr
		Big     *big.Int
		Number  json.Number
		Raw     json.RawMessage
	}
	link, _ := url.Parse("https://ada:pw@example.org/a")
	want := drawing{
		Title: "<plan>", When: time.Date(2300, 1, 2, 3, 4, 5, 6, time.UTC), Took: time.Second,
		Shapes: []shape{circle{1}, &circle{2}, &square{3}, label("x"), nil}, Any: square{4},
		Secret: secret{"\xff"}, Pointer: &circle{5}, Group: group{[]shape{circle{6}, &square{7}}},
		Grid: map[[2]int]string{{1, 2}: "a"}, Link: link, Address: netip.MustParseAddr("::1"),
		Big: new(big.Int).Lsh(big.NewInt(1), 100), Number: "1.50", Raw: json.RawMessage(`{"$codec":"x"}`),
	}
	want.Link.User = nil
	r := registry(t)
	source, err := r.Marshal(want)
	must(t, err)
	for _, searchable := range []string{`"title":"<plan>"`, `"When":"2300-01-02T03:04:05.000000006Z"`, `{"Side":4,"$codec":{"type":"square"}}`} {
		if !bytes.Contains(source, []byte(searchable)) {
			t.Errorf("%s lacks %s", source, searchable)
		}
	}
	var got drawing
	must(t, r.Unmarshal(source, &got))
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v\nfrom %s", got, want, source)
	}
}

func TestPlainValuesMatchEncodingJSON(t *testing.T) {
	type inner struct{ A int }
	values := []any{
		map[string]any{"b": []string{"x"}, "a": 9007199254740993, "t": time.Unix(0, 0).UTC(), "l": label("y"), "n": nil, "m": map[string]int{"k": 1}},
		&struct {
			inner
			Skip  string `json:"-"`
			Empty []int  `json:",omitempty"`
			Nil   []int
			Bytes []byte
			Text  int `json:",string"`
		}{inner: inner{1}, Bytes: []byte{1}},
	}
	for _, value := range values {
		want, _ := json.Marshal(value)
		got, err := (*codec.Registry)(nil).Marshal(value)
		if err != nil || !bytes.Equal(got, want) {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}

func TestNumbersKeepTheirDigits(t *testing.T) {
	var got any
	must(t, codec.New().Unmarshal([]byte(`{"n": [9007199254740993, 1.10], "$codec": "mine"}`), &got))
	want := map[string]any{"n": []any{json.Number("9007199254740993"), json.Number("1.10")}, "$codec": "mine"}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v", got)
	}
}

func TestBlobsComeBackWithTheirTypes(t *testing.T) {
	r := registry(t)
	for _, want := range []any{
		circle{1}, &square{2}, secret{"a"}, label("b"), int16(3), []string{"c"}, map[string][]circle{"k": {{4}}},
		time.Date(1, 1, 1, 0, 0, 0, 1, time.UTC), []shape(nil), "\xff", []byte{},
	} {
		must(t, codec.AddType[shape](r))
		blob, err := r.Encode(want)
		must(t, err)
		var got any
		if err := r.Decode(blob, &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %#v, %v; want %#v", got, err, want)
		}
		value, _ := codec.ParseBlob(blob)
		if again, ok := codec.ParseJSON(value.AppendJSON(nil)); !ok || !bytes.Equal(again.AppendBlob(nil), blob) {
			t.Errorf("%#v changes between its two forms", want)
		}
	}
}

func TestUnregisteredTypesNeedAConcreteDestination(t *testing.T) {
	r := codec.New()
	blob, err := r.Encode(circle{2})
	must(t, err)
	source, err := r.Marshal(map[string]any{"Held": circle{2}})
	must(t, err)
	var fromBlob circle
	var fromSource struct{ Held circle }
	must(t, r.Decode(blob, &fromBlob), r.Unmarshal(source, &fromSource))
	if fromBlob.Radius != 2 || fromSource.Held.Radius != 2 {
		t.Errorf("got %v and %v", fromBlob, fromSource)
	}
	for _, err := range []error{r.Decode(blob, new(shape)), r.Unmarshal(source, new(struct{ Held any }))} {
		if !errors.Is(err, codec.ErrUnknownType) || !strings.Contains(err.Error(), "circle") {
			t.Errorf("got %v", err)
		}
	}
}

func TestExplicitRegistrationsComeFirstThenInterfacesInOrder(t *testing.T) {
	codecOf := func(r *codec.Registry, value any) string {
		blob, err := r.Encode(value)
		must(t, err)
		v, _ := codec.ParseBlob(blob)
		return v.Codec
	}
	r := codec.New()
	must(t, codec.Register[shape](r, codec.JSON), codec.Register[fmt.Stringer](r, codec.Binary), codec.Register[circle](r, ""))
	got := []string{codecOf(r, circle{}), codecOf(r, square{}), codecOf(r, time.Time{})}
	if want := []string{"cbor", "json", "binary"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestStoredBytesOutliveChangesOfRegistration(t *testing.T) {
	blob, err := registry(t).Encode(circle{7})
	must(t, err)
	later := codec.New()
	must(t, codec.Register[square](later, ""), codec.AddType[circle](later, "disc", "circle"), codec.Register[circle](later, codec.JSON))
	var got shape
	if err := later.Decode(blob, &got); err != nil || got != (circle{7}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAcceptAll(t *testing.T) {
	r := registry(t)
	if !r.AcceptAll() || r.SkipMissing() {
		t.Fatal("wrong defaults")
	}
	r.SetAcceptAll(false)
	_, blobErr := r.Encode([]square{{}})
	_, heldErr := r.Marshal(map[string]any{"a": &square{}})
	_, topErr := r.Marshal(square{})
	for _, err := range []error{blobErr, heldErr, topErr} {
		if !errors.Is(err, codec.ErrUnregistered) {
			t.Errorf("got %v", err)
		}
	}
	_, err := r.Marshal(map[string]any{"a": circle{}, "b": []int{1}, "c": time.Now()})
	must(t, err)
	if source, err := r.Marshal(circle{1}); string(source) != `{"Radius":1}` {
		t.Errorf("got %s, %v", source, err)
	}
}

func TestLists(t *testing.T) {
	r := registry(t)
	must(t, codec.AddType[shape](r, "shape"), codec.AddType[fmt.Stringer](r), codec.AddType[pair[int, string]](r))
	list := "square,json:circle:github.com/lucandra/lucandra/codec_test.pair[int,string],cbor"
	must(t, r.SetRegistrations(list), r.SetInterfaceRegistrations(" fmt.Stringer , json : shape"))
	for _, bad := range []string{"circle,json,cbor", "circle::square", "circle,", "shape", "circle:nothing", "circle,nothing"} {
		if r.SetRegistrations(bad) == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
	if r.SetInterfaceRegistrations("circle") == nil {
		t.Error("a struct was accepted as an interface")
	}
	if got := r.Registrations() + " " + r.InterfaceRegistrations(); got != list+" fmt.Stringer,json:shape" {
		t.Errorf("got %s", got)
	}

	var log bytes.Buffer
	r.SetLogger(slog.New(slog.NewTextHandler(&log, nil)))
	r.SetSkipMissing(true)
	must(t, r.SetRegistrations("ghost:circle,phantom:square"))
	if r.Registrations() != "square" || !strings.Contains(log.String(), "ghost") || !strings.Contains(log.String(), "phantom") {
		t.Errorf("got %q and the log %q", r.Registrations(), &log)
	}
}

func TestRefusals(t *testing.T) {
	r := codec.New()
	loop := &node{}
	loop.Next = loop
	second := func(_ []byte, err error) error { return err }
	blob, _ := registry(t).Encode(circle{})
	for want, err := range map[string]error{
		"cannot be nil":      second(r.Marshal(nil)),
		"JSON object":        second(r.Marshal([]int{1})),
		"invalid UTF-8":      second(r.Marshal(map[string]string{"a": "\xff"})),
		"no exported fields": second(r.Marshal(map[string]any{"a": secret{"x"}})),
		"has a cycle":        second(r.Encode(loop)),
		"cycle":              second(r.Marshal(map[string]any{"a": loop})),
		"not written":        r.Decode([]byte("text"), new(any)),
		"want a pointer":     r.Unmarshal([]byte("{}"), circle{}),
		"cannot decode the":  registry(t).Decode(blob, new(square)),
		"does not implement": registry(t).Decode(blob, new(error)),
		"unknown codec":      r.Unmarshal([]byte(`{"a":{"$codec":"zip","type":"int","data":""}}`), new(any)),
		"already a codec":    r.AddCodec("cbor", secretCodec{}),
		"cannot name":        r.AddCodec("a:b", secretCodec{}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func Example() {
	type Point struct{ X, Y int }
	type Place struct {
		Name  string
		Where any
	}
	registry := codec.New()
	_ = codec.AddType[Point](registry, "point")
	_ = codec.Register[Point](registry, "")

	source, _ := registry.Marshal(Place{Name: "harbour", Where: Point{3, 4}})
	var place Place
	_ = registry.Unmarshal(source, &place)
	fmt.Printf("%s\n%T %[2]v\n", source, place.Where)
	// Output:
	// {"Name":"harbour","Where":{"$codec":"cbor","type":"point","data":"omFYA2FZBA=="}}
	// codec_test.Point {3 4}
}
