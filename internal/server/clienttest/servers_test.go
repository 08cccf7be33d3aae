package clienttest

import (
	"cmp"
	"net/http/httptest"
	"os"
	"os/exec"
	"testing"

	"github.com/lucandra/lucandra"
	"github.com/lucandra/lucandra/internal/server"
	"github.com/lucandra/lucandra/internal/testenv"
)

const apiKey, readKey = "key-that-can-write", "key-that-only-reads"

// TestOfficialClients gives each client two servers that share nothing but a store. The clients
// write through one and read through the other, with no refresh between.
func TestOfficialClients(t *testing.T) {
	stores := map[string]func(*testing.T) string{
		"folder":    (*testing.T).TempDir,
		"cassandra": func(t *testing.T) string { return testenv.Cassandra(t) },
	}
	for name, newStore := range stores {
		t.Run(name, func(t *testing.T) {
			location := newStore(t)
			one, other := serve(t, location), serve(t, location)
			t.Run("go", func(t *testing.T) { testGoClient(t, one, other) })
			t.Run("typed", func(t *testing.T) { testTypedClient(t, one, other) })
			t.Run("python", func(t *testing.T) { testPythonClient(t, one, other) })
		})
	}
}

func serve(t *testing.T, location string) (url string) {
	db, err := lucandra.Open(t.Context(), location)
	if err != nil {
		t.Fatal(err)
	}
	s := httptest.NewServer(server.New(db, server.Options{APIKey: apiKey, ReadKey: readKey}))
	t.Cleanup(func() {
		s.Close()
		if err := db.Close(); err != nil {
			t.Error(err)
		}
	})
	return s.URL
}

func testPythonClient(t *testing.T, one, other string) {
	python := cmp.Or(os.Getenv("LUCANDRA_TEST_PYTHON"), "python3")
	if err := exec.Command(python, "-c", "import elasticsearch").Run(); err != nil {
		t.Skipf("%s cannot import elasticsearch (%v); install scripts/requirements.txt, or set LUCANDRA_TEST_PYTHON", python, err)
	}
	cmd := exec.CommandContext(t.Context(), python, "-B", "testdata/python_client.py", "-v")
	cmd.Env = append(os.Environ(), "WRITE_URL="+one, "READ_URL="+other, "API_KEY="+apiKey, "READ_KEY="+readKey)
	output, err := cmd.CombinedOutput()
	t.Logf("%s", output)
	if err != nil {
		t.Fatal(err)
	}
}
