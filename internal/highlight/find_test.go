package highlight

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lucandra/lucandra/analysis"
)

func phrase(text string, slop int) Target {
	target := Target{Slop: slop, Weight: 1}
	for i, term := range strings.Fields(text) {
		if term != "_" {
			target.Words = append(target.Words, Word{Term: term, Position: i})
		}
	}
	return target
}

func value(text string, targets ...Target) Value {
	var tokens analysis.Tokens
	analysis.Text().Analyze(&tokens, []byte(text))
	return Value{text, Find(nil, &tokens, targets)}
}

func TestFind(t *testing.T) {
	startsWithLi := Word{Match: func(term []byte) bool { return strings.HasPrefix(string(term), "li") }, Position: 1}
	for _, c := range []struct {
		text   string
		target Target
		want   string
	}{
		{"Zürich or zurich", phrase("zurich", 0), "[Zürich] or [zurich]"},
		{"red fox, red hen, fox", phrase("red fox", 0), "[red] [fox], red hen, fox"},
		{"fox red, a b c red", phrase("red fox", 2), "[fox] [red], a b c red"},
		{"war and peace war peace", phrase("war _ peace", 0), "[war] and [peace] war peace"},
		{"no x x x no no", phrase("no no", 1), "no x x x [no] [no]"},
		{"東京の京都", phrase("東 京", 0), "[東京]の京都"},
		{"light on Linux", Target{Words: []Word{{Term: "on"}, startsWithLi}}, "light [on] [Linux]"},
	} {
		got := Best([]Value{value(c.text, Target{}, c.target)}, -1, 1)
		if len(got) != 1 || got[0].Render(nil, "[", "]") != c.want {
			t.Errorf("%q: got %v, want %q", c.text, got, c.want)
		}
	}
}

// naiveFind tries every way to give each word a token of its own.
func naiveFind(words []string, target Target) []int {
	var marked []int
	var try func(chosen, starts []int)
	try = func(chosen, starts []int) {
		if len(chosen) == len(target.Words) {
			if slices.Max(starts)-slices.Min(starts) <= target.Slop {
				marked = append(marked, chosen...)
			}
			return
		}
		word := target.Words[len(chosen)]
		for i, term := range words {
			if term == word.Term && !slices.Contains(chosen, i) {
				try(append(chosen, i), append(starts, i-word.Position))
			}
		}
	}
	try(nil, nil)
	slices.Sort(marked)
	return slices.Compact(marked)
}

func TestFindAgreesWithEveryAlignment(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	draw := func(n int, from string) []string {
		words := make([]string, n)
		for i := range words {
			words[i] = string(from[random.IntN(len(from))])
		}
		return words
	}
	for range 10000 {
		words := draw(random.IntN(14), "aabcx")
		target := phrase("a "+strings.Join(draw(random.IntN(4), "abc_"), " "), random.IntN(5))
		var got []int
		for _, m := range value(strings.Join(words, " "), target).Matches {
			got = append(got, m.Start/2)
		}
		slices.Sort(got)
		if got, want := slices.Compact(got), naiveFind(words, target); !slices.Equal(got, want) {
			t.Fatalf("%v in %v: got %v, want %v", target, words, got, want)
		}
	}
}

func TestFindTestsEachTokenOnlyAFewTimes(t *testing.T) {
	const words = 20000
	calls := 0
	counted := func([]byte) bool { calls++; return true }
	v := value(strings.Repeat("a ", words), Target{Words: []Word{{Match: counted}, {Match: counted, Position: 1}}, Slop: words})
	if calls > 6*words || len(v.Matches) != 2*words {
		t.Errorf("%d calls and %d matches for %d words", calls, len(v.Matches), words)
	}
}
