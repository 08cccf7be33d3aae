package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
)

// command runs lucandra on one index to its end.
func (s *settings) command(ctx context.Context, index string, args ...string) error {
	output, err := exec.CommandContext(ctx, s.program, append(args, "--store", s.store, "--index", index)...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("lucandra %s: %w\n%s", args[0], err, output)
	}
	return nil
}

// drop removes an index if it is there, also after an interruption.
func (s *settings) drop(ctx context.Context, index string) {
	_ = s.command(context.WithoutCancel(ctx), index, "drop", "--yes")
}

// process is a running "lucandra serve".
type process struct {
	cmd    *exec.Cmd
	url    string
	client *http.Client
	logged chan struct{}
}

func (s *settings) serve(ctx context.Context, flags ...string) (*process, error) {
	cmd := exec.CommandContext(ctx, s.program, append([]string{"serve", "--store", s.store, "--listen", "127.0.0.1:0"}, flags...)...)
	cmd.Env = append(os.Environ(), "LUCANDRA_API_KEY=", "LUCANDRA_READ_KEY=")
	stderr, err := cmd.StderrPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &process{cmd: cmd, logged: make(chan struct{}), client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: s.connections + 1}}}
	log := bufio.NewScanner(stderr)
	next := func() bool {
		var line struct{ URL, Level string }
		more := log.Scan()
		if more && (json.Unmarshal(log.Bytes(), &line) != nil || line.Level == "ERROR") {
			fmt.Fprintln(os.Stderr, log.Text())
		} else if line.URL != "" {
			p.url = line.URL
		}
		return more
	}
	for p.url == "" {
		if !next() {
			return nil, errors.Join(errors.New("the server did not start"), cmd.Wait())
		}
	}
	go func() {
		for next() {
		}
		close(p.logged)
	}()
	return p, nil
}

func (p *process) stop(signal os.Signal) error {
	p.client.CloseIdleConnections()
	err := p.cmd.Process.Signal(signal)
	<-p.logged
	return errors.Join(err, p.cmd.Wait())
}

func (p *process) send(ctx context.Context, method, path string, body []byte) (status int, answer []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, method, p.url+path, bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := p.client.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	answer = make([]byte, max(response.ContentLength, 0))
	_, err = io.ReadFull(response.Body, answer)
	return response.StatusCode, answer, err
}

// expect sends a request whose answer has to hold some text.
func (p *process) expect(ctx context.Context, method, path string, body []byte, text string) ([]byte, error) {
	status, answer, err := p.send(ctx, method, path, body)
	if err == nil && !bytes.Contains(answer, []byte(text)) {
		err = fmt.Errorf("%s %s answered %d without %s: %.500s", method, path, status, text, answer)
	}
	return answer, err
}
