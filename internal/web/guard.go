package web

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strings"
)

// Guard keeps the other sites in a user's browser away from a local server. The zero value suits a
// server that listens on loopback.
type Guard struct {
	// AnyHost accepts every Host header, for a server that authenticates its requests. Otherwise
	// the host has to be localhost or a loopback address, which defeats DNS rebinding.
	AnyHost bool
	// Refuse writes a 403 answer. If it is nil, the message is sent as plain text.
	Refuse func(w http.ResponseWriter, r *http.Request, message string)
}

// Wrap refuses foreign Host headers and cross-site writes, and passes other requests to next.
func (g Guard) Wrap(next http.Handler) http.Handler {
	origins := http.NewCrossOriginProtection()
	noSniff := []string{"nosniff"}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header()["X-Content-Type-Options"] = noSniff
		switch {
		case !g.AnyHost && !isLocalHost(r.Host):
			g.refuse(w, r, fmt.Sprintf("this server does not answer to the host %.100q; use localhost or 127.0.0.1", r.Host))
		case origins.Check(r) != nil:
			g.refuse(w, r, "a page on another site may not write to this server")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func (g Guard) refuse(w http.ResponseWriter, r *http.Request, message string) {
	if g.Refuse != nil {
		g.Refuse(w, r, message)
		return
	}
	http.Error(w, message, http.StatusForbidden)
}

func isLocalHost(hostPort string) bool {
	host, _, err := net.SplitHostPort(hostPort)
	if err != nil {
		host = strings.Trim(hostPort, "[]")
	}
	if strings.EqualFold(host, "localhost") {
		return true
	}
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback()
}
