package local

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/lucandra/lucandra/store"
)

// A manifest file is the magic, an 8-byte version, the name after its 1-byte length, the data, and a CRC-32.
const (
	manifestSuffix = ".manifest"
	manifestMagic  = "LUCM"
	manifestHeader = len(manifestMagic) + 8 + 1
)

func encodeManifest(m store.Manifest) []byte {
	file := binary.LittleEndian.AppendUint64([]byte(manifestMagic), uint64(m.Version))
	file = append(append(append(file, byte(len(m.Index))), m.Index...), m.Data...)
	return binary.LittleEndian.AppendUint32(file, crc32.ChecksumIEEE(file))
}

// decodeManifest also checks that the file belongs where it was found.
func (s *Store) decodeManifest(path string, file []byte) (store.Manifest, error) {
	end := len(file) - crc32.Size
	if end >= manifestHeader && bytes.HasPrefix(file, []byte(manifestMagic)) &&
		crc32.ChecksumIEEE(file[:end]) == binary.LittleEndian.Uint32(file[end:]) {
		start := min(manifestHeader+int(file[manifestHeader-1]), end)
		m := store.Manifest{
			Index:   string(file[manifestHeader:start]),
			Version: int64(binary.LittleEndian.Uint64(file[len(manifestMagic):])),
			Data:    slices.Clip(file[start:end]),
		}
		if s.place(m.Index).manifest() == path {
			return m, nil
		}
	}
	return store.Manifest{}, fmt.Errorf("%w: %q fails its check; restore it from a backup, or remove it and index again", store.ErrCorrupt, path)
}

// Manifest implements store.Store. The data is shared and must not be changed.
func (s *Store) Manifest(ctx context.Context, index string) (store.Manifest, error) {
	if err := ctx.Err(); err != nil {
		return store.Manifest{}, err
	}
	if manifest, ok := s.manifests.current(index); ok {
		return manifest, nil
	}
	if err := store.CheckIndexName(index); err != nil {
		return store.Manifest{}, err
	}
	manifest, err := s.manifests.load(s.place(index).manifest(), s.decodeManifest)
	if ignoreAbsent(err) != nil {
		return store.Manifest{}, fmt.Errorf("read the manifest of index %q: %w", index, err)
	}
	manifest.Index = index
	return manifest, nil
}

// Swap implements store.Store. It never writes over a damaged manifest.
func (s *Store) Swap(ctx context.Context, index string, version int64, data []byte) (bool, error) {
	if err := store.CheckManifest(index, data); err != nil {
		return false, err
	}
	// A swap that has already lost needs no lock.
	if current, err := s.Manifest(ctx, index); err != nil || current.Version != version {
		return false, err
	}
	p := s.place(index)
	unlock, err := s.lock(ctx, p)
	if err != nil {
		return false, fmt.Errorf("lock index %q: %w", index, err)
	}
	defer unlock()
	if current, err := s.Manifest(ctx, index); err != nil || current.Version != version {
		return false, err
	}
	if err := replaceManifest(p, encodeManifest(store.Manifest{Index: index, Version: version + 1, Data: data})); err != nil {
		return false, fmt.Errorf("swap the manifest of index %q: %w", index, err)
	}
	return true, nil
}

// replaceManifest needs the shard's lock, which lets it reuse one temporary name: crashes leave no litter.
func replaceManifest(p place, content []byte) error {
	next := filepath.Join(p.shardFolder, "next")
	file, err := os.Create(next)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = cmp.Or(err, syncAndClose(file)); err == nil {
		err = robustio.Rename(next, p.manifest())
	}
	if err != nil {
		_ = os.Remove(next)
		return err
	}
	return syncFolder(p.shardFolder)
}

// Manifests implements store.Store, in order of hash. After a damaged manifest it can go on.
func (s *Store) Manifests(ctx context.Context) iter.Seq2[store.Manifest, error] {
	return func(yield func(store.Manifest, error) bool) {
		for shard := range shards {
			folder := filepath.Join(s.root, fmt.Sprintf("%02x", shard))
			entries, err := os.ReadDir(folder)
			if err = cmp.Or(ctx.Err(), ignoreAbsent(err)); err != nil {
				yield(store.Manifest{}, fmt.Errorf("list indexes: %w", err))
				return
			}
			for _, entry := range entries {
				hash, ok := strings.CutSuffix(entry.Name(), manifestSuffix)
				if ok && len(hash) == 2*hashSize && !yield(s.readManifest(filepath.Join(folder, entry.Name()))) {
					return
				}
			}
		}
	}
}

func (s *Store) readManifest(path string) (store.Manifest, error) {
	file, err := robustio.ReadFile(path)
	if err != nil {
		return store.Manifest{}, fmt.Errorf("list indexes: %w", err)
	}
	return s.decodeManifest(path, file)
}
