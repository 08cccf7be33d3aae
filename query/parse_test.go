package query

import (
	"errors"
	"reflect"
	"strings"
	"testing"
)

func w(text string) Query              { return Match{Text: text} }
func list(queries ...Query) []Query    { return queries }
func from(v string, k BoundKind) Bound { return Bound{v, k} }

func TestParse(t *testing.T) {
	for text, want := range map[string]Query{
		" tea ":                              w("tea"),
		"+a b -c":                            Bool{Must: list(w("a")), Should: list(w("b")), MustNot: list(w("c"))},
		"((+a))":                             w("a"),
		"title: linux":                       Match{Field: "title", Text: "linux"},
		`a\ b\:c:\u00e9\ud83d\ude00\users`:   Match{Field: "a b:c", Text: "é😀users"},
		`f:"a \"b\""~2.9^3`:                  Boost{Phrase{Field: "f", Text: `a "b"`, Slop: 2}, 3},
		`"new yo"*`:                          Phrase{Text: "new yo", Prefix: true},
		`a\*b*`:                              Prefix{Text: "a*b"},
		`*a\?\:?`:                            Wildcard{Pattern: `*a\?:?`},
		`a*\*`:                               Wildcard{Pattern: `a*\*`},
		`f:/a\/[ b]\\/`:                      Regexp{"f", `a/[ b]\\`},
		"a~":                                 Fuzzy{Text: "a", Edits: 2},
		"a~7":                                Fuzzy{Text: "a", Edits: 2},
		"a^2~1":                              Boost{Fuzzy{Text: "a", Edits: 1}, 2},
		"planet~0.7":                         Fuzzy{Text: "planet", Edits: 1},
		"*":                                  All{},
		"*:*":                                All{},
		"f:*":                                Exists{"f"},
		"_exists_:f":                         Exists{"f"},
		"n:-3":                               Match{Field: "n", Text: "-3"},
		"n:[-5 TO 10}":                       Range{"n", from("-5", Inclusive), from("10", Exclusive)},
		`{"a b" TO *}`:                       Range{Low: from("a b", Exclusive)},
		`f:[* TO "*"]`:                       Range{Field: "f", High: from("*", Inclusive)},
		"n:>=-2":                             Range{Field: "n", Low: from("-2", Inclusive)},
		"t:<2021-03-02T18:00Z":               Range{Field: "t", High: from("2021-03-02T18:00Z", Exclusive)},
		"t:[2021-03-02T18:00:00+01:00 TO *]": Range{Field: "t", Low: from("2021-03-02T18:00:00+01:00", Inclusive)},
		"t:2021-03-02T18:00:00.5+01:00":      Match{Field: "t", Text: "2021-03-02T18:00:00.5+01:00"},
		"t:(2021-03-02T18:00:00Z)":           Match{Field: "t", Text: "2021-03-02T18:00:00Z"},
		"2024:50":                            Match{Field: "2024", Text: "50"},
	} {
		if got, err := Parse(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %#v, %v, want %#v", text, got, err, want)
		}
	}
}

func TestPunctuationInsideAWord(t *testing.T) {
	for _, text := range []string{
		"tcp/ip", "B-52", "c++", "Yahoo!", "a&&b", "a/b/c", "/usr/bin/", "12:30", "-", "<b>", "ANDROID", "and", "東京",
		"https://example.org:80/~a/b?q=1",
	} {
		if got, err := Parse(text); err != nil || got != w(text) {
			t.Errorf("%s: got %#v, %v", text, got, err)
		}
	}
}

func TestOperators(t *testing.T) {
	for _, c := range [][3]string{ // text, its meaning, and its meaning with DefaultAnd
		{"a b", "a b", "+a +b"},
		{"a\u3000b\u00a0c", "a b c", "+a +b +c"},
		{"a OR b || c", "a b c", "a b c"},
		{"a AND b && c", "+a +b +c", "+a +b +c"},
		{"a AND b OR c", "(+a +b) c", "(+a +b) c"},
		{"a OR b AND NOT c", "a (+b -c)", "a (+b -c)"},
		{"a AND b c", "+a +b c", "+(+a +b) +c"},
		{"a b OR c -d", "a b c -d", "+a +(b c) -d"},
		{"tea AND NOT milk", "+tea -milk", "+tea -milk"},
		{"tea NOT milk", "tea -milk", "+tea -milk"},
		{"tea !milk", "tea -milk", "+tea -milk"},
		{"tea AND (NOT milk)", "+tea +(-milk)", "+tea +(-milk)"},
		{"NOT(a)", "-a", "-a"},
		{"a - b", `a \- b`, `+a +\- +b`},
		{"f:(a g:b -c*)^2", "(f:a g:b -f:c*)^2", "(+f:a +g:b -f:c*)^2"},
		{"n:(>2 AND <=5)", "+n:{2 TO *] +n:[* TO 5]", "+n:{2 TO *] +n:[* TO 5]"},
	} {
		for i, want := range c[1:] {
			if got, err := ParseWith(c[0], Options{DefaultAnd: i == 1}); err != nil || got.String() != want {
				t.Errorf("%s, DefaultAnd %v: got %v, %v, want %s", c[0], i == 1, got, err, want)
			}
		}
	}
}

