package cassandra

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/lucandra/lucandra/index"
	"github.com/lucandra/lucandra/internal/cql"
	"github.com/lucandra/lucandra/internal/testenv"
	"github.com/lucandra/lucandra/store"
	"github.com/lucandra/lucandra/store/storetest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, url string) *Store {
	t.Helper()
	s, err := Open(t.Context(), url, Options{})
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func TestSuite(t *testing.T) {
	storetest.Run(t, func(t *testing.T) store.Store { return open(t, testenv.Cassandra(t)) })
}

func TestSchemaFileIsWhatTheCodeCreates(t *testing.T) {
	file, err := os.ReadFile("../../schema.cql")
	must(t, err)
	_, got, _ := strings.Cut(string(file), "\n\n")
	if want := strings.Join(createStatements(""), ";\n\n") + ";\n"; got != want {
		t.Errorf("after its opening comment, schema.cql should be:\n%s", want)
	}
}

func TestURLNeedsAKeyspace(t *testing.T) {
	url := testenv.Cassandra(t)
	_, err := Open(t.Context(), url[:strings.LastIndex(url, "/")], Options{})
	if err == nil || !strings.Contains(err.Error(), "names no keyspace") {
		t.Errorf("got %v", err)
	}
}

func TestFirstUse(t *testing.T) {
	url := testenv.Cassandra(t) + "?replication=datacenter1:1&dc=datacenter1&consistency=local_quorum"
	reader := open(t, url)
	readEverything := func() int64 {
		manifest, err := reader.Manifest(t.Context(), "shared")
		must(t, err)
		_, err = reader.Read(t.Context(), "shared", make([]store.RowRef, 2), store.AnyReplica)
		must(t, err)
		_, err = reader.Candidates(t.Context(), "shared")
		must(t, err)
		for _, err := range reader.Manifests(t.Context()) {
			must(t, err)
		}
		return manifest.Version
	}
	readEverything()
	var keyspaces int
	must(t, reader.session.Query("SELECT count(*) FROM system_schema.keyspaces WHERE keyspace_name = ?", reader.session.Keyspace).Scan(&keyspaces))
	if keyspaces != 0 {
		t.Fatal("reads created the keyspace")
	}

	// Each kind of write may be the first, from sessions that know nothing of each other.
	var writers errgroup.Group
	for i := range 6 {
		s := open(t, url)
		writers.Go(func() error {
			switch i % 3 {
			case 0:
				_, err := s.Swap(t.Context(), fmt.Sprint(i), 0, nil)
				return err
			case 1:
				return s.AddCandidates(t.Context(), "shared", []store.Candidate{{Stamp: int64(i)}})
			}
			w, err := s.Create(t.Context(), "shared", store.NewObjectID(0))
			if err == nil {
				err = w.Write(store.Key{}, nil)
			}
			if err != nil {
				return err
			}
			return w.Finish()
		})
	}
	must(t, writers.Wait())
	_, err := open(t, url).Swap(t.Context(), "shared", 0, nil)
	must(t, err)
	if version := readEverything(); version != 1 {
		t.Errorf("the early reader sees version %d, want 1", version)
	}

	// A table of another shape is an error, not an empty store.
	must(t, reader.session.Query("ALTER TABLE "+reader.prefix+"lucandra_manifests DROP version").Exec())
	if _, err := open(t, url).Manifest(t.Context(), "shared"); err == nil || cql.IsMissing(err) {
		t.Errorf("got %v", err)
	}
}

func TestNowIsTheNodesClock(t *testing.T) {
	var clock index.Timekeeper = open(t, testenv.Cassandra(t))
	now, err := clock.Now(t.Context())
	if err != nil || time.Since(now).Abs() > time.Hour {
		t.Errorf("got %v, %v", now, err)
	}
}
