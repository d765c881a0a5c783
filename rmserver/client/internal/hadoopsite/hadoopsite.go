// Package hadoopsite finds the resource managers' addresses in a directory of Hadoop's configuration.
package hadoopsite

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"path/filepath"
	"strings"
)

const rmPrefix = "yarn.resourcemanager."

// Settings are what a client takes from Hadoop's configuration.
type Settings struct {
	Endpoints []string
	// CSRFHeader is empty unless the configuration names one.
	CSRFHeader string
}

// Read reads yarn-site.xml in dir, and core-site.xml if there is one.
func Read(dir string) (Settings, error) {
	conf := configuration{}
	if err := conf.load(filepath.Join(dir, "core-site.xml")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Settings{}, err
	}
	if err := conf.load(filepath.Join(dir, "yarn-site.xml")); err != nil {
		return Settings{}, err
	}
	endpoints, err := conf.endpoints()
	if err != nil {
		return Settings{}, err
	}
	return Settings{Endpoints: endpoints, CSRFHeader: conf.get(rmPrefix + "webapp.rest-csrf.custom-header")}, nil
}

// endpoints returns the URL of each resource manager.
func (c configuration) endpoints() ([]string, error) {
	suffixes := []string{""}
	if strings.EqualFold(c.get(rmPrefix+"ha.enabled"), "true") {
		suffixes = nil
		for id := range strings.FieldsSeq(strings.ReplaceAll(c.get(rmPrefix+"ha.rm-ids"), ",", " ")) {
			suffixes = append(suffixes, "."+id)
		}
		if suffixes == nil {
			return nil, errors.New("high availability is on, but " + rmPrefix + "ha.rm-ids is empty")
		}
	}
	var endpoints []string
	for _, suffix := range suffixes {
		endpoint, err := c.endpoint(suffix)
		if err != nil {
			return nil, err
		}
		endpoints = append(endpoints, endpoint)
	}
	return endpoints, nil
}

// endpoint returns the URL of the resource manager whose keys end in suffix, such as ".rm1".
func (c configuration) endpoint(suffix string) (string, error) {
	scheme, addressKey, defaultPort := "http", rmPrefix+"webapp.address"+suffix, "8088"
	if strings.EqualFold(c.get("yarn.http.policy"), "HTTPS_ONLY") {
		scheme, addressKey, defaultPort = "https", rmPrefix+"webapp.https.address"+suffix, "8090"
	}
	address, hostKey := c.get(addressKey), rmPrefix+"hostname"+suffix
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		host = address
	}
	if isWildcard(host) {
		host = c.get(hostKey)
	}
	if isWildcard(host) {
		return "", fmt.Errorf("neither %s nor %s names a host", addressKey, hostKey)
	}
	endpoint := scheme + "://" + net.JoinHostPort(host, cmp.Or(port, defaultPort))
	if unset := variableReference.FindString(endpoint); unset != "" {
		return "", fmt.Errorf("the address for %s needs %s, which has no value", addressKey, unset)
	}
	return endpoint, nil
}

// isWildcard reports whether host is one like 0.0.0.0, which a server can listen on but no client can call.
func isWildcard(host string) bool { return host == "" || net.ParseIP(host).IsUnspecified() }
