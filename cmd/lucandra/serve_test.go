package main

import (
	"bufio"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// writeCertificate saves the certificate of net/http's test servers, and returns a transport that trusts it.
func (s *session) writeCertificate() *http.Transport {
	donor := httptest.NewTLSServer(http.NotFoundHandler())
	defer donor.Close()
	key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	s.must(err)
	writeFile(s.T, filepath.Join(s.folder, "cert.pem"), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw})))
	writeFile(s.T, filepath.Join(s.folder, "key.pem"), string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	return donor.Client().Transport.(*http.Transport)
}

func TestServeFinishesAWriteOverTLSBeforeItStops(t *testing.T) {
	const key = "a-key-of-enough-letters"
	s := newSession(t)
	transport := s.writeCertificate()
	transport.ExpectContinueTimeout = time.Minute
	writeFile(t, filepath.Join(s.folder, "key.txt"), key+"\n")
	cmd := s.command("serve", "--listen", "127.0.0.1:0", "--api-key-file", "key.txt", "--tls-cert", "cert.pem", "--tls-key", "key.pem", "--log-level", "debug")
	stderr, err := cmd.StderrPipe()
	s.must(err)
	s.must(cmd.Start())
	log := bufio.NewReader(stderr)
	line, err := log.ReadBytes('\n')
	s.must(err)
	var started struct{ URL string }
	s.must(json.Unmarshal(line, &started))

	put := func(request *http.Request, want int) {
		request.Header.Set("Content-Type", "application/json")
		response, err := transport.RoundTrip(request)
		s.must(err)
		if response.Body.Close(); response.StatusCode != want {
			t.Errorf("got %s, want %d", response.Status, want)
		}
	}
	keyless, err := http.NewRequest(http.MethodPut, started.URL+"/default", nil)
	s.must(err)
	put(keyless, http.StatusUnauthorized)

	// The signal is sent once the server has asked for the body, and before the body goes.
	stop := &httptrace.ClientTrace{Got100Continue: func() { _ = cmd.Process.Signal(syscall.SIGTERM) }}
	request, err := http.NewRequestWithContext(httptrace.WithClientTrace(t.Context(), stop), http.MethodPut, started.URL+"/default/_doc/a", strings.NewReader(`{"title":"quokka"}`))
	s.must(err)
	request.Header.Set("Authorization", "ApiKey "+key)
	request.Header.Set("Expect", "100-continue")
	put(request, http.StatusCreated)

	rest, err := io.ReadAll(log)
	s.must(err)
	s.must(cmd.Wait())
	if !strings.Contains(string(rest), `"status":201`) || !strings.Contains(string(rest), `"msg":"stopped"`) || strings.Contains(string(rest), key) {
		t.Errorf("the log is\n%s", rest)
	}
	s.wantCount(1, "quokka")
}

func TestServeRefusesToSendKeysUnencrypted(t *testing.T) {
	f := serveFlags{}
	f.options.APIKey = "a-key-of-enough-letters"
	everywhere := &net.TCPAddr{IP: net.IPv4zero}
	if err := f.checkExposure(everywhere); err == nil || !strings.Contains(err.Error(), "--plain-http") {
		t.Errorf("got %v", err)
	}
	if f.plainHTTP = true; f.checkExposure(everywhere) != nil {
		t.Error("--plain-http is refused")
	}
}
