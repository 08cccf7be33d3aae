// Package pulsar reads Apache Pulsar topics into an index, a Cassandra table or both.
//
// A message is acknowledged only after its write is durable, or after it has been published to the
// dead-letter topic. Every write carries a version made from the message's publish time and its place in
// the topic, so a message that comes again changes nothing and an older one never overwrites a newer one.
package pulsar

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"sync/atomic"
	"time"

	client "github.com/apache/pulsar-client-go/pulsar"
	"github.com/cenkalti/backoff/v5"
	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/connector/table"
	"github.com/lucandra/lucandra/schema"
)

// drainTimeout is how long Run goes on writing what it has received, once its context has ended.
const drainTimeout = 20 * time.Second

var errDrainTimeout = fmt.Errorf("what had been received could not be written and acknowledged within %v; it will be delivered again", drainTimeout)

// Sink is a subscription with its targets.
type Sink struct {
	options      Options
	logger       *slog.Logger
	clientLog    clientLog
	client       client.Client
	inbox        *inbox
	counters     counters
	spareRecords chan []record
	// table is Options.Table with the columns that it has gained.
	table atomic.Pointer[table.Table]

	// The receiving goroutine's:
	schemas *schemas
	clock   clock
	// That of the one goroutine that writes to a table:
	dropped table.Summary
	// The finishing goroutine's:
	deadLetters deadLetters
	held        heldAcks
}

// Open checks the options and the targets, and subscribes. A new subscription starts at the earliest
// message. The caller keeps the table and the index open until it has closed the Sink.
func Open(ctx context.Context, options Options) (*Sink, error) {
	if err := cmp.Or(options.Check(), options.checkTargets()); err != nil {
		return nil, err
	}
	tlsConfig, err := options.tlsConfig()
	if err != nil {
		return nil, err
	}
	if options.Metrics == nil {
		options.Metrics = prometheus.NewRegistry()
	}
	s := &Sink{options: options, logger: cmp.Or(options.Logger, slog.Default()), held: heldAcks{}, spareRecords: make(chan []record, 4)}
	s.table.Store(options.Table)
	s.inbox = newInbox(&s.options)
	s.clientLog = clientLog{logger: s.logger, inbox: s.inbox, clientLogState: new(clientLogState)}
	s.schemas = newSchemas(&s.options, tlsConfig)

	connected := make(chan struct{})
	go func() {
		defer close(connected)
		err = s.connect()
	}()
	select {
	case <-connected:
	case <-ctx.Done():
		go func() { <-connected; s.Close() }()
		return nil, ctx.Err()
	}
	if err == nil {
		err = s.prepare(ctx)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Sink) prepare(ctx context.Context) error {
	o := &s.options
	if o.Format == Avro {
		if err := s.schemas.check(ctx, o.Topics[0]); err != nil {
			return err
		}
	}
	if err := s.counters.register(o.Metrics); err != nil {
		return err
	}
	return s.declareFields(ctx, o.Table)
}

func (s *Sink) declareFields(ctx context.Context, from *table.Table) error {
	o := &s.options
	if o.Index == nil {
		return nil
	}
	fields := o.Fields
	if from != nil {
		snapshot, err := o.Index.Snapshot(ctx)
		if err != nil {
			return err
		}
		fields = from.Fields(snapshot.Schema(), fields)
	}
	return o.Index.Declare(ctx, fields)
}

// Close ends the connections. It does not wait long for a broker that is away.
func (s *Sink) Close() {
	s.clientLog.running.Store(false)
	s.schemas.http.CloseIdleConnections()
	if s.client == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), longestPause)
	defer cancel()
	_ = await(ctx, func() error { s.client.Close(); return nil })
}

// Run writes messages until ctx ends, then finishes those that it has received and returns nil. It waits
// out any outage, and fails only when a target or the subscription can no longer be used. Call it once.
func (s *Sink) Run(ctx context.Context) error {
	draining, abandon := context.WithCancelCause(context.WithoutCancel(ctx))
	defer abandon(nil)
	defer context.AfterFunc(ctx, func() {
		select {
		case <-time.After(drainTimeout):
			abandon(errDrainTimeout)
		case <-draining.Done():
		}
	})()
	s.clientLog.running.Store(true)
	go s.report(draining, time.Tick(reportEvery))

	// Batches are finished in the order of their arrival. Versions make the order of their writes
	// irrelevant, so an index, which builds a batch on one core, is given two at a time.
	writers := 1
	if s.options.Table == nil {
		writers = 2
	}
	toWrite, toFinish := make(chan *batch), make(chan *batch, writers+1)
	group, work := errgroup.WithContext(draining)
	group.Go(func() error {
		defer close(toWrite)
		defer close(toFinish)
		return s.receive(ctx, work, toWrite, toFinish)
	})
	for range writers {
		group.Go(func() error {
			for b := range toWrite {
				if err := s.write(work, b); err != nil {
					return err
				}
				close(b.written)
			}
			return nil
		})
	}
	group.Go(func() error { return s.finish(work, toFinish) })
	return group.Wait()
}

// finalErrors do not pass by waiting.
var finalErrors = []error{
	table.ErrUnusable, lucandra.ErrClosed, lucandra.ErrNewerFormat, lucandra.ErrCorrupt, schema.ErrTooManyFields, errDenied, fs.ErrPermission,
}

// persist repeats a step until it works or its error is final.
func (s *Sink) persist(ctx context.Context, what string, step func() error) error {
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := step()
		for _, final := range finalErrors {
			if errors.Is(err, final) {
				return struct{}{}, backoff.Permanent(err)
			}
		}
		return struct{}{}, err
	}, backoff.WithBackOff(pauses()), backoff.WithMaxElapsedTime(0), backoff.WithNotify(func(err error, _ time.Duration) {
		s.counters.retries.Add(1)
		s.logger.Warn("cannot "+what+"; trying again", "error", err)
	}))
	if err != nil {
		return fmt.Errorf("%s: %w", what, err)
	}
	return nil
}
