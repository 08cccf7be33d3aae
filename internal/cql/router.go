package cql

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gocql/gocql"
)

const (
	// A node that left a statement unanswered is tried last for this long.
	shunFor = 30 * time.Second
	// Until a session has run this many statements, each goes to its partition's first replica, so
	// that a short process reads no schema metadata.
	statementsBeforeMetadata = 256
	// The driver reports a connection from another goroutine, just after it asks whether we are Ready.
	reportDelay = 20 * time.Millisecond
)

// router chooses the node for a statement: a replica, in the given data centre if there is one,
// and a silent node only as the last resort.
type router struct {
	gocql.HostSelectionPolicy
	fallback gocql.HostSelectionPolicy

	mu    sync.Mutex // orders changes to hosts
	hosts atomic.Pointer[[]*gocql.HostInfo]

	connected     chan struct{}
	markConnected func()
	statements    atomic.Int64
	shunned       sync.Map // from *gocql.HostInfo to the time.Time of its silence
	mapped        sync.Map // the keyspaces whose replicas the policy knows
}

func newRouter(dataCenter string) *router {
	r := &router{fallback: gocql.RoundRobinHostPolicy(), connected: make(chan struct{})}
	if dataCenter != "" {
		r.fallback = gocql.DCAwareRoundRobinPolicy(dataCenter)
	}
	r.HostSelectionPolicy = gocql.TokenAwareHostPolicy(r.fallback)
	r.markConnected = sync.OnceFunc(func() { close(r.connected) })
	r.hosts.Store(new([]*gocql.HostInfo))
	return r
}

// nodes returns the cluster's nodes, up or down. The slice is shared.
func (r *router) nodes() []*gocql.HostInfo { return *r.hosts.Load() }

func (r *router) dataCenters() []string {
	var names []string
	for _, host := range r.nodes() {
		names = append(names, host.DataCenter())
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// AddHosts takes the first view of the cluster, for which the token ring is built only once.
func (r *router) AddHosts(hosts []*gocql.HostInfo) {
	r.replace(nil, hosts...)
	r.HostSelectionPolicy.(interface{ AddHosts([]*gocql.HostInfo) }).AddHosts(hosts)
}

func (r *router) AddHost(host *gocql.HostInfo) {
	r.replace(host, host)
	r.HostSelectionPolicy.AddHost(host)
}

func (r *router) RemoveHost(host *gocql.HostInfo) {
	r.replace(host)
	r.HostSelectionPolicy.RemoveHost(host)
}

func (r *router) replace(old *gocql.HostInfo, added ...*gocql.HostInfo) {
	r.mu.Lock()
	defer r.mu.Unlock()
	hosts := append(slices.DeleteFunc(slices.Clone(r.nodes()), func(host *gocql.HostInfo) bool {
		return old != nil && host.HostID() == old.HostID()
	}), added...)
	r.hosts.Store(&hosts)
	r.mapped.Clear()
}

func (r *router) HostUp(host *gocql.HostInfo) {
	r.HostSelectionPolicy.HostUp(host)
	r.shunned.Delete(host)
	if r.IsLocal(host) {
		r.markConnected()
	}
}

// Ready lets a session start with one node, so that a silent one does not hold it up.
func (r *router) Ready() bool {
	select {
	case <-r.connected:
		return true
	case <-time.After(reportDelay):
		return false
	}
}

// KeyspaceChanged puts off reading a keyspace's replication until a statement needs it.
func (r *router) KeyspaceChanged(event gocql.KeyspaceUpdateEvent) { r.mapped.Delete(event.Keyspace) }

func (r *router) Pick(query gocql.ExecutableQuery) gocql.NextHost {
	if len(r.nodes()) == 1 {
		return r.fallback.Pick(query)
	}
	next := r.HostSelectionPolicy.Pick(query)
	if r.statements.Add(1) > statementsBeforeMetadata {
		r.mapReplicas(query.Keyspace())
	}
	var last []gocql.SelectedHost
	return func() gocql.SelectedHost {
		for host := next(); host != nil; host = next() {
			if since, ok := r.shunned.Load(host.Info()); !ok || time.Since(since.(time.Time)) > shunFor {
				return watchedHost{host, r}
			}
			last = append(last, host)
		}
		next = func() gocql.SelectedHost { return nil } // The driver's iterators must not run past their end.
		if len(last) == 0 {
			return nil
		}
		host := last[0]
		last = last[1:]
		return watchedHost{host, r}
	}
}

func (r *router) mapReplicas(keyspace string) {
	if _, known := r.mapped.Load(keyspace); !known && keyspace != "" {
		r.mapped.Store(keyspace, true)
		go r.HostSelectionPolicy.KeyspaceChanged(gocql.KeyspaceUpdateEvent{Keyspace: keyspace})
	}
}

type watchedHost struct {
	gocql.SelectedHost
	router *router
}

func (h watchedHost) Mark(err error) {
	if isSilence(err) {
		h.router.shunned.Store(h.Info(), time.Now())
	}
}
