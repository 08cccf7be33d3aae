package pulsar_test

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	client "github.com/apache/pulsar-client-go/pulsar"
	"github.com/apache/pulsar-client-go/pulsar/crypto"
	"github.com/apache/pulsar-client-go/pulsar/log"

	"github.com/lucandra/lucandra/connector/pulsar"
)

// admin asks the broker's admin API about a topic, and decodes the answer if there is a place for it.
func (s *stream) admin(method, path string, answer any) {
	s.Helper()
	url := cmp.Or(s.options.AdminURL, "http://127.0.0.1:8080") + "/admin/v2/persistent/public/default/" + path
	request, err := http.NewRequestWithContext(s.Context(), method, url, nil)
	must(s, err)
	response, err := http.DefaultClient.Do(request)
	must(s, err)
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		s.Fatalf("%s %s: %s", method, path, response.Status)
	}
	if answer != nil {
		must(s, json.NewDecoder(response.Body).Decode(answer))
	}
}

// wantFailure opens a sink, causes a fault, and wants Run to end with it.
func (s *stream) wantFailure(cause func(), want string) {
	s.Helper()
	sink, err := pulsar.Open(s.Context(), s.options)
	must(s, err)
	defer sink.Close()
	cause()
	ctx, stop := context.WithTimeout(s.Context(), time.Minute)
	defer stop()
	if err := sink.Run(ctx); err == nil || !strings.Contains(err.Error(), want) {
		s.Errorf("got %v, want %q", err, want)
	}
}

func (s *stream) wantBacklog(want int) {
	s.Helper()
	var stats struct {
		Subscriptions map[string]struct{ MsgBacklog int }
	}
	if s.admin(http.MethodGet, s.topic+"/stats?getPreciseBacklog=true", &stats); stats.Subscriptions["sink"].MsgBacklog != want {
		s.Errorf("got %+v, want a backlog of %d", stats, want)
	}
}

func TestChunksAreAcknowledgedAmongSeveralTopics(t *testing.T) {
	s := newStream(t, pulsar.JSON)
	s.options.Topics = append(s.options.Topics, s.topic+"-other")
	long := `{"text":"` + strings.Repeat("x", 1000) + `"}`
	s.send(client.ProducerOptions{DisableBatching: true, EnableChunking: true, ChunkMaxMessageSize: 300}, "k="+long)
	s.run(1)
	s.wantDocuments("k=" + long)
	s.wantBacklog(0)
	if s.options.Topics[0] != s.topic {
		t.Errorf("the caller's topics have become %q", s.options.Topics)
	}
}

func TestTheEndOfOneTopicAmongSeveralStopsTheSink(t *testing.T) {
	s := newStream(t, pulsar.JSON)
	s.options.Topics, s.options.SubscriptionType = append(s.options.Topics, s.topic+"-other"), "exclusive"
	s.wantFailure(func() { s.takeOver(s.topic) }, "has ended")
}

// takeOver makes the broker drop the sink's exclusive subscription to a topic, and takes it first.
func (s *stream) takeOver(topic string) {
	s.Helper()
	rival, err := client.NewClient(client.ClientOptions{URL: s.options.URL, Logger: log.DefaultNopLogger()})
	must(s, err)
	s.Cleanup(rival.Close)
	var wins sync.WaitGroup
	var won atomic.Bool
	ctx, stop := context.WithTimeout(s.Context(), time.Minute)
	defer stop()
	wins.Go(func() {
		for ctx.Err() == nil && !won.Load() {
			_, err := rival.Subscribe(client.ConsumerOptions{Topic: topic, SubscriptionName: "sink"})
			won.Store(err == nil)
		}
	})
	for ctx.Err() == nil && !won.Load() {
		s.admin(http.MethodPut, topic+"/unload", nil)
		time.Sleep(500 * time.Millisecond)
	}
	wins.Wait()
}

func TestAMessageThatTheClientDiscardsIsADeadLetter(t *testing.T) {
	s := newStream(t, pulsar.String)
	s.send(client.ProducerOptions{DisableBatching: true}, "lost=", "kept=v")
	s.send(client.ProducerOptions{}, "batched=")
	s.run(3)
	s.wantDocuments(`kept={"key":"kept","value":"v"}`, `batched={"key":"batched","value":""}`)
	about := s.wantDeadLetters(map[string]string{"": "as empty or damaged"})[0].Properties()
	if !strings.HasSuffix(about[pulsar.TopicProperty], s.topic) || !strings.Contains(about[pulsar.MessageIDProperty], ":0:") {
		t.Errorf("got %v", about)
	}
}

func TestAnEncryptedMessageStopsTheSinkAndIsKept(t *testing.T) {
	s := newStream(t, pulsar.JSON)
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	public, err := x509.MarshalPKIXPublicKey(&key.PublicKey)
	must(t, err)
	file := filepath.Join(t.TempDir(), "public.pem")
	must(t, os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: public}), 0o600))
	encryption := &client.ProducerEncryptionInfo{KeyReader: crypto.NewFileKeyReader(file, ""), Keys: []string{"k"}}
	s.wantFailure(func() { s.send(client.ProducerOptions{Encryption: encryption}, "k={}") }, "encrypted")
	s.wantBacklog(1)
}

func TestAvroSchemasAsJavaWritesThem(t *testing.T) {
	s := newStream(t, pulsar.Avro)
	registered := client.NewBytesSchema(nil)
	registered.Type, registered.Schema = client.AVRO, `{"type":"record","name":"Order","namespace":"shop.Outer$","fields":[
		{"name":"größe","type":"string","default":null},{"name":"n","type":["null","int"],"default":5}]}`
	s.send(client.ProducerOptions{Schema: registered}, "k=\x02L\x02\x0e")
	s.run(1)
	s.wantDocuments(`k={"größe":"L","n":7}`)
}
