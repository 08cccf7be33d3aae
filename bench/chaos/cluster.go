package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/gocql/gocql"
	"golang.org/x/sync/errgroup"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/internal/cql"
	"github.com/lucandra/lucandra/schema"
)

const (
	// Short enough that sweeps run all the time and that a paused writer outlasts it.
	gracePeriod = 4 * time.Second
	// How long anything that must happen may take. It only ends a run that has hung.
	patience = 3 * time.Minute
)

var allNodes = []int{1, 2, 3}

type cluster struct{ script, net string }

// url names the given nodes, or all of them, as contact points.
func (c cluster) url(nodes ...int) string {
	if len(nodes) == 0 {
		nodes = allNodes
	}
	var hosts []string
	for _, node := range nodes {
		hosts = append(hosts, fmt.Sprintf("%s.%d", c.net, node))
	}
	return cql.Scheme + strings.Join(hosts, ",") + "/chaos?timeout=3s&replication=3"
}

// do runs a command of scripts/cassandra on each node at once.
func (c cluster) do(ctx context.Context, command string, nodes ...int) error {
	log.Printf("%s node %v", command, nodes)
	var group errgroup.Group
	for _, node := range nodes {
		group.Go(func() error {
			script := exec.CommandContext(ctx, c.script, command, strconv.Itoa(node))
			script.Env = append(os.Environ(), "CASSANDRA_NET="+c.net)
			if output, err := script.CombinedOutput(); err != nil {
				return fmt.Errorf("%s node %d: %w\n%s", command, node, err, output)
			}
			return nil
		})
	}
	return group.Wait()
}

// awaitWhole waits until the nodes know each other to be up.
func (c cluster) awaitWhole(ctx context.Context) error {
	return eventually(ctx, "the nodes see each other", func() error {
		session, err := cql.Connect(ctx, c.url(), cql.Options{})
		if err != nil {
			return err
		}
		defer session.Close()
		for range 4 * len(allNodes) { // The nodes take turns.
			var peers int
			if err := session.Query("SELECT count(*) FROM system.peers").Scan(&peers); err != nil {
				return err
			}
			if peers != len(allNodes)-1 {
				return fmt.Errorf("a node has %d peers", peers)
			}
			const everywhere = "SELECT * FROM system_distributed.view_build_status WHERE keyspace_name = 'k' AND view_name = 'v'"
			if err := session.Query(everywhere).Consistency(gocql.All).Exec(); err != nil {
				return err
			}
		}
		return nil
	})
}

func openDB(ctx context.Context, url string, options ...lucandra.Option) (db *lucandra.DB, err error) {
	options = append(options, lucandra.WithGracePeriod(gracePeriod),
		lucandra.WithFields(map[string]schema.Type{"writer": schema.Number, "batch": schema.Number}))
	err = eventually(ctx, "connect", func() error {
		db, err = lucandra.Open(ctx, url, options...)
		return err
	})
	return db, err
}

// eventually repeats an attempt until it succeeds or finds a violation.
func eventually(ctx context.Context, goal string, attempt func() error) error {
	for start := time.Now(); ; {
		err := attempt()
		if err == nil || isViolation(err) {
			return err
		}
		if time.Since(start) > patience {
			return fmt.Errorf("gave up waiting until %s: %w", goal, err)
		}
		if err := sleep(ctx, 100*time.Millisecond); err != nil {
			return err
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
