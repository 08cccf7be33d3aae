package analysis

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"
)

// terms lists the terms of text, with _ for each gap.
func terms(a Analyzer, text string) string {
	var tokens Tokens
	a.Analyze(&tokens, []byte(text))
	var list []string
	for i, token := range tokens.List {
		for len(list) < int(token.Position) {
			list = append(list, "_")
		}
		list = append(list, string(tokens.Term(i)))
	}
	return strings.Join(list, " ")
}

func named(t testing.TB, name string) Analyzer {
	a, ok := ByName(name)
	if !ok {
		t.Fatalf("no analyzer %q", name)
	}
	return a
}

func checkTerms(t *testing.T, name string, cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		if got := terms(named(t, name), text); got != want {
			t.Errorf("%s of %q:\n got %q\nwant %q", name, text, got, want)
		}
	}
}

// Lucene 10.6 gives these terms.
func TestStandard(t *testing.T) {
	repeat := strings.Repeat
	checkTerms(t, "standard", map[string]string{
		"":                                     "",
		"The B-52's TCP/IP, e.g. 1,000.5 a:b.": "the b 52 s tcp ip e.g 1,000.5 a:b",
		"___ _a b_ _.c x_.y ‿_":                "_a b_ c x_ y",
		"Zürich’s İstanbul ΟΔΟΣ":               "zürich’s istanbul οδοσ",
		"東京タワーです 한국어":                          "東 京 タワー で す 한국어",
		"ภาษาไทย๑ abc":                         "ภาษาไทย ๑ abc",
		"צה\"ל ג'":                             "צה\"ל ג'",
		"a😀b 👩🏽\u200d💻 🇫🇷🇩🇪🇫 #\ufe0f\u20e3 # ©": "a 😀 b 👩🏽\u200d💻 🇫🇷 🇩🇪 #\ufe0f\u20e3 ©",
		"10\u202f000 １２ ᲐᲑ \U00030000":          "10\u202f000 １２ აბ",
		repeat("a", 600):                        repeat("a", 255) + " " + repeat("a", 255) + " " + repeat("a", 90),
		repeat("a", 254) + ".b":                 repeat("a", 254) + " b",
		repeat("𐐨", 130):                        repeat("𐐨", 127) + " " + repeat("𐐨", 3),
		repeat("_", 2000) + "a":                 repeat("_", 254) + "a",
	})
}

func TestText(t *testing.T) {
	checkTerms(t, "text", map[string]string{
		"ZÜRICH Zu\u0308rich Việt İı":          "zurich zurich viet ii",
		"Straße ẞ Æsir œuf Øl Łódź Þór":        "strasse ss aesir oeuf ol lodz thor",
		"Mabel’s ﬁne ＡＢＣ１ 𝐁old co\u00adop":     "mabel's fine abc1 bold coop",
		"Pourquoi\u202f? \U00030000":           "pourquoi \U00030000",
		"ΟΔΌΣ οδός":                            "οδοσ οδοσ",
		"Ёлка за\u0301мок мой мои\u0306 мои ї": "елка замок мой мой мои ї",
		"שָׁלוֹם كِتَـاب أحمد سؤال":            "שלום كتاب احمد سؤال",
		"कुल कल काल ไม่ ไม":                    "कुल कल काल ไม่ ไม",
		"ガス カ\u3099ス ｶﾞｽ カス が":                 "ガス ガス ガス カス が",
		"한글 \u1112\u1161\u11ab글":               "한글 한글",
		"❤\ufe0f ❤ ™ 👩🏽\u200d💻":                "❤ ❤ ™ 👩🏽\u200d💻",
	})
}

func TestURL(t *testing.T) {
	checkTerms(t, "url", map[string]string{
		"https://www.Example.org/a_b?q=1.5#x": "https www example org a b q 1 5 x",
		"/Caf%C3%A9%20noir/café/%41b":         "cafe noir cafe ab",
		"100%/%zz/a%E9b/%4":                   "100 zz a b 4",
		"wiki/%E6%9D%B1京x":                    "wiki 東 京 x",
		strings.Repeat("a", 256):              strings.Repeat("a", 255) + " a",
	})
}

func TestKeyword(t *testing.T) {
	checkTerms(t, "keyword", map[string]string{"": "", " Café au lait": " Café au lait"})
}

func TestNormalizeNeitherSplitsNorStems(t *testing.T) {
	for name, want := range map[string]string{
		"keyword": "Cafés-Running", "standard": "cafés-running", "text": "cafes-running", "url": "cafes-running", "english": "cafes-running",
	} {
		a := named(t, name)
		if got := string(a.Normalize([]byte("X"), []byte("Cafés-Running"))); got != "X"+want || Stems(a) != (name == "english") {
			t.Errorf("%s: got %q, and Stems is %v", name, got, Stems(a))
		}
	}
	if _, ok := ByName("klingon"); ok {
		t.Error("found an analyzer that does not exist")
	}
}

func TestEveryAnalyzerKeepsTheTokenContract(t *testing.T) {
	alphabet := []rune("aaeY19  .'_%#é’\u0301\u00adاـאжกั가\u200d\u20e3一カ\ufe0f🇫🏻😀ﷺ\u202f\ufffd")
	var group sync.WaitGroup
	for i, name := range append(Names(), Names()...) {
		group.Go(func() {
			a, random := named(t, name), rand.New(rand.NewPCG(uint64(i), 1))
			for range 500 {
				text := randomText(random, alphabet)
				var tokens Tokens
				if a.Analyze(&tokens, text); !keepsContract(&tokens, text) {
					t.Errorf("%s of %q: %+v", name, text, tokens.List)
					return
				}
			}
		})
	}
	group.Wait()
}

func keepsContract(tokens *Tokens, text []byte) bool {
	var last Token
	for i, token := range tokens.List {
		if token.From >= token.To || !utf8.Valid(tokens.Term(i)) || token.Start < last.End || token.Start >= token.End ||
			!utf8.Valid(text[token.Start:token.End]) || i > 0 && token.Position <= last.Position {
			return false
		}
		last = token
	}
	return cap(tokens.Bytes)-len(tokens.Bytes) >= Spare
}

func TestAnalyzersSurviveInvalidUTF8(t *testing.T) {
	for _, name := range []string{"standard", "text", "url", "english"} {
		checkTerms(t, name, map[string]string{"x\xffy \xe2\x82 z\xc3": "x y z"})
	}
}

func TestAnalyzeDoesNotAllocate(t *testing.T) {
	text := []byte(strings.Repeat("The café’s naïve “owners” — за\u0301мок, 東京タワー 😀 snake_case a%20b. ", 5))
	for _, name := range Names() {
		a, tokens := named(t, name), new(Tokens)
		if n := testing.AllocsPerRun(10, func() { a.Analyze(tokens, text) }); n != 0 {
			t.Errorf("%s: %v allocations", name, n)
		}
	}
}

func BenchmarkAnalyze(b *testing.B) {
	text := []byte(strings.Repeat("It is a truth, as the reader's 1,000 notes show, that Search engines mostly split text. ", 8))
	for _, name := range []string{"standard", "text", "url", "english"} {
		b.Run(name, func(b *testing.B) {
			a, tokens := named(b, name), new(Tokens)
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				a.Analyze(tokens, text)
			}
		})
	}
}

func Example() {
	english, _ := ByName("english")
	var tokens Tokens
	english.Analyze(&tokens, []byte("Running to the cafés"))
	for i, token := range tokens.List {
		fmt.Println(token.Position, string(tokens.Term(i)), token.Start, token.End)
	}
	// Output:
	// 0 run 0 7
	// 3 cafe 15 21
}
