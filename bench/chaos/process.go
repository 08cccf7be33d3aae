package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync/atomic"
)

// process is one life of a writer.
type process struct {
	command *exec.Cmd
	input   io.Closer
	killed  atomic.Bool
	ended   chan struct{}
}

// startWriter follows the writer's acknowledgements, and fails the run if it ends badly by itself.
func (r *run) startWriter(writer int) error {
	p := &process{
		command: exec.Command(os.Args[0], "--net", r.cluster.net, "--writer", strconv.Itoa(writer)),
		ended:   make(chan struct{}),
	}
	p.command.Stderr = os.Stderr
	output, err := p.command.StdoutPipe()
	if err != nil {
		return err
	}
	if p.input, err = p.command.StdinPipe(); err != nil {
		return err
	}
	if err := p.command.Start(); err != nil {
		return err
	}
	r.processes[writer] = p
	go func() {
		defer close(p.ended)
		for lines := bufio.NewScanner(output); lines.Scan(); {
			r.record(writer, lines.Text())
		}
		if err := p.command.Wait(); err != nil && !p.killed.Load() {
			r.fail(fmt.Errorf("writer %d: %w", writer, err))
		}
	}()
	return nil
}

func (r *run) record(writer int, line string) {
	text, cause, _ := strings.Cut(line, " ")
	number, _ := strconv.Atoi(text)
	if number == 0 {
		r.failedWrites.Add(1)
		r.lastFailure.Store(cause)
		return
	}
	if before := r.acknowledged[writer].Swap(int64(number)); int64(number) <= before {
		r.fail(violation("writer %d had to repeat batch %d after batch %d was acknowledged", writer, number, before))
	}
	r.commits.Add(1)
	r.writes.Add(int64(len(batch{writer, number}.ops())))
}

// signal sends a signal by name, which builds on every system.
func (p *process) signal(name string) error {
	return exec.Command("sh", "-c", `kill -s "$0" "$1"`, name, strconv.Itoa(p.command.Process.Pid)).Run()
}

func (p *process) kill() {
	p.killed.Store(true)
	_ = p.command.Process.Kill()
	<-p.ended
}
