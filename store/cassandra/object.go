package cassandra

import (
	"context"

	"github.com/gocql/gocql"

	"github.com/lucandra/lucandra/store"
)

// Read implements store.Store. It asks for each row by its exact key, so that absence shows.
func (s *Store) Read(ctx context.Context, index string, rows []store.RowRef, level store.Level) ([][]byte, error) {
	found := make([][]byte, len(rows))
	err := concurrently(ctx, len(rows), func(ctx context.Context, i int) error {
		object, key := &rows[i].Object, rows[i].Key
		ok, err := s.selectOne(ctx, func() *gocql.Query {
			query := s.session.Query(s.selectRow, index, object[:], object.Part(key.Row), key.Field, key.Term, int32(key.Row))
			if level == store.AnyReplica {
				query.Consistency(s.session.AnyReplica)
			}
			return query
		}, &found[i])
		if ok {
			found[i] = blob(found[i])
		}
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
