package local

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/lucandra/lucandra/store"
)

const candidateSuffix = ".gc"

func (p place) candidate(c store.Candidate) string {
	return filepath.Join(p.folder, fmt.Sprintf("%s.%d%s", c.Object, c.Stamp, candidateSuffix))
}

func parseCandidate(name string) (store.Candidate, bool) {
	name, ok := strings.CutSuffix(name, candidateSuffix)
	idText, stampText, _ := strings.Cut(name, ".")
	id, idErr := store.ParseObjectID(idText)
	stamp, stampErr := strconv.ParseInt(stampText, 10, 64)
	return store.Candidate{Object: id, Stamp: stamp}, ok && idErr == nil && stampErr == nil
}

// AddCandidates implements store.Store with one sync for them all.
func (s *Store) AddCandidates(ctx context.Context, index string, candidates []store.Candidate) error {
	if err := cmp.Or(ctx.Err(), store.CheckIndexName(index)); err != nil || len(candidates) == 0 {
		return err
	}
	if err := s.createCandidates(s.place(index), candidates); err != nil {
		return fmt.Errorf("record the garbage candidates of index %q: %w", index, err)
	}
	return nil
}

func (s *Store) createCandidates(p place, candidates []store.Candidate) error {
	for _, candidate := range candidates {
		file, err := s.create(p, p.candidate(candidate), 0)
		if err != nil {
			return err
		}
		if err := file.Close(); err != nil {
			return err
		}
	}
	return ignoreAbsent(syncFolder(p.folder)) // A sweep may have removed them already.
}

// Candidates implements store.Store.
func (s *Store) Candidates(ctx context.Context, index string) ([]store.Candidate, error) {
	entries, err := os.ReadDir(s.place(index).folder)
	if err = cmp.Or(ctx.Err(), ignoreAbsent(err)); err != nil {
		return nil, fmt.Errorf("read the garbage candidates of index %q: %w", index, err)
	}
	var candidates []store.Candidate
	for _, entry := range entries {
		if candidate, ok := parseCandidate(entry.Name()); ok {
			candidates = append(candidates, candidate)
		}
	}
	return candidates, nil
}

// RemoveCandidates implements store.Store. It does not sync: a revived candidate is harmless.
func (s *Store) RemoveCandidates(ctx context.Context, index string, candidates []store.Candidate) error {
	p := s.place(index)
	for _, candidate := range candidates {
		err := ctx.Err()
		if err == nil {
			err = ignoreAbsent(os.Remove(p.candidate(candidate)))
		}
		if err != nil {
			return fmt.Errorf("remove the garbage candidates of index %q: %w", index, err)
		}
	}
	_ = os.Remove(p.folder) // It stays unless it is empty.
	return nil
}
