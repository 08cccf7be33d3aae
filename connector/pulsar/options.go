package pulsar

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	client "github.com/apache/pulsar-client-go/pulsar"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/connector/table"
	"github.com/lucandra/lucandra/schema"
)

// Format is how a message's value is read.
type Format string

// The formats.
const (
	String Format = "string" // the key and the value go to two columns
	JSON   Format = "json"   // an object, with or without a registered schema
	Avro   Format = "avro"   // a record, decoded with the schema that it was written with
)

// ErrBadOptions marks options that contradict each other or lack something.
var ErrBadOptions = errors.New("bad sink options")

// Options configure a Sink. It needs URL, Topics, Subscription, Format, and Table, Index or both.
type Options struct {
	// URL is pulsar://host:port or pulsar+ssl://host:port. Several hosts are separated by commas.
	URL          string
	Topics       []string
	Subscription string
	// SubscriptionType is failover (the default), exclusive, key_shared or shared.
	SubscriptionType string
	Format           Format
	// DeadLetterTopic defaults to TOPIC-SUBSCRIPTION-DLQ, after the first topic.
	DeadLetterTopic string

	Table *table.Table
	Index *lucandra.Index
	// Fields are declared in the index at the start.
	Fields map[string]schema.Type
	// KeyColumn and ValueColumn are the fields of format String. They default to key and value.
	KeyColumn, ValueColumn string
	// IDField names a document's id when there is no Table. By default the id is the field _id or id,
	// else the message's key, else the message's own id.
	IDField string

	// AdminURL is where Avro schemas are read. It defaults to the first host's port 8080, or 8443 with TLS.
	// With a token it has no default.
	AdminURL string
	// Token, or TokenFile, which is read again at each login, is for token login.
	Token, TokenFile string
	// CAFile replaces the system's authorities. CertFile and KeyFile are for login by certificate.
	CAFile, CertFile, KeyFile string

	// Logger takes the rate line and warnings. The default is slog.Default.
	Logger *slog.Logger
	// Metrics takes the metrics of the sink and its client. It may be nil.
	Metrics prometheus.Registerer
}

var subscriptionTypes = map[string]client.SubscriptionType{
	"": client.Failover, "failover": client.Failover, "exclusive": client.Exclusive, "key_shared": client.KeyShared, "shared": client.Shared,
}

func (o *Options) usesTLS() bool { return strings.HasPrefix(o.URL, "pulsar+ssl://") }

// Check refuses, without any I/O, the options that can never work. It does not look at the targets.
func (o *Options) Check() error {
	_, knownType := subscriptionTypes[o.SubscriptionType]
	var problem string
	switch {
	case !o.usesTLS() && !strings.HasPrefix(o.URL, "pulsar://"), strings.Contains(o.URL, "@"):
		problem = "the broker's URL must look like pulsar://host:6650 or pulsar+ssl://host:6651"
	case len(o.Topics) == 0 || slices.Contains(o.Topics, "") || o.Subscription == "":
		problem = "a topic and a subscription are needed"
	case !knownType:
		problem = fmt.Sprintf("the subscription type %q is not failover, exclusive, key_shared or shared", o.SubscriptionType)
	case o.Format != String && o.Format != JSON && o.Format != Avro:
		problem = fmt.Sprintf("the format %q is not string, json or avro", o.Format)
	case o.Format != String && o.KeyColumn+o.ValueColumn != "":
		problem = "key and value columns are for the format string; other formats match fields to columns by name"
	case o.keyColumn() == o.valueColumn():
		problem = "the key and value columns must differ"
	case o.Format == String && o.IDField != "":
		problem = "in the format string the id is the message's key"
	case slices.ContainsFunc(o.Topics, func(topic string) bool { return fullTopic(topic) == fullTopic(o.deadLetterTopic()) }):
		problem = "the dead-letter topic is one of those that the sink reads"
	case o.Token != "" && o.TokenFile != "":
		problem = "there is both a token and a token file"
	case (o.CertFile == "") != (o.KeyFile == ""):
		problem = "a client certificate and its key go together"
	case o.CertFile != "" && o.Token+o.TokenFile != "":
		problem = "log in by a token or by a certificate, not both"
	case !o.usesTLS() && o.CAFile+o.CertFile != "":
		problem = "certificates need a pulsar+ssl:// URL"
	case o.AdminURL != "" && !strings.HasPrefix(o.AdminURL, "https://") && (o.usesTLS() || !strings.HasPrefix(o.AdminURL, "http://")):
		problem = "the admin URL must start with http:// or, always if the broker has TLS, https://"
	case strings.Contains(o.AdminURL, "@"):
		problem = "a password does not belong in the admin URL; log in by a token or a certificate"
	case o.Format == Avro && o.AdminURL == "" && o.Token+o.TokenFile != "":
		problem = "Avro with a token needs the admin URL, so that the token is not sent to whatever has the usual port"
	default:
		return nil
	}
	return fmt.Errorf("%w: %s", ErrBadOptions, problem)
}

func (o *Options) checkTargets() error {
	switch {
	case o.Table == nil && o.Index == nil:
		return fmt.Errorf("%w: a table, an index or both are needed", ErrBadOptions)
	case o.Table == nil:
		return nil
	case o.IDField != "":
		return fmt.Errorf("%w: with a table, the id is its primary key", ErrBadOptions)
	}
	if err := o.Table.CheckWritable(); err != nil || o.Format != String {
		return err
	}
	return cmp.Or(o.Table.CheckFields(o.keyColumn(), o.valueColumn()), o.Table.CheckKey(o.keyColumn(), o.valueColumn()))
}

func (o *Options) keyColumn() string   { return cmp.Or(o.KeyColumn, "key") }
func (o *Options) valueColumn() string { return cmp.Or(o.ValueColumn, "value") }

func (o *Options) deadLetterTopic() string {
	return cmp.Or(o.DeadLetterTopic, o.Topics[0]+"-"+o.Subscription+"-DLQ")
}

// fullTopic spells a topic as persistent://tenant/namespace/name, without a partition's suffix.
func fullTopic(topic string) string {
	if i := strings.LastIndex(topic, "-partition-"); i > 0 && strings.Trim(topic[i+len("-partition-"):], "0123456789") == "" {
		topic = topic[:i]
	}
	switch {
	case strings.Contains(topic, "://"):
		return topic
	case strings.Contains(topic, "/"):
		return "persistent://" + topic
	}
	return "persistent://public/default/" + topic
}
