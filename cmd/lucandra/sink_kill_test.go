//go:build unix

package main

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/apache/pulsar-client-go/pulsar"

	"github.com/lucandra/lucandra/internal/pulsartest"
	"github.com/lucandra/lucandra/internal/tabletest"
	"github.com/lucandra/lucandra/internal/testenv"
)

const (
	killBroker, killSecureBroker = "pulsar://127.0.0.1:6660", "pulsar+ssl://127.0.0.1:6661"
	killTopic                    = "http://127.0.0.1:8090/admin/v2/persistent/public/default/orders"
	killMetrics                  = "127.0.0.1:8091"
)

// secureBroker is a broker of the test's own, with TLS and token login.
type secureBroker struct {
	t                   *testing.T
	token, ca, settings string
}

func startSecureBroker(t *testing.T) *secureBroker {
	secret, encode := []byte(rand.Text()+rand.Text()), base64.RawURLEncoding.EncodeToString
	claims := encode([]byte(`{"alg":"HS256"}`)) + "." + encode([]byte(`{"sub":"sink"}`))
	signature := hmac.New(sha256.New, secret)
	signature.Write([]byte(claims))

	server := httptest.NewTLSServer(nil) // for its certificate, which names 127.0.0.1 but not localhost
	server.Close()
	certificate := server.TLS.Certificates[0]
	folder := t.TempDir()
	b := &secureBroker{t: t, token: claims + "." + encode(signature.Sum(nil)), ca: writeCertificate(t, folder, certificate)}
	b.settings = fmt.Sprintf(`brokerServicePortTls=6661
tlsCertificateFilePath=%s
tlsKeyFilePath=%s
authenticationEnabled=true
authenticationProviders=org.apache.pulsar.broker.authentication.AuthenticationProviderToken
tokenSecretKey=data:;base64,%s
superUserRoles=sink
brokerClientAuthenticationPlugin=org.apache.pulsar.client.impl.auth.AuthenticationToken
brokerClientAuthenticationParameters=token:%s`, b.ca, filepath.Join(folder, "key.pem"), base64.StdEncoding.EncodeToString(secret), b.token)
	t.Cleanup(func() { b.script("wipe") })
	b.script("wipe")
	b.script("start")
	return b
}

func writeCertificate(t *testing.T, folder string, certificate tls.Certificate) string {
	key, err := x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)
	tabletest.Must(t, err)
	for name, block := range map[string]*pem.Block{"cert.pem": {Type: "CERTIFICATE", Bytes: certificate.Certificate[0]}, "key.pem": {Type: "PRIVATE KEY", Bytes: key}} {
		tabletest.Must(t, os.WriteFile(filepath.Join(folder, name), pem.EncodeToMemory(block), 0o600))
	}
	return filepath.Join(folder, "cert.pem")
}

func (b *secureBroker) script(command string) {
	b.t.Helper()
	cmd := exec.Command("../../scripts/pulsar", command)
	cmd.Env = append(os.Environ(), "PULSAR_PORT=6660", "PULSAR_HTTP_PORT=8090", "PULSAR_CONF="+b.settings, "PULSAR_TOKEN="+b.token)
	if output, err := cmd.CombinedOutput(); err != nil {
		b.t.Fatalf("scripts/pulsar %s: %v: %s", command, err, output)
	}
}

// call returns the body of an answer, or nothing if there is none.
func (b *secureBroker) call(method, url, body string) []byte {
	request, err := http.NewRequest(method, url, strings.NewReader(body))
	tabletest.Must(b.t, err)
	request.Header = http.Header{"Authorization": {"Bearer " + b.token}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body)
	return answer
}

// backlog is the entries that the sink has not acknowledged, or -1 if the broker does not say.
func (b *secureBroker) backlog() int {
	var stats struct {
		Subscriptions map[string]struct{ MsgBacklog int }
		Partitions    map[string]any
	}
	_ = json.Unmarshal(b.call(http.MethodGet, killTopic+"/partitioned-stats?getPreciseBacklog=true", ""), &stats)
	if subscription, ok := stats.Subscriptions["sink"]; ok && len(stats.Partitions) == 3 {
		return subscription.MsgBacklog
	}
	return -1
}

func (b *secureBroker) sinkMetric(name string) int {
	pattern := regexp.MustCompile(`(?m)^lucandra_sink_` + name + `_total (\S+)`)
	var value float64
	if match := pattern.FindSubmatch(b.call(http.MethodGet, "http://"+killMetrics+"/metrics", "")); match != nil {
		value, _ = strconv.ParseFloat(string(match[1]), 64)
	}
	return int(value)
}

// orderHistory makes messages, and keeps what they should leave behind.
type orderHistory struct {
	rows map[int]*orderRow
	bad  []string
}

type orderRow struct {
	ID    int      `json:"id"`
	Items []string `json:"items"`
	Note  *string  `json:"note"`
	State string   `json:"state"`
}

// message gives each key bursts of three, so that many share a millisecond. Values fall, so a tie between
// timestamps would go to the older message.
func (h *orderHistory) message(i, total int) *pulsar.ProducerMessage {
	id, value := i/3%max(total/20, 1), strconv.Itoa(2_000_000_000-i)
	message := &pulsar.ProducerMessage{Key: strconv.Itoa(id)}
	switch {
	case i%100 == 99:
		message.Payload = fmt.Appendf(nil, []string{`{"id":%d,"state":`, `{"id":"x%d"}`, `{"state":"%d"}`}[i%3], i)
		h.bad = append(h.bad, string(message.Payload))
	case i%37 == 0:
		delete(h.rows, id)
	default:
		row := orderRow{ID: id, Items: []string{value, "b"}, State: value}
		note := ""
		if i%5 == 0 {
			row.Note, note = &value, fmt.Sprintf(`,"note":%q`, value)
		} else if old := h.rows[id]; old != nil {
			row.Note = old.Note
		}
		h.rows[id] = &row
		message.Payload = fmt.Appendf(nil, `{"id":%d,"items":[%q,"b"],"state":%[2]q%s}`, id, value, note)
	}
	return message
}

