package query

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

var awkward = append(strings.Split(`a u é 1 12 30 T + - ! ( ) [ ] { } : ^ ~ " * ? \ / < > = && || AND OR NOT TO :// _exists_ u0041`, " "),
	" ", "\n", "\u3000", "\x00")

func randomText(random *rand.Rand, least int) (text string) {
	for range least + random.IntN(3) {
		text += awkward[random.IntN(len(awkward))]
	}
	return text
}

// randomSayable returns a query that the syntax can say exactly.
func randomSayable(random *rand.Rand, depth int) Query {
	field, text := randomText(random, 0), randomText(random, 1)
	bound := func() Bound {
		if kind := BoundKind(random.IntN(3)); kind != Open {
			return Bound{randomText(random, 0), kind}
		}
		return Bound{}
	}
	some := func(least int) (queries []Query) {
		for range least + random.IntN(3) {
			queries = append(queries, randomSayable(random, depth-1))
		}
		return queries
	}
	switch random.IntN(9 + 4*min(depth, 1)) {
	case 0:
		return All{}
	case 1:
		return Match{Field: field, Text: text}
	case 2:
		return Phrase{field, text, random.IntN(3), random.IntN(2) == 0}
	case 3:
		return Prefix{field, text}
	case 4:
		literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`).Replace
		return Wildcard{field, literal(randomText(random, 0)) + []string{"*", "?"}[random.IntN(2)] + literal(text)}
	case 5:
		return Regexp{field, strings.ReplaceAll(text, `\`, `\\`)}
	case 6:
		return Fuzzy{Field: field, Text: text, Edits: random.IntN(3)}
	case 7:
		return Range{field, bound(), bound()}
	case 8:
		return Exists{text}
	case 9:
		return Boost{randomSayable(random, depth-1), random.Float32() * 10}
	case 10:
		return Bool{Must: some(0), MustNot: some(1)}
	}
	return Bool{Must: some(0), Should: some(2)}
}

func TestPrintThenParse(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 20000 {
		q := randomSayable(random, random.IntN(3))
		if got, err := Parse(q.String()); err != nil || !reflect.DeepEqual(got, q) {
			t.Fatalf("%s\n got %#v, %v\nwant %#v", q, got, err, q)
		}
	}
}

func TestPrintWhatTheSyntaxCannotSay(t *testing.T) {
	ab := list(w("a"), w("b"))
	for _, c := range []struct {
		query  Query
		want   string
		parses bool
	}{
		{Bool{Should: list(None{}, IDs{}, Bool{})}, "(-*:*) (-*:*) (-*:*)", true},
		{Match{Field: "f", Text: "a OR", Join: AllWords}, `f:(+a +\OR)`, true},
		{Term{"f", ""}, `f:""`, true},
		{IDs{[]string{"a b", "c"}}, `_id:(a\ b c)`, true},
		{Bool{Filter: ab}, "+a^0 +b^0", true},
		{Bool{Should: ab, MinShould: Minimum{50, true}}, "(a b)~50%", false},
		{DisMax{ab, 0.1}, "(a | b)~0.1", false},
		{Constant{w("a")}, "a^=1", false},
		{Fuzzy{Text: "a", Edits: 1, PrefixLength: 3}, "a~1/3", false},
	} {
		if _, err := Parse(c.query.String()); c.query.String() != c.want || (err == nil) != c.parses {
			t.Errorf("%#v: got %s, %v", c.query, c.query, err)
		}
	}
}

// checkAnyText holds the properties that the parser has for any text.
func checkAnyText(t *testing.T, text string) {
	plain := Plain(text)
	if err := Check(plain); err != nil {
		t.Fatalf("Plain(%q): %v", text, err)
	}
	q, err := ParseWith(text, Options{DefaultAnd: len(text)%2 == 0})
	if err != nil {
		if e, ok := errors.AsType[*SyntaxError](err); !ok || e.Column < 1 || e.Column > utf8.RuneCountInString(text)+1 {
			t.Fatalf("%q: %v", text, err)
		}
		return
	}
	if err := errors.Join(Check(q), Check(Simplify(q))); err != nil {
		t.Fatalf("%q parses to a bad query: %v", text, err)
	}
	if again, err := Parse(q.String()); !errors.Is(err, ErrLimit) && !reflect.DeepEqual(again, q) {
		t.Fatalf("%q prints as %q\n got %#v, %v\nwant %#v", text, q, again, err, q)
	}
}

func TestAnyText(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 30000 {
		checkAnyText(t, randomText(random, random.IntN(7)))
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range []string{
		`+title:(a* OR "b c"~2)^1.5 AND NOT n:[1 TO *}`, `t:>=2021-03-02T18:00:00Z f:/a\/[b-c]{2}/ é~1`, `https://a.org/?q _exists_:\u00e9 *:* w?x`,
	} {
		f.Add(text)
	}
	f.Fuzz(checkAnyText)
}

func Example() {
	typed := `Ada (the "first")`
	fmt.Println(Bool{
		Must:    []Query{Match{Field: "from", Text: typed}},
		MustNot: []Query{Range{Field: "size", Low: Bound{Value: "1000", Kind: Exclusive}}},
	})
	_, err := Parse("tea AND (milk")
	fmt.Println(err)
	// Output:
	// +from:Ada\ \(the\ \"first\"\) -size:{1000 TO *]
	// syntax error at column 9: this ( is never closed; add ) or write \( to search for it
}
