package lucandra

import (
	"log/slog"
	"maps"
	"time"

	"github.com/lucandra/lucandra/analysis"
	"github.com/lucandra/lucandra/codec"
	"github.com/lucandra/lucandra/index"
	"github.com/lucandra/lucandra/schema"
)

// Option configures a DB.
type Option func(*config)

type config struct {
	index.Options
	codecs   *codec.Registry
	password string
}

func configure(options []Option) config {
	c := config{Options: index.Options{Fields: map[string]schema.Type{}, Analyzers: schema.Analyzers{}}}
	for _, option := range options {
		option(&c)
	}
	return c
}

// WithFields declares field types for each index that this DB creates.
func WithFields(fields map[string]schema.Type) Option {
	return func(c *config) { maps.Copy(c.Fields, fields) }
}

// WithAnalyzer makes name a field type. Every program that writes or searches such a field needs it.
func WithAnalyzer(name string, a analysis.Analyzer) Option {
	return func(c *config) { c.Analyzers[name] = a }
}

// WithCacheSize bounds the memory kept for all indexes together. The default is an eighth of the
// machine's or the container's memory.
func WithCacheSize(bytes int64) Option { return func(c *config) { c.CacheSize = bytes } }

// WithCodecs sets the registry that Put and Decode use for Go values.
func WithCodecs(r *codec.Registry) Option { return func(c *config) { c.codecs = r } }

// WithStaleness lets reads miss the writes that other processes made within this long, which saves a
// round trip on most of them. This DB's own writes are always seen.
func WithStaleness(d time.Duration) Option { return func(c *config) { c.Staleness = d } }

// WithGracePeriod sets how long replaced data is kept: the least life of a Snapshot, and the longest
// that a writer can stall. The default is 15 minutes. The shortest among an index's writers counts.
func WithGracePeriod(d time.Duration) Option { return func(c *config) { c.GracePeriod = d } }

// WithManualMerge leaves merging to Index.Merge and to other writers, until an index has a hundred segments.
func WithManualMerge() Option { return func(c *config) { c.ManualMerge = true } }

// WithPassword gives the password for Cassandra, instead of LUCANDRA_PASSWORD or a file.
func WithPassword(password string) Option { return func(c *config) { c.password = password } }

// WithLogger receives warnings of background work that failed, and the driver's messages at debug level.
func WithLogger(logger *slog.Logger) Option { return func(c *config) { c.Logger = logger } }
