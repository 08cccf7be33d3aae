package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/query"
)

// passes is how often each query is run for one figure.
const passes = 10

// compareThreads prints the best rates at which one and two threads answer a query set.
func compareThreads(ctx context.Context, ix *lucandra.Index, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	var texts []string
	for lines := json.NewDecoder(file); lines.More(); {
		var line struct{ Q string }
		if err := lines.Decode(&line); err != nil {
			return err
		}
		texts = append(texts, line.Q)
	}
	snapshot, err := ix.Snapshot(ctx)
	if err != nil {
		return err
	}
	var best [2]float64
	for round := range 4 * len(best) {
		rate, err := queryRate(ctx, snapshot, texts, round%2+1)
		if err != nil {
			return err
		}
		best[round%2] = max(best[round%2], rate)
	}
	fmt.Printf("top10 queries a second: %.0f on one thread, %.0f on two (%.2fx)\n", best[0], best[1], best[1]/best[0])
	return nil
}

func queryRate(ctx context.Context, snapshot *lucandra.Snapshot, texts []string, threads int) (float64, error) {
	var group errgroup.Group
	var next atomic.Int64
	start := time.Now()
	for range threads {
		group.Go(func() (err error) {
			request := requests["top10"]
			for i := int(next.Add(1)); i <= passes*len(texts) && err == nil; i = int(next.Add(1)) {
				if request.Query, err = query.Parse(texts[i%len(texts)]); err == nil {
					_, err = snapshot.Run(ctx, &request)
				}
			}
			return err
		})
	}
	err := group.Wait()
	return float64(passes*len(texts)) / time.Since(start).Seconds(), err
}
