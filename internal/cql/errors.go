package cql

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"strings"
	"sync"

	"github.com/gocql/gocql"
)

// connectFailure keeps the most telling error of a session's connections; the driver flattens them to text.
type connectFailure struct {
	mu  sync.Mutex
	err error
}

func (f *connectFailure) ObserveConnect(attempt gocql.ObservedConnect) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if attempt.Err != nil && (f.err == nil || isDialError(f.err)) {
		f.err = attempt.Err
	}
}

func (f *connectFailure) get() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.err
}

func isDialError(err error) bool {
	failure, ok := errors.AsType[*net.OpError](err)
	return ok && failure.Op == "dial"
}

func (s *Session) explainConnect(err error) error {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	advice := "check that this is its CQL port, and add ?tls=true if it requires TLS"
	switch text := err.Error(); {
	case Code(err) == gocql.ErrCodeCredentials:
		advice = "check the user and LUCANDRA_PASSWORD or password_file"
	case strings.HasPrefix(text, "authentication required"):
		advice = "put user@ before the host and set LUCANDRA_PASSWORD"
	case strings.HasPrefix(text, "unexpected authenticator"):
		advice = "add ?authenticator=CLASS if it should be sent the password"
	case untrusted:
		advice = "name its authority with ?ca=FILE, or the name in its certificate with ?server_name=NAME"
	case isDialError(err), strings.Contains(text, "failed to resolve"):
		advice = "check the address and that the cluster is running"
	case s.location.tls:
		advice = "check that it speaks TLS on this port, and whether it wants a client cert and key"
	}
	return fmt.Errorf("cannot connect to Cassandra at %s: %w; %s", s.address(), oneLine{err}, advice)
}

// Explain turns a statement's error into one line that says what to do next. It keeps nil.
func (s *Session) Explain(err error) error {
	if unavailable, ok := errors.AsType[*gocql.RequestErrUnavailable](err); ok {
		return fmt.Errorf("too few Cassandra replicas are up (%d of the %d needed): %w; start the missing nodes and try again",
			unavailable.Alive, unavailable.Required, oneLine{err})
	}
	switch {
	case err == nil:
		return nil
	case Code(err) == gocql.ErrCodeUnauthorized:
		return fmt.Errorf("%w; grant that permission to the user", denied{oneLine{err}})
	case IsTransient(err):
		return fmt.Errorf("the Cassandra cluster at %s is unreachable or overloaded: %w; check its nodes and try again", s.address(), oneLine{err})
	}
	return oneLine{err}
}

// IsMissing reports whether a statement was refused, unexecuted, because its keyspace or table does not exist.
func IsMissing(err error) bool {
	refusal, ok := errors.AsType[gocql.RequestError](err)
	if !ok || refusal.Code() != gocql.ErrCodeInvalid {
		return false
	}
	text := refusal.Message()
	return strings.Contains(text, "not exist") || strings.Contains(text, "doesn't exist") || strings.Contains(text, "unconfigured table")
}

// Code returns the server's error code, or -1 if the error is not the server's.
func Code(err error) int {
	if refusal, ok := errors.AsType[gocql.RequestError](err); ok {
		return refusal.Code()
	}
	return -1
}

// denied is a statement that was refused, unexecuted, for want of a permission.
type denied struct{ oneLine }

func (denied) Is(target error) bool { return target == fs.ErrPermission }

type oneLine struct{ error }

func (e oneLine) Error() string {
	return strings.Join(strings.Fields(strings.ReplaceAll(e.error.Error(), "gocql: ", "")), " ")
}

func (e oneLine) Unwrap() error { return e.error }
