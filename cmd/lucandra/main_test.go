package main

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/lucandra/lucandra/internal/testenv"
)

// A program built with the race detector otherwise sleeps for a second before it exits.
const quickExit = "atexit_sleep_ms=0"

func TestMain(m *testing.M) {
	if os.Getenv("GORACE") == "" {
		os.Setenv("GORACE", quickExit)
	}
	testscript.Main(m, map[string]func(){"lucandra": main})
}

// TestTranscripts runs testdata/*.txtar, in which these commands join testscript's own:
//
//	status N lucandra ARG...   runs the command and wants exit status N
//	finds 'ID...' ARG...       searches, and wants these hits in any order
//	ranks 'ID...' ARG...       searches, and wants these hits in this order
//	pages 'ID...' ARG...       is ranks, following the cursor from page to page
//	cassandra                  points LUCANDRA_STORE at a keyspace that the transcripts share, or skips
//	data NAME                  sets $DATA to the path of a file of test data, or skips
//	damage FOLDER              flips bytes throughout the largest file in a folder
func TestTranscripts(t *testing.T) {
	bookmarks, err := filepath.Abs("../../demo/bookmarks.tsv")
	if err != nil {
		t.Fatal(err)
	}
	keyspace := sync.OnceValue(func() string { return testenv.Cassandra(t) })
	testscript.Run(t, testscript.Params{
		Dir:             "testdata",
		ContinueOnError: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("BOOKMARKS", bookmarks)
			env.Setenv("GORACE", quickExit)
			env.Values[testingKey{}] = env.T()
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": wantStatus,
			"finds":  wantHits(false, false),
			"ranks":  wantHits(true, false),
			"pages":  wantHits(true, true),
			"damage": damage,
			"cassandra": func(ts *testscript.TestScript, _ bool, _ []string) {
				testenv.Require(testOf(ts), "LUCANDRA_TEST_CASSANDRA", "the host:port of a one-node cluster")
				ts.Setenv("LUCANDRA_STORE", keyspace())
			},
			"data": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Setenv("DATA", testenv.Data(testOf(ts), args[0]))
			},
		},
	})
}

type testingKey struct{}

func testOf(ts *testscript.TestScript) testing.TB { return ts.Value(testingKey{}).(testing.TB) }

func exitStatus(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	} else if err != nil {
		return -1
	}
	return 0
}

func wantStatus(ts *testscript.TestScript, _ bool, args []string) {
	if got := strconv.Itoa(exitStatus(ts.Exec(args[1], args[2:]...))); got != args[0] {
		ts.Fatalf("exit status %s, want %s", got, args[0])
	}
	if stderr := ts.ReadFile("stderr"); strings.Contains(stderr, "goroutine ") {
		ts.Fatalf("printed a stack trace")
	}
}

func wantHits(ordered, paged bool) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, _ bool, args []string) {
		want, got := strings.Fields(args[0]), []string{}
		for cursor := ""; len(got) <= len(want); {
			ts.Check(ts.Exec("lucandra", slices.Concat([]string{"search", "--json", "--after", cursor}, args[1:])...))
			var result jsonResult
			ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &result))
			if result.Total != len(want) {
				ts.Fatalf("total %d, want %d", result.Total, len(want))
			}
			for _, hit := range result.Hits {
				got = append(got, hit.ID)
			}
			if cursor = result.Next; cursor == "" || !paged {
				break
			}
		}
		if !ordered {
			slices.Sort(got)
			slices.Sort(want)
		}
		if !slices.Equal(got, want) {
			ts.Fatalf("hits %q, want %q", got, want)
		}
	}
}

func damage(ts *testscript.TestScript, _ bool, args []string) {
	var largest string
	var content []byte
	ts.Check(filepath.WalkDir(ts.MkAbs(args[0]), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		if len(data) > len(content) {
			largest, content = path, data
		}
		return err
	}))
	for i := 50; i < len(content)*9/10; i += 50 {
		content[i] ^= 0x55
	}
	ts.Check(os.Chmod(largest, 0o600))
	ts.Check(os.WriteFile(largest, content, 0o600))
}
