package schema

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// flatten lists the scalars of the next value as encoding/json reads them.
func flatten(d *json.Decoder, path string, hidden bool, out *[]string) {
	token, _ := d.Token()
	switch token {
	case json.Delim('['):
		for d.More() {
			flatten(d, path, hidden, out)
		}
		_, _ = d.Token()
	case json.Delim('{'):
		for first := true; d.More(); first = false {
			name, _ := d.Token()
			hidden = hidden || first && name == codecMember
			child := path + "." + name.(string)
			flatten(d, child, hidden || name == codecMember || slices.Contains([]string{".", "._id", "._origin"}, child), out)
		}
		_, _ = d.Token()
	default:
		if n, ok := token.(json.Number); ok {
			token, _ = appendNumber(nil, string(n))
		}
		if token != nil && !hidden {
			*out = append(*out, fmt.Sprintf("%s=%#v", path[1:], token))
		}
	}
}

func compareWithStandardLibrary(t *testing.T, m *Mapper, source []byte) {
	t.Helper()
	Member(source, "a.b")
	values, err := m.Map(&Document{ID: "x", Source: source})
	valid := json.Valid(source) && utf8.Valid(source) && bytes.TrimSpace(source)[0] == '{'
	if err != nil {
		overLimit := len(source) > MaxFieldName || bytes.Count(source, []byte("["))+bytes.Count(source, []byte("{")) > MaxDepth
		if valid && (!overLimit || strings.Contains(err.Error(), "invalid JSON")) {
			t.Fatalf("%q: %v", source, err)
		}
		return
	}
	if !valid {
		t.Fatalf("%q was accepted", source)
	}
	var got, want []string
	for _, v := range values {
		switch slot := m.Slots()[v.Slot]; slot.Kind {
		case KindWords, KindBool:
			got = append(got, fmt.Sprintf("%s=%#v", slot.Field, Decode(slot.Kind, v.Bytes)))
		case KindNumber:
			got = append(got, fmt.Sprintf("%s=%#v", slot.Field, v.Bytes))
		}
	}
	decoder := json.NewDecoder(bytes.NewReader(source))
	decoder.UseNumber()
	if flatten(decoder, "", false, &want); !slices.Equal(got, want) {
		t.Fatalf("%q\n got %q\nwant %q", source, got, want)
	}

	var members map[string]json.RawMessage
	_ = json.Unmarshal(source, &members)
	rebuilt := map[string]string{}
	for name, raw := range Members(source) {
		rebuilt[string(name)] = string(raw)
		var back string
		if err := json.Unmarshal(AppendQuoted(nil, name), &back); err != nil || back != string(name) {
			t.Fatalf("%q is quoted as %q", name, AppendQuoted(nil, name))
		}
	}
	for name, raw := range members {
		if rebuilt[name] != string(raw) || len(rebuilt) != len(members) {
			t.Fatalf("%q: members are %q", source, rebuilt)
		}
	}
}

func pick(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }

func randomJSON(r *rand.Rand, depth int) string {
	var parts []string
	space := pick(r, "", "", "", " ", "\n\t\r ")
	switch kind := r.IntN(8); {
	case depth == 0 || kind == 0 && depth < 4:
		for range r.IntN(5) {
			name := pick(r, "a", "b", "ab", "a.b", `\u0061`, "é", "", "_id", "$codec", `q\"`)
			parts = append(parts, space+`"`+name+`"`+space+":"+randomJSON(r, depth+1))
		}
		return space + "{" + strings.Join(parts, ",") + space + "}"
	case kind == 1 && depth < 4:
		for range r.IntN(4) {
			parts = append(parts, randomJSON(r, depth+1))
		}
		return "[" + strings.Join(parts, ",") + space + "]"
	case kind < 5:
		for range r.IntN(8) {
			parts = append(parts, pick(r, "x", " !#", "]},[", "eightchr", "ж", "😀", "\x7f", `\n`, `\\`, `\"`, `\/`, `\u0000`, `\uD83D`, `\ude00`))
		}
		return `"` + strings.Join(parts, "") + `"` + space
	}
	return space + pick(r, "true", "false", "null", "0", "-0", "-12", "1.5", "2E+3", "1e-400", "1e400", "999999999999999", "-9223372036854775807") + space
}

func TestMapAgreesWithStandardLibrary(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	m := NewMapper(nil)
	for i := range 20_000 {
		if i%50 == 0 {
			m = NewMapper(nil)
		}
		source := []byte(randomJSON(r, 0))
		switch at := r.IntN(len(source)); r.IntN(6) {
		case 0:
			source[at] = pick(r, `"`, `\`, ",", ":", "{", "}", "[", "]", "0", "e", ".", "-", "\x00", "\x1f", "\xc3")[0]
		case 1:
			source = slices.Delete(source, at, at+1)
		case 2:
			source = source[:at]
		}
		compareWithStandardLibrary(t, m, source)
	}
}

func FuzzMap(f *testing.F) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 20 {
		f.Add([]byte(randomJSON(r, 0)))
	}
	f.Add(typical.Source)
	f.Fuzz(func(t *testing.T, source []byte) {
		m := NewMapper(nil)
		compareWithStandardLibrary(t, m, typical.Source)
		compareWithStandardLibrary(t, m, source)
		compareWithStandardLibrary(t, m, source)
	})
}

func TestMember(t *testing.T) {
	source := []byte(`{"t":"}\\", "o": {"x":[1,"]"], "y.z":{"w":null}}, "o.q": 2 ,"l":[{"a":1}, "b" ,3]}`)
	for path, want := range map[string]string{"t": `"}\\"`, "o.x": `[1,"]"]`, "o.y.z.w": "null", "o.q": "2", "l.a": "", "o.": "", "none": ""} {
		if raw, ok := Member(source, path); string(raw) != want || ok != (want != "") {
			t.Errorf("%s: got %s, want %s", path, raw, want)
		}
	}
	list, _ := Member(source, "l")
	if got := fmt.Sprintf("%s", slices.Collect(Elements(list))); got != `[{"a":1} "b" 3]` {
		t.Errorf("elements are %s", got)
	}
}
