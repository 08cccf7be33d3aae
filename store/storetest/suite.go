// Package storetest holds the suite that every store must pass, and a wrapper that injects faults.
package storetest

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"testing"

	"github.com/lucandra/lucandra/store"
)

// Run tests a store's whole contract. It calls open once, for a store that was never written to,
// and closes that at the end.
func Run(t *testing.T, open func(t *testing.T) store.Store) {
	s := open(t)
	defer func() { must(t, s.Close()) }()
	for _, test := range []struct {
		name string
		run  func(t *testing.T, s store.Store, index string)
	}{
		{"UnwrittenStoreIsEmpty", testUnwritten}, // first, while that is so
		{"Rows", testRows},
		{"LargeObject", testLargeObject},
		{"Delete", testDelete},
		{"DeleteUnfinished", testDeleteUnfinished},
		{"Swap", testSwap},
		{"RacingSwaps", testRacingSwaps},
		{"ListingPages", testListing},
		{"Candidates", testCandidates},
		{"NamesAreText", testNames},
		{"Limits", testLimits},
		{"CancelledContext", testCancelled},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, s, rand.Text()) })
	}
}

func testUnwritten(t *testing.T, s store.Store, index string) {
	object := store.NewObjectID(0)
	wantManifest(t, s, index, 0, "")
	wantRows(t, s, index, []store.RowRef{{Object: object}}, [][]byte{nil})
	wantCandidates(t, s, index, nil)
	wantSwap(t, s, index, 1, "late", false)
	must(t, s.Delete(t.Context(), index, object))
	must(t, s.RemoveCandidates(t.Context(), index, []store.Candidate{{Object: object, Stamp: 1}}))
	for manifest, err := range s.Manifests(t.Context()) {
		t.Errorf("listed %+v, %v", manifest, err)
	}
}

func testNames(t *testing.T, s store.Store, _ string) {
	names := []string{
		"inbox", "Inbox", "INBOX", "inbox ", "inbox.", ".", "..", "../up", "/", `a\b`, "CON", "nul.txt", "a:b", "*",
		"it's", `"; DROP TABLE lucandra_rows; --`, "%s", "?", "a\x00b", "a\nb", "Z\u00fcrich", "Zu\u0308rich", "受信箱",
		strings.Repeat("n", store.MaxIndexName),
	}
	object := store.NewObjectID(0)
	for i, name := range names {
		wantSwap(t, s, name, 0, name, true)
		writeObject(t, s, name, object, []store.Key{{}}, [][]byte{[]byte(name)})
		must(t, s.AddCandidates(t.Context(), name, []store.Candidate{{Object: object, Stamp: int64(i)}}))
	}
	listed := listManifests(t, s)
	for i, name := range names {
		wantManifest(t, s, name, 1, name)
		wantRows(t, s, name, []store.RowRef{{Object: object}}, [][]byte{[]byte(name)})
		wantCandidates(t, s, name, []store.Candidate{{Object: object, Stamp: int64(i)}})
		if string(listed[name].Data) != name {
			t.Errorf("%q is listed as %+v", name, listed[name])
		}
	}
}

func testLimits(t *testing.T, s store.Store, index string) {
	ctx := t.Context()
	refused := func(what string, err error) {
		t.Helper()
		if !errors.Is(err, store.ErrLimit) {
			t.Errorf("%s: got %v, want ErrLimit", what, err)
		}
	}
	for _, name := range []string{"", "\xff", strings.Repeat("n", store.MaxIndexName+1)} {
		_, err := s.Manifest(ctx, name)
		refused("Manifest", err)
		_, err = s.Swap(ctx, name, 0, nil)
		refused("Swap", err)
		_, err = s.Create(ctx, name, store.NewObjectID(0))
		refused("Create", err)
		refused("AddCandidates", s.AddCandidates(ctx, name, []store.Candidate{{}}))
	}
	_, err := s.Swap(ctx, index, 0, make([]byte, store.MaxManifestSize+1))
	refused("large manifest", err)

	w, err := s.Create(ctx, index, store.NewObjectID(0))
	must(t, err)
	defer w.Abort()
	long := strings.Repeat("k", store.MaxKeyPart+1)
	refused("large row", w.Write(store.Key{}, make([]byte, store.MaxRowSize+1)))
	refused("long field", w.Write(store.Key{Field: long}, nil))
	refused("long term", w.Write(store.Key{Term: long}, nil))
	if w.Write(store.Key{Row: 1}, nil) == nil {
		t.Error("a gap in the rows was accepted")
	}
}

func testCancelled(t *testing.T, s store.Store, index string) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	object := store.NewObjectID(0)
	w, err := s.Create(ctx, index, object)
	must(t, err)
	defer w.Abort()
	must(t, w.Write(store.Key{}, []byte("row")))
	cancel()

	errs := map[string]error{"Finish": w.Finish(), "Delete": s.Delete(ctx, index, object)}
	_, errs["Manifest"] = s.Manifest(ctx, index)
	_, errs["Swap"] = s.Swap(ctx, index, 0, nil)
	_, errs["Read"] = s.Read(ctx, index, []store.RowRef{{Object: object}}, store.Quorum)
	_, errs["Candidates"] = s.Candidates(ctx, index)
	errs["AddCandidates"] = s.AddCandidates(ctx, index, []store.Candidate{{Object: object}})
	errs["Manifests"] = nil
	for _, err := range s.Manifests(ctx) {
		errs["Manifests"] = err
	}
	for call, err := range errs {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v, want context.Canceled", call, err)
		}
	}
	wantManifest(t, s, index, 0, "")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
