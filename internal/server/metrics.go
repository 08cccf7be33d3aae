package server

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"github.com/VictoriaMetrics/metrics"
	"github.com/puzpuzpuz/xsync/v4"

	"github.com/lucandra/lucandra/search"
)

var secondsBuckets = []float64{0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30}

// meters are a server's metrics. No label holds users' text, so their number is bounded.
type meters struct {
	set      *metrics.Set
	outcomes *xsync.Map[outcome, outcomeMeters]

	written, rows, bytes, roundTrips, cacheHits *metrics.Counter
}

type outcome struct {
	route  *route
	status int
}

type outcomeMeters struct {
	count   *metrics.Counter
	seconds *metrics.PrometheusHistogram
}

func newMeters(s *server) *meters {
	set := metrics.NewSet()
	set.NewGauge("lucandra_http_requests_in_progress", func() float64 { return float64(s.requests.Load()) })
	set.NewGauge("lucandra_http_reserved_bytes", func() float64 { return float64(s.memory.Load()) })
	return &meters{
		set:        set,
		outcomes:   xsync.NewMap[outcome, outcomeMeters](),
		written:    set.NewCounter("lucandra_documents_written_total"),
		rows:       set.NewCounter("lucandra_search_rows_read_total"),
		bytes:      set.NewCounter("lucandra_search_bytes_read_total"),
		roundTrips: set.NewCounter("lucandra_search_round_trips_total"),
		cacheHits:  set.NewCounter("lucandra_search_cache_hits_total"),
	}
}

func (m *meters) observe(c *call) {
	meters, _ := m.outcomes.LoadOrCompute(outcome{c.route, c.status}, func() (outcomeMeters, bool) {
		endpoint := c.route.label()
		return outcomeMeters{
			m.set.GetOrCreateCounter(fmt.Sprintf(`lucandra_http_requests_total{endpoint=%q,status="%d"}`, endpoint, c.status)),
			m.set.GetOrCreatePrometheusHistogramExt(fmt.Sprintf(`lucandra_http_request_seconds{endpoint=%q}`, endpoint), secondsBuckets),
		}, false
	})
	meters.count.Inc()
	meters.seconds.Update(time.Since(c.started).Seconds())
}

func (m *meters) addCost(cost search.Cost) {
	m.rows.Add(cost.Rows)
	m.bytes.Add(cost.Bytes)
	m.roundTrips.Add(cost.RoundTrips)
	m.cacheHits.Add(cost.CacheHits)
}

func (c *call) writeMetrics(context.Context) error {
	text := bytes.NewBuffer(c.out.Bytes)
	c.metrics.set.WritePrometheus(text)
	metrics.WriteProcessMetrics(text)
	c.out.Bytes, c.contentType = text.Bytes(), []string{"text/plain; version=0.0.4; charset=utf-8"}
	return nil
}
