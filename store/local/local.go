// Package local is the store that keeps indexes in a folder, which several processes may share.
//
// An index is filed under a hash of its name, so that any name is safe on any file system:
//
//	3f/lock                      held for the length of a swap, by the indexes whose hash starts 3f
//	3f/3f…c2.manifest            an index's name, version and manifest, with a checksum
//	3f/3f…c2/OBJECT.rows         an object's rows, then the table of their offsets
//	3f/3f…c2/OBJECT.STAMP.gc     a candidate; the file is empty
package local

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/lucandra/lucandra/store"
)

const (
	shards   = 256
	hashSize = 16
)

// Store is a store.Store in a folder of a local file system.
type Store struct {
	root      string
	turns     [shards]chan struct{} // This process's goroutines queue here for a shard's lock.
	manifests manifestCache
	mappings  *mappings
}

var _ store.Store = (*Store)(nil)

// Open returns the store in a folder. It creates nothing: the first write makes a missing folder,
// which only its owner can enter.
func Open(dir string) (*Store, error) {
	if dir == "" {
		return nil, errors.New("open store: no folder was named")
	}
	root, err := filepath.Abs(dir)
	if err != nil {
		return nil, fmt.Errorf("open store: %w", err)
	}
	if info, err := os.Stat(root); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("open store: %q is a file; name a folder", dir)
	} else if ignoreAbsent(err) != nil {
		return nil, fmt.Errorf("open store: %w", err)
	}
	s := &Store{root: root, mappings: newMappings()}
	for i := range s.turns {
		s.turns[i] = make(chan struct{}, 1)
	}
	return s, nil
}

// Close releases the store's open files and mappings.
func (s *Store) Close() error {
	s.manifests.clear()
	s.mappings.clear()
	return nil
}

// place says where an index's files are.
type place struct {
	shard       byte
	shardFolder string
	folder      string // exists only while the index has objects or candidates
}

func (s *Store) place(index string) place {
	sum := sha256.Sum256([]byte(index))
	name := hex.EncodeToString(sum[:hashSize])
	shardFolder := filepath.Join(s.root, name[:2])
	return place{sum[0], shardFolder, filepath.Join(shardFolder, name)}
}

func (p place) lock() string     { return filepath.Join(p.shardFolder, "lock") }
func (p place) manifest() string { return p.folder + manifestSuffix }

func (p place) object(id store.ObjectID) string { return filepath.Join(p.folder, id.String()+".rows") }

// makeShard creates the lock file last, so that whoever finds it knows the folders to be durable.
func (s *Store) makeShard(p place) error {
	if _, err := os.Stat(p.lock()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := makeFolder(s.root, 0o700); err != nil {
		return err
	}
	if err := os.MkdirAll(p.shardFolder, 0o777); err != nil {
		return err
	}
	if err := syncFolder(s.root); err != nil {
		return err
	}
	return os.WriteFile(p.lock(), nil, 0o666)
}

// create opens a file in an index's folder, which a sweep may remove whenever it is empty.
func (s *Store) create(p place, path string, flag int) (file *os.File, err error) {
	for range 16 {
		if file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flag, 0o666); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		if err := s.makeShard(p); err != nil {
			return nil, err
		}
		if err := makeFolder(p.folder, 0o777); err != nil {
			return nil, err
		}
	}
	return file, err
}

// makeFolder durably creates a folder and its missing parents.
func makeFolder(path string, mode fs.FileMode) error {
	parent := filepath.Dir(path)
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || parent == path {
		return err
	}
	if err := makeFolder(parent, 0o777); err != nil {
		return err
	}
	if err := os.Mkdir(path, mode); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return syncFolder(parent)
}

func ignoreAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
