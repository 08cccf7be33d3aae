package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// maxGrowth is how much more memory the last third of a soak may take than the middle third.
const maxGrowth = 1.2

func (s *settings) runSoak(ctx context.Context) error {
	defer s.drop(ctx, s.index)
	server, err := s.serve(ctx, "--cache", strconv.Itoa(s.cacheMiB))
	if err != nil {
		return err
	}
	clients := make([]*soakClient, s.connections)
	for i := range clients {
		clients[i] = newSoakClient(i, "/"+s.index, server)
	}
	resident, err := s.load(ctx, server, clients)
	// With no chance to tidy up, so that only what was stored when it was answered survives.
	_ = server.stop(os.Kill)
	if err != nil {
		return err
	}
	if server, err = s.serve(ctx); err != nil {
		return err
	}
	var total tally
	for _, client := range clients {
		client.server = server
		err = errors.Join(err, client.verify(ctx))
		total.add(client.tally)
	}
	if err := errors.Join(err, server.stop(os.Interrupt)); err != nil {
		return err
	}

	third := len(resident) / 3
	first, middle, last := median(resident[:third]), median(resident[third:2*third]), median(resident[2*third:])
	fmt.Printf("| %v of mixed load from %d connections | |\n|---|--:|\n", s.soak, s.connections)
	fmt.Printf("| Requests | %d |\n| Acknowledged writes | %d |\n| Answered 429 | %d |\n", total.requests, total.writes, total.rejected)
	fmt.Printf("| Answered 5xx | %d |\n| Other unexpected answers | %d |\n| Lost writes | %d |\n", total.failed, total.unexpected, total.lost)
	fmt.Printf("| Median resident memory in each third of the run | %.0f, %.0f, %.0f MB |\n", first/1e6, middle/1e6, last/1e6)
	fmt.Printf("| Peak resident memory | %.0f MB |\n", slices.Max(resident)/1e6)
	switch {
	case total.failed+total.unexpected+total.lost > 0:
		return errors.New("requests failed or writes were lost")
	case last > maxGrowth*middle:
		return errors.New("memory was still growing; in a short soak that may be the cache filling, so try a smaller --cache")
	}
	return nil
}

// load runs the clients, and returns samples of the server's resident memory.
func (s *settings) load(ctx context.Context, server *process, clients []*soakClient) (resident []float64, err error) {
	const samples = 60
	if _, err := server.expect(ctx, http.MethodPut, "/"+s.index, nil, `"acknowledged":true`); err != nil {
		return nil, err
	}
	end := time.Now().Add(s.soak)
	group, ctx := errgroup.WithContext(ctx)
	for _, client := range clients {
		group.Go(func() (err error) {
			for err == nil && time.Now().Before(end) {
				err = client.step(ctx)
			}
			return err
		})
	}
	group.Go(func() error {
		for left := samples; left > 0; left-- {
			const metric = "\nprocess_resident_memory_bytes "
			text, err := server.expect(ctx, http.MethodGet, "/metrics", nil, metric)
			if err != nil {
				return err
			}
			var bytes float64
			_, after, _ := strings.Cut(string(text), metric)
			if _, err := fmt.Sscan(after, &bytes); err != nil {
				return err
			}
			resident = append(resident, bytes)
			time.Sleep(time.Until(end) / time.Duration(left))
		}
		return nil
	})
	err = group.Wait()
	return resident, err
}

func median(values []float64) float64 {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}
