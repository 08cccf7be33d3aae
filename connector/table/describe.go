package table

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gocql/gocql"

	"github.com/lucandra/lucandra/internal/cql"
	"github.com/lucandra/lucandra/internal/cqltype"
	"github.com/lucandra/lucandra/schema"
)

// describe fills in everything that follows from the table's definition.
func (t *Table) describe(ctx context.Context, name string) error {
	if err := t.find(ctx, name); err != nil {
		return err
	}
	if err := t.readColumns(ctx); err != nil {
		return fmt.Errorf("read the definition of %s: %w", t.Name(), err)
	}
	return t.plan(ctx)
}

// Refresh returns the table with the columns, and fields of user types, that have been added since it was
// opened; if there are none, that is t. The two share one connection, which the Close of either ends.
func (t *Table) Refresh(ctx context.Context) (*Table, error) {
	fresh := &Table{session: t.session, keyspace: t.keyspace, name: t.name, wide: t.wide, view: t.view, lockSeed: t.lockSeed, listLocks: t.listLocks}
	if err := fresh.readColumns(ctx); err != nil {
		return nil, t.classify("", err)
	}
	// A column that is missing may only be unknown to the node that answered. A write finds out.
	isMissing := func(c column) bool { _, ok := fresh.position[c.name]; return !ok }
	if fresh.places() <= t.places() || slices.ContainsFunc(t.columns, isMissing) {
		return t, nil
	}
	if err := fresh.plan(ctx); err != nil {
		return nil, t.classify("", err)
	}
	return fresh, nil
}

// places counts the columns and, at any depth, the parts of their types.
func (t *Table) places() (count int) {
	var pending []*cqltype.Type
	for _, c := range t.columns {
		pending = append(pending, c.typ)
	}
	for ; count < len(pending); count++ {
		pending = append(pending, pending[count].Parts...)
	}
	return count
}

// plan works out the statements for the columns.
func (t *Table) plan(ctx context.Context) error {
	t.identity = t.firstStatic
	if t.wide {
		t.identity--
		if t.firstClustering == t.firstStatic || t.firstRegular == len(t.columns) {
			return fmt.Errorf("table %s is not wide: that takes a clustering column for the names and a regular column for the values", t.Name())
		}
	}
	if !slices.ContainsFunc(t.columns, func(c column) bool { return c.typ.Kind == cqltype.Tuple }) {
		t.insertAll = t.insertText(t.columns, slices.Repeat([]string{"?"}, len(t.columns)))
	}
	t.cellTimes = true
	if i := slices.IndexFunc(t.columns, func(c column) bool { return c.typ.MultiCell() }); i >= 0 {
		// The range is empty, so this asks only whether the server takes the statement.
		probe := fmt.Sprintf("SELECT TTL(%s) FROM %s WHERE %s > 0 AND %[3]s < 0", t.columns[i].quoted, t.quoted(), t.token())
		err := t.session.Retry(ctx, func() error { return t.session.Query(probe).WithContext(ctx).Exec() })
		if cql.Code(err) == gocql.ErrCodeInvalid {
			t.cellTimes = !strings.Contains(strings.ToLower(err.Error()), "ttl")
		} else if err != nil && cql.Code(err) != gocql.ErrCodeUnauthorized {
			return err
		}
	}
	t.selection, t.selected = columnList(t.columns), len(t.columns)
	for i := t.firstStatic; i < len(t.columns); i++ {
		if c := &t.columns[i]; c.typ.Kind != cqltype.Counter && (t.cellTimes || !c.typ.MultiCell()) {
			t.selection, c.ttl = t.selection+", TTL("+c.quoted+")", t.selected
			t.selected++
		}
	}
	return nil
}

func (t *Table) token() string { return "token(" + columnList(t.columns[:t.firstClustering]) + ")" }

