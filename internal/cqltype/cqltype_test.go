package cqltype

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
)

func parse(t *testing.T, text string) *Type {
	t.Helper()
	typ, err := Parse(text, map[string]Definition{"a<b,c": {[]string{"x"}, []string{"int"}}})
	if err != nil {
		t.Fatal(err)
	}
	return typ
}

func TestSpellings(t *testing.T) {
	// Each line is a type, a value, and how it reads back or, after "!", why it is refused.
	for line := range strings.Lines(`bigint | 7.0 | 7
bigint | "0.7e1" | 7
bigint | 7.5 | !not a whole number
bigint | 9223372036854775808 | !out of range
int | "" | !not a number
int | ".-5" | !not a number
int | true | !not a number
int | -0e99999999 | 0
tinyint | 128 | !out of range
varint | 1e3 | 1000
varint | 1e999999999 | !digits
decimal | "+.50" | 0.50
decimal | 1e99999999999 | !out of range
float | 1e39 | !out of range
float | "0x1p2" | !not a number
double | "NaN" | {"$codec":"cql","value":"NaN"}
boolean | "TRUE" | true
boolean | 1 | !true or false
text | 1.50 | "1.50"
text | {"a":[1]} | "{\"a\":[1]}"
ascii | "é" | !not ASCII
blob | "not base64" | !base64
blob | {"a":1} | !registered
timestamp | "2021-03-02" | "2021-03-02T00:00:00.000Z"
timestamp | "1969-12-31T23:59:59.9999Z" | "1969-12-31T23:59:59.999Z"
timestamp | "yesterday" | !ISO 8601
date | "2021-03-02T00:00:00+09:00" | "2021-03-02"
date | "2021-03-02T00:10:00Z" | !no time of day
date | 20210302 | !such as
time | "18:30" | "18:30:00"
time | "24:00:00" | !time of day
duration | "P1Y2M3W4DT5H6M7.5S" | "1y2mo25d5h6m7s500ms"
duration | "-1.5h" | "-1h30m"
duration | 1500000 | "1ms500us"
duration | "300000000y" | !out of range
duration | "5" | !such as
duration | "1h!" | !such as
timeuuid | "123e4567-e89b-42d3-a456-426614174000" | !version 1
inet | "example.org" | !IP address
set<text> | "one" | ["one"]
map<int, text> | {"2":"b","1":"a","2":"c"} | [{"key":1,"value":"a"},{"key":2,"value":"c"}]
map<int, text> | [1] | !key
tuple<int, int> | [1] | !want 2 elements
vector<float, 2> | [1,null] | !null
list<frozen<"a<b,c">> | [{"x":1,"y":2}] | [{"x":1}]
"a<b,c" | {"x":"y"} | !field "x"
`) {
		parts := strings.Split(strings.TrimSpace(line), " | ")
		typ := parse(t, parts[0])
		data, err := new(Encoder).Append([]byte{}, typ, []byte(parts[1]))
		if reason, refused := strings.CutPrefix(parts[2], "!"); refused {
			if err == nil || !strings.Contains(err.Error(), reason) {
				t.Errorf("%s: got the error %v", parts, err)
			}
		} else if got, _ := typ.AppendJSON(nil, data); err != nil || string(got) != parts[2] {
			t.Errorf("%s: got %s, %v", parts, got, err)
		}
	}
}

// Whatever bytes are read, their JSON is valid, and is written back as a value with the same JSON.
func TestAnyBytesRoundTrip(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range strings.Fields("blob smallint bigint varint decimal float double timestamp date uuid inet list<int> map<int,int> tuple<int,blob>") {
		typ := parse(t, name)
		for range 3000 {
			data := make([]byte, max(typ.Size, random.IntN(20)*(1-min(typ.Size, 1))))
			for i := range data {
				data[i] = []byte{0, 0, 0xff, 4, byte(random.Uint32()), byte(random.Uint32())}[random.IntN(6)]
			}
			first, err := typ.AppendJSON(nil, data)
			if err != nil || typ.Kind <= Map && bytes.Contains(first, []byte("null")) {
				continue
			}
			again, err := new(Encoder).Append([]byte{}, typ, first)
			second, _ := typ.AppendJSON(nil, again)
			if !json.Valid(first) || err != nil || typ.Kind != Map && !bytes.Equal(first, second) {
				t.Fatalf("%s %x is %s, and then %s, %v", name, data, first, second, err)
			}
		}
	}
}
