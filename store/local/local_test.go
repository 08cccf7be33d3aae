package local

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/lucandra/lucandra/store"
	"github.com/lucandra/lucandra/store/storetest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string) *Store {
	t.Helper()
	s, err := Open(dir)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func swap(t *testing.T, s *Store, version int64, data string) {
	t.Helper()
	if applied, err := s.Swap(t.Context(), "i", version, []byte(data)); !applied {
		t.Fatalf("swap at %d was not applied: %v", version, err)
	}
}

func wantManifest(t *testing.T, s *Store, version int64, data string) {
	t.Helper()
	if got, err := s.Manifest(t.Context(), "i"); err != nil || got.Version != version || string(got.Data) != data {
		t.Fatalf("got %q at version %d, %v; want %q at %d", got.Data, got.Version, err, data, version)
	}
}

func write(t *testing.T, s *Store, rows ...[]byte) []store.RowRef {
	t.Helper()
	object := store.NewObjectID(0)
	w, err := s.Create(t.Context(), "i", object)
	must(t, err)
	refs := make([]store.RowRef, len(rows))
	for i, row := range rows {
		refs[i] = store.RowRef{Object: object, Key: store.Key{Row: uint32(i), Field: "f", Term: "t"}}
		must(t, w.Write(refs[i].Key, row))
	}
	must(t, w.Finish())
	return refs
}

func read(t *testing.T, s *Store, ref store.RowRef, level store.Level) []byte {
	t.Helper()
	rows, err := s.Read(t.Context(), "i", []store.RowRef{ref}, level)
	must(t, err)
	return rows[0]
}

func skipOnWindows(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not let a mapped file be changed or deleted")
	}
}

func TestSuite(t *testing.T) {
	storetest.Run(t, func(t *testing.T) store.Store { return open(t, filepath.Join(t.TempDir(), "new", "store")) })
}

func TestOnlyAWriteCreatesTheFolderAndItIsPrivate(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "store")
	s := open(t, dir)
	wantManifest(t, s, 0, "")
	read(t, s, store.RowRef{}, store.Quorum)
	must(t, s.Delete(t.Context(), "i", store.ObjectID{}))
	for _, err := range s.Manifests(t.Context()) {
		t.Errorf("listed something: %v", err)
	}
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("reads left the folder: %v", err)
	}
	swap(t, s, 0, "one")
	info, err := os.Stat(dir)
	must(t, err)
	if runtime.GOOS != "windows" && info.Mode().Perm() != 0o700 {
		t.Errorf("the folder's mode is %v", info.Mode())
	}
	if _, err := Open(s.place("i").manifest()); err == nil || !strings.Contains(err.Error(), "name a folder") {
		t.Errorf("opening a file: got %v", err)
	}
}

// Manifests of one size, swapped faster than the file system's clock ticks, reuse inodes too.
func TestCachedManifestIsNeverStale(t *testing.T) {
	dir := t.TempDir()
	writer, reader := open(t, dir), open(t, dir)
	for version := int64(0); version < 60; version += 2 {
		swap(t, writer, version, "odd")
		swap(t, writer, version+1, fmt.Sprintf("%03d", version))
		wantManifest(t, reader, version+2, fmt.Sprintf("%03d", version))
	}
	must(t, os.RemoveAll(dir))
	wantManifest(t, reader, 0, "")
	swap(t, reader, 0, "anew")
}

func TestDamagedManifestIsReportedAndKept(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	swap(t, s, 0, "data")
	path := s.place("i").manifest()
	good, err := os.ReadFile(path)
	must(t, err)
	damaged := [][]byte{encodeManifest(store.Manifest{Index: "another", Version: 1})}
	for i := range good {
		flipped := bytes.Clone(good)
		flipped[i] ^= 0x10
		damaged = append(damaged, flipped, good[:i])
	}
	for _, content := range damaged {
		must(t, os.WriteFile(path, content, 0o666))
		s := open(t, dir)
		_, readErr := s.Manifest(t.Context(), "i")
		_, swapErr := s.Swap(t.Context(), "i", 0, nil)
		var listErr error
		for _, listErr = range s.Manifests(t.Context()) {
		}
		for _, err := range []error{readErr, swapErr, listErr} {
			if !errors.Is(err, store.ErrCorrupt) {
				t.Fatalf("manifest %q: got %v, want ErrCorrupt", content, err)
			}
		}
	}
}

func TestDamagedObjectGivesNoRowOrOneOfBoundedSize(t *testing.T) {
	s := open(t, t.TempDir())
	refs := write(t, s, []byte("first"), []byte("second"))
	good, err := os.ReadFile(s.place("i").object(refs[0].Object))
	must(t, err)
	for i := range good {
		for _, ref := range refs {
			if row := copyRow(good[:i], ref); row != nil {
				t.Fatalf("cut to %d bytes, the file gave %q", i, row)
			}
			for bit := range 8 {
				flipped := bytes.Clone(good)
				flipped[i] ^= 1 << bit
				if row := copyRow(flipped, ref); len(row) > len("first..ftsecond") {
					t.Fatalf("with byte %d damaged, a row ran into the table: %q", i, row)
				}
			}
		}
	}
}

