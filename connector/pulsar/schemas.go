package pulsar

import (
	"context"
	"crypto/tls"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	client "github.com/apache/pulsar-client-go/pulsar"
	"github.com/hamba/avro/v2"

	"github.com/lucandra/lucandra/internal/avrojson"
)

const (
	maxSchemaSize = 16 << 20
	maxSchemas    = 1000
)

var (
	errDenied   = errors.New("the broker denies access to")
	errNotFound = errors.New("404 Not Found")
)

// schemas reads writers' schemas from the admin API. The client's own lookup is not used: it ends the
// process on a schema that it cannot parse.
type schemas struct {
	options *Options
	base    string
	http    *http.Client
	known   map[schemaKey]writerSchema
}

type schemaKey struct {
	topic   string
	version int64
}

// writerSchema is a schema, or the reason why messages with its version can never be decoded.
type writerSchema struct {
	avro.Schema
	unusable error
}

func (w writerSchema) toJSON(data []byte) ([]byte, error) {
	if w.unusable != nil {
		return nil, w.unusable
	}
	source, rest, err := avrojson.Append(make([]byte, 0, 2*len(data)+64), w.Schema, data)
	if err == nil && len(rest) > 0 {
		err = fmt.Errorf("%d bytes follow the record", len(rest))
	}
	if err != nil {
		return nil, fmt.Errorf("not valid Avro for its schema: %w", err)
	}
	return source, nil
}

func newSchemas(o *Options, config *tls.Config) *schemas {
	s := &schemas{options: o, base: strings.TrimRight(o.AdminURL, "/"), known: map[schemaKey]writerSchema{}}
	if s.base == "" {
		_, hosts, _ := strings.Cut(o.URL, "://")
		first, _, _ := strings.Cut(strings.TrimRight(hosts, "/"), ",")
		host := (&url.URL{Host: first}).Hostname()
		if s.base = "http://" + net.JoinHostPort(host, "8080"); o.usesTLS() {
			s.base = "https://" + net.JoinHostPort(host, "8443")
		}
	}
	s.http = &http.Client{Timeout: operationTimeout, Transport: &http.Transport{TLSClientConfig: config}, CheckRedirect: followToOwner}
	return s
}

// followToOwner keeps the login when a broker redirects to the one that owns the topic.
func followToOwner(next *http.Request, earlier []*http.Request) error {
	if len(earlier) > 5 || next.URL.Scheme != earlier[0].URL.Scheme {
		return errors.New("redirected too often, or to another scheme")
	}
	next.Header = earlier[0].Header.Clone()
	return nil
}

// topicPath returns a topic's domain, and its tenant, namespace and name as the path of a URL.
func topicPath(topic string) (domain, path string) {
	domain, rest, _ := strings.Cut(fullTopic(topic), "://")
	for _, part := range strings.SplitN(rest, "/", 3) {
		path += "/" + url.PathEscape(part)
	}
	return url.PathEscape(domain), path
}

func (s *schemas) get(ctx context.Context, path string, answer any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.base+"/admin/v2/"+path, nil)
	if err != nil {
		return err
	}
	if token, err := s.options.token(); err != nil {
		return err
	} else if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := s.http.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
		return json.NewDecoder(io.LimitReader(response.Body, maxSchemaSize)).Decode(answer)
	case http.StatusUnauthorized, http.StatusForbidden:
		return fmt.Errorf("%w %s: %s", errDenied, request.URL.Path, response.Status)
	case http.StatusNotFound:
		return errNotFound
	}
	return fmt.Errorf("%s: %s", request.URL.Path, response.Status)
}

// check makes sure that the admin API is there, so that "not found" later means the schema.
func (s *schemas) check(ctx context.Context, topic string) error {
	var answer struct{ Partitions *int }
	domain, path := topicPath(topic)
	err := s.get(ctx, domain+path+"/partitions", &answer)
	if err == nil && answer.Partitions == nil {
		err = errors.New("that is another service")
	}
	if err != nil {
		return fmt.Errorf("cannot read Avro schemas from Pulsar's admin API at %s: %w; give its right URL", s.base, err)
	}
	return nil
}

func (s *schemas) fetch(ctx context.Context, key schemaKey) (writerSchema, error) {
	unusable := func(format string, args ...any) (writerSchema, error) {
		return writerSchema{unusable: fmt.Errorf("version %d of the topic's schema %s", key.version, fmt.Sprintf(format, args...))}, nil
	}
	var answer struct{ Type, Data string }
	_, path := topicPath(key.topic)
	switch err := s.get(ctx, fmt.Sprintf("schemas%s/schema/%d", path, key.version), &answer); {
	case errors.Is(err, errNotFound):
		// A broker that is starting, or a proxy without one, answers so to everything.
		if err := s.check(ctx, key.topic); err != nil {
			return writerSchema{}, err
		}
		return unusable("does not exist")
	case err != nil:
		return writerSchema{}, err
	case answer.Type != "AVRO":
		return unusable("is %s, not AVRO", answer.Type)
	}
	parsed, err := avrojson.ParseSchema([]byte(answer.Data))
	if err != nil {
		return unusable("cannot be read: %v", err)
	}
	return writerSchema{Schema: parsed}, nil
}

func (s *Sink) writerSchema(ctx context.Context, message client.Message) (writerSchema, error) {
	if len(message.SchemaVersion()) != 8 {
		return writerSchema{unusable: errors.New("the message has no schema version; produce it with an Avro schema")}, nil
	}
	key := schemaKey{message.Topic(), int64(binary.BigEndian.Uint64(message.SchemaVersion()))}
	writer, ok := s.schemas.known[key]
	if ok {
		return writer, nil
	}
	err := s.persist(ctx, "read a schema", func() (err error) {
		writer, err = s.schemas.fetch(ctx, key)
		return err
	})
	if len(s.schemas.known) >= maxSchemas {
		clear(s.schemas.known)
	}
	if err == nil {
		s.schemas.known[key] = writer
	}
	return writer, err
}
