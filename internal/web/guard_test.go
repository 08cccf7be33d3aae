package web

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestGuard(t *testing.T) {
	for _, c := range []struct {
		guard                       Guard
		method, host, header, value string
		want                        int
	}{
		{Guard{}, "GET", "localhost:8080", "", "", 200},
		{Guard{}, "GET", "LOCALHOST", "", "", 200},
		{Guard{}, "GET", "[::1]:80", "", "", 200},
		{Guard{}, "GET", "[::1]", "", "", 200},
		{Guard{}, "POST", "127.0.0.2:1", "", "", 200},
		{Guard{}, "GET", "rebound.example:8080", "", "", 403},
		{Guard{}, "GET", "localhost.example", "", "", 403},
		{Guard{}, "GET", "127.0.0.1.example", "", "", 403},
		{Guard{}, "GET", "", "", "", 403},
		{Guard{AnyHost: true}, "GET", "search.example", "", "", 200},
		{Guard{}, "GET", "localhost", "Sec-Fetch-Site", "cross-site", 200},
		{Guard{}, "POST", "localhost", "Sec-Fetch-Site", "same-origin", 200},
		{Guard{}, "POST", "localhost", "Sec-Fetch-Site", "same-site", 403},
		{Guard{}, "DELETE", "localhost:1", "Origin", "http://localhost:2", 403},
		{Guard{AnyHost: true}, "POST", "search.example", "Origin", "https://other.example", 403},
	} {
		request := httptest.NewRequest(c.method, "/", nil)
		if request.Host = c.host; c.header != "" {
			request.Header.Set(c.header, c.value)
		}
		answer := httptest.NewRecorder()
		c.guard.Wrap(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})).ServeHTTP(answer, request)
		if answer.Code != c.want {
			t.Errorf("%+v: status %d", c, answer.Code)
		}
	}
}

func TestServeFinishesARunningRequest(t *testing.T) {
	listener, err := Listen("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	served := make(chan error)
	go func() {
		served <- Serve(ctx, listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			stop()
			if _, err := listener.Accept(); err != nil && r.Context().Err() == nil { // returns when the shutdown has begun
				_, _ = io.WriteString(w, "finished")
			}
		}))
	}()
	response, err := http.Get("http://" + listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); string(body) != "finished" {
		t.Errorf("got %q", body)
	}
	if err := <-served; err != nil {
		t.Error(err)
	}
}