func TestFileCutShortWhileMappedIsAMissingRow(t *testing.T) {
	skipOnWindows(t)
	s := open(t, t.TempDir())
	row := bytes.Repeat([]byte{1}, 100<<10)
	ref := write(t, s, row, row)[1]
	path := s.place("i").object(ref.Object)
	backup, err := os.ReadFile(path)
	must(t, err)
	for _, size := range []int64{4096, 0} {
		if !bytes.Equal(read(t, s, ref, store.Quorum), row) {
			t.Fatal("the whole file does not give its row")
		}
		must(t, os.Truncate(path, size))
		if read(t, s, ref, store.AnyReplica) != nil || read(t, s, ref, store.Quorum) != nil {
			t.Errorf("cut to %d bytes, the file still gave a row", size)
		}
		must(t, os.WriteFile(path, backup, 0o666))
	}
}

func TestMappingsAreBoundedAndOutliveEviction(t *testing.T) {
	s := open(t, t.TempDir())
	s.mappings.table.Resize(2)
	var refs []store.RowRef
	for i := range 8 {
		refs = append(refs, write(t, s, bytes.Repeat([]byte{byte(i)}, 20<<10))...)
	}
	var readers errgroup.Group
	for range 8 {
		readers.Go(func() error {
			for range 50 {
				rows, err := s.Read(t.Context(), "i", refs, store.AnyReplica)
				if err != nil {
					return err
				}
				for i, row := range rows {
					if bytes.Count(row, []byte{byte(i)}) != 20<<10 {
						return fmt.Errorf("object %d gave %.10q", i, row)
					}
				}
			}
			return nil
		})
	}
	must(t, readers.Wait())
	kept := s.mappings.table.Values()
	must(t, s.Close())
	if len(kept) != 2 || kept[0].references.Load()+kept[1].references.Load() != 0 {
		t.Errorf("%d mappings were kept, or Close left one", len(kept))
	}
}

func TestFileDeletedByAnotherProcessIsUnmapped(t *testing.T) {
	skipOnWindows(t)
	dir := t.TempDir()
	s := open(t, dir)
	old, fresh := write(t, s, []byte("old"))[0], write(t, s, []byte("new"))[0]
	read(t, s, old, store.AnyReplica)
	must(t, open(t, dir).Delete(t.Context(), "i", old.Object))
	s.mappings.pruned.Store(0)
	read(t, s, fresh, store.AnyReplica)
	if row := read(t, s, old, store.AnyReplica); row != nil {
		t.Errorf("the deleted file is still mapped: %q", row)
	}
}

func TestFullDiskLeavesTheLastCommit(t *testing.T) {
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Skip(err)
	}
	defer full.Close()
	s := open(t, t.TempDir())
	swap(t, s, 0, "kept")
	must(t, os.Symlink(full.Name(), filepath.Join(s.place("i").shardFolder, "next")))
	if applied, err := s.Swap(t.Context(), "i", 1, []byte("lost")); applied || !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("swap: got %v, %v", applied, err)
	}
	wantManifest(t, s, 1, "kept")
	swap(t, s, 1, "room again")

	object := store.NewObjectID(0)
	w, err := s.Create(t.Context(), "i", object)
	must(t, err)
	w.(*writer).buffer.Reset(full)
	must(t, w.Write(store.Key{}, []byte("row")))
	if err := w.Finish(); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("finish: got %v", err)
	}
	if _, err := os.Stat(s.place("i").object(object)); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the unfinished file is still there: %v", err)
	}
}

func TestWaitForTheLockCanBeCancelled(t *testing.T) {
	dir := t.TempDir()
	holder, waiter := open(t, dir), open(t, dir)
	unlock, err := holder.lock(t.Context(), holder.place("i"))
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		for len(waiter.turns[waiter.place("i").shard]) == 0 {
			runtime.Gosched()
		}
		cancel()
	}()
	if applied, err := waiter.Swap(ctx, "i", 0, nil); applied || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, %v", applied, err)
	}
	unlock()
	swap(t, waiter, 0, "after")
}

func TestProcessesShareAFolder(t *testing.T) {
	const variable, processes, each = "LUCANDRA_TEST_SHARED_FOLDER", 4, 25
	if dir := os.Getenv(variable); dir != "" {
		s := open(t, dir)
		for won := 0; won < each; {
			manifest, err := s.Manifest(t.Context(), "i")
			must(t, err)
			applied, err := s.Swap(t.Context(), "i", manifest.Version, append(manifest.Data, 'x'))
			must(t, err)
			if applied {
				won++
			}
			candidates := []store.Candidate{{Object: store.NewObjectID(0)}} // These make and remove the index's folder.
			must(t, s.AddCandidates(t.Context(), "i", candidates))
			must(t, s.RemoveCandidates(t.Context(), "i", candidates))
		}
		return
	}
	dir := filepath.Join(t.TempDir(), "store")
	var group errgroup.Group
	for range processes {
		group.Go(func() error {
			child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
			child.Env = append(os.Environ(), variable+"="+dir)
			if output, err := child.CombinedOutput(); err != nil {
				return fmt.Errorf("%w: %s", err, output)
			}
			return nil
		})
	}
	must(t, group.Wait())
	wantManifest(t, open(t, dir), processes*each, strings.Repeat("x", processes*each))
}
