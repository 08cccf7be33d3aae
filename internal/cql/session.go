// Package cql connects to Cassandra from a URL, with the driver settings that Lucandra relies on.
package cql

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gocql/gocql"
)

// Options are the settings that a URL does not carry.
type Options struct {
	// Password is used before the URL's password_file and $LUCANDRA_PASSWORD.
	Password string
	// Logger takes the driver's messages, at debug level. It may be nil.
	Logger *slog.Logger
	// Bulk suits many small concurrent statements: they share writes, and a lone one waits for company.
	Bulk bool
}

// Session is a connection to a cluster. It uses no keyspace, so statements name theirs. They run at
// the URL's quorum, and the driver repeats none that may have been executed: see Retry.
type Session struct {
	*gocql.Session
	// Keyspace is the URL's keyspace, which may be empty or not exist.
	Keyspace string
	// AnyReplica is the level at which the nearest replica answers alone.
	AnyReplica gocql.Consistency

	location *location
	config   gocql.ClusterConfig
	router   *router
}

// Connect opens a session on cassandra://[user@]host[:port][,host...][/keyspace][?options].
// It creates nothing, and its errors are one line that never holds the password.
func Connect(ctx context.Context, url string, options Options) (*Session, error) {
	l, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	s := &Session{Keyspace: l.keyspace, AnyReplica: gocql.One, location: l, router: newRouter(l.dataCenter)}
	if err := s.configure(ctx, options); err != nil {
		return nil, err
	}
	config := s.config
	config.PoolConfig.HostSelectionPolicy = s.router
	if s.Session, err = s.open(ctx, config); err != nil {
		return nil, err
	}
	if known := s.router.dataCenters(); l.dataCenter != "" && !slices.Contains(known, l.dataCenter) {
		s.Close()
		return nil, fmt.Errorf("the cluster at %s has no data centre %q; set dc to one of %q", s.address(), l.dataCenter, known)
	}
	return s, nil
}

func (s *Session) configure(ctx context.Context, options Options) (err error) {
	l := s.location
	c := gocql.NewCluster(l.hosts...)
	_, port, _ := net.SplitHostPort(l.hosts[0])
	c.Port, _ = strconv.Atoi(port) // For nodes that do not advertise theirs.
	c.ProtoVersion = 4
	c.NumConns = 1
	if !options.Bulk {
		c.WriteCoalesceWaitTime = 0
	}
	c.Timeout, c.ConnectTimeout, c.MaxWaitSchemaAgreement = l.timeout, l.timeout, l.timeout
	c.Consistency, c.SerialConsistency = gocql.Quorum, gocql.Serial
	if l.localQuorum {
		c.Consistency, c.SerialConsistency, s.AnyReplica = gocql.LocalQuorum, gocql.LocalSerial, gocql.LocalOne
	}
	c.RetryPolicy = askAnotherNode{}
	// Gossip's word on a node comes late, and the driver then waits ten seconds more to use it again.
	// Our own connections say sooner which nodes work.
	c.Events.DisableNodeStatusEvents = true
	c.ReconnectInterval = time.Second
	c.ReconnectionPolicy = &gocql.ConstantReconnectionPolicy{MaxRetries: 1}
	c.Logger = slog.NewLogLogger(cmp.Or(options.Logger, slog.New(slog.DiscardHandler)).Handler(), slog.LevelDebug)
	if l.user != "" {
		if c.Authenticator, err = l.login(options.Password); err != nil {
			return err
		}
	}
	if l.tls {
		if c.HostDialer, err = newTLSDialer(ctx, l); err != nil {
			return err
		}
	}
	s.config = *c
	return nil
}

func (l *location) login(password string) (gocql.Authenticator, error) {
	if password == "" && l.passwordFile != "" {
		content, err := os.ReadFile(l.passwordFile)
		if err != nil {
			return nil, fmt.Errorf("read password_file: %w", err)
		}
		password = strings.TrimRight(string(content), "\r\n")
	} else if password == "" {
		password = os.Getenv("LUCANDRA_PASSWORD")
	}
	if password == "" {
		return nil, fmt.Errorf("no password for Cassandra user %q; set LUCANDRA_PASSWORD or add ?password_file=PATH", l.user)
	}
	login := gocql.PasswordAuthenticator{Username: l.user, Password: password}
	if l.authenticator != "" {
		login.AllowedAuthenticators = []string{l.authenticator}
	}
	return login, nil
}

// open starts a driver session. The driver takes no context, so a cancelled attempt ends by itself.
func (s *Session) open(ctx context.Context, config gocql.ClusterConfig) (*gocql.Session, error) {
	var (
		session *gocql.Session
		err     error
		cause   connectFailure
		done    = make(chan struct{})
	)
	config.ConnectObserver = &cause
	go func() {
		defer close(done)
		session, err = gocql.NewSession(config)
	}()
	select {
	case <-done:
		if err != nil {
			return nil, s.explainConnect(cmp.Or(cause.get(), err))
		}
		return session, nil
	case <-ctx.Done():
		go func() {
			if <-done; err == nil {
				session.Close()
			}
		}()
		return nil, fmt.Errorf("connect to Cassandra at %s: %w", s.address(), ctx.Err())
	}
}

// Close ends the session. It does not wait for a driver that is stuck reconnecting to a silent node.
func (s *Session) Close() {
	done := make(chan struct{})
	go func() {
		defer close(done)
		s.Session.Close()
	}()
	select {
	case <-done:
	case <-time.After(time.Second):
	}
}

func (s *Session) address() string { return strings.Join(s.location.hosts, ",") }

// Quote returns a keyspace, table or column name as a CQL identifier, spelled exactly so.
func Quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func quoteText(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
