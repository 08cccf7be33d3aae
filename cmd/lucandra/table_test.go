//go:build unix

package main

import (
	"bufio"
	"crypto/rand"
	"io"
	"strings"
	"syscall"
	"testing"

	"github.com/apache/pulsar-client-go/pulsar"

	"github.com/lucandra/lucandra/internal/pulsartest"
	"github.com/lucandra/lucandra/internal/tabletest"
	"github.com/lucandra/lucandra/internal/testenv"
)

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q lacks %q", text, part)
		}
	}
}

func TestTablesInAndOut(t *testing.T) {
	s, k := newSession(t), tabletest.New(t)
	k.Exec(t, "CREATE TABLE ks.cells (id text, name text, value int, PRIMARY KEY (id, name))")
	table := func(args ...string) []string { return append(args, "cells", "--cassandra", k.URL) }
	notes := func(args ...string) string {
		output, err := s.command(args...).CombinedOutput()
		tabletest.Must(t, err)
		return string(output)
	}

	s.run(`{"id":"a","name":"x","value":1,"extra":2}`+"\n"+`{"id":"b","value":2}`, "index", "-")
	output, err := s.command(table("export", "--to-table")...).CombinedOutput()
	if exitStatus(err) != exitFailure {
		t.Errorf("a document with no key gave %v", err)
	}
	wantText(t, string(output), `document "b"`, `"name" is missing`, "--skip-bad")
	wantText(t, notes(table("export", "--skip-bad", "--to-table")...), "Exported 1 document", "1 skipped", `"extra" (1)`)
	k.Want(t, "* FROM ks.cells", `{"id": "a", "name": "x", "value": 1}`)

	s.env = append(s.env, "LUCANDRA_INDEX=wide")
	s.run(`{"id":"c","y":2,"z":3}`, "index", "-")
	s.run("", table("export", "--wide", "--to-table")...)
	s.run("", table("index", "--wide", "--from-table")...)
	wantText(t, s.run("", "get", "a", "c"), `"x"`, `"z"`)
	k.Exec(t, "DELETE FROM ks.cells WHERE id = 'a'")
	wantText(t, notes(table("index", "--wide", "--sync", "--from-table")...), "1 removed")

	wantText(t, s.fail(table("index", "--field", "valu=number", "--from-table")...), `no column "valu"`)
	wantText(t, s.fail("index", "--from-table", "nowhere.cells", "--cassandra", k.URL), `keyspace "nowhere"`)
}

func TestSinkDrainsOnSIGTERM(t *testing.T) {
	s, url, topic := newSession(t), testenv.Pulsar(t), "test-"+rand.Text()
	broker := pulsartest.Connect(t, pulsar.ClientOptions{URL: url})
	broker.Send(pulsar.ProducerOptions{Topic: topic}, &pulsar.ProducerMessage{Key: "k", Payload: []byte("walnut")}, &pulsar.ProducerMessage{})
	sink := s.command("sink", "--pulsar", url, "--topic", topic, "--subscription", "s", "--format", "string")
	pipe, err := sink.StderrPipe()
	tabletest.Must(t, err)
	tabletest.Must(t, sink.Start())
	log := bufio.NewReader(pipe)
	for line := ""; !strings.Contains(line, "published dead letters"); {
		line, err = log.ReadString('\n')
		tabletest.Must(t, err)
	}
	tabletest.Must(t, sink.Process.Signal(syscall.SIGTERM))
	rest, _ := io.ReadAll(log)
	tabletest.Must(t, sink.Wait())
	wantText(t, string(rest), `"msg":"stopped","written":1,"dead_letters":1`)
	wantText(t, s.run("", "get", "k"), "walnut")

	broker.Send(pulsar.ProducerOptions{Topic: topic}, &pulsar.ProducerMessage{Payload: []byte("next")})
	consumer := broker.Subscribe(topic, "s")
	defer consumer.Close()
	if first := <-consumer.Chan(); string(first.Payload()) != "next" {
		t.Errorf("%q was left unacknowledged", first.Payload())
	}
}
