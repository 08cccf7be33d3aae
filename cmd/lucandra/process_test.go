//go:build unix

package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/creack/pty"
)

// session runs the command in a folder of its own.
type session struct {
	*testing.T
	folder string
	env    []string
}

func newSession(t *testing.T) *session {
	t.Parallel()
	return &session{t, t.TempDir(), cleanEnvironment()}
}

func (s *session) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.Context(), "lucandra", args...)
	cmd.Dir, cmd.Env = s.folder, s.env
	return cmd
}

// run returns the standard output of a command that has to succeed.
func (s *session) run(stdin string, args ...string) string {
	s.Helper()
	var stderr bytes.Buffer
	cmd := s.command(args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	stdout, err := cmd.Output()
	if err != nil {
		s.Fatalf("lucandra %q: %v: %s", args, err, &stderr)
	}
	return string(stdout)
}

// fail returns the message of a command that has to end with status 1 and one line.
func (s *session) fail(args ...string) string {
	s.Helper()
	output, err := s.command(args...).CombinedOutput()
	if exitStatus(err) != exitFailure || bytes.Count(output, []byte("\n")) != 1 {
		s.Fatalf("lucandra %q: %v: %s", args, err, output)
	}
	return string(output)
}

// onTerminal returns what a command shows on a terminal where keys are typed.
func (s *session) onTerminal(keys string, args ...string) string {
	s.Helper()
	cmd := s.command(args...)
	terminal, err := pty.Start(cmd)
	s.must(err)
	defer terminal.Close()
	_, err = terminal.WriteString(keys)
	s.must(err)
	screen, _ := io.ReadAll(terminal) // a terminal ends with an error when its process does
	_ = cmd.Wait()
	return string(screen)
}

func (s *session) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *session) wantCount(want int, args ...string) {
	s.Helper()
	if got := s.run("", append([]string{"search", "--count"}, args...)...); got != fmt.Sprintln(want) {
		s.Errorf("search %q counts %q, want %d", args, got, want)
	}
}

func TestColourOnlyOnATerminal(t *testing.T) {
	s := newSession(t)
	s.run(`{"id": "a", "title": "Green tea`+"\u009b\u202e"+`"}`, "index", "-")
	if screen := s.onTerminal("", "search", "tea"); !strings.Contains(screen, "\x1b[4;33mtea\x1b[24;39m") {
		t.Errorf("the match is not coloured: %q", screen)
	}
	if screen := s.onTerminal("", "get", "a"); !strings.Contains(screen, `tea\u009b\u202e"`) {
		t.Errorf("JSON on a terminal keeps its controls: %q", screen)
	}
	if piped := s.run("", "get", "a"); !strings.Contains(piped, "tea\u009b\u202e") {
		t.Errorf("JSON in a pipe is not as it was given: %q", piped)
	}
	s.env = append(s.env, "NO_COLOR=1")
	if screen := s.onTerminal("", "search", "tea"); strings.Contains(screen, "\x1b") || !strings.Contains(screen, "[tea]") {
		t.Errorf("with NO_COLOR: %q", screen)
	}
}

func TestDeleteAsksOnATerminal(t *testing.T) {
	s := newSession(t)
	s.run(`{"id": "a", "title": "tea"}`, "index", "-")
	for _, answer := range []struct {
		keys string
		left int
	}{{"\n", 1}, {"no\n", 1}, {"\x04", 1}, {"y\n", 0}} {
		if screen := s.onTerminal(answer.keys, "delete", "--query", "tea"); !strings.Contains(screen, `delete 1 document from "default"? [y/N]`) {
			t.Errorf("did not ask: %q", screen)
		}
		s.wantCount(answer.left, "*")
	}
}

func TestLongLoadShowsProgressOnATerminal(t *testing.T) {
	s := newSession(t)
	screen, terminal, err := pty.Open()
	s.must(err)
	defer screen.Close()
	cmd := s.command("index", "-")
	cmd.Stderr = terminal
	stdin, err := cmd.StdinPipe()
	s.must(err)
	s.must(cmd.Start())
	terminal.Close()
	go func() {
		for err := error(nil); err == nil; {
			_, err = io.WriteString(stdin, `{"id": "a", "text": "the same again"}`+"\n")
		}
	}()
	var shown []byte
	for !regexp.MustCompile(`Indexing.*B/s`).Match(shown) {
		chunk := make([]byte, 1024)
		n, err := screen.Read(chunk)
		if shown = append(shown, chunk[:n]...); err != nil {
			t.Fatalf("%v after %q", err, shown)
		}
	}
	stdin.Close()
	_, _ = io.Copy(io.Discard, screen)
	s.must(cmd.Wait())
}

func TestInterruptLeavesTheLastCommit(t *testing.T) {
	s := newSession(t)
	s.run(`{"id": "kept"}`, "index", "-")
	var stderr bytes.Buffer
	cmd := s.command("index", "-", "--memory", "16")
	cmd.Stderr = &stderr
	stdin, err := cmd.StdinPipe()
	s.must(err)
	s.must(cmd.Start())
	// More than the pipe holds: once this is written the command is loading, and then it waits for more.
	for i := range 2000 {
		_, err := fmt.Fprintf(stdin, "{\"id\": %d, \"text\": %q}\n", i, strings.Repeat("word ", 200))
		s.must(err)
	}
	s.must(cmd.Process.Signal(os.Interrupt))
	if status := exitStatus(cmd.Wait()); status != exitInterrupted || !strings.Contains(stderr.String(), "interrupted") {
		t.Errorf("status %d: %s", status, &stderr)
	}
	s.wantCount(1, "*")
	s.run("", "check")
}

