package pattern

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func naiveDistance(a, b []rune) int {
	table := make([][]int, len(a)+1)
	for i := range table {
		table[i] = make([]int, len(b)+1)
		for j := range table[i] {
			if i == 0 || j == 0 {
				table[i][j] = i + j
				continue
			}
			table[i][j] = min(table[i-1][j], table[i][j-1], table[i-1][j-1]) + 1
			if a[i-1] == b[j-1] {
				table[i][j] = min(table[i][j], table[i-1][j-1])
			}
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				table[i][j] = min(table[i][j], table[i-2][j-2]+1)
			}
		}
	}
	return table[len(a)][len(b)]
}

func TestDistanceAgreesWithTheTable(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	part := func() string { return draw(random, 4, "a", "b", "c", "é", "語") }
	for i := range 40000 {
		middle := ""
		if i%50 == 0 { // on both sides of the longest word that fits in bits
			middle = strings.Repeat("ab", 28+random.IntN(5))
		}
		word, term, edits := part()+middle+part(), part()+middle+part(), random.IntN(4)
		want := naiveDistance([]rune(word), []rune(term))
		if got, ok := NewDistance(word).Within([]byte(term), edits); ok != (want <= edits) || ok && got != want {
			t.Fatalf("%q to %q within %d: got %d, %v, want %d", word, term, edits, got, ok, want)
		}
	}
}

func TestMatchingDoesNotAllocate(t *testing.T) {
	d, p, term := NewDistance("naïve"), Wildcard("n*?v*e", nil), []byte("nïave")
	if n := testing.AllocsPerRun(10, func() { d.Within(term, 2); p.Match(term) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestNearest(t *testing.T) {
	fields := []string{"author.name", "id", "tags", "title", "titles", "userId"}
	for name, want := range map[string]string{
		"titel": "title", "tag": "tags", "ID": "id", "user_id": "userId", "name": "author.name", "n": "", "ip": "", "colour": "",
	} {
		if got := Nearest(name, fields); got != want {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
	}
}