func (t *Table) find(ctx context.Context, name string) error {
	keyspace, table, qualified := strings.Cut(name, ".")
	if !qualified {
		keyspace, table = t.session.Keyspace, name
	}
	if keyspace == "" || table == "" {
		return fmt.Errorf("%q does not name a table; write KEYSPACE.TABLE", name)
	}
	keyspaces, err := t.names(ctx, "SELECT keyspace_name FROM system_schema.keyspaces")
	if err != nil {
		return err
	}
	if t.keyspace, err = choose("keyspace", keyspace, keyspaces); err != nil && !qualified {
		return fmt.Errorf("%q is not in the URL's keyspace %s, which does not exist; write KEYSPACE.TABLE", name, keyspace)
	} else if err != nil {
		return err
	}
	tables, err := t.names(ctx, "SELECT table_name FROM system_schema.tables WHERE keyspace_name = ?", t.keyspace)
	if err != nil {
		return err
	}
	views, err := t.names(ctx, "SELECT view_name FROM system_schema.views WHERE keyspace_name = ?", t.keyspace)
	if err != nil {
		return err
	}
	if t.name, err = choose("table", table, append(tables, views...)); err != nil {
		return fmt.Errorf("in keyspace %s, %w", t.keyspace, err)
	}
	t.view = slices.Contains(views, t.name)
	return nil
}

func choose(what, name string, existing []string) (string, error) {
	exact := cqltype.Unquote(name)
	for _, candidate := range []string{exact, strings.ToLower(name)} {
		if slices.Contains(existing, candidate) {
			return candidate, nil
		}
	}
	others := slices.DeleteFunc(existing, func(name string) bool { return what == "keyspace" && strings.HasPrefix(name, "system") })
	if len(others) == 0 {
		return "", fmt.Errorf("%s %q does not exist; create it first", what, exact)
	}
	slices.Sort(others)
	return "", fmt.Errorf("%s %q does not exist; choose from %.200s, or create it", what, exact, strings.Join(others, ", "))
}

// metadata runs a query on the system tables. A retry calls read again from the first row.
func (t *Table) metadata(ctx context.Context, read func(*gocql.Iter), statement string, values ...any) error {
	return t.session.Retry(ctx, func() error {
		rows := t.session.Query(statement, values...).WithContext(ctx).Consistency(t.session.AnyReplica).Iter()
		read(rows)
		return rows.Close()
	})
}

func (t *Table) names(ctx context.Context, statement string, values ...any) (names []string, err error) {
	err = t.metadata(ctx, func(rows *gocql.Iter) {
		names = nil
		for name := ""; rows.Scan(&name); {
			names = append(names, name)
		}
	}, statement, values...)
	return names, err
}

func (t *Table) readUserTypes(ctx context.Context) (map[string]cqltype.Definition, error) {
	users := map[string]cqltype.Definition{}
	return users, t.metadata(ctx, func(rows *gocql.Iter) {
		var name string
		for d := (cqltype.Definition{}); rows.Scan(&name, &d.Fields, &d.Types); d = (cqltype.Definition{}) {
			users[name] = d
		}
	}, "SELECT type_name, field_names, field_types FROM system_schema.types WHERE keyspace_name = ?", t.keyspace)
}

func (t *Table) readColumns(ctx context.Context) error {
	users, err := t.readUserTypes(ctx)
	if err != nil {
		return err
	}
	type definition struct {
		name, kind, typ string
		position        int
	}
	var definitions []definition
	err = t.metadata(ctx, func(rows *gocql.Iter) {
		definitions = nil
		for d := (definition{}); rows.Scan(&d.name, &d.kind, &d.typ, &d.position); {
			definitions = append(definitions, d)
		}
	}, "SELECT column_name, kind, type, position FROM system_schema.columns WHERE keyspace_name = ? AND table_name = ?", t.keyspace, t.name)
	if err != nil {
		return err
	}
	slices.SortStableFunc(definitions, func(a, b definition) int { return cmp.Compare(a.position, b.position) })
	t.position = map[string]int{}
	ends := []*int{&t.firstClustering, &t.firstStatic, &t.firstRegular, new(int)}
	for i, kind := range []string{"partition_key", "clustering", "static", "regular"} {
		for _, d := range definitions {
			if d.kind != kind || d.typ == "empty" { // A compact table has a hidden column of that type.
				continue
			}
			typ, err := cqltype.Parse(d.typ, users)
			if err != nil {
				return fmt.Errorf("column %s: %w", cql.Quote(d.name), err)
			}
			t.position[d.name] = len(t.columns)
			member := append(schema.AppendQuoted(nil, []byte(d.name)), ':')
			t.columns = append(t.columns, column{name: d.name, typ: typ, quoted: cql.Quote(d.name), member: member})
		}
		*ends[i] = len(t.columns)
	}
	if t.firstClustering == 0 {
		return fmt.Errorf("%w: it has no columns", ErrUnusable)
	}
	return nil
}
