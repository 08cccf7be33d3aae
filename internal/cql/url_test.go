package cql

import (
	"cmp"
	"reflect"
	"strings"
	"testing"
	"time"
)

func TestParseURL(t *testing.T) {
	one := []string{"h:9042"}
	for text, want := range map[string]location{
		"h":                               {hosts: one},
		"h/Ks_1/":                         {hosts: one, keyspace: "Ks_1"},
		"a%40b@h:1,[::1],[::2]:3,::4/k":   {user: "a@b", hosts: []string{"h:1", "[::1]:9042", "[::2]:3", "[::4]:9042"}, keyspace: "k"},
		"h?dc=e&consistency=LOCAL_QUORUM": {hosts: one, dataCenter: "e", localQuorum: true},
		"h?replication=3&timeout=1m":      {hosts: one, replication: "'replication_factor': 3", timeout: time.Minute},
		"h?replication=o'e:3,west:2":      {hosts: one, replication: "'o''e': 3, 'west': 2"},
		"h?ca=/a@b/ca.pem":                {hosts: one, tls: true, ca: "/a@b/ca.pem"},
		"u@h?tls=true&password_file=/p":   {hosts: one, user: "u", tls: true, passwordFile: "/p"},
	} {
		want.timeout = cmp.Or(want.timeout, defaultTimeout)
		if got, err := parseURL(Scheme + text); err != nil || !reflect.DeepEqual(*got, want) {
			t.Errorf("%s: got %+v, %v; want %+v", text, got, err, want)
		}
	}
}

func TestBadURLsAreRefusedWithoutThePassword(t *testing.T) {
	for text, want := range map[string]string{
		"u:secret@h/k":                 "set LUCANDRA_PASSWORD",
		"u:se/cr@et:secret@h/k":        "set LUCANDRA_PASSWORD",
		"u@h/k?password=secret":        "set LUCANDRA_PASSWORD",
		"u:secret?x@h/k":               "host 1",
		"u:12?secret@h/k":              "its options are",
		"/k":                           "host 1",
		"h,/k":                         "host 2",
		"h:70000/k":                    "host 1",
		`h/k"; DROP`:                   "keyspace name",
		"h/" + strings.Repeat("k", 49): "keyspace name",
		"h/k?tsl=true":                 "unknown option tsl",
		"h/k?tls":                      "exactly one value",
		"h/k?tls=true&tls=false":       "exactly one value",
		"h/k?tls=maybe":                "true or false",
		"h/k?tls=false&ca=f":           "contradicts",
		"h/k?cert=f":                   "go together",
		"h/k?consistency=one":          "quorum or local_quorum",
		"h/k?consistency=local_quorum": "needs dc=",
		"h/k?replication=0":            "must look like 3",
		"h/k?replication=e:3}":         "must look like 3",
		"h/k?timeout=5":                "such as 10s",
		"h/k?password_file=f":          "need a user",
	} {
		_, err := parseURL(Scheme + text)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v, want an error with %q", text, err, want)
		}
	}
}

func TestQuote(t *testing.T) {
	if got := Quote(`user"Id`); got != `"user""Id"` {
		t.Errorf("got %s", got)
	}
}
