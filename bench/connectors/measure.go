package main

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"runtime/metrics"
	"time"
)

// reading is what one piece of work took.
type reading struct {
	elapsed time.Duration
	// busy is the share of all cores that was in use, by any process.
	busy float64
	// heap is the most live memory in the first and the second half of the time.
	heap [2]uint64
}

func measure(work func() error) (r reading, err error) {
	runtime.GC()
	done := make(chan error)
	totalBefore, idleBefore := processorTicks()
	start := time.Now()
	go func() { done <- work() }()
	var heaps []uint64
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for ticks, working := time.Tick(20*time.Millisecond), true; working; {
		select {
		case err = <-done:
			working = false
		case <-ticks:
			metrics.Read(sample)
			heaps = append(heaps, sample[0].Value.Uint64())
		}
	}
	r.elapsed = time.Since(start)
	total, idle := processorTicks()
	r.busy = 1 - (idle-idleBefore)/(total-totalBefore)
	for i, heap := range heaps {
		half := 2 * i / len(heaps)
		r.heap[half] = max(r.heap[half], heap)
	}
	return r, err
}

// processorTicks gives NaN on a system without /proc.
func processorTicks() (total, idle float64) {
	text, _ := os.ReadFile("/proc/stat")
	var user, nice, system, waiting, interrupts, soft float64
	if _, err := fmt.Sscanf(string(text), "cpu %f %f %f %f %f %f %f", &user, &nice, &system, &idle, &waiting, &interrupts, &soft); err != nil {
		return math.NaN(), math.NaN()
	}
	return user + nice + system + idle + waiting + interrupts + soft, idle + waiting
}
