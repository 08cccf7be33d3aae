package segment

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lucandra/lucandra/internal/cache"
	"github.com/lucandra/lucandra/internal/kernel"
	"github.com/lucandra/lucandra/schema"
	"github.com/lucandra/lucandra/store"
	"github.com/lucandra/lucandra/store/memory"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var testSchema = must(schema.New([]schema.Field{{Name: "stemmed", Type: "english"}, {Name: "tag", Type: schema.Keyword}}, nil))

func newSource() *Source { return &Source{memory.New(), "test", cache.New(64 << 20)} }

func randomDocuments(r *rand.Rand, n int) []schema.Document {
	zipf := rand.NewZipf(r, 1.2, 1, 50000)
	text := func(most int) string {
		words := make([]string, r.IntN(most))
		for i := range words {
			words[i] = []string{"the", fmt.Sprintf("w%x", zipf.Uint64()), fmt.Sprintf("averylongwordindeed%d", zipf.Uint64())}[r.IntN(3)]
		}
		return strings.Join(words, " ")
	}
	docs := make([]schema.Document, n)
	for i := range docs {
		docs[i] = schema.Document{ID: fmt.Sprint(r.IntN(2 * n)), Version: int64(r.IntN(2)), Expires: time.UnixMilli(int64(1 + i/9))}
		switch r.IntN(8) {
		case 0:
		case 1:
			docs[i].Source, docs[i].Origin = fmt.Appendf(nil, `{"stemmed":[%q,%q],"tag":[%q,%q]}`, text(9), text(9), text(2), text(2)), "table"
		default:
			docs[i].Source = fmt.Appendf(nil, `{"title":%q,"stemmed":%q,"n":%d}`, text(4), text(5), r.IntN(999))
		}
	}
	return docs
}

// write stores a segment, in rows unless it is to be inline, and opens it.
func write(source *Source, inline bool, with func(store.ObjectWriter, store.ObjectID) (Info, error)) *Segment {
	ctx, object := context.Background(), store.NewObjectID(0)
	var w store.ObjectWriter
	if !inline {
		w = must(source.Store.Create(ctx, source.Index, object))
	}
	info := must(with(w, object))
	if !inline {
		must(0, w.Finish())
	}
	return must(Open(NewFetch(ctx, source), []Info{info}))[0]
}

func build(source *Source, b *Builder, docs []schema.Document, inline bool) *Segment {
	for i := range docs {
		must(0, b.Add(&docs[i]))
	}
	return write(source, inline, b.Write)
}

// contents reads all of a segment through every decoded form.
func contents(f *Fetch, s *Segment) (all map[string]any, err error) {
	defer func() {
		if failure, ok := recover().(error); ok && errors.Is(failure, store.ErrCorrupt) {
			err = failure
		} else if ok {
			panic(failure)
		}
	}()
	all = map[string]any{}
	for doc := range uint32(s.Docs()) {
		document := must(s.Document(f, doc))
		all[fmt.Sprint("doc ", doc)] = []any{document, must(s.FindID(f, document.ID))}
	}
	all["attributes"] = []any{must(s.Attribute(f, Version)), must(s.Attribute(f, Expiry))}
	for _, fd := range s.Fields() {
		if fd.Terms == 0 {
			continue
		}
		name := fmt.Sprint(fd.Name, " ", int(fd.Kind), " ")
		if all[name] = fd.Stats; fd.HasPositions() {
			all[name+"layout"] = []any{must(fd.Norms(f)), must(fd.Layout(f))}
		} else {
			all[name+"column"] = []any{must(fd.Column(f)), must(fd.Order(f))}
		}
		for number := range fd.Pages() {
			page := must(fd.Page(f, number))
			must(fd.Lexicon(f, number/PagesPerLexicon))
			docs := must(fd.PageDocs(f, page))
			for i := range page.Len() {
				t := must(fd.Term(f, page.Term(i)))
				if t.DocFreq() == 0 {
					continue
				}
				var l List
				l.Open(f, fd, t)
				parts := []any{listed(&l), docs.Docs[docs.Starts[i]:docs.Starts[i+1]], must(fd.Rank(f, page.Term(i)))}
				if fd.HasPositions() {
					parts = append(parts, must(l.Offsets(must(fd.Layout(f)))).Values, must(l.Head(5)), must(l.Levels(5)), l.impacts)
				}
				all[name+"term "+page.Term(i)] = parts
			}
		}
	}
	return all, nil
}

