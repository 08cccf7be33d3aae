package cql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gocql/gocql"
)

// CreateTables runs CREATE ... IF NOT EXISTS statements in the URL's keyspace. It creates that too
// if it is missing and either the URL gives its replication or the cluster has one node.
func (s *Session) CreateTables(ctx context.Context, statements ...string) error {
	exists, err := s.keyspaceExists(ctx)
	if err != nil {
		return err
	}
	if !exists {
		create, err := s.keyspaceStatement()
		if err != nil {
			return err
		}
		statements = append([]string{create}, statements...)
	}
	session, err := s.schemaSession(ctx)
	if err != nil {
		return err
	}
	if session != s.Session {
		defer session.Close()
	}
	for _, statement := range statements {
		if err := s.Retry(ctx, func() error { return session.Query(statement).WithContext(ctx).Exec() }); err != nil {
			return fmt.Errorf("create tables in keyspace %s: %w", s.Keyspace, err)
		}
	}
	// Another process may have got there first. A node that is down never agrees, and need not.
	_ = session.AwaitSchemaAgreement(ctx)
	return ctx.Err()
}

func (s *Session) keyspaceExists(ctx context.Context) (bool, error) {
	err := s.Retry(ctx, func() error {
		return s.Query("SELECT keyspace_name FROM system_schema.keyspaces WHERE keyspace_name = ?", s.Keyspace).
			WithContext(ctx).Consistency(gocql.One).Scan(nil)
	})
	if errors.Is(err, gocql.ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}

func (s *Session) keyspaceStatement() (string, error) {
	statement := func(replication string) string {
		return fmt.Sprintf("CREATE KEYSPACE IF NOT EXISTS %s WITH replication = {'class': 'NetworkTopologyStrategy', %s}",
			Quote(s.Keyspace), replication)
	}
	nodes := s.router.nodes()
	switch {
	case s.location.replication != "":
		return statement(s.location.replication), nil
	case len(nodes) == 1:
		return statement("'replication_factor': 1"), nil
	}
	replicas := min(len(nodes), 3)
	return "", fmt.Errorf("keyspace %s does not exist; add ?replication=%d to the URL, or run: %s;",
		s.Keyspace, replicas, statement(fmt.Sprintf("'replication_factor': %d", replicas)))
}

// schemaSession returns a session on the one node that every process chooses. Two nodes that are
// asked for the same table at once give it different ids, but one node takes requests in turn.
func (s *Session) schemaSession(ctx context.Context) (session *gocql.Session, err error) {
	nodes := slices.Clone(s.router.nodes())
	if len(nodes) <= 1 {
		return s.Session, nil
	}
	slices.SortFunc(nodes, func(a, b *gocql.HostInfo) int { return cmp.Compare(a.HostID(), b.HostID()) })
	for _, node := range nodes {
		config := s.config
		config.Hosts = []string{node.ConnectAddressAndPort()}
		config.HostFilter = gocql.HostFilterFunc(func(host *gocql.HostInfo) bool { return host.HostID() == node.HostID() })
		if session, err = s.open(ctx, config); err == nil {
			break
		}
	}
	return session, err
}
