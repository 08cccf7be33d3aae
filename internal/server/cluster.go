package server

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/lucandra/lucandra/internal/server/wire"
)

// apiVersion is the version of Elasticsearch whose API this is.
const apiVersion = "9.0.0"

func (c *call) root(ctx context.Context) error {
	if c.accepts("text/html") {
		c.sent = true
		c.page.ServeHTTP(statusRecorder{c.response, c}, c.request.WithContext(ctx))
		return nil
	}
	for name := range c.request.URL.Query() {
		if c.pretty = name == "pretty"; !c.pretty {
			return wire.Invalid("[info] does not support the parameter [%.100s]; the search page needs the header Accept: text/html", name)
		}
	}
	w := c.out.Object().Literal(`"name":"lucandra","cluster_name":"lucandra","cluster_uuid":"lucandra"`)
	w.Key("version").Object().Key("number").String(apiVersion).Key("lucandra_version").String(c.Version)
	w.Literal(`"distribution":"lucandra","build_flavor":"default"`).EndObject()
	w.Key("tagline").String("Lucene-style search, kept in Cassandra").EndObject()
	return nil
}

// statusRecorder lets the logs and metrics see the status of the search page.
type statusRecorder struct {
	http.ResponseWriter
	call *call
}

func (r statusRecorder) WriteHeader(status int) {
	r.call.status = status
	r.ResponseWriter.WriteHeader(status)
}

// health is green if the store answers a read as every search makes one.
func (c *call) health(ctx context.Context) error {
	c.parameter("wait_for_status").OneOf("green", "yellow", "red")
	if err := c.reader.Err(); err != nil {
		return err
	}
	w := c.out.Object().Literal(`"cluster_name":"lucandra"`)
	if _, err := c.db.Store().Manifest(ctx, "health"); err != nil {
		c.status = http.StatusServiceUnavailable
		w.Key("status").String("red").Key("reason").String(err.Error())
	} else {
		w.Key("status").String("green")
	}
	w.Literal(`"timed_out":false,"number_of_nodes":1,"number_of_data_nodes":1,"relocating_shards":0,"initializing_shards":0,"unassigned_shards":0`)
	w.EndObject()
	return nil
}

var indexColumns = []string{"health", "status", "index", "docs.count", "docs.deleted", "store.size"}

func (c *call) listIndexes(ctx context.Context) error {
	format, withHeader, columns := c.parameter("format"), c.parameter("v").Bool(), indexColumns
	asJSON := format.OneOf("text", "txt", "json") == "json" || !format.Present() && c.accepts("json") && !c.accepts("text/plain")
	if h := c.parameter("h"); h.Present() {
		columns = h.Texts()
		if i := slices.IndexFunc(columns, func(name string) bool { return !slices.Contains(indexColumns, name) }); i >= 0 {
			h.Failf("does not support [%.100s]; the columns are [%s]", columns[i], strings.Join(indexColumns, "], ["))
		}
	}
	if err := c.reader.Err(); err != nil {
		return err
	}
	names, err := c.indexNames(ctx, c.id)
	if err != nil {
		return err
	}
	var rows [][]string
	for _, name := range names {
		stats, err := c.db.Index(name).Stats(ctx)
		if err != nil {
			return err
		}
		all := []string{"green", "open", name, strconv.Itoa(stats.Documents), strconv.Itoa(stats.Deleted), fmt.Sprintf("%db", stats.Size)}
		row := make([]string, len(columns))
		for i, column := range columns {
			row[i] = all[slices.Index(indexColumns, column)]
		}
		rows = append(rows, row)
	}
	if asJSON {
		c.writeRows(columns, rows)
		return nil
	}
	if withHeader {
		rows = slices.Insert(rows, 0, columns)
	}
	return c.printRows(rows)
}

// indexNames returns in order the indexes that fit a pattern, or all if it is empty.
func (c *call) indexNames(ctx context.Context, pattern string) (names []string, err error) {
	if pattern == "" || pattern == "_all" {
		pattern = "*"
	}
	if !strings.Contains(pattern, "*") || strings.Contains(pattern, ",") {
		_, err := c.snapshot(ctx, pattern)
		return []string{pattern}, err
	}
	glob := wire.Glob(pattern)
	for name, err := range c.db.Indexes(ctx) {
		if err != nil {
			return nil, err
		}
		if glob.Match([]byte(name)) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, nil
}

func (c *call) writeRows(columns []string, rows [][]string) {
	c.out.List()
	for _, row := range rows {
		c.out.Object()
		for i, cell := range row {
			c.out.Key(columns[i]).String(cell)
		}
		c.out.EndObject()
	}
	c.out.EndList()
}

// printRows quotes a cell that holds a space, or anything that a terminal would act on.
func (c *call) printRows(rows [][]string) error {
	var text bytes.Buffer
	table := tabwriter.NewWriter(&text, 0, 0, 1, ' ', 0)
	for _, row := range rows {
		separator := ""
		for _, cell := range row {
			if quoted := strconv.Quote(cell); quoted[1:len(quoted)-1] != cell || strings.Contains(cell, " ") {
				cell = quoted
			}
			fmt.Fprint(table, separator, cell)
			separator = "\t"
		}
		fmt.Fprintln(table)
	}
	err := table.Flush()
	c.out.Bytes, c.contentType = text.Bytes(), textType
	return err
}
