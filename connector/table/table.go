// Package table reads Cassandra tables as documents and writes documents to them.
//
// In the narrow layout a document is a row, and its fields are the columns. In the wide layout the last
// clustering column names a field, and a document is all the rows that share the rest of the primary key.
package table

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"github.com/lucandra/lucandra/internal/cql"
	"github.com/lucandra/lucandra/internal/cqltype"
	"github.com/lucandra/lucandra/schema"
)

// Options say how a table is opened.
type Options struct {
	// Wide chooses the wide layout.
	Wide bool
	// Password is used before the URL's password_file and $LUCANDRA_PASSWORD.
	Password string
	// Logger takes the driver's messages. It may be nil.
	Logger *slog.Logger
}

// Table is a connection to one table. It is safe for concurrent use.
type Table struct {
	session        *cql.Session
	keyspace, name string
	wide, view     bool

	// columns are the partition key, the clustering columns, the static columns and the regular ones.
	columns                                    []column
	firstClustering, firstStatic, firstRegular int
	// identity is how many of the first columns make a document's id.
	identity int
	position map[string]int

	// selection is every column and then the TTLs that the server can give; it has selected results.
	selection string
	selected  int
	// cellTimes is set if the server gives the TTL and write time of multi-cell columns.
	cellTimes bool
	// insertAll is the statement for a whole row, or "" if tuples make it depend on the values.
	insertAll string

	lockSeed  maphash.Seed
	listLocks *[256]sync.Mutex
}

type column struct {
	name string
	typ  *cqltype.Type
	// quoted is the name in CQL, and member is the name in JSON with its colon.
	quoted string
	member []byte
	// ttl is the place of the column's TTL in the selection, or 0.
	ttl int
}

// Open connects to cassandra://[user@]host[:port][,host...][/keyspace][?options] and reads the definition
// of a table, named KEYSPACE.TABLE or just TABLE in the URL's keyspace. A name that does not exist as
// written is tried in lower case, as CQL would read it.
func Open(ctx context.Context, url, name string, options Options) (*Table, error) {
	session, err := cql.Connect(ctx, url, cql.Options{Password: options.Password, Logger: options.Logger, Bulk: true})
	if err != nil {
		return nil, err
	}
	t := &Table{session: session, wide: options.Wide, lockSeed: maphash.MakeSeed(), listLocks: new([256]sync.Mutex)}
	if err := t.describe(ctx, name); err != nil {
		session.Close()
		return nil, err
	}
	return t, nil
}

// Close ends the connection.
func (t *Table) Close() { t.session.Close() }

// Name returns KEYSPACE.TABLE. It is also the Origin of the table's documents.
func (t *Table) Name() string { return t.keyspace + "." + t.name }

func (t *Table) quoted() string { return cql.Quote(t.keyspace) + "." + cql.Quote(t.name) }

// isField reports whether a column is a field under its own name.
func (t *Table) isField(i int) bool {
	return !t.wide || i < t.identity || i >= t.firstStatic && i < t.firstRegular
}

// CheckWritable refuses a view or a table of counters.
func (t *Table) CheckWritable() error {
	if t.view {
		return fmt.Errorf("%s is a materialized view; write to its base table", t.Name())
	}
	if i := slices.IndexFunc(t.columns, func(c column) bool { return c.typ.Kind == cqltype.Counter }); i >= 0 {
		return fmt.Errorf("column %s of %s is a counter, which can be read but not set; write to a table that has a bigint there",
			t.columns[i].quoted, t.Name())
	}
	return nil
}

// CheckFields refuses a name that is neither a column nor, as in address.city, inside one.
func (t *Table) CheckFields(names ...string) error {
	for _, name := range names {
		holds := func(c column) bool { return c.name == name || strings.HasPrefix(name, c.name+".") }
		if !t.wide && !slices.ContainsFunc(t.columns, holds) {
			return fmt.Errorf("table %s has no column %s; its columns are %s", t.Name(), cql.Quote(name), columnList(t.columns))
		}
	}
	return nil
}

// CheckKey refuses a list of fields that lacks a key column.
func (t *Table) CheckKey(names ...string) error {
	for _, c := range t.columns[:t.identity] {
		if !slices.Contains(names, c.name) {
			return fmt.Errorf("nothing would fill the key column %s of table %s", c.quoted, t.Name())
		}
	}
	return nil
}

// TextValue returns the JSON for a field that is given as plain text: for a blob its bytes, for a
// collection, tuple or user type its JSON, and for any other column the value's usual spelling.
func (t *Table) TextValue(field string, text []byte) []byte {
	i, ok := t.position[field]
	if !ok || !t.isField(i) {
		if i = t.firstRegular; len(t.columns) != i+1 {
			return schema.AppendQuoted(nil, text)
		}
	}
	if typ := t.columns[i].typ; typ.Kind != cqltype.Blob {
		return typ.FromText(text)
	}
	value, _ := t.columns[i].typ.AppendJSON(nil, append([]byte{}, text...))
	return value
}

func columnList(columns []column) string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.quoted
	}
	return strings.Join(names, ", ")
}

// refusal is an error that lies with one record.
func refusal(id string, err error) error { return &schema.DocumentError{ID: id, Err: err} }

// ErrUnusable marks an error that will not pass until the table, or the right to use it, is restored.
var ErrUnusable = errors.New("the table can no longer be used")
