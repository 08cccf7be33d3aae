package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"strings"
	_ "time/tzdata" // Date histograms name time zones, also on a machine that has none installed.

	"github.com/spf13/cobra"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/index"
	"github.com/lucandra/lucandra/internal/server"
	"github.com/lucandra/lucandra/internal/web"
)

const minKeyLength = 16

type serveFlags struct {
	listen                string
	keyFile, readKeyFile  string
	certFile, certKeyFile string
	logLevel              string
	plainHTTP             bool
	cacheMiB, memoryMiB   int64
	options               server.Options
}

func (a *app) serveCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve a search page and an Elasticsearch-compatible HTTP API",
		Long: `Serve a search page and an Elasticsearch-compatible HTTP API for every index in the store.
A server keeps no state, so several can share one store.

Any address but loopback needs a key, and TLS. Keys come from files, or from LUCANDRA_API_KEY
and LUCANDRA_READ_KEY. Logs go to standard error as JSON.`,
		Example: `  lucandra serve
  curl 'localhost:9200/default/_search?q=title:linux&pretty'
  lucandra serve --listen :9200 --api-key-file key.txt --tls-cert cert.pem --tls-key key.pem`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.serve(cmd.Context(), &f) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.listen, "listen", "127.0.0.1:9200", "the `ADDR` to listen on, as HOST:PORT")
	flags.StringVar(&f.keyFile, "api-key-file", "", "the `FILE` of a key that can read and write")
	flags.StringVar(&f.readKeyFile, "read-key-file", "", "the `FILE` of a key that can only read")
	flags.StringVar(&f.certFile, "tls-cert", "", "serve HTTPS with the certificate chain in this PEM `FILE`")
	flags.StringVar(&f.certKeyFile, "tls-key", "", "the PEM `FILE` of the certificate's private key")
	flags.BoolVar(&f.plainHTTP, "plain-http", false, "listen beyond loopback without TLS, as behind a proxy that adds it")
	flags.StringVar(&f.logLevel, "log-level", "info", "debug (every request), info, warn or error (`LEVEL`)")
	flags.DurationVar(&f.options.Timeout, "timeout", server.DefaultTimeout, "the longest `TIME` that a search may take")
	flags.IntVar(&f.options.MaxRequests, "max-requests", server.DefaultMaxRequests, "answer 429 beyond `N` requests in progress")
	flags.Int64Var(&f.memoryMiB, "max-request-memory", server.DefaultMaxMemory>>20, "answer 429 beyond this many `MIB` of bodies and answers in progress")
	flags.Int64Var(&f.cacheMiB, "cache", 0, "keep up to this many `MIB` of the indexes in memory (default an eighth of the memory)")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	cmd.MarkFlagsMutuallyExclusive("tls-cert", "plain-http")
	return cmd
}

func (a *app) serve(ctx context.Context, f *serveFlags) error {
	if err := f.complete(a); err != nil {
		return err
	}
	listener, url, err := f.open()
	if err != nil {
		return err
	}
	defer listener.Close()
	defer limitMemory((f.cacheMiB+f.memoryMiB)<<20 + serveOverhead)()
	log := f.options.Logger
	db, err := a.open(ctx, lucandra.WithCacheSize(f.cacheMiB<<20), lucandra.WithLogger(log))
	if err != nil {
		return err
	}
	slog.SetDefault(log) // for what net/http has to say
	log.Info("serving", "url", url, "store", a.storeName())
	err = errors.Join(web.Serve(ctx, listener, server.New(db, f.options)), db.Close())
	log.Info("stopped")
	return err
}

// serveOverhead is the room that the garbage collector gets beyond the cache and the requests.
const serveOverhead = 384 << 20

// complete checks the flags and fills in the server's options.
func (f *serveFlags) complete(a *app) (err error) {
	const maxMiB = 1 << 30
	var level slog.Level
	f.cacheMiB = cmp.Or(f.cacheMiB, max(index.DefaultCacheSize()>>20, 1))
	switch {
	case level.UnmarshalText([]byte(f.logLevel)) != nil:
		return usagef("--log-level is debug, info, warn or error, not %q", f.logLevel)
	case f.options.Timeout <= 0, f.options.MaxRequests <= 0, min(f.memoryMiB, f.cacheMiB) <= 0, max(f.memoryMiB, f.cacheMiB) > maxMiB:
		return usagef("--timeout, --max-requests, --max-request-memory and --cache must be above 0, and sizes are in MiB")
	}
	o := &f.options
	o.Logger = slog.New(slog.NewJSONHandler(a.stderr, &slog.HandlerOptions{Level: level}))
	o.MaxMemory, o.Version = f.memoryMiB<<20, buildVersion()
	if o.APIKey, err = readKey(f.keyFile, "LUCANDRA_API_KEY"); err != nil {
		return err
	}
	if o.ReadKey, err = readKey(f.readKeyFile, "LUCANDRA_READ_KEY"); err != nil {
		return err
	}
	if o.ReadKey != "" && o.ReadKey == o.APIKey {
		return usagef("the read-only key is the same as the key that writes; give each its own")
	}
	return nil
}

// readKey takes no key from the command line, which other users of the machine can see.
func readKey(file, variable string) (string, error) {
	key, place := os.Getenv(variable), variable
	if file != "" {
		text, err := os.ReadFile(file)
		if err != nil {
			return "", fmt.Errorf("reading a key: %w", err)
		}
		key, place = string(text), file
	} else if key == "" {
		return "", nil
	}
	key = strings.TrimSpace(key)
	if len(key) < minKeyLength || strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", usagef(`the key in %s needs at least %d ASCII characters and no spaces; "openssl rand -hex 24" makes one`, place, minKeyLength)
	}
	return key, nil
}

// checkExposure refuses an address where another machine could connect without a key, or read one on its way.
func (f *serveFlags) checkExposure(address *net.TCPAddr) error {
	switch {
	case web.IsLoopback(address):
	case f.options.APIKey == "" && f.options.ReadKey == "":
		return usagef("other machines can reach %q, so it needs a key; set LUCANDRA_API_KEY or pass --api-key-file", f.listen)
	case f.certFile == "" && !f.plainHTTP:
		return usagef("keys and documents would reach %q unencrypted; pass --tls-cert and --tls-key, or --plain-http behind a TLS proxy", f.listen)
	}
	return nil
}

func (f *serveFlags) open() (listener net.Listener, url string, err error) {
	address, err := net.ResolveTCPAddr("tcp", f.listen)
	if err != nil {
		return nil, "", usagef("--listen takes HOST:PORT: %w", err)
	}
	if err := f.checkExposure(address); err != nil {
		return nil, "", err
	}
	var config *tls.Config
	if f.certFile != "" {
		certificate, err := tls.LoadX509KeyPair(f.certFile, f.certKeyFile)
		if err != nil {
			return nil, "", fmt.Errorf("reading --tls-cert and --tls-key: %w", err)
		}
		config = &tls.Config{Certificates: []tls.Certificate{certificate}}
	}
	if listener, err = web.Listen(address.String()); err != nil {
		return nil, "", err
	}
	if config != nil {
		return tls.NewListener(listener, config), "https://" + listener.Addr().String(), nil
	}
	return listener, "http://" + listener.Addr().String(), nil
}
