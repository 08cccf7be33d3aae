// Package program runs the main function of a benchmark.
package program

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime/pprof"
	"syscall"
)

// Run calls run with a context that Ctrl-C or SIGTERM ends. On an error it prints that after the
// program's name, and exits with status 1. LUCANDRA_PROFILE may name a file for a CPU profile.
func Run(name string, run func(context.Context) error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := profiled(os.Getenv("LUCANDRA_PROFILE"), func() error { return run(ctx) })
	stop()
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", name, err)
		os.Exit(1)
	}
}

func profiled(path string, work func() error) error {
	if path == "" {
		return work()
	}
	profile, err := os.Create(path)
	if err != nil {
		return err
	}
	defer profile.Close()
	if err := pprof.StartCPUProfile(profile); err != nil {
		return err
	}
	defer pprof.StopCPUProfile()
	return work()
}
