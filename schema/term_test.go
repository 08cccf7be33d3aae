package schema

import (
	"bytes"
	"encoding/json"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"
)

// randomNumber returns the text of an integer or float64, often one close to the others, and its value.
func randomNumber(r *rand.Rand) (string, *big.Rat) {
	n := new(big.Int).Lsh(big.NewInt(1), []uint{0, 53, 54, 62, 63, 64}[r.IntN(6)])
	n.Add(n, big.NewInt(r.Int64N(1<<r.IntN(13)+4)*int64(r.IntN(3)-1)))
	if r.IntN(2) == 0 {
		n.Neg(n)
	}
	if r.IntN(2) == 0 && n.BitLen() <= 64 {
		return n.String(), new(big.Rat).SetInt(n)
	}
	f, _ := n.Float64()
	if other := math.Float64frombits(r.Uint64()); r.IntN(3) == 0 && !math.IsNaN(other) && !math.IsInf(other, 0) {
		f = other
	}
	return strconv.FormatFloat(f, 'e', -1, 64), new(big.Rat).SetFloat64(f)
}

func TestNumbersKeepOrderAndValue(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 20_000 {
		a, aValue := randomNumber(r)
		b, bValue := randomNumber(r)
		aTerm, _ := AppendNumber(nil, a)
		bTerm, _ := AppendNumber(nil, b)
		if got, want := bytes.Compare(aTerm, bTerm), aValue.Cmp(bValue); got != want {
			t.Fatalf("%s and %s compare as %d, want %d", a, b, got, want)
		}
		decoded := string(Decode(KindNumber, aTerm).(json.Number))
		again, _ := AppendNumber(nil, decoded)
		nearest, exact := aValue.Float64()
		if !bytes.Equal(again, aTerm) || !strings.Contains(a, "e") && decoded != a || Float(KindNumber, aTerm) != nearest || exact && len(aTerm) > 8 {
			t.Fatalf("%s has the term %x, which decodes as %s and %v", a, aTerm, decoded, Float(KindNumber, aTerm))
		}
	}
}

func TestNumberSpellings(t *testing.T) {
	for text, want := range map[string]json.Number{
		"5.0": "5", "+5": "5", "0.5e1": "5", "-0.0": "0", ".25": "0.25", "-1": "-1", "1e-7": "1e-07",
		"9007199254740993.0": "9007199254740993", "-9223372036854775808": "-9223372036854775808",
		"": "", "NaN": "", "Inf": "", "0x10": "", "1_000": "", "1e": "", "1e999": "", "1,5": "",
	} {
		term, err := AppendNumber(nil, text)
		if (err != nil) != (want == "") || err == nil && Decode(KindNumber, term) != want {
			t.Errorf("%q: got %v, %v, want %q", text, Decode(KindNumber, term), err, want)
		}
	}
}

func TestParseDate(t *testing.T) {
	for text, want := range map[string]string{
		"2021-03-02":                          "2021-03-02T00:00:00Z 2021-03-02T23:59:59.999999Z",
		"2024-02":                             "2024-02-01T00:00:00Z 2024-02-29T23:59:59.999999Z",
		"9999":                                "9999-01-01T00:00:00Z 9999-12-31T23:59:59.999999Z",
		"0001-01-01T00:00Z":                   "0001-01-01T00:00:00Z",
		"2021-03-02 18:00:05,25":              "2021-03-02T18:00:05.25Z",
		"2021-03-02T18:00:00.123456789-05:30": "2021-03-02T23:30:00.123456Z",
		"2021-03-02 00:30:00 +0100":           "2021-03-01T23:30:00Z",
		"2021-03-02 18:00:00+02":              "2021-03-02T16:00:00Z",
		"2021-03-02 18:00:00 UTC":             "2021-03-02T18:00:00Z",
	} {
		first, last, ok := ParseDate(text)
		got := first.Format(time.RFC3339Nano)
		if !last.Equal(first) {
			got += " " + last.Format(time.RFC3339Nano)
		}
		if !ok || got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
	for _, text := range []string{"", "word", "2023-02-29", "2021-13-01", "0000-12-31", "2021-03-02T", "2021-03-02T24:00", "2021-03-02T18",
		"2021-03-02x18:00", "2021-03-02T18:00:", "2021-03-02T18:00+1", "2021-03-02T18:00*01", "0001-01-01T00:00+01:00", "2021-03-02 was warm"} {
		if first, _, ok := ParseDate(text); ok {
			t.Errorf("%q is read as %v", text, first)
		}
	}
}

func TestDatesKeepOrderAndValue(t *testing.T) {
	var previous []byte
	for _, micros := range []int64{minDate, -1500, 0, 1, 1614708000000_000, maxDate} {
		date := time.UnixMicro(micros).UTC()
		term := AppendDate(nil, date)
		if bytes.Compare(previous, term) >= 0 || Decode(KindDate, term) != any(date) || Float(KindDate, term) != float64(micros/1000)+float64(micros%1000)/1000 {
			t.Errorf("%v has the term %x", date, term)
		}
		previous = term
	}
}

func TestLongWholeValuesStayDistinct(t *testing.T) {
	start := "x" + strings.Repeat("ж", 200)
	a, b := AppendWhole(nil, []byte(start+"a")), AppendWhole(nil, []byte(start+"b"))
	if bytes.Equal(a, b) || Decode(KindWhole, a) != start[:255] {
		t.Errorf("terms are %q and %q", a, b)
	}
	if exact := strings.Repeat("x", MaxWhole); string(AppendWhole(nil, []byte(exact))) != exact {
		t.Error("a value at the limit was cut")
	}
}
