package main

import (
	"context"
	"crypto/rand"
	"errors"

	"github.com/lucandra/lucandra/internal/cql"
)

// bareRow is the baseline: one small row, reached with the store's own driver settings.
type bareRow struct {
	session        *cql.Session
	update, choose string
	key            string
	version        int64
}

func newBareRow(ctx context.Context, url string) (*bareRow, error) {
	session, err := cql.Connect(ctx, url, cql.Options{})
	if err != nil {
		return nil, err
	}
	table := cql.Quote(session.Keyspace) + ".realtime_baseline"
	err = session.CreateTables(ctx, "CREATE TABLE IF NOT EXISTS "+table+" (name text PRIMARY KEY, version bigint)")
	b := &bareRow{
		session: session, key: rand.Text(),
		update: "UPDATE " + table + " SET version = ? WHERE name = ? IF version = ?",
		choose: "SELECT version FROM " + table + " WHERE name = ?",
	}
	if err == nil {
		_, err = session.Query("INSERT INTO "+table+" (name, version) VALUES (?, 0) IF NOT EXISTS", b.key).WithContext(ctx).ScanCAS(nil, nil)
	}
	if err != nil {
		session.Close()
		return nil, err
	}
	return b, nil
}

func (b *bareRow) transact(ctx context.Context, _ int) error {
	applied, err := b.session.Query(b.update, b.version+1, b.key, b.version).WithContext(ctx).ScanCAS(nil)
	if err == nil && !applied {
		return errors.New("a bare transaction was not applied")
	}
	b.version++
	return err
}

func (b *bareRow) read(ctx context.Context, _ int) error {
	var version int64
	return b.session.Query(b.choose, b.key).WithContext(ctx).PageSize(0).Scan(&version)
}
