package storetest

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lucandra/lucandra/store"
)

func testRows(t *testing.T, s store.Store, index string) {
	longest := strings.Repeat("\xff", store.MaxKeyPart)
	keys := []store.Key{
		{Row: 0}, {Row: 1, Field: "title", Term: "z"}, {Row: 2, Field: "title", Term: "z"},
		{Row: 3, Field: "\x00", Term: "a"}, {Row: 4, Field: longest, Term: longest},
	}
	rows := [][]byte{[]byte("first"), {}, {0}, bytes.Repeat([]byte{7}, store.MaxRowSize), []byte("last")}
	object, other, empty := store.NewObjectID(0), store.NewObjectID(0), store.NewObjectID(0)
	refs := writeObject(t, s, index, object, keys, rows)
	otherRefs := writeObject(t, s, index, other, keys[:1], [][]byte{[]byte("other")})
	writeObject(t, s, index, empty, nil, nil)

	wantRows(t, s, index, refs, rows)
	wantRows(t, s, index, nil, nil)
	wantRows(t, s, index, []store.RowRef{refs[4], otherRefs[0], refs[0], refs[4]}, [][]byte{rows[4], []byte("other"), rows[0], rows[4]})
	wantRows(t, s, index+"-other", refs[:1], [][]byte{nil})
	wantRows(t, s, index, []store.RowRef{
		{Object: object, Key: store.Key{Row: 5}},
		{Object: object, Key: store.Key{Row: 1<<32 - 1}},
		{Object: object, Key: store.Key{Row: 1, Field: "title", Term: "y"}},
		{Object: object, Key: store.Key{Row: 1, Field: "titlez"}},
		{Object: empty},
		{Object: store.NewObjectID(0)},
	}, make([][]byte, 6))
}

func testLargeObject(t *testing.T, s store.Store, index string) {
	source := rand.NewChaCha8([32]byte{1})
	random := rand.New(source)
	var keys []store.Key
	var rows [][]byte
	for i := range uint32(500) {
		row := make([]byte, random.IntN(48<<10))
		_, _ = source.Read(row) // It never fails.
		keys, rows = append(keys, store.Key{Row: i, Field: "body", Term: fmt.Sprint(random.Int())}), append(rows, row)
	}
	object := store.NewObjectID(20 << 20)
	refs := writeObject(t, s, index, object, keys, rows)
	wantRows(t, s, index, refs, rows)
	must(t, s.Delete(t.Context(), index, object))
	wantRows(t, s, index, refs, make([][]byte, len(refs)))
}

func testDelete(t *testing.T, s store.Store, index string) {
	rows := [][]byte{[]byte("row")}
	doomed := writeObject(t, s, index, store.NewObjectID(0), []store.Key{{}}, rows)
	kept := writeObject(t, s, index, store.NewObjectID(0), []store.Key{{}}, rows)
	wantRows(t, s, index, doomed, rows)
	must(t, s.Delete(t.Context(), index+"-other", kept[0].Object))
	for range 2 {
		must(t, s.Delete(t.Context(), index, doomed[0].Object))
		wantRows(t, s, index, append(doomed, kept...), [][]byte{nil, rows[0]})
	}
}

// testDeleteUnfinished deletes the object of a writer that has stalled, and of one that gave up.
func testDeleteUnfinished(t *testing.T, s store.Store, index string) {
	for _, resume := range []bool{true, false} {
		object := store.NewObjectID(10 << 20)
		w, err := s.Create(t.Context(), index, object)
		must(t, err)
		refs := make([]store.RowRef, 80)
		for i := range refs {
			refs[i] = store.RowRef{Object: object, Key: store.Key{Row: uint32(i)}}
		}
		for _, ref := range refs[:40] {
			must(t, w.Write(ref.Key, []byte("early")))
		}
		if !resume {
			w.Abort()
		}
		must(t, s.Delete(t.Context(), index, object))
		if resume {
			for _, ref := range refs[40:] {
				must(t, w.Write(ref.Key, []byte("late")))
			}
			must(t, w.Finish())
		}
		wantRows(t, s, index, refs, make([][]byte, len(refs)))
	}
}

func testCandidates(t *testing.T, s store.Store, index string) {
	var all []store.Candidate
	for range 550 {
		object := store.NewObjectID(0)
		all = append(all, store.Candidate{Object: object, Stamp: 2}, store.Candidate{Object: object, Stamp: 1 << 40})
	}
	must(t, s.AddCandidates(t.Context(), index, nil))
	must(t, s.AddCandidates(t.Context(), index, all))
	must(t, s.AddCandidates(t.Context(), index, all[:3]))
	wantCandidates(t, s, index, all)
	wantCandidates(t, s, index+"-other", nil)
	wantManifest(t, s, index, 0, "")

	must(t, s.RemoveCandidates(t.Context(), index, []store.Candidate{all[0], {Object: all[2].Object, Stamp: 3}}))
	wantCandidates(t, s, index, all[1:])
	must(t, s.RemoveCandidates(t.Context(), index, all))
	wantCandidates(t, s, index, nil)
	fresh := []store.Candidate{{Object: all[0].Object, Stamp: 4}}
	must(t, s.AddCandidates(t.Context(), index, fresh))
	wantCandidates(t, s, index, fresh)
}

// writeObject spoils each buffer after its Write, which must not have kept it.
func writeObject(t *testing.T, s store.Store, index string, object store.ObjectID, keys []store.Key, rows [][]byte) []store.RowRef {
	t.Helper()
	w, err := s.Create(t.Context(), index, object)
	must(t, err)
	defer w.Abort()
	var refs []store.RowRef
	for i, key := range keys {
		buffer := append([]byte(nil), rows[i]...)
		must(t, w.Write(key, buffer))
		clear(buffer)
		refs = append(refs, store.RowRef{Object: object, Key: key})
	}
	must(t, w.Finish())
	return refs
}

// wantRows spoils the rows that it reads, which are its own. Any replica may lack a row, but has no other.
func wantRows(t *testing.T, s store.Store, index string, refs []store.RowRef, want [][]byte) {
	t.Helper()
	for _, level := range []store.Level{store.Quorum, store.AnyReplica, store.Quorum} {
		got, err := s.Read(t.Context(), index, refs, level)
		must(t, err)
		if len(got) != len(want) {
			t.Fatalf("got %d rows, want %d", len(got), len(want))
		}
		for i, row := range got {
			lagging := level == store.AnyReplica && (row == nil || want[i] == nil)
			if !lagging && ((row == nil) != (want[i] == nil) || !bytes.Equal(row, want[i])) {
				t.Fatalf("row %d at level %d: got %.20q (absent: %v), want %.20q", i, level, row, row == nil, want[i])
			}
			clear(row)
		}
	}
}

func wantCandidates(t *testing.T, s store.Store, index string, want []store.Candidate) {
	t.Helper()
	got, err := s.Candidates(t.Context(), index)
	must(t, err)
	missing := map[store.Candidate]bool{}
	for _, candidate := range want {
		missing[candidate] = true
	}
	for _, candidate := range got {
		delete(missing, candidate)
	}
	if len(got) != len(want) || len(missing) > 0 {
		t.Fatalf("got %d candidates, want %d; missing: %v", len(got), len(want), slices.Collect(maps.Keys(missing)))
	}
}
