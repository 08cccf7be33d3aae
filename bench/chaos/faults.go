package main

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/lucandra/lucandra"
)

type step func(ctx context.Context) error

func inOrder(ctx context.Context, steps ...step) error {
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// injectFaults goes through every kind of fault, and then draws faults until the run is long enough.
func (r *run) injectFaults(ctx context.Context, s settings) error {
	err := inOrder(ctx, r.awaitEveryWriter, r.killWriter, r.pauseNode, r.missDelete)
	faults := []step{r.killNode, r.killNode, r.pauseNode, r.pauseNode, r.missDelete}
	for err == nil && (r.writes.Load() < int64(s.writes) || min(r.nodeFaults, r.writerFaults) < s.faults) {
		log.Printf("%d writes in %d commits, %d faults", r.writes.Load(), r.commits.Load(), r.nodeFaults+r.writerFaults)
		err = inOrder(ctx, r.killWriter, r.pauseWriter, faults[r.random.IntN(len(faults))])
	}
	return err
}

func (r *run) killWriter(ctx context.Context) error {
	writer := r.random.IntN(writers)
	log.Printf("kill and restart writer %d", writer)
	r.writerFaults++
	r.processes[writer].kill()
	if err := r.startWriter(writer); err != nil {
		return err
	}
	return r.awaitProgress(ctx)
}

// pauseWriter freezes a writer for long enough that sweeps may take what it has written.
func (r *run) pauseWriter(ctx context.Context) error {
	writer := r.random.IntN(writers)
	log.Printf("pause writer %d", writer)
	r.writerFaults++
	if err := r.processes[writer].signal("STOP"); err != nil {
		return err
	}
	if err := sleep(ctx, 5*gracePeriod/2); err != nil {
		return err
	}
	if err := r.awaitProgress(ctx); err != nil {
		return err
	}
	return r.processes[writer].signal("CONT")
}

func (r *run) killNode(ctx context.Context) error {
	return r.withoutNode(ctx, "kill", "start", r.killWriter)
}

func (r *run) pauseNode(ctx context.Context) error {
	return r.withoutNode(ctx, "pause", "resume", r.pauseWriter)
}

func (r *run) withoutNode(ctx context.Context, fault, remedy string, meanwhile step) error {
	node := allNodes[r.random.IntN(len(allNodes))]
	recovery := func(ctx context.Context) error { return r.recoverNodes(ctx, remedy, node) }
	return inOrder(ctx, r.hitNode(fault, node), r.awaitProgress, meanwhile, recovery, r.awaitEveryWriter)
}

func (r *run) hitNode(fault string, node int) step {
	return func(ctx context.Context) error {
		r.nodeFaults++
		return r.cluster.do(ctx, fault, node)
	}
}

func (r *run) recoverNodes(ctx context.Context, remedy string, nodes ...int) error {
	if err := r.cluster.do(ctx, remedy, nodes...); err != nil {
		return err
	}
	return r.cluster.awaitWhole(ctx)
}

// missDelete deletes a document while one replica is down, then loses a second node, and brings back
// only the first. Every quorum then includes the replica that still has the document.
func (r *run) missDelete(ctx context.Context) error {
	order := r.random.Perm(len(allNodes))
	stale, second, survivor := allNodes[order[0]], allNodes[order[1]], allNodes[order[2]]
	ix := r.db.Index(fmt.Sprint("walnut", r.nodeFaults))
	retried := func(goal string, attempt func() error) step {
		return func(ctx context.Context) error { return eventually(ctx, goal, attempt) }
	}
	goneThrough := func(nodes ...int) step {
		return retried("walnut can be searched", func() error { return r.verifyGone(ctx, ix, nodes) })
	}
	return inOrder(ctx,
		retried("walnut is put", func() error { return ix.Put(ctx, "a", `{"text":"walnut"}`) }),
		retried("walnut is found", func() error { return wantTotal(ctx, ix, "walnut", 1) }),
		r.hitNode("kill", stale),
		r.awaitProgress,
		retried("walnut is deleted", func() error { _, err := ix.Delete(ctx, "a"); return err }),
		r.hitNode("kill", second),
		r.verifyOutage,
		func(ctx context.Context) error { return r.cluster.do(ctx, "start", stale) },
		goneThrough(stale, survivor),
		r.awaitEveryWriter,
		func(ctx context.Context) error { return r.recoverNodes(ctx, "start", second) },
		goneThrough(allNodes...),
	)
}

// verifyGone searches through new connections to each node, and through the one that has lasted.
func (r *run) verifyGone(ctx context.Context, ix *lucandra.Index, nodes []int) error {
	for _, node := range nodes {
		db, err := openDB(ctx, r.cluster.url(node))
		if err != nil {
			return err
		}
		err = wantTotal(ctx, db.Index(ix.Name()), "walnut", 0)
		_ = db.Close()
		if err != nil {
			return err
		}
	}
	return wantTotal(ctx, ix, "walnut", 0)
}

// verifyOutage checks that with two nodes down a search and a write each fail, in one line.
func (r *run) verifyOutage(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_, searchErr := r.db.Index(indexName).Search(ctx, "kind:head")
	for _, err := range []error{searchErr, r.db.Index("outage").Put(ctx, "a", "{}")} {
		if err == nil || isViolation(err) || strings.Contains(err.Error(), "\n") || !strings.Contains(err.Error(), "Cassandra") {
			return violation("with two nodes down, a call gave: %v", err)
		}
		log.Printf("failed as it should: %v", err)
	}
	return nil
}
