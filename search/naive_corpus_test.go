package search_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/lucandra/lucandra/analysis"
	"github.com/lucandra/lucandra/index"
	"github.com/lucandra/lucandra/internal/segment"
	"github.com/lucandra/lucandra/schema"
	"github.com/lucandra/lucandra/search"
	"github.com/lucandra/lucandra/store"
)

var naiveTypes = map[string]schema.Type{
	"body": schema.Standard, "title": schema.Text, "en": "english", "tag": schema.Keyword, "meta.kind": schema.Keyword,
	"n": schema.Number, "size": schema.Number, "t": schema.Date, "ok": schema.Bool,
}

var naiveNow = time.Date(2021, 3, 1, 0, 0, 0, 0, time.UTC)

// naiveDoc is a document as the naive searcher sees it.
type naiveDoc struct {
	schema.Document
	// values holds each field's strings, float64s, times or bools.
	values map[string][]any
	// words holds the terms of each value of a text field by position, with "" for a stop word.
	words   map[string][][]string
	removed bool
}

func (d *naiveDoc) visible() bool {
	return !d.removed && (d.Expires.IsZero() || d.Expires.After(naiveNow))
}

// naiveWorld is a seeded source of documents and requests, with an index of those documents.
type naiveWorld struct {
	*rand.Rand
	vocabulary int
	bySerial   []*naiveDoc
	// docs has what the segments hold, by document number. Hidden documents count in statistics.
	docs     []*naiveDoc
	fields   map[string]*naiveField
	searcher *search.Searcher
}

func newNaiveWorld(seed uint64, vocabulary int) *naiveWorld {
	return &naiveWorld{Rand: rand.New(rand.NewPCG(seed, 0)), vocabulary: vocabulary}
}

func oneOf[T any](w *naiveWorld, choices ...T) T { return choices[w.IntN(len(choices))] }

// skewed returns a number below n, with small ones as common as frequent words are.
func (w *naiveWorld) skewed(n int) int { return int(math.Pow(float64(n+1), w.Float64())) - 1 }

// word is spelt with few letters, so that patterns and fuzzy words find many neighbours.
func (w *naiveWorld) word() string {
	digits := strconv.FormatInt(int64(w.skewed(w.vocabulary)), 5)
	return strings.Map(func(digit rune) rune { return [...]rune{'b', 'c', 'k', 'o', 'ж'}[digit-'0'] }, digits)
}

func (w *naiveWorld) text(field string, words int) string {
	list := make([]string, words)
	for i := range list {
		if list[i] = w.word(); field == "en" && w.IntN(4) == 0 {
			list[i] = "the"
		}
	}
	return strings.Join(list, " ")
}

func (w *naiveWorld) value(field string) any {
	switch field {
	case "body":
		return w.text(field, oneOf(w, 1, 8, 8, 20, 20, 90)*w.IntN(100)/50)
	case "title", "en":
		return w.text(field, 1+w.IntN(6))
	case "tag":
		return oneOf(w, "", "A ", "A ", "z") + w.word()
	case "meta.kind":
		return oneOf(w, "b", "b", "b", "c", "k")
	case "n":
		return float64(w.IntN(41)-20) / 2
	case "size":
		return float64(w.IntN(w.vocabulary * 4))
	case "t":
		return naiveNow.Add(time.Duration(w.skewed(1500)-20) * 6 * time.Hour)
	}
	return w.IntN(3) == 0
}

func (w *naiveWorld) document(id string) *naiveDoc {
	d := &naiveDoc{values: map[string][]any{}, words: map[string][][]string{}}
	for _, field := range []string{"body", "title", "en", "tag", "meta.kind", "n", "size", "t", "ok"} {
		count := min(w.IntN(8), 1)
		if field != "size" && field != "meta.kind" && w.IntN(6) == 0 {
			count += w.IntN(3)
		}
		for range count {
			value := w.value(field)
			d.values[field] = append(d.values[field], value)
			if naiveAnalyzer(field) != nil {
				d.words[field] = append(d.words[field], naiveWords(field, value.(string)))
			}
		}
	}
	source := map[string]any{"serial": len(w.bySerial)}
	for field, values := range d.values {
		if outer, inner, nested := strings.Cut(field, "."); nested {
			source[outer] = map[string]any{inner: values[0]}
		} else {
			source[field] = values
		}
	}
	d.ID, d.values["_id"] = id, []any{id}
	d.Source, _ = json.Marshal(source)
	w.bySerial = append(w.bySerial, d)
	return d
}

