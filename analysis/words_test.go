package analysis

import (
	"bytes"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"github.com/blevesearch/segment"

	"github.com/lucandra/lucandra/internal/testenv"
)

// randomText draws on a few characters of the alphabet, so that their combinations come up often.
func randomText(random *rand.Rand, alphabet []rune) []byte {
	few := make([]rune, 2+random.IntN(10))
	for i := range few {
		few[i] = alphabet[random.IntN(len(alphabet))]
	}
	text := make([]rune, random.IntN(200))
	for i := range text {
		text[i] = few[random.IntN(len(few))]
	}
	return []byte(string(text))
}

func TestWordsAgreeWithTheSegmenter(t *testing.T) {
	ascii := []rune(strings.Repeat("aZ5 .,:;'_", 12))
	for c := range rune(0x80) {
		ascii = append(ascii, c)
	}
	mixed := append(slices.Clone(ascii), []rune("\"\"\"\"éÉ’·\u0301\u00adאאжЖ一あカ٣‿—“\u00a0𐐀")...)
	random := rand.New(rand.NewPCG(1, 1))
	var tokens Tokens
	for i := range 20000 {
		text := randomText(random, [][]rune{ascii, mixed}[i%2])
		Standard().Analyze(&tokens, text)
		n := 0
		for start := 0; start < len(text); {
			size, word, kind, err := segment.SegmentWords(text[start:], true)
			if err != nil || size == 0 {
				t.Fatalf("segmenting %q: %v", text, err)
			}
			if kind != segment.None && len(bytes.Trim(word, "_‿\u0301\u00ad")) > 0 {
				if n == len(tokens.List) || int(tokens.List[n].Position) != n || int(tokens.List[n].Start) != start ||
					int(tokens.List[n].End) != start+size || !bytes.Equal(tokens.Term(n), bytes.ToLower(word)) {
					t.Fatalf("%q: token %d should be %q at %d: %v", text, n, word, start, tokens.List)
				}
				n++
			}
			start += size
		}
		if n != len(tokens.List) {
			t.Fatalf("%q: got %d tokens, want %d", text, len(tokens.List), n)
		}
	}
}

// wordBreakDifferences are the cases in which Lucene's emoji rules (UTS #51) replace rule WB3c of
// UAX #29, with the words that Lucene finds.
var wordBreakDifferences = map[string][]string{
	"a\u200d🛑": {"a\u200d", "🛑"},
	"a\u200d✁": {"a\u200d", "✁"},
}

func TestUnicodeWordBreaks(t *testing.T) {
	file, err := os.ReadFile(testenv.Data(t, "unicode-wordbreak/WordBreakTest.txt"))
	if err != nil {
		t.Fatal(err)
	}
	cases := 0
	for line := range strings.Lines(string(file)) {
		line, _, _ = strings.Cut(line, "#")
		var text string
		var want, got []string
		for codes := range strings.SplitSeq(line, "÷") {
			var piece []rune
			for code := range strings.FieldsSeq(strings.ReplaceAll(codes, "×", "")) {
				r, err := strconv.ParseInt(code, 16, 32)
				if err != nil {
					t.Fatal(err)
				}
				piece = append(piece, rune(r))
			}
			if text += string(piece); isWord(piece) {
				want = append(want, string(piece))
			}
		}
		if text == "" {
			continue
		}
		cases++
		if words, differs := wordBreakDifferences[text]; differs {
			want = words
		}
		var tokens Tokens
		Standard().Analyze(&tokens, []byte(text))
		for _, token := range tokens.List {
			got = append(got, text[token.Start:token.End])
		}
		if !slices.Equal(got, want) {
			t.Errorf("%+q: got %+q, want %+q", text, got, want)
		}
	}
	if cases != 1823 {
		t.Errorf("read %d cases", cases)
	}
}

// isWord reports whether a piece between two breaks has a letter, digit or pictograph, or is a flag.
func isWord(piece []rune) bool {
	flagParts := 0
	for _, r := range piece {
		if isFlagPart(r) {
			flagParts++
		} else if unicode.In(r, unicode.L, unicode.Nd, unicode.So) || isSkinTone(r) {
			return true
		}
	}
	return flagParts == 2
}
