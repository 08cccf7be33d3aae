package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"strings"

	"github.com/lucandra/lucandra/internal/server/wire"
)

// keys holds digests, so that comparing takes the same time for every guess. Nil is no key.
type keys struct{ write, read []byte }

func newKeys(write, read string) keys { return keys{digest(write), digest(read)} }

func digest(key string) []byte {
	if key == "" {
		return nil
	}
	sum := sha256.Sum256([]byte(key))
	return sum[:]
}

func (k keys) required() bool { return k.write != nil || k.read != nil }

// check accepts a key as clients send it (ApiKey), as Prometheus does (Bearer), or as the password
// that a browser asks for.
func (k keys) check(r *http.Request) (mayWrite bool, err error) {
	if !k.required() {
		return true, nil
	}
	scheme, key, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "ApiKey") && !strings.EqualFold(scheme, "Bearer") {
		_, key, _ = r.BasicAuth()
	}
	switch given := digest(key); {
	case given == nil:
		return false, wire.Errorf(http.StatusUnauthorized, "security_exception", "this server needs a key; send the header Authorization: ApiKey KEY")
	case subtle.ConstantTimeCompare(given, k.write) == 1:
		return true, nil
	case subtle.ConstantTimeCompare(given, k.read) == 1:
		return false, nil
	}
	return false, wire.Errorf(http.StatusUnauthorized, "security_exception", "the key is not one of this server's")
}
