package cql

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Scheme starts every Cassandra URL.
const Scheme = "cassandra://"

const (
	defaultPort    = 9042
	defaultTimeout = 10 * time.Second
	urlForm        = Scheme + "[user@]host[:port][,host...]/keyspace[?options]"
	optionNames    = "dc, consistency, replication, timeout, password_file, authenticator, tls, ca, cert, key and server_name"
)

var errPasswordInURL = errors.New("a password does not belong in it; set LUCANDRA_PASSWORD or add ?password_file=PATH")

// location is a parsed URL.
type location struct {
	user, passwordFile, authenticator string
	hosts                             []string // host:port
	keyspace                          string
	dataCenter                        string
	localQuorum                       bool
	replication                       string // as the members of a CQL map
	timeout                           time.Duration
	tls                               bool
	ca, cert, key, serverName         string
}

// parseURL's errors quote only plain words of the text, because the rest may be a misplaced password.
func parseURL(text string) (*location, error) {
	l := &location{timeout: defaultTimeout}
	rest, ok := strings.CutPrefix(text, Scheme)
	rest, options, _ := strings.Cut(rest, "?")
	err := errors.New("it must look like " + urlForm)
	if ok {
		err = l.setAddress(rest)
	}
	if err == nil {
		err = l.setOptions(options)
	}
	if err != nil {
		return nil, fmt.Errorf("bad Cassandra URL: %w", err)
	}
	return l, nil
}

func (l *location) setAddress(text string) (err error) {
	if at := strings.LastIndexByte(text, '@'); at >= 0 {
		if strings.Contains(text[:at], ":") {
			return errPasswordInURL
		}
		if l.user, err = url.PathUnescape(text[:at]); err != nil {
			return errors.New("the user name has a bad % escape")
		}
		text = text[at+1:]
	}
	hosts, keyspace, _ := strings.Cut(text, "/")
	l.keyspace = strings.TrimSuffix(keyspace, "/")
	if l.keyspace != "" && !isWord(l.keyspace) {
		return errors.New("a keyspace name has at most 48 letters, digits and underscores")
	}
	for entry := range strings.SplitSeq(hosts, ",") {
		host, port, err := net.SplitHostPort(entry)
		if err != nil {
			host, port = strings.Trim(entry, "[]"), strconv.Itoa(defaultPort)
		}
		number, err := strconv.ParseUint(port, 10, 16)
		if err != nil || number == 0 || host == "" || strings.Contains(host, ":") && net.ParseIP(host) == nil {
			return fmt.Errorf("host %d is not a name or address with an optional port, as in %s", len(l.hosts)+1, urlForm)
		}
		l.hosts = append(l.hosts, net.JoinHostPort(host, port))
	}
	return nil
}

func (l *location) setOptions(text string) error {
	options, err := url.ParseQuery(text)
	if err != nil {
		return errors.New("its options must look like name=value&name=value")
	}
	for name, values := range options {
		if err := l.setOption(name, values); err != nil {
			return err
		}
	}
	impliesTLS := l.ca+l.cert+l.key+l.serverName != ""
	switch {
	case impliesTLS && options.Has("tls") && !l.tls:
		return errors.New("tls=false contradicts ca, cert, key and server_name")
	case (l.cert == "") != (l.key == ""):
		return errors.New("cert and key go together")
	case l.localQuorum && l.dataCenter == "":
		return errors.New("consistency=local_quorum needs dc=NAME, the one data centre that writes")
	case l.user == "" && l.passwordFile+l.authenticator != "":
		return errors.New("password_file and authenticator need a user, as in " + Scheme + "user@host/keyspace")
	}
	l.tls = l.tls || impliesTLS
	return nil
}

func (l *location) setOption(name string, values []string) (err error) {
	if !isWord(name) {
		return errors.New("its options are " + optionNames)
	}
	value := values[0]
	if len(values) > 1 || value == "" {
		return fmt.Errorf("option %s needs exactly one value", name)
	}
	texts := map[string]*string{
		"dc": &l.dataCenter, "password_file": &l.passwordFile, "authenticator": &l.authenticator,
		"ca": &l.ca, "cert": &l.cert, "key": &l.key, "server_name": &l.serverName,
	}
	switch name {
	case "password":
		return errPasswordInURL
	case "consistency":
		l.localQuorum = strings.EqualFold(value, "local_quorum")
		if !l.localQuorum && !strings.EqualFold(value, "quorum") {
			return errors.New("consistency must be quorum or local_quorum; a weaker level would lose writes")
		}
	case "replication":
		l.replication, err = parseReplication(value)
	case "timeout":
		if l.timeout, err = time.ParseDuration(value); err != nil || l.timeout <= 0 {
			return errors.New("timeout must be a duration such as 10s")
		}
	case "tls":
		if l.tls, err = strconv.ParseBool(value); err != nil {
			return errors.New("tls must be true or false")
		}
	default:
		if texts[name] == nil {
			return fmt.Errorf("unknown option %s; the options are %s", name, optionNames)
		}
		*texts[name] = value
	}
	return err
}

// parseReplication reads "3", which means three replicas in every data centre, or "east:3,west:2".
func parseReplication(text string) (string, error) {
	if !strings.ContainsAny(text, ":,") {
		text = "replication_factor:" + text
	}
	var members []string
	for entry := range strings.SplitSeq(text, ",") {
		dataCenter, count, _ := strings.Cut(entry, ":")
		replicas, err := strconv.Atoi(count)
		if err != nil || replicas < 1 || dataCenter == "" {
			return "", errors.New("replication must look like 3 or east:3,west:3")
		}
		members = append(members, fmt.Sprintf("%s: %d", quoteText(dataCenter), replicas))
	}
	return strings.Join(members, ", "), nil
}

func isWord(text string) bool {
	matched, _ := regexp.MatchString(`^\w+$`, text)
	return matched && len(text) <= 48
}
