// Command http measures the HTTP API against the command and the library, or soaks a server in mixed
// load, and prints a Markdown table.
//
//	go run ./bench/http --corpus "$(bench/bench corpus --docs 300000)"
//	go run ./bench/http --soak 10m --store cassandra://127.0.0.1/soak
//
// It starts its own servers on loopback, and drops the indexes that it makes.
package main

import (
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/lucandra/lucandra/bench/internal/program"
)

type settings struct {
	program, store, corpus          string
	documents, senders, rounds      int
	searches, connections, cacheMiB int
	soak                            time.Duration
	// index starts the names of this run's indexes.
	index string
}

func main() {
	var s settings
	flag.StringVar(&s.program, "lucandra", "", "the command; by default it is built from this module")
	flag.StringVar(&s.store, "store", "", "a folder or a cassandra:// URL; by default a temporary folder")
	flag.StringVar(&s.corpus, "corpus", "", "JSON Lines with id and body; by default --documents are made up")
	flag.IntVar(&s.documents, "documents", 300_000, "how many documents to make up")
	flag.IntVar(&s.senders, "senders", 2, "bulk requests in flight")
	flag.IntVar(&s.rounds, "rounds", 3, "times to load the corpus each way; the best counts")
	flag.IntVar(&s.searches, "searches", 20_000, "searches to time each way")
	flag.DurationVar(&s.soak, "soak", 0, "run mixed load for this long instead, and fail on a 5xx, a lost write or growing memory")
	flag.IntVar(&s.connections, "connections", 256, "soak: clients")
	flag.IntVar(&s.cacheMiB, "cache", 32, "soak: the server's cache in MiB, small so that it fills early")
	flag.Parse()

	program.Run("http", func(ctx context.Context) error { return run(ctx, s) })
}

func run(ctx context.Context, s settings) error {
	if min(s.documents, s.senders, s.rounds, s.searches, s.connections) < 1 {
		return errors.New("sizes must be 1 or more")
	}
	scratch, err := os.MkdirTemp("", "lucandra-http")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	s.index = "bench-" + rand.Text()[:8]
	if s.store == "" {
		s.store = filepath.Join(scratch, "store")
	}
	if s.program == "" {
		s.program = filepath.Join(scratch, "lucandra")
		if output, err := exec.CommandContext(ctx, "go", "build", "-o", s.program, "github.com/lucandra/lucandra/cmd/lucandra").CombinedOutput(); err != nil {
			return fmt.Errorf("building the command: %w\n%s", err, output)
		}
	}
	if s.soak > 0 {
		return s.runSoak(ctx)
	}
	if s.corpus == "" {
		s.corpus = filepath.Join(scratch, "corpus.jsonl")
		if err := os.WriteFile(s.corpus, makeCorpus(s.documents), 0o600); err != nil {
			return err
		}
	}
	return s.compare(ctx)
}

func (s *settings) compare(ctx context.Context) error {
	corpus, err := os.ReadFile(s.corpus)
	if err != nil {
		return err
	}
	defer s.drop(ctx, s.index)
	byCommand, byBulk, err := s.timeLoads(ctx, corpus)
	if err != nil {
		return err
	}
	bare, served, err := s.timeSearches(ctx, corpus)
	if err != nil {
		return err
	}
	megabytes := float64(len(corpus)) / 1e6
	fmt.Println("| Work | HTTP API | Baseline | Ratio | Target |\n|---|--:|--:|--:|--:|")
	fmt.Printf("| `_bulk` in 5 MB requests, %d at a time, against `lucandra index` | %.1f MB/s | %.1f MB/s | %.2fx | at least 0.5x |\n",
		s.senders, megabytes/byBulk.Seconds(), megabytes/byCommand.Seconds(), byCommand.Seconds()/byBulk.Seconds())
	fmt.Printf("| A warm `_search`, against the library behind a bare handler | %.1f µs | %.1f µs | %.2fx | at most 1.5x |\n",
		served.Seconds()*1e6, bare.Seconds()*1e6, served.Seconds()/bare.Seconds())
	return nil
}
