package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lucandra/lucandra"
)

// run is the state of one experiment.
type run struct {
	cluster   cluster
	random    *rand.Rand
	fail      context.CancelCauseFunc
	db        *lucandra.DB // open from start to end, through every outage
	processes [writers]*process

	acknowledged              [writers]atomic.Int64 // each writer's last batch
	commits, writes           atomic.Int64
	snapshots                 atomic.Int64
	failedWrites, failedReads atomic.Int64
	lastFailure               atomic.Value
	nodeFaults, writerFaults  int
}

func runChaos(ctx context.Context, s settings) error {
	log.Printf("seed %d", s.seed)
	start := time.Now()
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	r := &run{cluster: cluster{s.script, s.net}, random: rand.New(rand.NewPCG(s.seed, 0)), fail: fail}
	defer func() {
		for _, p := range r.processes {
			if p != nil {
				p.kill()
			}
		}
	}()
	documents, err := r.perform(ctx, s)
	if cause := context.Cause(ctx); cause != nil {
		return cause
	} else if err != nil {
		return err
	}
	fmt.Printf(`| Nothing lost, doubled, revived or seen in part | |
|---|--:|
| Acknowledged puts and deletes | %d |
| Acknowledged commits | %d |
| Nodes killed or paused | %d |
| Writers killed or paused | %d |
| Snapshots verified meanwhile | %d |
| Writes and reads that failed with an error | %d and %d |
| Documents compared at the end | %d |
| Time | %s |
`, r.writes.Load(), r.commits.Load(), r.nodeFaults, r.writerFaults, r.snapshots.Load(),
		r.failedWrites.Load(), r.failedReads.Load(), documents, time.Since(start).Round(time.Second))
	return nil
}

func (r *run) perform(ctx context.Context, s settings) (documents int, err error) {
	if err := r.prepare(ctx); err != nil {
		return 0, err
	}
	defer r.db.Close()
	reading, stopReading := context.WithCancel(ctx)
	var readers sync.WaitGroup
	defer readers.Wait()
	defer stopReading()
	readers.Go(func() { r.read(reading) })
	readers.Go(func() { r.read(reading, lucandra.WithCacheSize(1<<20)) }) // This one keeps reading rows.

	if err := r.injectFaults(ctx, s); err != nil {
		return 0, err
	}
	log.Print("stop the writers and compare every document")
	for _, p := range r.processes {
		_ = p.input.Close()
	}
	for _, p := range r.processes {
		select {
		case <-p.ended:
		case <-time.After(patience):
			return 0, errors.New("a writer does not stop")
		}
	}
	stopReading()
	ix := r.db.Index(indexName)
	if err := eventually(ctx, "a sweep succeeds", func() error { return ix.GC(ctx) }); err != nil {
		return 0, err
	}
	err = eventually(ctx, "the index can be read", func() error {
		documents, err = r.verifyEverything(ctx, ix)
		return err
	})
	return documents, err
}

// prepare starts the cluster, and then all the writers at once on a keyspace that does not exist.
func (r *run) prepare(ctx context.Context) (err error) {
	if err := r.recoverNodes(ctx, "start", allNodes...); err != nil {
		return err
	}
	unreplicated, err := openDB(ctx, strings.TrimSuffix(r.cluster.url(), "&replication=3"))
	if err != nil {
		return err
	}
	defer unreplicated.Close()
	err = eventually(ctx, "a write with no replication prints the CQL to run", func() error {
		err := unreplicated.Index(indexName).Put(ctx, "a", "{}")
		if err == nil {
			return violation("a keyspace was created with no replication given")
		} else if strings.Contains(err.Error(), "CREATE KEYSPACE") {
			return nil
		}
		return err
	})
	for writer := 0; writer < writers && err == nil; writer++ {
		err = r.startWriter(writer)
	}
	if err == nil {
		r.db, err = openDB(ctx, r.cluster.url())
	}
	return err
}

func (r *run) read(ctx context.Context, options ...lucandra.Option) {
	db, err := openDB(ctx, r.cluster.url(), options...)
	if err != nil {
		r.fail(err)
		return
	}
	defer db.Close()
	for sleep(ctx, 50*time.Millisecond) == nil {
		switch _, _, err := r.verifySnapshot(ctx, db.Index(indexName)); {
		case err == nil:
			r.snapshots.Add(1)
		case isViolation(err):
			r.fail(err)
		case ctx.Err() == nil:
			r.failedReads.Add(1)
		}
	}
}

// awaitProgress waits for some commits and verified snapshots, from any of the writers and readers.
func (r *run) awaitProgress(ctx context.Context) error {
	commits, snapshots := r.commits.Load()+2*writers, r.snapshots.Load()+3
	return eventually(ctx, "work goes on", func() error {
		if r.commits.Load() < commits || r.snapshots.Load() < snapshots {
			return fmt.Errorf("%d commits and %d snapshots are due; the last failure was: %v",
				commits-r.commits.Load(), snapshots-r.snapshots.Load(), r.lastFailure.Load())
		}
		return nil
	})
}

// awaitEveryWriter waits for a further commit from each writer.
func (r *run) awaitEveryWriter(ctx context.Context) error {
	var before [writers]int64
	for writer := range writers {
		before[writer] = r.acknowledged[writer].Load()
	}
	return eventually(ctx, "every writer commits", func() error {
		for writer := range writers {
			if r.acknowledged[writer].Load() == before[writer] {
				return fmt.Errorf("writer %d does not; the last failure was: %v", writer, r.lastFailure.Load())
			}
		}
		return nil
	})
}
