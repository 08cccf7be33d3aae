package pulsar_test

import (
	"context"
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
