package cassandra

import (
	"context"
	"slices"

	"github.com/gocql/gocql"

	"github.com/lucandra/lucandra/store"
)

const candidatesPerPage = 1000

// AddCandidates implements store.Store.
func (s *Store) AddCandidates(ctx context.Context, index string, candidates []store.Candidate) error {
	if err := store.CheckIndexName(index); err != nil {
		return err
	}
	err := s.withTables(ctx, func() error { return s.changeCandidates(ctx, s.insertCandidate, index, candidates) })
	return failure("record the garbage candidates", index, err)
}

// RemoveCandidates implements store.Store.
func (s *Store) RemoveCandidates(ctx context.Context, index string, candidates []store.Candidate) error {
	err := s.changeCandidates(ctx, s.deleteCandidate, index, candidates)
	return failure("remove the garbage candidates", index, ignoreMissing(err))
}

func (s *Store) changeCandidates(ctx context.Context, statement, index string, candidates []store.Candidate) error {
	entries := make([]gocql.BatchEntry, len(candidates))
	for i := range candidates {
		entries[i] = gocql.BatchEntry{Stmt: statement, Args: []any{index, candidates[i].Object[:], candidates[i].Stamp}}
	}
	batches := slices.Collect(slices.Chunk(entries, statementsPerBatch))
	return concurrently(ctx, len(batches), func(ctx context.Context, i int) error { return s.writeBatch(ctx, batches[i]) })
}

// Candidates implements store.Store.
func (s *Store) Candidates(ctx context.Context, index string) ([]store.Candidate, error) {
	query := func() *gocql.Query { return s.session.Query(s.selectCandidates, index).PageSize(candidatesPerPage) }
	var all, page []store.Candidate
	scan := func(rows *gocql.Iter) {
		page = page[:0]
		var candidate store.Candidate
		for id := []byte(nil); rows.Scan(&id, &candidate.Stamp); {
			copy(candidate.Object[:], id)
			page = append(page, candidate)
		}
	}
	for state, more := []byte(nil), true; more; more = len(state) > 0 {
		var err error
		if state, err = s.selectPage(ctx, query, state, scan); err != nil {
			return nil, failure("read the garbage candidates", index, err)
		}
		all = append(all, page...)
	}
	return all, nil
}
