package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/spf13/cobra"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/connector/pulsar"
	"github.com/lucandra/lucandra/internal/web"
)

// sinkCache holds the ids and versions that each commit looks up.
const sinkCache = 128 << 20

type sinkFlags struct {
	options pulsar.Options
	table   tableFlags
	fields  fieldFlags
	metrics string
	debug   bool
}

func (a *app) sinkCommand() *cobra.Command {
	var f sinkFlags
	o := &f.options
	cmd := &cobra.Command{
		Use:   "sink --pulsar URL --topic TOPIC --subscription NAME --format FORMAT",
		Short: "Read Pulsar topics into an index, a table or both",
		Long: `Write the messages of Pulsar topics to the index, to the table of --to-table, or to both when that and
--index are given. A message is acknowledged once its write is durable. One that can never be written
goes to a dead-letter topic with the reason. Outages are waited out. SIGTERM or Ctrl-C finishes what
has been received, and stops.

A token comes from LUCANDRA_PULSAR_TOKEN or --token-file.`,
		Example: `  lucandra sink --pulsar pulsar://127.0.0.1:6650 --topic events --subscription search --format json
  lucandra sink --pulsar pulsar://127.0.0.1:6650 --topic orders --subscription shop --format avro \
    --store cassandra://127.0.0.1/lucandra --to-table shop.orders --index orders`,
		Args:              noArguments,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.sink(cmd.Context(), &f, f.table.name == "" || cmd.Flags().Changed("index"))
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.URL, "pulsar", "", "the broker's `URL`: pulsar://host:6650, or pulsar+ssl://host:6651 for TLS")
	flags.StringSliceVar(&o.Topics, "topic", nil, "read this `TOPIC`, which may be partitioned (repeatable)")
	flags.StringVar(&o.Subscription, "subscription", "", "the subscription's `NAME`; a new one starts at the earliest message")
	flags.StringVar((*string)(&o.Format), "format", "", "the messages' `FORMAT`: string, json or avro")
	for _, name := range []string{"pulsar", "topic", "subscription"} {
		cobra.CheckErr(cmd.MarkFlagRequired(name))
	}
	flags.StringVar(&o.SubscriptionType, "subscription-type", "failover", "`TYPE`: failover, exclusive, key_shared or shared")
	flags.StringVar(&o.DeadLetterTopic, "dead-letter-topic", "", "the `TOPIC` for bad messages (default TOPIC-SUBSCRIPTION-DLQ)")
	flags.StringVar(&o.KeyColumn, "key-column", "", "with the format string, the `COLUMN` for the key (default key)")
	flags.StringVar(&o.ValueColumn, "value-column", "", "with the format string, the `COLUMN` for the value (default value)")
	flags.StringVar(&o.IDField, "id", "", "without a table, take each id from this `FIELD` (default _id, id, or the message's key)")
	flags.StringVar(&o.AdminURL, "admin-url", "", "the `URL` of Pulsar's admin API, for Avro schemas (default, without a token, port 8080 or with TLS 8443)")
	flags.StringVar(&o.TokenFile, "token-file", "", "log in with the token in this `FILE`")
	flags.StringVar(&o.CAFile, "tls-ca", "", "trust the authority in this PEM `FILE` in place of the system's")
	flags.StringVar(&o.CertFile, "tls-cert", "", "log in with the certificate in this PEM `FILE`")
	flags.StringVar(&o.KeyFile, "tls-key", "", "the PEM `FILE` with that certificate's key")
	flags.StringVar(&f.metrics, "metrics", "", "serve Prometheus metrics at http://`HOST:PORT`/metrics")
	flags.BoolVar(&f.debug, "debug", false, "log what the Pulsar client does")
	f.table.register(cmd, "to-table", "write to the Cassandra table `KS.TABLE`")
	f.fields.register(cmd)
	complete(cmd, "format", oneOf("string", "json", "avro"))
	complete(cmd, "subscription-type", oneOf("failover", "exclusive", "key_shared", "shared"))
	return cmd
}

func (f *sinkFlags) check(toIndex bool) error {
	o := &f.options
	if o.TokenFile == "" && o.CertFile == "" {
		o.Token = os.Getenv("LUCANDRA_PULSAR_TOKEN")
	}
	if err := o.Check(); err != nil {
		return usageError(err)
	}
	if err := cmp.Or(f.table.check("--to-table"), f.fields.parse()); err != nil {
		return err
	}
	switch o.Fields = f.fields.types; {
	case !toIndex && len(o.Fields) > 0:
		return usagef("field types are for an index; name one with --index")
	case f.table.name != "" && o.IDField != "":
		return usagef("with --to-table the id is the table's primary key; leave out --id")
	}
	return nil
}

func (a *app) sink(ctx context.Context, f *sinkFlags, toIndex bool) (err error) {
	if err := f.check(toIndex); err != nil {
		return err
	}
	o, level := f.options, slog.LevelInfo
	if f.debug {
		level = slog.LevelDebug
	}
	o.Logger = slog.New(slog.NewJSONHandler(a.stderr, &slog.HandlerOptions{Level: level}))
	if f.metrics != "" {
		registry := prometheus.NewRegistry()
		stop, err := serveMetrics(f.metrics, registry, o.Logger)
		if err != nil {
			return err
		}
		defer stop()
		o.Metrics = registry
	}
	if f.table.name != "" {
		if o.Table, err = a.openTable(ctx, &f.table); err != nil {
			return err
		}
		defer o.Table.Close()
	}
	if toIndex {
		var db *lucandra.DB
		if db, err = a.open(ctx, lucandra.WithCacheSize(sinkCache), lucandra.WithLogger(o.Logger)); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, db.Close()) }()
		o.Index = db.Index(a.indexName)
	}
	sink, err := pulsar.Open(ctx, o)
	if err != nil {
		return err
	}
	defer sink.Close()
	about := []any{"topics", o.Topics, "subscription", o.Subscription, "table", f.table.name}
	if toIndex {
		about = append(about, "index", a.indexName, "store", a.storeName())
	}
	o.Logger.Info("subscribed", about...)
	err = sink.Run(ctx)
	stats := sink.Stats()
	o.Logger.Info("stopped", "written", stats.Written, "dead_letters", stats.DeadLetters, "dropped_fields", stats.DroppedFields)
	return err
}

func serveMetrics(address string, registry *prometheus.Registry, log *slog.Logger) (stop func(), err error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another HOST:PORT with --metrics", err)
	}
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	guard := web.Guard{AnyHost: !web.IsLoopback(listener.Addr())}
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		if err := web.Serve(ctx, listener, guard.Wrap(routes)); err != nil {
			log.Error("metrics are no longer served", "error", err)
		}
	}()
	log.Info("serving metrics", "url", "http://"+listener.Addr().String()+"/metrics")
	return stop, nil
}
