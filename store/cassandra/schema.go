package cassandra

import (
	"context"
	"fmt"

	"github.com/lucandra/lucandra/internal/cql"
)

// tables are the same three for any number of indexes. Each %s is a keyspace and its dot.
var tables = []string{
	`CREATE TABLE IF NOT EXISTS %slucandra_manifests (
    index_name text PRIMARY KEY,
    version bigint,
    data blob
) WITH compaction = {'class': 'LeveledCompactionStrategy'}`,

	`CREATE TABLE IF NOT EXISTS %slucandra_rows (
    index_name text,
    segment blob,
    part int,
    field blob,
    term blob,
    chunk int,
    data blob,
    PRIMARY KEY ((index_name, segment, part), field, term, chunk)
)`,

	`CREATE TABLE IF NOT EXISTS %slucandra_candidates (
    index_name text,
    segment blob,
    stamp bigint,
    PRIMARY KEY (index_name, segment, stamp)
) WITH gc_grace_seconds = 0`,
}

func createStatements(prefix string) []string {
	statements := make([]string, len(tables))
	for i, table := range tables {
		statements[i] = fmt.Sprintf(table, prefix)
	}
	return statements
}

// statements holds all the CQL that a store runs. Rows and candidates are written at timestamp 1
// and deleted at 2, so that a delete beats a late write whatever the clocks say. Only lightweight
// transactions write manifests.
type statements struct {
	selectManifest, selectManifests, insertManifest, updateManifest string
	selectRows, insertRow, deletePart                               string
	selectCandidates, insertCandidate, deleteCandidate              string
}

func newStatements(prefix string) statements {
	manifests, rows, candidates := prefix+"lucandra_manifests", prefix+"lucandra_rows", prefix+"lucandra_candidates"
	const part = " WHERE index_name = ? AND segment = ? AND part = ?"
	return statements{
		selectManifest:  "SELECT version, data FROM " + manifests + " WHERE index_name = ?",
		selectManifests: "SELECT index_name, version, data FROM " + manifests,
		insertManifest:  "INSERT INTO " + manifests + " (index_name, version, data) VALUES (?, 1, ?) IF NOT EXISTS",
		updateManifest:  "UPDATE " + manifests + " SET version = ?, data = ? WHERE index_name = ? IF version = ?",

		selectRows: "SELECT field, term, chunk, data FROM " + rows + part + " AND (field, term, chunk) IN ?",
		insertRow:  "INSERT INTO " + rows + " (index_name, segment, part, field, term, chunk, data) VALUES (?, ?, ?, ?, ?, ?, ?) USING TIMESTAMP 1",
		deletePart: "DELETE FROM " + rows + " USING TIMESTAMP 2" + part,

		selectCandidates: "SELECT segment, stamp FROM " + candidates + " WHERE index_name = ?",
		insertCandidate:  "INSERT INTO " + candidates + " (index_name, segment, stamp) VALUES (?, ?, ?) USING TIMESTAMP 1",
		deleteCandidate:  "DELETE FROM " + candidates + " USING TIMESTAMP 2 WHERE index_name = ? AND segment = ? AND stamp = ?",
	}
}

// withTables runs a write, and once more after creating the tables if it was refused for want of one.
func (s *Store) withTables(ctx context.Context, write func() error) error {
	creations := s.creations.Load()
	if err := write(); !cql.IsMissing(err) {
		return err
	}
	if err := s.createTables(ctx, creations); err != nil {
		return err
	}
	return write()
}

// createTables does nothing if another goroutine has created them since the count was taken.
func (s *Store) createTables(ctx context.Context, creations int64) error {
	if err := s.creating.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.creating.Release(1)
	if s.creations.Load() != creations {
		return nil
	}
	err := s.session.CreateTables(ctx, createStatements(s.prefix)...)
	if err == nil {
		s.creations.Add(1)
	}
	return err
}
