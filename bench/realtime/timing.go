package main

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// call is the i-th repetition of some work.
type call func(ctx context.Context, i int) error

// medians times the calls by turns, so that a drift in the machine's speed affects them alike.
func medians(ctx context.Context, samples int, calls ...call) ([]time.Duration, error) {
	times := make([][]time.Duration, len(calls))
	for i := range samples {
		for c, call := range calls {
			start := time.Now()
			if err := call(ctx, i); err != nil {
				return nil, err
			}
			times[c] = append(times[c], time.Since(start))
		}
	}
	middle := make([]time.Duration, len(calls))
	for c := range calls {
		slices.Sort(times[c])
		middle[c] = times[c][samples/2]
	}
	return middle, nil
}

// compare gives a table row for the median times of our call and the baseline's.
func (e *experiment) compare(ctx context.Context, work, target string, ours, baseline call) ([]result, error) {
	times, err := medians(ctx, e.samples, ours, baseline)
	if err != nil {
		return nil, err
	}
	return []result{ratio(work, "%.3f ms", times[0].Seconds()*1000, times[1].Seconds()*1000, target)}, nil
}

func ratio(work, format string, ours, baseline float64, target string) result {
	return result{work, fmt.Sprintf(format, ours), fmt.Sprintf(format, baseline), fmt.Sprintf("%.2fx", ours/baseline), target}
}

// rate spreads calls over goroutines and returns how many were made a second.
func rate(ctx context.Context, goroutines, calls int, call call) (float64, error) {
	group, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	start := time.Now()
	for range goroutines {
		group.Go(func() error {
			for i := int(next.Add(1)) - 1; i < calls; i = int(next.Add(1)) - 1 {
				if err := call(ctx, i); err != nil {
					return err
				}
			}
			return nil
		})
	}
	err := group.Wait()
	return float64(calls) / time.Since(start).Seconds(), err
}

// warmUp lets the server compile the paths that are about to be timed.
func (e *experiment) warmUp(ctx context.Context) error {
	ix := e.newIndex()
	_, err := medians(ctx, 2*e.samples, e.bare.transact, e.bare.read, putter(ix, e.inbox), searcher(ix))
	return err
}