func naiveAnalyzer(field string) analysis.Analyzer {
	if naiveTypes[field] == schema.Keyword {
		return nil
	}
	a, _ := analysis.ByName(string(naiveTypes[field]))
	return a
}

func naiveWords(field, text string) (words []string) {
	var tokens analysis.Tokens
	naiveAnalyzer(field).Analyze(&tokens, []byte(text))
	for i, token := range tokens.List {
		words = append(append(words, make([]string, int(token.Position)-len(words))...), string(tokens.Term(i)))
	}
	return words
}

func naiveID(n int) string { return fmt.Sprint("d", n) }

// naiveIndex returns an empty index whose clock is a day before naiveNow until advance is called.
func naiveIndex(t *testing.T, s store.Store, cacheSize int64) (ix *index.Index, advance func()) {
	started := make(chan struct{})
	clock := func() time.Time {
		select {
		case <-started:
			return naiveNow
		default:
			return naiveNow.AddDate(0, 0, -1)
		}
	}
	catalog, err := index.NewCatalog(s, index.Options{Fields: naiveTypes, CacheSize: cacheSize, ManualMerge: true, Clock: clock})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { catalog.Close(t.Context()) })
	return catalog.Index("naive"), func() { close(started) }
}

// fill writes count documents in some commits, each of which may also replace, delete and merge.
func (w *naiveWorld) fill(t *testing.T, ix *index.Index, count, commits, churnPercent int) {
	latest := map[string]*naiveDoc{}
	for ids := 0; commits > 0; commits-- {
		var ops []index.Op
		for end := min(count, ids+w.IntN(2*(count-ids)/commits+1)); ids < end || commits == 1 && ids < count; {
			id, churn := naiveID(ids), w.IntN(100) < churnPercent
			if churn && w.IntN(3) > 0 {
				id = naiveID(w.IntN(ids + 1))
			} else {
				ids++
			}
			if old := latest[id]; old != nil {
				if old.removed = true; w.IntN(2) == 0 {
					ops = append(ops, index.Op{Document: schema.Document{ID: id}, Delete: true})
					continue
				}
			}
			d := w.document(id)
			if latest[id] = d; churn {
				d.Expires = naiveNow.Add(time.Duration(w.IntN(3)-1) * time.Hour)
			}
			ops = append(ops, index.Op{Document: d.Document})
		}
		if _, err := ix.Apply(t.Context(), ops...); err != nil {
			t.Fatal(err)
		}
		if w.IntN(8) == 0 {
			if err := ix.Merge(t.Context()); err != nil {
				t.Fatal(err)
			}
		}
	}
}

// open takes a snapshot, and learns from it only which documents its segments hold and in what order.
func (w *naiveWorld) open(t *testing.T, ix *index.Index) {
	r, err := ix.Reader(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	w.searcher, w.docs, w.fields = search.New(r, nil), nil, map[string]*naiveField{}
	held := map[*naiveDoc]bool{}
	fetch := segment.NewScan(t.Context(), r.Source())
	for _, s := range r.Segments() {
		for number := range uint32(s.Docs()) {
			stored, err := s.Document(fetch, number)
			var source struct{ Serial int }
			if err != nil || json.Unmarshal(stored.Source, &source) != nil {
				t.Fatalf("reading document %d: %q, %v", number, stored.Source, err)
			}
			w.docs = append(w.docs, w.bySerial[source.Serial])
			held[w.bySerial[source.Serial]] = true
		}
	}
	for _, d := range w.bySerial {
		if d.visible() && !held[d] {
			t.Fatalf("the index has lost %s", d.ID)
		}
	}
}
