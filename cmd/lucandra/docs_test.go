package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// example is one command of a console block, with the output that the page shows for it.
type example struct {
	line            int
	command, output string
}

// TestConsoleExamples runs the console blocks of each page of the manual, in order, in a folder
// that holds only demo/bookmarks.tsv. A line that starts with "$ " is a shell command, and the lines
// after it are all that it prints; "..." stands for any text, and times are ignored. A command shown
// with no output only has to succeed. Examples that need a server go in sh blocks, which are not run.
func TestConsoleExamples(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("the examples need bash")
	}
	pages, _ := filepath.Glob("../../docs/*.md")
	readme, _ := filepath.Glob("../../README.md")
	for _, page := range append(pages, readme...) {
		examples := consoleExamples(readFile(t, page))
		if len(examples) == 0 {
			continue
		}
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			for i, got := range runExamples(t, examples) {
				e := examples[i]
				status, output, _ := strings.Cut(got, "\n")
				failed := status != "0" && !strings.Contains(e.output, "lucandra: ")
				if failed || e.output != "" && !outputPattern(e.output).MatchString(normalize(output)) {
					t.Errorf("%s:%d: $ %s\nexit status %s, output:\n%s\nthe page shows:\n%s", page, e.line, e.command, status, output, e.output)
				}
			}
		})
	}
}

var hereDocument = regexp.MustCompile(`<<-?\s*['"]?(\w+)`)

func consoleExamples(page string) []example {
	var examples []example
	lines := strings.Split(page, "\n")
	for i := 0; i < len(lines); i++ {
		if lines[i] != "```console" {
			continue
		}
		for i++; i < len(lines) && lines[i] != "```"; i++ {
			command, isCommand := strings.CutPrefix(lines[i], "$ ")
			if !isCommand {
				examples[len(examples)-1].output += lines[i] + "\n"
				continue
			}
			e := example{line: i + 1, command: command}
			for strings.HasSuffix(lines[i], `\`) || strings.HasSuffix(lines[i], "|") {
				i++
				e.command += "\n" + lines[i]
			}
			for end := hereDocument.FindStringSubmatch(e.command); end != nil && lines[i] != end[1]; {
				i++
				e.command += "\n" + lines[i]
			}
			examples = append(examples, e)
		}
	}
	return examples
}

// runExamples runs them in one shell, and returns for each its exit status on a line and its output.
func runExamples(t *testing.T, examples []example) []string {
	folder, outputs := t.TempDir(), t.TempDir()
	writeFile(t, filepath.Join(folder, "demo", "bookmarks.tsv"), readFile(t, "../../demo/bookmarks.tsv"))
	script := "set -o pipefail\n"
	for i, e := range examples {
		script += fmt.Sprintf("{\n%s\n} >\"$OUTPUTS/%d\" 2>&1; echo $? >\"$OUTPUTS/%[2]d.status\"\n", e.command, i)
	}
	shell := exec.Command("bash", "-c", script)
	shell.Dir, shell.Env = folder, append(cleanEnvironment(), "OUTPUTS="+outputs)
	if output, err := shell.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	var results []string
	for i := range examples {
		path := filepath.Join(outputs, fmt.Sprint(i))
		results = append(results, readFile(t, path+".status")+readFile(t, path))
	}
	return results
}

var (
	times          = regexp.MustCompile(`\b[0-9.]+ ?(ms|s)\b`)
	trailingSpaces = regexp.MustCompile(`(?m)[ \t\r]+$`)
)

func normalize(output string) string {
	return strings.TrimSpace(trailingSpaces.ReplaceAllString(times.ReplaceAllString(output, "TIME"), ""))
}

func outputPattern(shown string) *regexp.Regexp {
	return regexp.MustCompile(`(?s)\A` + strings.ReplaceAll(regexp.QuoteMeta(normalize(shown)), `\.\.\.`, ".*") + `\z`)
}

func TestEveryCommandHasAnExampleAndIsInTheManual(t *testing.T) {
	manual := readFile(t, "../../docs/commands.md")
	for _, page := range []string{"http.md", "connectors.md"} {
		text, _ := os.ReadFile("../../docs/" + page)
		manual += string(text)
	}
	var visit func(cmd *cobra.Command)
	visit = func(cmd *cobra.Command) {
		if !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example of itself in its help", cmd.CommandPath())
		}
		if cmd.GroupID != "" && !strings.Contains(manual, "`"+cmd.Name()) {
			t.Errorf("the manual leaves out %s", cmd.CommandPath())
		}
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			if cmd.GroupID != "" && !strings.Contains(manual, "--"+flag.Name) {
				t.Errorf("the manual leaves out %s --%s", cmd.CommandPath(), flag.Name)
			}
		})
		for _, child := range cmd.Commands() {
			visit(child)
		}
	}
	visit(newApp(nil, io.Discard, io.Discard).rootCommand())
}

// cleanEnvironment is this process's environment without the settings that the command reads.
func cleanEnvironment() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "LUCANDRA_") || strings.HasPrefix(entry, "NO_COLOR=") || strings.HasPrefix(entry, "TERM=")
	})
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}
