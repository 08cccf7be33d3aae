package analysis

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/kljensen/snowball/english"

	"github.com/lucandra/lucandra/internal/testenv"
)

func TestStopWordsLeaveGaps(t *testing.T) {
	checkTerms(t, "english", map[string]string{"Sleep is useful": "sleep _ use", "the": "", "Mabel’s tcp/ip": "mabel tcp ip"})
	checkTerms(t, "french", map[string]string{"L’avion a été à Paris": "avion _ _ _ paris", "meme qu'il chat": "_ _ chat"})
	checkTerms(t, "spanish", map[string]string{"te más mas té": "_ _ _ te"})
	checkTerms(t, "swedish", map[string]string{"på pa har hår": "_ _ _ har"})
	checkTerms(t, "russian", map[string]string{"её ещё кот": "_ _ кот"})
}

func TestFormsOfAWordShareATerm(t *testing.T) {
	for name, families := range map[string][]string{
		"english":   {"fiancée fiancee fiance\u0301es", "run RUNNING runs", "Mabel Mabel's Mabel’s"},
		"french":    {"aimer aimé aimées aimees aimèrent", "qualité qualités qualite", "premier première", "arbre l'arbre d’arbres"},
		"hungarian": {"ház házból hazbol házak házról háznál"},
		"norwegian": {"båt båter baten"},
		"russian":   {"книга книги книгой", "ёлка елки", "красный красная"},
		"spanish":   {"habitación habitacion habitaciones", "canción canciones cancion", "comer comen comieron", "comió comio comía comías comían", "vivir vivirán vivimos", "policía policia policías", "cambiar cambió cambio cambios cambian cambiamos", "necesario necesaria necesarios"},
		"swedish":   {"flicka flickor flickorna", "båt batar"},
	} {
		for _, family := range families {
			stems := strings.Fields(terms(named(t, name), family))
			if want := strings.Repeat(stems[0], len(strings.Fields(family))); strings.Join(stems, "") != want {
				t.Errorf("%s of %q: %q", name, family, stems)
			}
		}
	}
}

func TestSpanishKeepsTheIOfAStem(t *testing.T) {
	checkTerms(t, "spanish", map[string]string{
		"copia copian copa": "copi copi cop", "precio precios preces": "preci preci prec", "radio radar": "radi rad", "consideran": "consider",
	})
}

func TestSnowballEnglishVocabulary(t *testing.T) {
	read := func(name string) []string {
		file, err := os.ReadFile(testenv.Data(t, "snowball-english/"+name))
		if err != nil {
			t.Fatal(err)
		}
		return strings.Split(strings.TrimRight(string(file), "\n"), "\n")
	}
	words, stems := read("voc.txt"), read("output.txt")
	if len(words) != 29417 || len(stems) != len(words) {
		t.Fatalf("read %d words and %d stems", len(words), len(stems))
	}
	// Stop words have no term, and neither do apostrophes alone, which are punctuation.
	differences := map[string]string{"'": "", "''": "", "'''": ""}
	for i, word := range words {
		want, differs := differences[word]
		if !differs && !english.IsStopWord(strings.Trim(word, "'")) {
			want = stems[i]
		}
		if got := terms(named(t, "english"), word); got != want {
			t.Errorf("%q: got %q, want %q", word, got, want)
		}
	}
}

func TestMemoComputesAWordOnce(t *testing.T) {
	m, calls := newMemo(), 0
	double := func(word string) string { calls++; return word + word }
	lookUp := func(words int) {
		for i := range words {
			if word := strconv.Itoa(i); m.get([]byte(word), double) != word+word {
				t.Fatalf("wrong term for %s", word)
			}
		}
	}
	lookUp(100)
	if lookUp(100); calls != 100 {
		t.Errorf("%d calls for 100 words", calls)
	}
	lookUp(2 * memoSets * memoWays)
}
