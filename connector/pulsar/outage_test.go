package pulsar_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	client "github.com/apache/pulsar-client-go/pulsar"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/connector/pulsar"
	"github.com/lucandra/lucandra/store/memory"
	"github.com/lucandra/lucandra/store/storetest"
)

func TestAnOutageIsWaitedOutEvenWhileDraining(t *testing.T) {
	s := newStream(t, pulsar.String)
	var down atomic.Bool
	db, err := lucandra.New(&storetest.Faulty{Store: memory.New(), Inject: func(context.Context, storetest.Call) (none storetest.Fault) {
		if down.Load() {
			return storetest.Fail
		}
		return none
	}})
	must(t, err)
	defer db.Close()
	s.options.Index = db.Index("test")
	sink, err := pulsar.Open(t.Context(), s.options)
	must(t, err)
	defer sink.Close()

	down.Store(true)
	s.send(client.ProducerOptions{}, "a=1")
	ctx, stop := context.WithCancel(t.Context())
	go func() {
		for ctx.Err() == nil && sink.Stats().Retries < 2 {
			time.Sleep(5 * time.Millisecond)
		}
		if stats := sink.Stats(); stats.Acknowledged != 0 {
			t.Errorf("during the outage: %+v", stats)
		}
		stop()
		down.Store(false)
	}()
	must(t, sink.Run(ctx))
	if stats := sink.Stats(); stats.Acknowledged != 1 || stats.DeadLetters != 0 {
		t.Errorf("after the outage: %+v", stats)
	}
	s.wantDocuments(`a={"key":"a","value":"1"}`)
}

func TestTheAdminAPIIsCheckedAtTheStart(t *testing.T) {
	s := newStream(t, pulsar.Avro)
	other := httptest.NewServer(http.NotFoundHandler())
	defer other.Close()
	s.options.AdminURL = other.URL
	if _, err := pulsar.Open(t.Context(), s.options); err == nil || !strings.Contains(err.Error(), "admin API at "+other.URL) {
		t.Errorf("got %v", err)
	}
}

func TestASchemaThatCannotBeReadMakesADeadLetter(t *testing.T) {
	s := newStream(t, pulsar.Avro)
	var requests atomic.Int64
	admin := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/schema/0") && requests.Add(1) == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		fmt.Fprint(w, `{"partitions":0,"type":"AVRO","data":"{\"type\":\"unheard of\"}"}`)
	}))
	defer admin.Close()
	s.options.AdminURL = admin.URL
	s.send(client.ProducerOptions{Schema: client.NewAvroSchema(`{"type":"record","name":"r","fields":[{"name":"n","type":"int"}]}`, nil)}, "k=\x02")
	if stats := s.run(1); stats.Retries != 1 {
		t.Errorf("got %+v", stats)
	}
	s.wantDeadLetters(map[string]string{"k": "version 0 of the topic's schema cannot be read"})
}
