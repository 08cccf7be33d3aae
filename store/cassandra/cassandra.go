// Package cassandra is the store that keeps any number of indexes in three tables of one keyspace.
package cassandra

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/gocql/gocql"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/lucandra/lucandra/internal/cql"
	"github.com/lucandra/lucandra/store"
)

const (
	statementsPerBatch = 30
	statementsAtOnce   = 128 // for one call
)

// Options are the settings that a URL does not carry.
type Options struct {
	// Password is used before the URL's password_file and $LUCANDRA_PASSWORD.
	Password string
	// Logger takes the driver's messages, at debug level. It may be nil.
	Logger *slog.Logger
}

// Store is a store.Store in Cassandra.
type Store struct {
	session *cql.Session
	prefix  string // the quoted keyspace and a dot
	statements

	inFlight  *semaphore.Weighted // bytes of rows sent and not yet acknowledged
	creating  *semaphore.Weighted
	creations atomic.Int64
}

var _ store.Store = (*Store)(nil)

// Open connects to cassandra://[user@]host[:port][,host...]/keyspace[?options]. It creates nothing:
// the first write creates the tables, and the keyspace where its replication is given or obvious.
func Open(ctx context.Context, url string, options Options) (*Store, error) {
	session, err := cql.Connect(ctx, url, cql.Options{Password: options.Password, Logger: options.Logger})
	if err != nil {
		return nil, err
	}
	if session.Keyspace == "" {
		session.Close()
		return nil, errors.New("the store URL names no keyspace; add one, as in cassandra://host/lucandra")
	}
	prefix := cql.Quote(session.Keyspace) + "."
	return &Store{
		session: session, prefix: prefix, statements: newStatements(prefix),
		inFlight: semaphore.NewWeighted(bytesInFlight), creating: semaphore.NewWeighted(1),
	}, nil
}

// Close ends the store's connections.
func (s *Store) Close() error {
	s.session.Close()
	return nil
}

// Now returns the time by the clock of one of the cluster's nodes.
func (s *Store) Now(ctx context.Context) (time.Time, error) {
	var now gocql.UUID
	err := s.session.Retry(ctx, func() error {
		return s.session.Query("SELECT now() FROM system.local WHERE key = 'local'").WithContext(ctx).Consistency(s.session.AnyReplica).Scan(&now)
	})
	if err != nil {
		return time.Time{}, fmt.Errorf("read the cluster's clock: %w", err)
	}
	return now.Time(), nil
}

// selectOne scans the row that a statement selects, if there is such a row and such a table.
func (s *Store) selectOne(ctx context.Context, query func() *gocql.Query, columns ...any) error {
	err := s.session.Retry(ctx, func() error {
		err := query().WithContext(ctx).PageSize(0).Scan(columns...)
		if errors.Is(err, gocql.ErrNotFound) {
			return nil
		}
		return err
	})
	return ignoreMissing(err)
}

// selectPage gives scan one page of a statement's rows, afresh on each retry. It returns the next
// page's state, which is empty at the end; a page may have no rows and not be the last.
func (s *Store) selectPage(ctx context.Context, query func() *gocql.Query, state []byte, scan func(*gocql.Iter)) (next []byte, err error) {
	err = s.session.Retry(ctx, func() error {
		rows := query().WithContext(ctx).PageState(state).Iter()
		next = rows.PageState()
		scan(rows)
		return rows.Close()
	})
	return next, ignoreMissing(err)
}

// writeBatch runs idempotent statements on one partition.
func (s *Store) writeBatch(ctx context.Context, entries []gocql.BatchEntry) error {
	return s.session.Retry(ctx, func() error {
		batch := s.session.NewBatch(gocql.UnloggedBatch).WithContext(ctx)
		batch.Entries = entries
		return s.session.ExecuteBatch(batch)
	})
}

// concurrently calls do for 0 to count-1 and returns the first error. A lone call gets no goroutine.
func concurrently(ctx context.Context, count int, do func(ctx context.Context, i int) error) error {
	if count == 1 {
		return do(ctx, 0)
	}
	group, shared := errgroup.WithContext(ctx)
	var next atomic.Int64
	for range min(count, statementsAtOnce) {
		group.Go(func() (err error) {
			for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
				if err = do(shared, i); err != nil {
					break
				}
			}
			return err
		})
	}
	return group.Wait()
}

func ignoreMissing(err error) error {
	if err != nil && cql.IsMissing(err) {
		return nil
	}
	return err
}

func failure(doing, index string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s of index %q: %w", doing, index, err)
}

// blob keeps an empty value from being nil, which Cassandra would take as a tombstone.
func blob(data []byte) []byte {
	if data == nil {
		return []byte{}
	}
	return data
}
