package cql

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"os"

	"github.com/gocql/gocql"
)

// tlsDialer checks each node's certificate against server_name, else the name that the URL gives
// the node, else its address. The driver alone forgets the URL's names after its first connection.
type tlsDialer struct {
	dialer tls.Dialer
	names  map[string]string // by IP address
}

func newTLSDialer(ctx context.Context, l *location) (*tlsDialer, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12, ServerName: l.serverName}
	if l.ca != "" {
		pem, err := os.ReadFile(l.ca)
		if err != nil {
			return nil, fmt.Errorf("read ca: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("read ca: %q holds no PEM certificate", l.ca)
		}
	}
	if l.cert != "" {
		pair, err := tls.LoadX509KeyPair(l.cert, l.key)
		if err != nil {
			return nil, fmt.Errorf("read cert and key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	d := &tlsDialer{tls.Dialer{NetDialer: &net.Dialer{Timeout: l.timeout}, Config: config}, map[string]string{}}
	for _, entry := range l.hosts {
		name, _, _ := net.SplitHostPort(entry)
		addresses, _ := net.DefaultResolver.LookupIP(ctx, "ip", name) // The driver reports unknown names.
		for _, address := range addresses {
			d.names[address.String()] = name
		}
	}
	return d, nil
}

func (d *tlsDialer) DialHost(ctx context.Context, host *gocql.HostInfo) (*gocql.DialedHost, error) {
	dialer, address := d.dialer, host.ConnectAddress().String()
	dialer.Config = dialer.Config.Clone()
	dialer.Config.ServerName = cmp.Or(dialer.Config.ServerName, d.names[address], address)
	conn, err := dialer.DialContext(ctx, "tcp", host.ConnectAddressAndPort())
	if err != nil {
		return nil, err
	}
	return &gocql.DialedHost{Conn: conn, DisableCoalesce: true}, nil
}