func TestIndexByStreamsLargeIndexesBetweenSmallOnes(t *testing.T) {
	s := newSession(t)
	const large = 2 * smallIndex / recordOverhead
	var input strings.Builder
	for i := range large {
		for _, user := range []string{"b", "d", "ace"[i%3:][:1]} {
			if i < 30 || strings.Contains("bd", user) {
				fmt.Fprintf(&input, "{\"id\": %d, \"user\": %q}\n", i, user)
			}
		}
	}
	s.run(input.String(), "index", "-", "--index=", "--index-by", "user")
	for user, want := range map[string]int{"a": 10, "b": large, "c": 10, "d": large, "e": 10} {
		s.wantCount(want, "*", "--index", user)
		s.wantCount(want, "user:"+user, "--index", user)
	}
}

func TestFullDiskLeavesTheLastCommit(t *testing.T) {
	s := newSession(t)
	s.run(`{"id": "kept"}`, "index", "-")
	bookmarks, err := filepath.Abs("../../demo/bookmarks.tsv")
	s.must(err)
	// A limit on the size of files makes writes fail part-way, as a full disk does.
	limited := exec.Command("sh", "-c", `trap '' XFSZ; ulimit -f 8; exec lucandra index "$0"`, bookmarks)
	limited.Dir, limited.Env = s.folder, s.env
	if output, err := limited.CombinedOutput(); exitStatus(err) != exitFailure || !bytes.Contains(output, []byte("file too large")) {
		t.Fatalf("%v: %s", err, output)
	}
	s.wantCount(1, "*")
	s.run("", "check")
}

func TestUnreachableCluster(t *testing.T) {
	s := newSession(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	s.must(err)
	address := listener.Addr().String()
	listener.Close()
	s.env = append(s.env, "LUCANDRA_PASSWORD=hunter2")
	message := s.fail("search", "tea", "--store", "cassandra://ada@"+address+"/keys")
	if !strings.Contains(message, "cannot connect to Cassandra at "+address) || strings.Contains(message, "hunter2") {
		t.Errorf("got %q", message)
	}
}

func TestDemoKeepsChangesAcrossARestart(t *testing.T) {
	s := newSession(t)
	serve := func(use func(address string)) {
		cmd := s.command("demo", "--listen", "127.0.0.1:0")
		stderr, err := cmd.StderrPipe()
		s.must(err)
		s.must(cmd.Start())
		address := ""
		for lines := bufio.NewScanner(stderr); address == "" && lines.Scan(); {
			address = regexp.MustCompile(`http://\S+`).FindString(lines.Text())
		}
		use(address)
		s.must(cmd.Process.Signal(os.Interrupt))
		s.must(cmd.Wait())
	}
	serve(func(address string) {
		response, err := http.PostForm(address+"/save", url.Values{"url": {"example.org"}, "title": {"Quokka facts"}})
		s.must(err)
		response.Body.Close()
	})
	s.run(`{"id": "note", "text": "quokka"}`, "index", "-")
	s.wantCount(1, "*")
	s.env = append(s.env, "LUCANDRA_INDEX=bookmarks")
	s.run("", "delete", "--query", "-quokka", "--yes")
	serve(func(string) {})
	s.wantCount(1, "*")
	s.wantCount(1, "quokka")
}

func TestSnippetsEndBetweenCharacters(t *testing.T) {
	s := newSession(t)
	var input string
	for i, letter := range []string{"ж", "語", "😀", "e\u0301"} {
		input += fmt.Sprintf("{\"id\": %d, \"text\": \"%s кот %[2]s\"}\n", i, strings.Repeat(letter, 200))
	}
	s.run(input, "index", "-")
	var result jsonResult
	s.must(json.Unmarshal([]byte(s.run("", "search", "кот", "--json")), &result))
	if len(result.Hits) != 4 {
		t.Fatalf("got %d hits", len(result.Hits))
	}
	for _, hit := range result.Hits {
		snippet := strings.Join(hit.Highlights["text"], "")
		if !strings.Contains(snippet, "<mark>кот</mark>") || strings.ContainsRune(snippet, utf8.RuneError) || strings.HasPrefix(snippet, "…\u0301") {
			t.Errorf("document %s: %q", hit.ID, snippet)
		}
	}
	if text := s.run("", "search", "кот"); strings.Count(text, "[кот]") != 4 || strings.ContainsRune(text, utf8.RuneError) {
		t.Errorf("on the terminal: %q", text)
	}
}

func TestALateAccent(t *testing.T) {
	s := newSession(t)
	const rows = 1100
	filler := strings.Repeat("plain ", 170)
	for name, parts := range map[string][3]string{
		"late.csv":   {"id,text\n", "a," + filler + "\n", "b,café\n"},
		"late.jsonl": {"", `{"id": "a", "text": "` + filler + "\"}\n", `{"id": "b", "text": "café"}`},
		"late.txt":   {"", filler + "\n", "café\n"},
	} {
		writeFile(t, filepath.Join(s.folder, name), parts[0]+strings.Repeat(parts[1], rows)+parts[2])
		s.run("", "index", name, "--index", name)
		s.wantCount(1, "café", "--index", name)
	}

	writeFile(t, filepath.Join(s.folder, "mixed.csv"), "id,text\na,café\n"+strings.Repeat("b,"+filler+"\n", rows)+"c,caf\xe9\n")
	if message := s.fail("index", "mixed.csv"); !strings.Contains(message, fmt.Sprint("mixed.csv:", rows+3)) || !strings.Contains(message, "--encoding") {
		t.Errorf("got %q", message)
	}
}
