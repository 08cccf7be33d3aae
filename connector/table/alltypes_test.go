package table_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lucandra/lucandra/internal/tabletest"
)

const (
	earlyID = "ffffffff-0000-1000-8000-000000000000"
	lateID  = "00000000-0001-1000-7f00-000000000000"
)

// allTypes gives CQL literals for each type. The first is written in a document as json.
var allTypes = []struct {
	typ, json string
	literals  []string
}{
	{"ascii", `"a\"b"`, []string{`'a"b'`, `''`}},
	{"text", `"é\n\\"`, []string{"'é\n\\'", `''`, `'2021-03-02'`}},
	{"blob", `"AP8="`, []string{"0x00ff", "0x", "0xc0dec101630074000102", "0xc0dec10100"}},
	{"boolean", `true`, []string{"true", "false"}},
	{"tinyint", `-128`, []string{"-128", "127"}},
	{"smallint", `32767`, []string{"32767", "-32768"}},
	{"int", `-1`, []string{"-1", "2147483647", "blobAsInt(0x)"}},
	{"bigint", `9007199254740993`, []string{"9007199254740993", "-9223372036854775808"}},
	{"varint", `-123456789012345678901234567890`, []string{"-123456789012345678901234567890", "128", "-129", "0", "1" + strings.Repeat("0", 400)}},
	{"decimal", `123456789012345678901234567.890`, []string{"123456789012345678901234567.890", "-0.0010", "1E+3", "1E-50", "blobAsDecimal(0xfffffe7007)", "0.00"}},
	{"float", `0.1`, []string{"0.1", "-0.0", "NaN", "3.4028235e38", "1.4e-45", "-Infinity"}},
	{"double", `1e+300`, []string{"1e300", "0.30000000000000004", "Infinity", "NaN", "4.9e-324"}},
	{"timestamp", `"2300-01-02T03:04:05.678Z"`, []string{"'2300-01-02 03:04:05.678Z'", "0", "-1", "9223372036854775807", "-62135596800001"}},
	{"date", `"1969-12-31"`, []string{"'1969-12-31'", "0", "4294967295", "'9999-12-31'"}},
	{"time", `"23:59:59.999999999"`, []string{"'23:59:59.999999999'", "'00:00:00'"}},
	{"duration", `"1y2mo3d4h5m6s7ms8us9ns"`, []string{"1y2mo3d4h5m6s7ms8us9ns", "-3w1ns", "0s", "9223372036854775807ns"}},
	{"uuid", `"123e4567-e89b-42d3-a456-426614174000"`, []string{"123e4567-e89b-42d3-a456-426614174000"}},
	{"timeuuid", `"` + earlyID + `"`, []string{earlyID}},
	{"inet", `"10.0.0.1"`, []string{"'10.0.0.1'", "'2001:db8::1'"}},
	{"list<text>", `["b","a","b"]`, []string{"['b','a','b']", "['']"}},
	{"frozen<list<int>>", `[]`, []string{"[]", "[1]"}},
	{"set<double>", `[-1,2.5]`, []string{"{2.5,-1}", "{NaN,0}"}},
	{"map<text,bigint>", `{"":2,"a.b":1}`, []string{"{'a.b':1,'':2}", "{'$codec':1}"}},
	{"map<timestamp,frozen<set<text>>>", `[{"key":"1970-01-01T00:00:00.005Z","value":["x"]}]`, []string{"{5:{'x'}}", "{-5:{},5:{'y'}}"}},
	{"tuple<int,text>", `[1,"a"]`, []string{"(1,'a')", "(null,null)", "(null,'')"}},
	{"tuple<int,tuple<text,frozen<list<tuple<int,int>>>>>", `[1,["a",[[2,null]]]]`, []string{"(1,('a',[(2,null)]))", "(1,null)", "(null,(null,null))"}},
	{`frozen<"Place">`, `{"Street":"s","zip":null,"tags":["t"]}`, []string{`{"Street":'s',tags:{'t'}}`, "{zip:null}"}},
	{`"Place"`, `{"Street":null,"zip":1,"tags":null}`, []string{"{zip:1}"}},
	{`list<frozen<"Place">>`, `[{"Street":null,"zip":2,"tags":[]}]`, []string{"[{zip:2,tags:{}}]"}},
	{"vector<float,3>", `[0.1,-2,3e+20]`, []string{"[0.1,-2,3e20]"}},
	{"vector<text,2>", `["a","` + strings.Repeat("b", 200) + `"]`, []string{"['a','" + strings.Repeat("b", 200) + "']"}},
	{"vector<smallint,2>", `[1,2]`, []string{"[1,2]"}},
	{"tuple<vector<date,1>,vector<time,1>,vector<tinyint,1>,vector<boolean,1>,vector<timeuuid,1>,vector<timestamp,1>>",
		`[["2021-03-02"],["01:02:03"],[1],[true],["` + lateID + `"],["1970-01-01T00:00:00.000Z"]]`,
		[]string{"(['2021-03-02'],['01:02:03'],[1],[true],[" + lateID + "],[0])"}},
	{"vector<vector<int,2>,2>", `[[1,2],[3,4]]`, []string{"[[1,2],[3,4]]"}},
}