func TestMergeEqualsBuildingTheKeptDocuments(t *testing.T) {
	for seed := range uint64(8) {
		r, source, b := rand.New(rand.NewPCG(seed, 0)), newSource(), NewBuilder(testSchema)
		var inputs []Input
		var kept []schema.Document
		for range 1 + r.IntN(4) {
			docs := randomDocuments(r, 1+r.IntN(40<<seed))
			drop, every := make(kernel.Bitmap, kernel.Words(len(docs))), 2<<r.IntN(12)
			for i, doc := range docs {
				if r.IntN(every) == 0 {
					drop.Add(uint32(i))
				} else {
					kept = append(kept, doc)
				}
			}
			inputs = append(inputs, Input{Segment: build(source, b, docs, r.IntN(3) == 0), Drop: drop, Revision: 7})
		}
		f := NewFetch(t.Context(), source)
		merged := write(source, false, func(w store.ObjectWriter, object store.ObjectID) (Info, error) {
			return Merge(NewScan(t.Context(), source), inputs, w, object)
		})
		if err := merged.Check(f); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		got, want := must(contents(f, merged)), must(contents(f, build(source, b, kept, false)))
		for key := range want {
			if !reflect.DeepEqual(got[key], want[key]) || len(got) != len(want) {
				t.Fatalf("seed %d: %s is %.200s, want %.200s", seed, key, fmt.Sprint(got[key]), fmt.Sprint(want[key]))
			}
		}
		if revisions := must(merged.Attribute(f, Revision)); slices.Min(revisions) != 7 || slices.Max(revisions) != 7 {
			t.Fatalf("seed %d: the merge did not record the revision", seed)
		}
	}
}

func TestPostings(t *testing.T) {
	source := newSource()
	s := build(source, NewBuilder(testSchema), []schema.Document{
		{ID: "a", Source: []byte(`{"stemmed":"cats and a cat"}`)},
		{ID: "b", Source: []byte(`{}`)},
		{ID: "c", Source: []byte(`{"stemmed":["big dog","cat"]}`)},
	}, true)
	var got []string
	for c := s.Field("stemmed", schema.KindWords).Cursor(NewFetch(t.Context(), source)); c.Next(); {
		p := must(c.Postings(true))
		got = append(got, fmt.Sprintf("%s {%v %v %v}", c.Term(), p.Docs, p.Freqs, p.Positions))
	}
	if want := []string{"big {[2] [1] [0]}", "cat {[0 2] [2 1] [0 3 3]}", "dog {[2] [1] [1]}"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestProseIsDerivedWhenAskedFor(t *testing.T) {
	source, long := newSource(), strings.Repeat("long ", 40)
	var docs []schema.Document
	for i := range 50 {
		docs = append(docs, schema.Document{ID: "x", Source: fmt.Appendf(nil, `{"body":"%s%02d"}`, long, 49-i)})
	}
	s, f := build(source, NewBuilder(testSchema), docs, false), NewFetch(t.Context(), source)
	stub := s.Field("body", schema.KindWhole)
	fd := must(s.Derive(f, stub, testSchema))
	if first := must(fd.TermAt(f, 0)); !stub.Derived || first != long+"00" || must(fd.Column(f)).Lowest[49] != 1 {
		t.Errorf("derived %v, first value %q", stub.Derived, first)
	}
}

// damagedStore flips a bit in one row.
type damagedStore struct {
	store.Store
	row uint32
}

func (s damagedStore) Read(ctx context.Context, index string, refs []store.RowRef, level store.Level) ([][]byte, error) {
	rows, err := s.Store.Read(ctx, index, refs, level)
	for i, ref := range refs {
		if ref.Key.Row == s.row {
			rows[i][len(rows[i])/2] ^= 1
		}
	}
	return rows, err
}

func TestCheckReadsEveryRow(t *testing.T) {
	source := newSource()
	s := build(source, NewBuilder(testSchema), randomDocuments(rand.New(rand.NewPCG(1, 1)), 5000), false)
	must(contents(NewFetch(t.Context(), source), s))
	for row := range s.Info().Directory.Row + 1 {
		damaged := &Source{damagedStore{source.Store, row}, source.Index, source.Cache}
		if err := s.Check(NewFetch(t.Context(), damaged)); !errors.Is(err, store.ErrCorrupt) {
			t.Errorf("with row %d damaged, Check gave %v", row, err)
		}
	}
}

// FuzzReader goes behind the checksums: whatever a segment holds, reading it gives data or ErrCorrupt.
func FuzzReader(f *testing.F) {
	for seed := range uint64(4) {
		s := build(newSource(), NewBuilder(testSchema), randomDocuments(rand.New(rand.NewPCG(seed, 2)), 1+int(seed*seed)*5), true)
		f.Add(s.Info().Inline, uint8(s.Docs()))
	}
	f.Fuzz(func(t *testing.T, data []byte, docs uint8) {
		source := newSource()
		fetch := NewFetch(t.Context(), source)
		segments, err := Open(fetch, []Info{{Inline: append([]byte{}, data...), Docs: int(docs)}})
		errs := []error{err}
		if err == nil {
			_, readErr := contents(fetch, segments[0])
			_, mergeErr := Merge(NewScan(t.Context(), source), []Input{{Segment: segments[0]}}, nil, store.ObjectID{})
			errs = []error{readErr, mergeErr, segments[0].Check(fetch)}
		}
		for _, err := range errs {
			if err != nil && !errors.Is(err, store.ErrCorrupt) && !errors.Is(err, errTooLarge) {
				t.Fatal(err)
			}
		}
	})
}
