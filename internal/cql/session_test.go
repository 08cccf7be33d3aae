package cql_test

import (
	"context"
	"errors"
	"net"
	"strings"
	"testing"

	"github.com/gocql/gocql"

	"github.com/lucandra/lucandra/internal/cql"
	"github.com/lucandra/lucandra/internal/testenv"
)

func listen(t *testing.T) (net.Listener, string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	return listener, listener.Addr().String()
}

func wantRefusal(t *testing.T, url, want string) {
	t.Helper()
	_, err := cql.Connect(t.Context(), url, cql.Options{})
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
		t.Errorf("%s: got %v, want one line with %q", url, err, want)
	}
}

func TestConnectFailsInOneLine(t *testing.T) {
	t.Setenv("LUCANDRA_PASSWORD", "")
	listener, address := listen(t)
	wantRefusal(t, cql.Scheme+address+"/k?timeout=50ms", "cannot connect to Cassandra at "+address)
	wantRefusal(t, cql.Scheme+"ada@"+address+"/k", `no password for Cassandra user "ada"`)
	wantRefusal(t, cql.Scheme+"ada@"+address+"/k?password_file=absent", "read password_file")
	wantRefusal(t, cql.Scheme+address+"/k?ca=session_test.go", "holds no PEM certificate")
	_ = listener.Close()
	wantRefusal(t, cql.Scheme+address+"/k", "check the address and that the cluster is running")
}

func TestConnectCanBeCancelled(t *testing.T) {
	listener, address := listen(t)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		conn, err := listener.Accept()
		cancel()
		if <-t.Context().Done(); err == nil {
			_ = conn.Close()
		}
	}()
	if _, err := cql.Connect(ctx, cql.Scheme+address+"/k?timeout=1h", cql.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestUnknownDataCentreIsRefused(t *testing.T) {
	wantRefusal(t, testenv.Cassandra(t)+"?dc=moon", `no data centre "moon"; set dc to one of [`)
}

func TestRetryRepeatsOnlyTransientErrors(t *testing.T) {
	session, err := cql.Connect(t.Context(), testenv.Cassandra(t), cql.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	attempts := 0
	err = session.Retry(t.Context(), func() error {
		if attempts++; attempts < 3 {
			return gocql.ErrNoConnections
		}
		return session.Query("SELECT * FROM " + session.Keyspace + ".absent").Exec()
	})
	if attempts != 3 || !cql.IsMissing(err) || cql.IsTransient(err) {
		t.Errorf("got %v after %d attempts, want a missing keyspace after 3", err, attempts)
	}
}

func TestALostConnectionIsNotACancellation(t *testing.T) {
	session, err := cql.Connect(t.Context(), testenv.Cassandra(t), cql.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	replies := []error{context.Canceled, nil}
	next := func() (err error) {
		err, replies = replies[0], replies[1:]
		return err
	}
	if err := session.Retry(t.Context(), next); err != nil {
		t.Errorf("it was not tried again: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancelled := func() error { return context.Canceled }
	if err := session.Once(ctx, cancelled); !cql.IsTransient(err) || errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	cancel()
	if err := session.Retry(ctx, cancelled); !errors.Is(err, context.Canceled) {
		t.Errorf("the caller's own cancellation gave %v", err)
	}
}
