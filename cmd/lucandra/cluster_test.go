//go:build unix

package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/lucandra/lucandra/internal/testenv"
)

// startCluster starts nodes on a loopback net of the test's own, and wipes them when it ends. It
// returns the net and a function that runs scripts/cassandra on them.
func startCluster(t *testing.T, yaml string, nodes ...string) (string, func(args ...string)) {
	net := testenv.Require(t, "LUCANDRA_TEST_NET", "a spare loopback net, such as 127.0.9, for this test to start and wipe Cassandra nodes on")
	script := func(args ...string) {
		t.Helper()
		cmd := exec.Command("../../scripts/cassandra", args...)
		cmd.Env = append(os.Environ(), "CASSANDRA_NET="+net, "CASSANDRA_HEAP=512m", "CASSANDRA_YAML="+yaml)
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("scripts/cassandra %q: %v: %s", args, err, output)
		}
	}
	t.Cleanup(func() { script("wipe") })
	script(append([]string{"start"}, nodes...)...)
	return net, script
}

func TestAReplicaThatMissedADelete(t *testing.T) {
	net, cassandra := startCluster(t, "hinted_handoff_enabled: false", "1", "2", "3")
	s := &session{t, t.TempDir(), cleanEnvironment()}
	through := func(node string) string {
		return "--store=cassandra://" + net + "." + node + "/nuts?replication=3&timeout=1m"
	}
	s.run(`{"id": "a", "text": "walnut"}`, "index", "-", through("1"))
	cassandra("stop", "3")
	s.run("", "delete", "a", through("1"))
	cassandra("start", "3")
	for _, node := range []string{"3", "2", "1"} {
		s.wantCount(0, "walnut", through(node))
	}
}

func TestAWrongPassword(t *testing.T) {
	net, _ := startCluster(t, "authenticator: PasswordAuthenticator", "1")
	s := &session{t, t.TempDir(), append(cleanEnvironment(), "LUCANDRA_PASSWORD=hunter2")}
	message := s.fail("search", "walnut", "--store", "cassandra://cassandra@"+net+".1/nuts")
	if !strings.Contains(message, "LUCANDRA_PASSWORD") || strings.Contains(message, "hunter2") {
		t.Errorf("got %q", message)
	}
}
