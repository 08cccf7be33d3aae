// Package clienttest holds the tests of the server with Elasticsearch's official clients. They are
// apart from the server's own because the typed Go client is slow to compile.
package clienttest
