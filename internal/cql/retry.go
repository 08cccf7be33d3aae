package cql

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/gocql/gocql"
)

const (
	retries    = 5
	firstPause = 50 * time.Millisecond
)

// Retry runs an idempotent statement, repeats it for a few seconds while its error is transient,
// and explains the last error. It is not for lightweight transactions.
func (s *Session) Retry(ctx context.Context, statement func() error) error {
	err := attempt(ctx, statement)
	if err == nil || !IsTransient(err) {
		return s.Explain(err)
	}
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.Multiplier = firstPause, 2
	_, err = backoff.Retry(ctx, func() (struct{}, error) {
		err := attempt(ctx, statement)
		if err != nil && !IsTransient(err) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxTries(retries), backoff.WithMaxElapsedTime(2*s.location.timeout))
	return s.Explain(err)
}

// Once runs a statement that must not be repeated, and explains its error.
func (s *Session) Once(ctx context.Context, statement func() error) error {
	return s.Explain(attempt(ctx, statement))
}

// attempt keeps a lost connection from passing for the caller's cancellation. The driver prepares
// statements under the connection's own context, and returns that context's error.
func attempt(ctx context.Context, statement func() error) error {
	err := statement()
	if err != nil && errors.Is(err, context.Canceled) && ctx.Err() == nil {
		return gocql.ErrConnectionClosed
	}
	return err
}

// IsTransient reports whether a statement failed through the state of the cluster or the network.
// A write that failed so may have been applied.
func IsTransient(err error) bool {
	switch Code(err) {
	case gocql.ErrCodeUnavailable, gocql.ErrCodeOverloaded, gocql.ErrCodeBootstrapping, gocql.ErrCodeCASWriteUnknown,
		gocql.ErrCodeReadTimeout, gocql.ErrCodeWriteTimeout, gocql.ErrCodeReadFailure, gocql.ErrCodeWriteFailure:
		return true
	}
	return errors.Is(err, gocql.ErrNoConnections) || errors.Is(err, gocql.ErrNoStreams) || isSilence(err)
}

// isSilence reports whether the node that took a statement gave no answer.
func isSilence(err error) bool {
	if err == nil {
		return false
	}
	_, network := errors.AsType[*net.OpError](err)
	return network || errors.Is(err, gocql.ErrTimeoutNoResponse) || errors.Is(err, gocql.ErrConnectionClosed) ||
		errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		// The driver gives these two no type.
		strings.Contains(err.Error(), "unable to read frame body") || strings.Contains(err.Error(), "heartbeat failed")
}

// askAnotherNode is the driver's only retry. A node that has not yet heard of a new table must not
// make that table look absent.
type askAnotherNode struct{}

func (askAnotherNode) Attempt(query gocql.RetryableQuery) bool { return query.Attempts() < 3 }

func (askAnotherNode) GetRetryType(err error) gocql.RetryType {
	if IsMissing(err) {
		return gocql.RetryNextHost
	}
	return gocql.Rethrow
}
