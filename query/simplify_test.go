package query

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// score is the meaning of a query on a document that has some of the words a to d, one bit each.
func score(q Query, doc int) (sum float32, matches bool) {
	add := func(queries []Query) (sum, best float32, count int) {
		for _, q := range queries {
			if s, ok := score(q, doc); ok {
				sum, best, count = sum+s, max(best, s), count+1
			}
		}
		return sum, best, count
	}
	switch q := q.(type) {
	case All:
		return 1, true
	case Match:
		return float32(q.Text[0] - 'a' + 1), doc>>(q.Text[0]-'a')&1 == 1
	case Boost:
		sum, matches = score(q.Query, doc)
		return sum * q.Factor, matches
	case Constant:
		_, matches = score(q.Query, doc)
		return 1, matches
	case DisMax:
		sum, best, count := add(q.Queries)
		return best + q.Tie*(sum-best), count > 0
	case Bool:
		required, _, musts := add(q.Must)
		optional, _, shoulds := add(q.Should)
		_, _, filters := add(q.Filter)
		_, _, excluded := add(q.MustNot)
		least := q.MinShould.Of(len(q.Should))
		if len(q.Must)+len(q.Filter) == 0 && len(q.Should) > 0 {
			least = max(least, 1)
		}
		return required + optional, q.size() > 0 && musts+filters == len(q.Must)+len(q.Filter) && excluded == 0 && shoulds >= least
	}
	return 0, false
}

func randomTree(random *rand.Rand, depth int) Query {
	some := func() (queries []Query) {
		for range random.IntN(2) * random.IntN(4) {
			queries = append(queries, randomTree(random, depth-1))
		}
		return queries
	}
	switch random.IntN(4 + 8*min(depth, 1)) {
	case 0:
		return list(All{}, None{}, IDs{})[random.IntN(3)]
	case 1, 2, 3:
		return w(string(rune('a' + random.IntN(4))))
	case 4:
		return Boost{randomTree(random, depth-1), float32(random.IntN(3))}
	case 5:
		return Constant{randomTree(random, depth-1)}
	case 6:
		return DisMax{some(), 0.5}
	}
	return Bool{some(), some(), some(), some(), []Minimum{{}, {}, {}, {2, false}, {-50, true}}[random.IntN(5)]}
}

func TestSimplifyKeepsMatchesAndScores(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 10000 {
		q := randomTree(random, 3)
		before, simple := q.String(), Simplify(q)
		for doc := range 16 {
			want, matches := score(q, doc)
			if got, ok := score(simple, doc); ok != matches || ok && got != want || q.String() != before {
				t.Fatalf("%s became %s: on %04b got %v, %v, want %v, %v", before, simple, doc, got, ok, want, matches)
			}
		}
	}
}

func TestSimplify(t *testing.T) {
	for text, want := range map[string]string{
		"a (b (c d))": "a b c d", "+a +(+b +c) -(d e)": "+a +b +c -d -e", "(a^2)^0.5": "a", "a -*": "-*:*", "a (b c)^2": "a (b c)^2",
	} {
		if got := Simplify(Plain(text)).String(); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestFields(t *testing.T) {
	if got := Fields(Plain(`x b:x -(a:* b:y~)^2 c:[1 TO 2]`)); !slices.Equal(got, []string{"a", "b", "c"}) {
		t.Errorf("got %q", got)
	}
}

func TestCheck(t *testing.T) {
	for _, q := range list(
		nil, Bool{Filter: list(nil)}, Constant{}, &Match{}, Match{Join: 9}, Term{Value: "\xff"}, Phrase{Slop: -1}, Fuzzy{Edits: 3},
		Fuzzy{PrefixLength: -1}, Range{Low: Bound{Kind: 9}}, DisMax{Tie: 2}, Boost{All{}, -1}, Boost{All{}, float32(math.NaN())},
	) {
		if err := Check(q); err == nil || errors.Is(err, ErrLimit) {
			t.Errorf("%#v: got %v", q, err)
		}
	}
	cycle := Bool{Must: make([]Query, 2)}
	cycle.Must[0], cycle.Must[1] = cycle, cycle
	for i, q := range list(cycle, DisMax{Queries: slices.Repeat(list(Bool{}), MaxClauses+1)}, Boost{Boost{All{}, 1e19}, 100}) {
		if err := Check(q); !errors.Is(err, ErrLimit) {
			t.Errorf("query %d: got %v", i, err)
		}
	}
}

func TestWithField(t *testing.T) {
	const text = `a:x a:"x y"~2 a:x* a:x?y a:/x/ a:x~1 a:[1 TO 2] a:* *:*`
	move := func(q Query) Query { return WithField(q, "b") }
	if got, want := Rewrite(Plain(text), move).String(), Plain(strings.ReplaceAll(text, "a:", "b:")).String(); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := move(Term{"a", "x"}); got != (Term{"b", "x"}) {
		t.Errorf("got %#v", got)
	}
}
