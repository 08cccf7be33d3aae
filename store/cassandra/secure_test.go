package cassandra

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/lucandra/lucandra/internal/cql"
	"github.com/lucandra/lucandra/internal/testenv"
	"github.com/lucandra/lucandra/store"
	"github.com/lucandra/lucandra/store/storetest"
)

// secureNode is the node of scripts/cassandra-secure, with a keyspace and a user of the same name
// who may only SELECT and MODIFY in it.
type secureNode struct {
	address, ca, name, password string
	admin                       *cql.Session
}

func newSecureNode(t *testing.T) secureNode {
	const meaning = "what scripts/cassandra-secure start prints"
	n := secureNode{
		address:  testenv.Require(t, "LUCANDRA_TEST_CASSANDRA_SECURE", meaning),
		ca:       "ca=" + url.QueryEscape(testenv.Require(t, "LUCANDRA_TEST_CASSANDRA_CA", meaning)),
		name:     "test_" + strings.ToLower(rand.Text()),
		password: rand.Text(),
	}
	var err error
	// A new node makes its first user shortly after it starts to listen.
	n.admin, err = backoff.Retry(t.Context(), func() (*cql.Session, error) {
		return cql.Connect(t.Context(), n.url("cassandra@", n.ca), cql.Options{Password: "cassandra"})
	}, backoff.WithMaxElapsedTime(time.Minute))
	must(t, err)
	t.Cleanup(n.admin.Close)
	must(t, n.admin.CreateTables(t.Context(), append(createStatements(n.name+"."),
		"CREATE ROLE "+n.name+" WITH LOGIN = true AND PASSWORD = '"+n.password+"'",
		"GRANT SELECT ON KEYSPACE "+n.name+" TO "+n.name,
		"GRANT MODIFY ON KEYSPACE "+n.name+" TO "+n.name)...))
	return n
}

func (n secureNode) url(user, options string) string {
	return cql.Scheme + user + n.address + "/" + n.name + "?" + options
}

func TestSecureNode(t *testing.T) {
	n := newSecureNode(t)
	user := n.name + "@"
	t.Setenv("LUCANDRA_PASSWORD", n.password)

	t.Run("Suite", func(t *testing.T) {
		storetest.Run(t, func(t *testing.T) store.Store { return open(t, n.url(user, n.ca)) })
	})

	t.Run("PasswordFileAndServerName", func(t *testing.T) {
		t.Setenv("LUCANDRA_PASSWORD", "not this one")
		options := n.ca + "&server_name=node.lucandra.test&password_file=" + tempFile(t, []byte(n.password+"\n"))
		_, err := open(t, n.url(user, options)).Manifest(t.Context(), "i")
		must(t, err)
	})

	for _, test := range []struct{ name, url, password, want string }{
		{"WrongPassword", n.url(user, n.ca), "wrong-" + n.password, "check the user and LUCANDRA_PASSWORD"},
		{"NoUser", n.url("", n.ca), "", "put user@ before the host"},
		{"OtherAuthenticator", n.url(user, n.ca+"&authenticator=org.example.Other"), "", "?authenticator=CLASS"},
		{"NoTLS", n.url(user, ""), "", "add ?tls=true"},
		{"SystemAuthorities", n.url(user, "tls=true"), "", "failed to verify certificate"},
		{"OtherAuthority", n.url(user, "ca="+tempFile(t, otherAuthority(t))), "", "unknown authority"},
		{"OtherName", n.url(user, n.ca+"&server_name=other.lucandra.test"), "", "not other.lucandra.test"},
	} {
		t.Run(test.name, func(t *testing.T) {
			_, err := Open(t.Context(), test.url, Options{Password: test.password})
			t.Log(err)
			if err == nil || !strings.Contains(err.Error(), test.want) {
				t.Fatalf("want an error with %q", test.want)
			}
			if strings.Contains(err.Error(), n.password) || strings.Contains(err.Error(), "\n") {
				t.Error("the error holds the password, or more than one line")
			}
		})
	}

	t.Run("ReadOnlyUser", func(t *testing.T) {
		must(t, n.admin.Query("REVOKE MODIFY ON KEYSPACE "+n.name+" FROM "+n.name).Exec())
		s := open(t, n.url(user, n.ca))
		_, err := s.Manifest(t.Context(), "i")
		must(t, err)
		if _, err := s.Swap(t.Context(), "i", 0, nil); !errors.Is(err, fs.ErrPermission) || !strings.Contains(err.Error(), "no MODIFY permission") {
			t.Errorf("got %v", err)
		}
	})
}

// tempFile returns a new file's path as the value of a URL option.
func tempFile(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, content, 0o600))
	return url.QueryEscape(path)
}

// otherAuthority has the name of the node's certificate, but not its key.
func otherAuthority(t *testing.T) []byte {
	public, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "node"}, NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
}
