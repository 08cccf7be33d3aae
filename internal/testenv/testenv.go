// Package testenv finds the data and servers that tests need, and skips a test when they are absent.
package testenv

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lucandra/lucandra/internal/cql"
)

// Require returns the value of an environment variable, or skips the test if it is empty.
func Require(t testing.TB, variable, meaning string) string {
	t.Helper()
	value := os.Getenv(variable)
	if value == "" {
		t.Skipf("set %s to %s", variable, meaning)
	}
	return value
}

// Data returns the path of a data set, or of a file in one, under $LUCANDRA_TEST_DATA.
func Data(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Require(t, "LUCANDRA_TEST_DATA", "the folder that holds "+name), filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		t.Skipf("test data is absent: %v", err)
	}
	return path
}

// Cassandra returns a store URL, with no options, whose keyspace does not exist yet. The keyspace
// is dropped when the test ends. Creating tables is slow, so let subtests share a URL.
func Cassandra(t testing.TB) string {
	t.Helper()
	node := Require(t, "LUCANDRA_TEST_CASSANDRA", "the host:port of a one-node cluster (scripts/cassandra start)")
	keyspace := "test_" + strings.ToLower(rand.Text()[:16])
	url := cql.Scheme + node + "/" + keyspace
	t.Cleanup(func() {
		session, err := cql.Connect(context.Background(), url+"?timeout=1m", cql.Options{})
		if err == nil {
			defer session.Close()
			err = session.Query("DROP KEYSPACE IF EXISTS " + keyspace).Exec()
		}
		if err != nil {
			t.Logf("keyspace %s is left behind: %v", keyspace, err)
		}
	})
	return url
}

// Pulsar returns $LUCANDRA_TEST_PULSAR.
func Pulsar(t testing.TB) string {
	t.Helper()
	return Require(t, "LUCANDRA_TEST_PULSAR", "the address of a broker (scripts/pulsar start)")
}
