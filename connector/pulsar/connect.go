package pulsar

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	client "github.com/apache/pulsar-client-go/pulsar"
	clientbackoff "github.com/apache/pulsar-client-go/pulsar/backoff"
	clientlog "github.com/apache/pulsar-client-go/pulsar/log"
	"github.com/cenkalti/backoff/v5"
)

const (
	operationTimeout = 10 * time.Second
	firstPause       = 100 * time.Millisecond
	longestPause     = 3 * time.Second
)

// tlsConfig always verifies the server and its name, which the client by default does not.
func (o *Options) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if o.CAFile != "" {
		pem, err := os.ReadFile(o.CAFile)
		if err != nil {
			return nil, fmt.Errorf("read the authority's certificate: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("%s holds no PEM certificate", o.CAFile)
		}
	}
	if o.CertFile != "" {
		pair, err := tls.LoadX509KeyPair(o.CertFile, o.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("read the client certificate %s and its key: %w", o.CertFile, err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

func (o *Options) token() (string, error) {
	if o.TokenFile == "" {
		return o.Token, nil
	}
	content, err := os.ReadFile(o.TokenFile)
	token := strings.TrimSpace(string(content))
	if err != nil {
		return "", fmt.Errorf("read the token: %w", err)
	} else if token == "" {
		return "", fmt.Errorf("the token file %s is empty", o.TokenFile)
	}
	return token, nil
}

func (s *Sink) connect() (err error) {
	o := &s.options
	token, err := o.token()
	if err != nil {
		return err
	}
	settings := client.ClientOptions{
		URL: o.URL, ConnectionTimeout: operationTimeout, OperationTimeout: operationTimeout, KeepAliveInterval: operationTimeout,
		TLSTrustCertsFilePath: o.CAFile, TLSValidateHostname: true, TLSMinVersion: tls.VersionTLS12,
		Logger: clientlog.NewLoggerWithSlog(slog.New(s.clientLog)), MetricsRegisterer: o.Metrics,
	}
	if token != "" {
		settings.Authentication = client.NewAuthenticationTokenFromSupplier(o.token)
	} else if o.CertFile != "" {
		settings.Authentication = client.NewAuthenticationTLS(o.CertFile, o.KeyFile)
	}
	if s.client, err = client.NewClient(settings); err != nil {
		return fmt.Errorf("connect to Pulsar at %s: %w", o.URL, err)
	}
	// The subscription comes last, so that a sink that cannot start receives nothing.
	s.deadLetters = deadLetters{client: s.client, topic: o.deadLetterTopic(), subscription: o.Subscription}
	if err := s.deadLetters.retain(); err != nil {
		return s.explainStart("the dead-letter topic "+s.deadLetters.topic, err)
	}
	_, err = s.client.Subscribe(client.ConsumerOptions{
		Topics: slices.Clone(o.Topics), SubscriptionName: o.Subscription, Type: subscriptionTypes[o.SubscriptionType],
		SubscriptionInitialPosition: client.SubscriptionPositionEarliest, AckWithResponse: true,
		MessageChannel: s.inbox.messages, Interceptors: client.ConsumerInterceptors{s.inbox},
		BackOffPolicyFunc: func() clientbackoff.Policy { return reconnection{pauses()} },
	})
	return s.explainStart(strings.Join(o.Topics, ", "), err)
}

func (s *Sink) explainStart(topic string, err error) error {
	if err == nil {
		return nil
	}
	if cause := s.clientLog.cause.Load(); cause != nil && errors.Is(err, context.DeadlineExceeded) {
		err = errors.New(strings.Join(strings.Fields(*cause), " "))
	}
	return fmt.Errorf("cannot use Pulsar at %s: %w; check the URL, the login, any certificates, and the right to read %s", s.options.URL, err, topic)
}

func pauses() *backoff.ExponentialBackOff {
	p := backoff.NewExponentialBackOff()
	p.InitialInterval, p.MaxInterval = firstPause, longestPause
	return p
}

// reconnection replaces the client's own pauses, which grow to a minute.
type reconnection struct{ *backoff.ExponentialBackOff }

func (r reconnection) Next() time.Duration     { return r.NextBackOff() }
func (reconnection) IsMaxBackoffReached() bool { return false }

// clientLog keeps the client's latest complaint, since its errors often say only "connection error".
// Its messages are passed on at debug level, except for one warning at a time while the sink runs.
type clientLog struct {
	logger *slog.Logger
	attrs  []slog.Attr
	inbox  *inbox
	*clientLogState
}

type clientLogState struct {
	cause    atomic.Pointer[string]
	running  atomic.Bool
	warnedAt atomic.Int64
}

func (l clientLog) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn || l.logger.Enabled(ctx, slog.LevelDebug)
}

func (l clientLog) WithGroup(string) slog.Handler { return l }

func (l clientLog) WithAttrs(attrs []slog.Attr) slog.Handler {
	l.attrs = append(l.attrs[:len(l.attrs):len(l.attrs)], attrs...)
	return l
}

func (l clientLog) Handle(ctx context.Context, record slog.Record) error {
	level := slog.LevelDebug
	if record.Level >= slog.LevelWarn {
		l.inbox.overhear(record.Message, l.attrs)
		for _, attr := range l.attrs {
			if attr.Key == "error" {
				l.cause.Store(new(attr.Value.String()))
			}
		}
		if _, refusal, ok := strings.Cut(record.Message, "Failed to establish connection with broker: "); ok {
			l.cause.Store(&refusal)
		}
		if now := time.Now().Unix(); l.running.Load() && now-l.warnedAt.Load() >= int64(reportEvery.Seconds()) {
			l.warnedAt.Store(now)
			level = slog.LevelWarn
		}
	}
	l.logger.LogAttrs(ctx, level, "Pulsar client: "+record.Message, l.attrs...)
	return nil
}

// await runs a call of the client, which takes no context, and stops waiting for it when ctx ends.
func await(ctx context.Context, call func() error) error {
	done := make(chan error, 1)
	go func() { done <- call() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