// TestSinkSurvivesKills kills the sink, the broker and Cassandra in turn while messages are in flight.
func TestSinkSurvivesKills(t *testing.T) {
	total, err := strconv.Atoi(testenv.Require(t, "LUCANDRA_TEST_KILL", "a number of messages, such as 100000; it takes minutes"))
	tabletest.Must(t, err)
	// With the default periodic commit log, a node that is killed loses writes that it has confirmed.
	net, cassandra := startCluster(t, "commitlog_sync: batch", "1")
	broker := startSecureBroker(t)
	t.Setenv("LUCANDRA_TEST_CASSANDRA", net+".1:9042")
	k := tabletest.New(t)
	k.Exec(t, "CREATE TABLE ks.orders (id int PRIMARY KEY, items list<text>, note text, state text)")
	broker.call(http.MethodPut, killTopic+"/partitions", "3")
	producer := pulsartest.Connect(t, pulsar.ClientOptions{URL: killBroker, Authentication: pulsar.NewAuthenticationToken(broker.token)})

	s := &session{t, t.TempDir(), append(cleanEnvironment(), "LUCANDRA_STORE="+k.URL, "LUCANDRA_INDEX=orders", "LUCANDRA_PULSAR_TOKEN="+broker.token)}
	args := []string{"sink", "--topic", "orders", "--subscription", "sink", "--format", "json", "--to-table", "orders", "--pulsar", killSecureBroker}
	refuseBadLogins(s, args, broker.ca)
	start := func() *exec.Cmd {
		sink := s.command(append(args, "--tls-ca", broker.ca, "--metrics", killMetrics)...)
		sink.Stderr = t.Output()
		tabletest.Must(t, sink.Start())
		return sink
	}
	await := func(what string, done func() bool) {
		t.Helper()
		for deadline := time.Now().Add(5 * time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("gave up waiting for %s", what)
			}
		}
	}
	sink := start()
	history := orderHistory{rows: map[int]*orderRow{}}
	for phase, victim := range []string{"the sink", "the broker", "Cassandra", "none"} {
		await("an empty backlog", func() bool { return broker.backlog() == 0 })
		var messages []*pulsar.ProducerMessage
		for i := total * phase / 4; i < total*(phase+1)/4; i++ {
			messages = append(messages, history.message(i, total))
		}
		written := broker.sinkMetric("written")
		producer.Send(pulsar.ProducerOptions{Topic: "orders", BatchingMaxMessages: 50}, messages...)
		await("a write", func() bool { return broker.sinkMetric("written") > written })
		t.Logf("%d entries are unacknowledged; next to be killed: %s", broker.backlog(), victim)
		switch victim {
		case "the sink":
			tabletest.Must(t, sink.Process.Kill())
			_ = sink.Wait()
			sink = start()
		case "the broker":
			broker.script("kill")
			broker.script("start")
		case "Cassandra":
			cassandra("kill", "1")
			cassandra("start", "1")
		}
	}
	await("the last message", func() bool { return broker.backlog() == 0 })
	t.Logf("the second sink received %d messages and repeated %d steps", broker.sinkMetric("received"), broker.sinkMetric("retries"))
	tabletest.Must(t, sink.Process.Signal(syscall.SIGTERM))
	tabletest.Must(t, sink.Wait())

	var want, rows, letters []string
	for _, row := range history.rows {
		source, _ := json.Marshal(row)
		want = append(want, string(source))
	}
	for _, row := range k.Rows(t, "id, items, note, state FROM ks.orders") {
		rows = append(rows, strings.ReplaceAll(row, " ", ""))
	}
	for _, letter := range producer.ReadAll("orders-sink-DLQ") {
		letters = append(letters, string(letter.Payload()))
	}
	docs := strings.Fields(regexp.MustCompile(`"(_id|\$write_version|\$loaded_from)":"[^"]*", `).ReplaceAllString(s.run("", "export"), ""))
	tabletest.Same(t, rows, want)
	tabletest.Same(t, docs, want)
	tabletest.Same(t, letters, history.bad)
	s.run("", "check")
	t.Logf("%d messages left %d rows, %d documents and %d dead letters", total, len(rows), len(docs), len(letters))
}

func refuseBadLogins(s *session, args []string, ca string) {
	wrong := filepath.Join(s.folder, "token")
	tabletest.Must(s, os.WriteFile(wrong, []byte("a.b.c"), 0o600))
	attempts := map[string][]string{
		"unknown authority": nil,
		"not localhost":     {"--tls-ca", ca, "--pulsar", strings.Replace(killSecureBroker, "127.0.0.1", "localhost", 1)},
		"uthenticat":        {"--tls-ca", ca, "--token-file", wrong},
	}
	outputs, commands := map[string]*bytes.Buffer{}, map[string]*exec.Cmd{}
	for want, more := range attempts {
		commands[want], outputs[want] = s.command(append(args[:len(args):len(args)], more...)...), new(bytes.Buffer)
		commands[want].Stderr = outputs[want]
		tabletest.Must(s, commands[want].Start())
	}
	for want, cmd := range commands {
		if status, output := exitStatus(cmd.Wait()), outputs[want].String(); status != exitFailure || !strings.Contains(output, want) {
			s.Errorf("status %d and %s, want a failure with %q", status, output, want)
		}
		s.Log(outputs[want])
	}
}
