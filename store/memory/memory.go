// Package memory is a store that lives and dies with its process.
//
// It starts no goroutine and lists everything in a fixed order, so that a seeded simulation repeats.
package memory

import (
	"bytes"
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"
	"sync"

	"github.com/lucandra/lucandra/store"
)

// Store is a store.Store in memory. It stays usable after Close, so several databases can share it.
type Store struct {
	mu         sync.RWMutex
	manifests  map[string]store.Manifest
	candidates map[string]map[store.Candidate]struct{}
	objects    map[objectName]*object
	// As in Cassandra, a delete beats late rows for a limited time: here, two generations of deletes.
	deleted, deletedEarlier map[objectName]struct{}
}

var _ store.Store = (*Store)(nil)

// New returns an empty store.
func New() *Store {
	return &Store{
		manifests:  map[string]store.Manifest{},
		candidates: map[string]map[store.Candidate]struct{}{},
		objects:    map[objectName]*object{},
		deleted:    map[objectName]struct{}{},
	}
}

// Manifest implements store.Store. The data is shared and must not be changed.
func (s *Store) Manifest(ctx context.Context, index string) (store.Manifest, error) {
	if err := cmp.Or(ctx.Err(), store.CheckIndexName(index)); err != nil {
		return store.Manifest{}, err
	}
	s.mu.RLock()
	manifest := s.manifests[index]
	s.mu.RUnlock()
	manifest.Index = index
	return manifest, nil
}

// Swap implements store.Store.
func (s *Store) Swap(ctx context.Context, index string, version int64, data []byte) (bool, error) {
	if err := cmp.Or(ctx.Err(), store.CheckManifest(index, data)); err != nil {
		return false, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.manifests[index].Version != version {
		return false, nil
	}
	s.manifests[index] = store.Manifest{Index: index, Version: version + 1, Data: slices.Clip(bytes.Clone(data))}
	return true, nil
}

// Manifests implements store.Store, in order of name.
func (s *Store) Manifests(ctx context.Context) iter.Seq2[store.Manifest, error] {
	return func(yield func(store.Manifest, error) bool) {
		s.mu.RLock()
		names := slices.Collect(maps.Keys(s.manifests))
		s.mu.RUnlock()
		slices.Sort(names)
		for _, name := range names {
			manifest, err := s.Manifest(ctx, name)
			if !yield(manifest, err) || err != nil {
				return
			}
		}
	}
}

// AddCandidates implements store.Store.
func (s *Store) AddCandidates(ctx context.Context, index string, candidates []store.Candidate) error {
	if err := cmp.Or(ctx.Err(), store.CheckIndexName(index)); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, candidate := range candidates {
		if s.candidates[index] == nil {
			s.candidates[index] = map[store.Candidate]struct{}{}
		}
		s.candidates[index][candidate] = struct{}{}
	}
	return nil
}

// Candidates implements store.Store, in order of object and stamp.
func (s *Store) Candidates(ctx context.Context, index string) ([]store.Candidate, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.SortedFunc(maps.Keys(s.candidates[index]), func(a, b store.Candidate) int {
		return cmp.Or(compareIDs(a.Object, b.Object), cmp.Compare(a.Stamp, b.Stamp))
	}), nil
}

// RemoveCandidates implements store.Store.
func (s *Store) RemoveCandidates(ctx context.Context, index string, candidates []store.Candidate) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, candidate := range candidates {
		delete(s.candidates[index], candidate)
	}
	if len(s.candidates[index]) == 0 {
		delete(s.candidates, index)
	}
	return nil
}

// Close does nothing.
func (s *Store) Close() error { return nil }

func compareIDs(a, b store.ObjectID) int { return bytes.Compare(a[:], b[:]) }
