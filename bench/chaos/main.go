// Command chaos is the driver of scripts/chaos. Eight writer processes and two readers share an
// index with three replicas, while nodes and writers are killed, paused and restarted.
package main

import (
	"context"
	"flag"
	"log"
	"math/rand/v2"

	"github.com/lucandra/lucandra/bench/internal/program"
)

type settings struct {
	script, net    string
	writes, faults int
	seed           uint64
}

func main() {
	var s settings
	flag.StringVar(&s.script, "script", "scripts/cassandra", "the script that starts and stops nodes")
	flag.StringVar(&s.net, "net", "127.0.13", "the script's CASSANDRA_NET")
	flag.IntVar(&s.writes, "writes", 100_000, "go on until this many puts and deletes are acknowledged")
	flag.IntVar(&s.faults, "faults", 20, "go on until this many faults have hit nodes; as many again hit writers")
	flag.Uint64Var(&s.seed, "seed", rand.Uint64(), "chooses the faults")
	short := flag.Bool("short", false, "inject each kind of fault once")
	writer := flag.Int("writer", -1, "be this writer process of a run")
	flag.Parse()
	if *short {
		s.writes, s.faults = 0, 0
	}
	log.SetFlags(log.Ltime)

	program.Run("chaos", func(ctx context.Context) error {
		if *writer >= 0 {
			return runWriter(ctx, cluster{net: s.net}.url(), *writer)
		}
		return runChaos(ctx, s)
	})
}