func TestSyntaxErrorsPointAtTheirCause(t *testing.T) {
	for _, marked := range []string{ // → is before the column
		"→", "→ ", "é →(a", "a→)", "→()", `a →"b`, "a →AND", "→OR a", "a AND →OR b", "(a →OR) b", "NOT →NOT a", "→--a", "(→+)",
		"notes→:", "f→:AND", "f→:-a", "f:→:a", "→:a", "a→^", "a→^-1", "a→^2x", "a^2→^3", "a→~1.5", "a→~b", "(a b)→~2", "a→]",
		"f:→[a b]", "→[a TO", "→{a TO b c}", "f:→>=", "→/a", `a→\`, "é→\xff", "a b:→^",
	} {
		before, after, _ := strings.Cut(marked, "→")
		_, err := Parse(before + after)
		if e, ok := errors.AsType[*SyntaxError](err); !ok || e.Column != len([]rune(before))+1 || e.Text != before+after || errors.Is(err, ErrLimit) {
			t.Errorf("%s: got %v", marked, err)
		}
	}
}

func TestParseRefusesPastLimits(t *testing.T) {
	repeat := strings.Repeat
	for name, sized := range map[string]func(extra int) string{
		"length":   func(n int) string { return repeat("a", MaxLength+n) },
		"depth":    func(n int) string { return repeat("(", MaxDepth+n) + "a" + repeat(")", MaxDepth+n) },
		"clauses":  func(n int) string { return repeat("a ", MaxClauses+n) },
		"patterns": func(n int) string { return repeat("a~ ", MaxPatterns+n) },
		"regexp":   func(n int) string { return "/" + repeat("é", MaxPatternLength+n) + "/" },
		"slop":     func(n int) string { return `"a b"~999999` + repeat("9", n) },
		"boost":    func(n int) string { return "(a^10000000000 b)^1000000000" + repeat("0", 40*n) },
	} {
		if _, err := Parse(sized(0)); err != nil {
			t.Errorf("%s at the limit: %v", name, err)
		}
		if _, err := Parse(sized(1)); !errors.Is(err, ErrLimit) {
			t.Errorf("%s past the limit: %v", name, err)
		}
	}
}

func TestPlain(t *testing.T) {
	known := func(field string) bool { return field == "title" }
	for text, want := range map[string]string{
		" ":                       "-*:*",
		`title:"a b" -c`:          `title:"a b" -c`,
		"https://example.org/a/b": `https\://example.org/a/b`,
		"notes:":                  `notes\:`,
		"notes: see title:x":      `notes\: see title:x`,
		`title:a "b (c`:           `title:a \"b \(c`,
		"a AND b OR":              `+a +b \OR`,
		"what is t?a, then??":     `what is t?a, then\?\?`,
		`:-) C:\`:                 `\:-\) C\:\\`,
		"/a(/ \xff":               `\/a\(/`,
	} {
		if got := PlainWith(text, known).String(); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
	for _, text := range []string{strings.Repeat("a ", MaxLength), strings.Repeat("(", 500), strings.Repeat("é]", MaxLength), strings.Repeat("?", MaxLength-1) + "a"} {
		if q := Plain(text); Check(q) != nil || isNone(q) {
			t.Errorf("%.20s...: got %.20v, %v", text, q, Check(q))
		}
	}
}

func TestParseAllocatesOnlyItsResult(t *testing.T) {
	for text, want := range map[string]float64{"tea": 1, `f:"a b"~2`: 1, "+a b -c": 5, "[a TO b]": 1, "l*ite": 1} {
		got := testing.AllocsPerRun(10, func() {
			if q, err := Parse(text); err != nil || Check(q) != nil {
				t.Fatal(text, err)
			}
		})
		if got > want {
			t.Errorf("%s: %v allocations, want %v", text, got, want)
		}
	}
}
