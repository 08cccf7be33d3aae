package highlight

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestBest(t *testing.T) {
	tea, milk, filler := phrase("tea", 0), phrase("milk", 0), strings.Repeat("and so on ", 10)
	for _, c := range []struct {
		name        string
		values      []Value
		size, count int
		want        []string
	}{
		{"no match", []Value{value("coffee", tea)}, 20, 3, nil},
		{"escaped", []Value{value(`<b>tea</b> & "more"`, tea)}, 160, 3, []string{"&lt;b&gt;<mark>tea</mark>&lt;/b&gt; &amp; &#34;more&#34;"}},
		{"cut at words", []Value{value("extraordinarily strong tea with unpronounceable names", tea)}, 28, 1, []string{"…strong <mark>tea</mark> with…"}},
		{
			"different words beat repeats", []Value{value("tea tea tea "+filler+"tea milk", tea, milk)}, 12, 2,
			[]string{"…on <mark>tea</mark> <mark>milk</mark>", "<mark>tea</mark> <mark>tea</mark> <mark>tea</mark>…"},
		},
		{
			"whole values", []Value{value("milk", tea, milk), value("water", tea, milk), value(" tea, milk ", tea, milk)}, -1, 5,
			[]string{" <mark>tea</mark>, <mark>milk</mark> ", "<mark>milk</mark>"},
		},
		{
			"cut between characters", []Value{value(strings.Repeat("ж", 200)+" кот "+strings.Repeat("ж", 200), phrase("кот", 0))}, 160, 3,
			[]string{"…" + strings.Repeat("ж", 51) + " <mark>кот</mark> " + strings.Repeat("ж", 104) + "…"},
		},
		{"a match longer than the snippet", []Value{{"ééééé", []Match{{Span: Span{0, 10}}}}}, 3, 3, []string{"<mark>ééé</mark>…"}},
		{"accents stay with their letters", []Value{{"xe\u0301e\u0301", []Match{{Span: Span{0, 1}}}}}, 4, 1, []string{"<mark>x</mark>e\u0301…"}},
	} {
		var got []string
		for _, s := range Best(c.values, c.size, c.count) {
			got = append(got, s.HTML())
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

// weightWithin sums the weights of the targets that have a match inside span.
func weightWithin(v Value, span Span) (sum float32) {
	seen := map[int]bool{}
	for _, m := range v.Matches {
		if m.Start >= span.Start && m.End <= span.End && !seen[m.Target] {
			seen[m.Target], sum = true, sum+m.Weight
		}
	}
	return sum
}

func TestBestAgreesWithEverySpan(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 2000 {
		// Words are numbered, so a snippet has one place in the text.
		var v Value
		for i := range 1 + random.IntN(40) {
			word := fmt.Sprintf("%s%02d", []string{"a", "жж", "語", "😀x"}[random.IntN(4)], i)
			for target := range 4 {
				if random.IntN(10) == 0 {
					v.Matches = append(v.Matches, Match{Span{len(v.Text), len(v.Text) + len(word)}, target, float32(1 + target)})
				}
			}
			v.Text += word + " "
		}
		random.Shuffle(len(v.Matches), func(i, j int) { v.Matches[i], v.Matches[j] = v.Matches[j], v.Matches[i] })
		size := 4 + random.IntN(60)
		var best float32
		for _, a := range v.Matches {
			for _, b := range v.Matches {
				if a.Start < b.End && utf8.RuneCountInString(v.Text[a.Start:b.End]) <= size {
					best = max(best, weightWithin(v, Span{a.Start, b.End}))
				}
			}
		}

		shown := make([]int, len(v.Text))
		var marks []Span
		for i, s := range Best([]Value{v}, size, 100) {
			start := strings.Index(v.Text, s.Text)
			end := start + len(s.Text)
			if start < 0 || !utf8.ValidString(s.Text) || utf8.RuneCountInString(s.Text) > size ||
				start > 0 && v.Text[start-1] != ' ' || end < len(v.Text) && v.Text[end] != ' ' ||
				s.CutBefore != (start > 0) || s.CutAfter != (end < len(v.Text)-1) {
				t.Fatalf("size %d of %q: bad snippet %+v", size, v.Text, s)
			}
			if got := weightWithin(v, Span{start, end}); i == 0 && got != best {
				t.Fatalf("size %d of %+v: the first snippet %q weighs %v, want %v", size, v, s.Text, got, best)
			}
			for at := start; at < end; at++ {
				shown[at]++
			}
			for _, mark := range s.Marks {
				marks = append(marks, Span{start + mark.Start, start + mark.End})
			}
		}
		var want []Span
		for _, m := range v.Matches {
			want = append(want, m.Span)
		}
		slices.SortFunc(marks, func(a, b Span) int { return a.Start - b.Start })
		if slices.Max(shown) > 1 || !slices.Equal(marks, slices.Compact(want)) {
			t.Fatalf("size %d of %+v: marks %v, or snippets overlap", size, v, marks)
		}
	}
}

// Work that grew with the square of the matches would not finish.
func TestBestOfHugeValue(t *testing.T) {
	v := value(strings.Repeat("tea ", 200_000)+"milk", phrase("tea", 0), phrase("milk", 0))
	if got := Best([]Value{v}, 160, 3); len(got) != 3 || !strings.HasSuffix(got[0].Text, "tea milk") {
		t.Errorf("got %v", got)
	}
	if got := Best([]Value{v}, -1, 3); len(got) != 1 || len(got[0].Marks) != 200_001 {
		t.Errorf("got %d whole values", len(got))
	}
}
