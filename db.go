// Package lucandra is a full-text search engine that keeps its indexes in Cassandra, in a folder or
// in memory. Any number of processes write and search an index at once, with no leader.
//
// Open a database, take an index by name, put documents and search them. When a write returns it is
// stored, and the next search in any process finds it. Everything but a Writer is safe for concurrent
// use. Packages index and search are the layer below, for those who want more control.
package lucandra

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/lucandra/lucandra/codec"
	"github.com/lucandra/lucandra/index"
	"github.com/lucandra/lucandra/internal/cql"
	"github.com/lucandra/lucandra/store"
	"github.com/lucandra/lucandra/store/cassandra"
	"github.com/lucandra/lucandra/store/local"
	"github.com/lucandra/lucandra/store/memory"
)

// DB is the indexes of one store. They share its connections and one bounded cache.
type DB struct {
	store     store.Store
	ownsStore bool
	catalog   *index.Catalog
	codecs    *codec.Registry
}

// Open opens "cassandra://[user@]host[:port][,host...]/keyspace[?options]", a folder, or "memory:".
// It creates nothing; the first write does.
func Open(ctx context.Context, location string, options ...Option) (*DB, error) {
	c := configure(options)
	s, err := openStore(ctx, location, c)
	if err != nil {
		return nil, err
	}
	db, err := newDB(s, c)
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	db.ownsStore = true
	return db, nil
}

func openStore(ctx context.Context, location string, c config) (store.Store, error) {
	const kinds = `use a folder, "cassandra://host/keyspace" or "memory:"`
	// Only the scheme is ever printed: the rest may hold a password.
	switch scheme, _, isURL := strings.Cut(location, "://"); {
	case location == "":
		return nil, errors.New("no store is given; " + kinds)
	case location == "memory:":
		return memory.New(), nil
	case strings.HasPrefix(location, cql.Scheme):
		return cassandra.Open(ctx, location, cassandra.Options{Password: c.password, Logger: c.Logger})
	case isURL:
		return nil, fmt.Errorf("%.20q is not a kind of store; %s", scheme[:strings.IndexAny(scheme+":", ":@")], kinds)
	case strings.HasPrefix(location, "cassandra:"), strings.HasPrefix(location, "memory:"):
		return nil, errors.New("the store looks like a mistyped URL; " + kinds)
	}
	return local.Open(location)
}

// New returns a database on any store. Closing the database leaves the store open.
func New(s store.Store, options ...Option) (*DB, error) { return newDB(s, configure(options)) }

func newDB(s store.Store, c config) (*DB, error) {
	catalog, err := index.NewCatalog(s, c.Options)
	if err != nil {
		return nil, err
	}
	return &DB{store: s, catalog: catalog, codecs: c.codecs}, nil
}

// Index returns a handle on an index, with no I/O. The index is created by its first write, and until
// then it is empty. A name is any text of 1 to 255 bytes.
func (db *DB) Index(name string) *Index { return &Index{db: db, index: db.catalog.Index(name)} }

// Indexes yields the names of the indexes that exist, a page at a time, in the store's own order.
func (db *DB) Indexes(ctx context.Context) iter.Seq2[string, error] { return db.catalog.Indexes(ctx) }

// GC runs Index.GC on every index, dropped ones included.
func (db *DB) GC(ctx context.Context) error { return db.catalog.GC(ctx) }

// Decode stores a document in the value that dst points to.
func (db *DB) Decode(doc Document, dst any) error { return db.codecs.Unmarshal(doc.Source, dst) }

// Store returns the store that the indexes are in.
func (db *DB) Store() store.Store { return db.store }

// Close lets the merges and sweeps that are due finish, and then releases the store.
func (db *DB) Close() error { return db.Shutdown(context.Background()) }

// Shutdown is Close, except that it abandons merges and sweeps when the context ends. That loses
// nothing: a later write takes them up.
func (db *DB) Shutdown(ctx context.Context) error {
	db.catalog.Close(ctx)
	if !db.ownsStore {
		return nil
	}
	return db.store.Close()
}
