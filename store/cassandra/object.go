package cassandra

import (
	"bytes"
	"context"

	"github.com/gocql/gocql"

	"github.com/lucandra/lucandra/store"
)

// rowsPerSelect keeps a reply small, and the list of keys within the usual guardrails.
const rowsPerSelect = 8

type partition struct {
	object store.ObjectID
	part   int
}

// selection is the places, in a list of rows, of some that share a partition.
type selection struct {
	partition
	places []int
}

func selections(rows []store.RowRef) (all []*selection) {
	open := map[partition]*selection{}
	for i, row := range rows {
		p := partition{row.Object, row.Object.Part(row.Key.Row)}
		if open[p] == nil || len(open[p].places) == rowsPerSelect {
			open[p] = &selection{partition: p}
			all = append(all, open[p])
		}
		open[p].places = append(open[p].places, i)
	}
	return all
}

// fill puts each row of a reply in the places that asked for it.
func (s *selection) fill(found [][]byte, rows []store.RowRef, reply *gocql.Iter) {
	var key store.Key
	for data := []byte(nil); reply.Scan(&key.Field, &key.Term, &key.Row, &data); data = nil {
		taken := false
		for _, place := range s.places {
			if rows[place].Key != key {
				continue
			}
			if taken { // A row that is asked for twice is owned twice.
				data = bytes.Clone(data)
			}
			found[place], taken = blob(data), true
		}
	}
}

// Read implements store.Store. It asks for each row by its exact key, so that absence shows.
func (s *Store) Read(ctx context.Context, index string, rows []store.RowRef, level store.Level) ([][]byte, error) {
	found, all := make([][]byte, len(rows)), selections(rows)
	err := concurrently(ctx, len(all), func(ctx context.Context, i int) error {
		wanted := all[i]
		keys := make([][]any, len(wanted.places))
		for k, place := range wanted.places {
			keys[k] = []any{rows[place].Key.Field, rows[place].Key.Term, int32(rows[place].Key.Row)}
		}
		_, err := s.selectPage(ctx, func() *gocql.Query {
			query := s.session.Query(s.selectRows, index, wanted.object[:], wanted.part, keys).PageSize(0)
			if level == store.AnyReplica {
				query.Consistency(s.session.AnyReplica)
			}
			return query
		}, nil, func(reply *gocql.Iter) { wanted.fill(found, rows, reply) })
		return err
	})
	if err != nil {
		return nil, failure("read rows", index, err)
	}
	return found, nil
}

// Delete implements store.Store with one tombstone for each partition that the object may have.
func (s *Store) Delete(ctx context.Context, index string, object store.ObjectID) error {
	err := concurrently(ctx, object.Parts(), func(ctx context.Context, part int) error {
		return s.session.Retry(ctx, func() error {
			return s.session.Query(s.deletePart, index, object[:], part).WithContext(ctx).Exec()
		})
	})
	return failure("delete an object", index, ignoreMissing(err))
}
