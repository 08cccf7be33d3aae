package storetest

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/lucandra/lucandra/store"
)

func testSwap(t *testing.T, s store.Store, index string) {
	wantSwap(t, s, index, 3, "too early", false)
	wantSwap(t, s, index, 0, "one", true)
	wantManifest(t, s, index, 1, "one")
	wantSwap(t, s, index, 0, "again", false)
	wantSwap(t, s, index, 2, "too early", false)
	wantManifest(t, s, index, 1, "one")
	wantSwap(t, s, index, 1, "two", true)
	wantSwap(t, s, index, 1, "too late", false)
	wantManifest(t, s, index, 2, "two")
	wantSwap(t, s, index, 2, "", true)
	wantManifest(t, s, index, 3, "")
	largest := strings.Repeat("m", store.MaxManifestSize)
	wantSwap(t, s, index, 3, largest, true)
	wantManifest(t, s, index, 4, largest)
}

// testRacingSwaps has each writer append its letter, so that a lost or doubled swap shows in the text.
func testRacingSwaps(t *testing.T, s store.Store, index string) {
	const letters, each = "abcd", 8
	var writers errgroup.Group
	for _, letter := range letters {
		writers.Go(func() error {
			for failures := 0; ; {
				manifest, err := s.Manifest(t.Context(), index)
				if err != nil || strings.Count(string(manifest.Data), string(letter)) >= each {
					return err
				}
				next := []byte(string(manifest.Data) + string(letter))
				applied, err := s.Swap(t.Context(), index, manifest.Version, next)
				if err != nil { // Contention may leave the outcome unknown.
					if failures++; failures == 20 {
						return err
					}
				}
				if !applied {
					continue
				}
				if after, err := s.Manifest(t.Context(), index); err != nil || !strings.HasPrefix(string(after.Data), string(next)) {
					return fmt.Errorf("swap to %q was applied, but then read %q (error: %v)", next, after.Data, err != nil)
				}
			}
		})
	}
	must(t, writers.Wait())
	manifest, err := s.Manifest(t.Context(), index)
	must(t, err)
	if want := len(letters) * each; manifest.Version != int64(want) || len(manifest.Data) != want {
		t.Errorf("version %d holds %q, want %d of both", manifest.Version, manifest.Data, want)
	}
}

func testListing(t *testing.T, s store.Store, prefix string) {
	const count = 150
	for i := range count {
		wantSwap(t, s, fmt.Sprint(prefix, i), 0, fmt.Sprint(i), true)
	}
	listed := listManifests(t, s)
	for i := range count {
		if got := listed[fmt.Sprint(prefix, i)]; got.Version != 1 || string(got.Data) != fmt.Sprint(i) {
			t.Errorf("index %d is listed as %+v", i, got)
		}
	}
	for _, err := range s.Manifests(t.Context()) {
		must(t, err)
		break // The runtime panics if the store yields again.
	}
}

func listManifests(t *testing.T, s store.Store) map[string]store.Manifest {
	t.Helper()
	listed := map[string]store.Manifest{}
	for manifest, err := range s.Manifests(t.Context()) {
		must(t, err)
		if _, twice := listed[manifest.Index]; twice {
			t.Errorf("%q is listed twice", manifest.Index)
		}
		listed[manifest.Index] = manifest
	}
	return listed
}

func wantSwap(t *testing.T, s store.Store, index string, version int64, data string, want bool) {
	t.Helper()
	buffer := []byte(data)
	if applied, err := s.Swap(t.Context(), index, version, buffer); err != nil || applied != want {
		t.Fatalf("swap of %q at version %d: applied = %v, %v; want %v", index, version, applied, err, want)
	}
	clear(buffer)
}

func wantManifest(t *testing.T, s store.Store, index string, version int64, data string) {
	t.Helper()
	got, err := s.Manifest(t.Context(), index)
	must(t, err)
	if got.Index != index || got.Version != version || string(got.Data) != data {
		t.Fatalf("got %q at version %d with %.40q, want %q at %d with %.40q", got.Index, got.Version, got.Data, index, version, data)
	}
}