// createAllTypes makes a table with a composite key, a static column and a column of every type, and an
// empty twin. Its last clustering column is text, so that it can also be read as wide.
func createAllTypes(t *testing.T, k *tabletest.Keyspace) {
	var definitions []string
	for i, c := range allTypes {
		definitions = append(definitions, fmt.Sprintf("c%02d %s", i, c.typ))
	}
	k.Exec(t, `CREATE TYPE ks."Place" ("Street" text, zip int, tags frozen<set<text>>)`)
	for _, name := range []string{"every", "twin"} {
		k.Exec(t, "CREATE TABLE ks."+name+" (a text, b tuple<int,text>, c timestamp, name text, s list<int> static, "+
			strings.Join(definitions, ", ")+", PRIMARY KEY ((a, b), c, name)) WITH CLUSTERING ORDER BY (c DESC, name ASC)")
	}
	const insert = "INSERT INTO ks.every (a, b, c, name%s) VALUES ('x\",', (1,'y'), %d, '%s'%s)"
	for row, name := range []string{"first", "a", "~a", "", "s", "name", "all null"} {
		var columns, values string
		for i, c := range allTypes {
			if row < len(c.literals) {
				columns, values = columns+fmt.Sprintf(", c%02d", i), values+", "+c.literals[row]
			}
		}
		k.Exec(t, fmt.Sprintf(insert, columns, row/5, name, values))
	}
	k.Exec(t, `UPDATE ks.every SET s = [2,2] WHERE a = 'x",' AND b = (1,'y')`,
		"INSERT INTO ks.every (a, b, s) VALUES ('only static', (null,''), [3])")
}

func testAllTypes(t *testing.T, k *tabletest.Keyspace) {
	createAllTypes(t, k)
	want := `{"a":"x\",","b":[1,"y"],"c":"1970-01-01T00:00:00.000Z","name":"first","s":[2,2]`
	for i, c := range allTypes {
		want += fmt.Sprintf(`,"c%02d":%s`, i, c.json)
	}
	docs := scan(t, k.Open(t, "every", false))
	if got := string(docs[`["x\",","[1,\"y\"]","1970-01-01T00:00:00.000Z","first"]`].Source); got != want+"}" {
		t.Errorf("got  %s\nwant %s}", got, want)
	}
	// The server's JSON shows NaN as null, and its own text shows neither the scale nor an empty value.
	const exact = "a, c, name, int_as_blob(c06), decimal_as_blob(c09), float_as_blob(c10), " +
		"double_as_blob(c11), timestamp_as_blob(c12) FROM ks."
	for wide, documents := range map[bool]int{false: 8, true: 3} {
		k.Exec(t, `DELETE FROM ks.twin WHERE a IN ('x",', 'only static') AND b IN ((1,'y'), (null,''))`)
		if n := copyThroughIndex(t, k.Open(t, "every", wide), k.Open(t, "twin", wide)); n != documents {
			t.Errorf("wide %v: %d documents, want %d", wide, n, documents)
		}
		k.Want(t, exact+"twin", k.Rows(t, exact+"every")...)
		k.Want(t, "* FROM ks.twin", k.Rows(t, "* FROM ks.every")...)
	}
}

// The server keeps a nested set as it is sent, so the order of its own literals is the oracle.
func testNestedSetsAreSorted(t *testing.T, k *tabletest.Keyspace) {
	sets := [][3]string{
		{"int", `[3,-1,3,0]`, "3,-1,0"},
		{"text", `["é","z","","Z"]`, "'é','z','','Z'"},
		{"varint", `[256,-256,1,-1]`, "256,-256,1,-1"},
		{"decimal", `[1e2,-3.5,99.99,1e-40,-1e9]`, "1e2,-3.5,99.99,1e-40,-1e9"},
		{"double", `["Infinity",1,-2,-1]`, "Infinity,1,-2,-1"},
		{"date", `["1971-01-01","1969-01-01"]`, "'1971-01-01','1969-01-01'"},
		{"timestamp", `[1,-1]`, "1,-1"},
		{"timeuuid", `["` + lateID + `","00000000-0001-1000-8000-000000000000","` + earlyID + `"]`, lateID + ",00000000-0001-1000-8000-000000000000," + earlyID},
		{"uuid", `["00000000-0000-4000-8000-000000000000","` + lateID + `","` + earlyID + `"]`, "00000000-0000-4000-8000-000000000000," + lateID + "," + earlyID},
		{"tuple<int,text>", `[[1,"b"],[1,null],[-1,"c"]]`, "(1,'b'),(1,null),(-1,'c')"},
		{"frozen<list<int>>", `[[2],[1,5],[1],[]]`, "[2],[1,5],[1],[]"},
	}
	var types, values, literals []string
	for _, s := range sets {
		types, values, literals = append(types, "set<"+s[0]+">"), append(values, s[1]), append(literals, "{"+s[2]+"}")
	}
	k.Exec(t, "CREATE TABLE ks.sets (k int PRIMARY KEY, v frozen<list<tuple<"+strings.Join(types, ",")+">>>)",
		"INSERT INTO ks.sets (k, v) VALUES (1, [("+strings.Join(literals, ",")+")])")
	write(t, k.Open(t, "sets", false), `{"k":2,"v":[[`+strings.Join(values, ",")+`]]}`)
	k.Want(t, "v FROM ks.sets WHERE k = 2", k.Rows(t, "v FROM ks.sets WHERE k = 1")...)
}
