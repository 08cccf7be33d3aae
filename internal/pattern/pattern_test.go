package pattern

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/lucandra/lucandra/analysis"
)

func draw(random *rand.Rand, most int, from ...string) (text string) {
	for range random.IntN(most + 1) {
		text += from[random.IntN(len(from))]
	}
	return text
}

func checkMatch(t *testing.T, source string, p *Pattern, term string, want bool) {
	t.Helper()
	if p.Match([]byte(term)) != want {
		t.Fatalf("%q on %q: want %v", source, term, want)
	}
	length := utf8.RuneCountInString(term)
	missing := func(r rune) bool { return !strings.ContainsRune(term, r) }
	if want && (!strings.HasPrefix(term, p.Prefix) || strings.ContainsFunc(p.Literals, missing) ||
		length < p.MinLen || p.MaxLen != Unbounded && length > p.MaxLen) {
		t.Fatalf("%q matches %q, which %+v rules out", source, term, p)
	}
}

func naiveWildcard(pattern, term []rune) bool {
	switch {
	case len(pattern) == 0:
		return len(term) == 0
	case pattern[0] == '*':
		return naiveWildcard(pattern[1:], term) || len(term) > 0 && naiveWildcard(pattern, term[1:])
	case len(term) == 0:
		return false
	case pattern[0] == '\\' && len(pattern) > 1:
		return pattern[1] == term[0] && naiveWildcard(pattern[2:], term[1:])
	}
	return (pattern[0] == '?' || pattern[0] == term[0]) && naiveWildcard(pattern[1:], term[1:])
}

func TestWildcardAgreesWithBacktracking(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		source := draw(random, 7, "a", "a", "é", "語", "*", "*", "*", "?", "?", `\`)
		p := Wildcard(source, nil)
		for range 40 {
			term := draw(random, 7, "a", "a", "a", "é", "è", "語", "*", `\`)
			checkMatch(t, source, p, term, naiveWildcard([]rune(source), []rune(term)))
		}
	}
}

func TestManyStarsDoNotBacktrack(t *testing.T) {
	if Wildcard(strings.Repeat("*a", 400)+"*b*", nil).Match(bytes.Repeat([]byte("a"), 100_000)) {
		t.Error("matched a term with no b")
	}
}

// expression is a random regular expression with the offsets at which it can end in a term.
type expression struct {
	source string
	ends   func(term []rune, starts uint) uint
}

func randomExpression(random *rand.Rand, depth int) expression {
	if depth == 0 {
		atoms := [][2]string{{"a", "a"}, {"b", "b"}, {"é", "é"}, {".", "aAbé1"}, {"[aA]", "aA"}, {"[^a-b]", "Aé1"}, {`\d`, "1"}, {"#", ""}}
		atom := atoms[random.IntN(len(atoms))]
		return expression{atom[0], func(term []rune, starts uint) (ends uint) {
			for i, r := range term {
				if strings.ContainsRune(atom[1], r) {
					ends |= starts & (1 << i) << 1
				}
			}
			return ends
		}}
	}
	a, b := randomExpression(random, random.IntN(depth)), randomExpression(random, random.IntN(depth))
	switch random.IntN(4) {
	case 0:
		return expression{"(" + a.source + "|" + b.source + ")", func(term []rune, s uint) uint { return a.ends(term, s) | b.ends(term, s) }}
	case 1:
		repeat := []struct {
			source      string
			least, most int
		}{{"?", 0, 1}, {"*", 0, 7}, {"+", 1, 7}, {"{2}", 2, 2}, {"{0}", 0, 0}, {"{1,2}", 1, 2}, {"{2,}", 2, 7}}[random.IntN(7)]
		return expression{"(" + a.source + ")" + repeat.source, func(term []rune, s uint) (ends uint) {
			for n := 0; n <= repeat.most; n, s = n+1, a.ends(term, s) {
				if n >= repeat.least {
					ends |= s
				}
			}
			return ends
		}}
	}
	return expression{a.source + b.source, func(term []rune, s uint) uint { return b.ends(term, a.ends(term, s)) }}
}

func TestRegexpAgreesWithItsDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 2000 {
		e := randomExpression(random, 4)
		p, err := Regexp(e.source, nil)
		if err != nil {
			t.Fatal(err)
		}
		for range 50 {
			term := []rune(draw(random, 4, "a", "a", "b", "é", "A", "1"))
			checkMatch(t, e.source, p, string(term), e.ends(term, 1)>>len(term)&1 == 1)
		}
	}
}

func TestRegexpSyntax(t *testing.T) {
	for _, c := range [][3]string{ // an expression, a term that fits and one that does not
		{"a|b", "b", "ab"}, {"^a$", "^a$", "a"}, {`"a.b"+`, "a.ba.b", "axb"}, {"a@", "a\nb", "ba"}, {"a+?", "", "b"},
		{"[]a-]", "-", "b"}, {`[\d\]]`, "]", "d"}, {`\D\/`, "x/", "1/"}, {"a()b", "ab", "a"}, {"", "", "a"}, {"[[:a]", ":", "b"},
	} {
		p, err := Regexp(c[0], nil)
		if err != nil {
			t.Fatal(err)
		}
		checkMatch(t, c[0], p, c[1], true)
		checkMatch(t, c[0], p, c[2], false)
	}
	for source, want := range map[string]string{
		"a(": "never closed", "a)": "has no (", "[a": "never closed", `"a`: "never closed", `a\`: "must follow", "[z-a]": "lower",
		"*a": "nothing before", "(?i)a": "nothing before", "a{2,1}": "repeat count", "a{x}": "repeat count", `\b`: "not a class",
		"a&b": "not supported", "~a": "not supported", "<1-5>": "not supported",
		"a{1001}": "too large", "(a{999}){999}": "too large", strings.Repeat(".{999}", 20): "too large",
	} {
		if _, err := Regexp(source, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", source, err, want)
		}
	}
}

func TestPatternsAreNormalised(t *testing.T) {
	fold := analysis.Text().Normalize
	for _, source := range []string{"ZÜ?ICH", "Zu\u0308r*"} {
		checkMatch(t, source, Wildcard(source, fold), "zurich", true)
	}
	for source, want := range map[string]bool{"ZÜ.ICH": true, "Zu\u0308+r.*": true, `[A-Z][ÄÜ]\D+`: true, "[^Z].*": false} {
		p, err := Regexp(source, fold)
		if err != nil {
			t.Fatal(err)
		}
		checkMatch(t, source, p, "zurich", want)
	}
}

func TestPatternsDescribeTheirMatches(t *testing.T) {
	re, err := Regexp("ca(fé|t)s?x{2}", nil)
	if err != nil {
		t.Fatal(err)
	}
	for p, want := range map[*Pattern]Pattern{
		Wildcard(`é\*?b`, nil): {Prefix: "é*", Literals: "é*b", MinLen: 4, MaxLen: 4},
		Wildcard("*ing", nil):  {Literals: "ing", MinLen: 3, MaxLen: Unbounded},
		re:                     {Prefix: "ca", Literals: "cax", MinLen: 5, MaxLen: 7},
	} {
		if p.Prefix != want.Prefix || p.Literals != want.Literals || p.MinLen != want.MinLen || p.MaxLen != want.MaxLen {
			t.Errorf("got %+v, want %+v", p, want)
		}
	}
}
