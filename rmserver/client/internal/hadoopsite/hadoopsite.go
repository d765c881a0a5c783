// Package hadoopsite finds the resource managers' addresses in a directory of Hadoop's configuration.
package hadoopsite

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

const (
	managerKeys = "yarn.resourcemanager."
	// deepestReference is Hadoop's own bound on variables that refer to variables.
	deepestReference = 20
	// maxValueLength stops the expansion of a variable that multiplies itself.
	maxValueLength = 1000
	// maxIncludeDepth ends a cycle of files that include each other.
	maxIncludeDepth = 8
)

var siteReference = regexp.MustCompile(`\$\{[^{}$ ]+\}`)

// site is the properties in a directory of Hadoop's configuration.
type site map[string]siteProperty

type siteProperty struct {
	value string
	final bool
}

// Settings are what a client takes from Hadoop's configuration.
type Settings struct {
	Endpoints []string
	// CSRFHeader is empty unless the configuration names one.
	CSRFHeader string
}

// Read reads yarn-site.xml in dir, and core-site.xml if there is one.
func Read(dir string) (Settings, error) {
	s := site{}
	if err := s.read(filepath.Join(dir, "core-site.xml"), 0); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Settings{}, err
	}
	if err := s.read(filepath.Join(dir, "yarn-site.xml"), 0); err != nil {
		return Settings{}, err
	}
	endpoints, err := s.endpoints()
	if err != nil {
		return Settings{}, err
	}
	return Settings{Endpoints: endpoints, CSRFHeader: s.get(managerKeys + "webapp.rest-csrf.custom-header")}, nil
}

func (s site) endpoints() (addresses []string, err error) {
	scheme, key, port := "http", managerKeys+"webapp.address", "8088"
	if strings.EqualFold(s.get("yarn.http.policy"), "HTTPS_ONLY") {
		scheme, key, port = "https", managerKeys+"webapp.https.address", "8090"
	}
	suffixes := []string{""}
	if strings.EqualFold(s.get(managerKeys+"ha.enabled"), "true") {
		suffixes = nil
		for id := range strings.FieldsSeq(strings.ReplaceAll(s.get(managerKeys+"ha.rm-ids"), ",", " ")) {
			suffixes = append(suffixes, "."+id)
		}
		if suffixes == nil {
			return nil, errors.New("high availability is on, but " + managerKeys + "ha.rm-ids is empty")
		}
	}
	for _, suffix := range suffixes {
		address, hostKey := s.get(key+suffix), managerKeys+"hostname"+suffix
		host, ownPort, err := net.SplitHostPort(address)
		if err != nil {
			host = address
		}
		if isAnyHost(host) {
			host = s.get(hostKey)
		}
		if isAnyHost(host) {
			return nil, fmt.Errorf("neither %s nor %s names a host", key+suffix, hostKey)
		}
		address = scheme + "://" + net.JoinHostPort(host, cmp.Or(ownPort, port))
		if unset := siteReference.FindString(address); unset != "" {
			return nil, fmt.Errorf("the address for %s needs %s, which has no value", key+suffix, unset)
		}
		addresses = append(addresses, address)
	}
	return addresses, nil
}

// isAnyHost is true of an address to listen on, which no caller can use.
func isAnyHost(host string) bool { return host == "" || net.ParseIP(host).IsUnspecified() }

// get replaces ${key}, ${env.NAME} and ${env.NAME:-default}. What has no value stays.
func (s site) get(key string) string {
	value := s[key].value
	for i := 0; i < deepestReference && len(value) < maxValueLength; i++ {
		value = siteReference.ReplaceAllStringFunc(value, func(reference string) string {
			name := reference[2 : len(reference)-1]
			if variable, ok := strings.CutPrefix(name, "env."); ok {
				variable, fallback, _ := strings.Cut(variable, "-")
				return cmp.Or(os.Getenv(strings.TrimSuffix(variable, ":")), fallback, reference)
			}
			return cmp.Or(s[name].value, reference)
		})
	}
	return value
}

// siteElement is any element of a site file. A property may have its parts as attributes.
type siteElement struct {
	XMLName   xml.Name
	Name      string        `xml:"name"`
	Value     string        `xml:"value"`
	Final     string        `xml:"final"`
	NameAttr  string        `xml:"name,attr"`
	ValueAttr string        `xml:"value,attr"`
	Href      string        `xml:"href,attr"`
	Children  []siteElement `xml:",any"`
}

func (s site) read(file string, depth int) error {
	if depth > maxIncludeDepth {
		return fmt.Errorf("%s includes itself", file)
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var root siteElement
	decoder := xml.NewDecoder(bytes.NewReader(bytes.ToValidUTF8(text, nil)))
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil } // addresses are ASCII
	if err := decoder.Decode(&root); err != nil {
		return fmt.Errorf("%s is not well-formed: %w", filepath.Base(file), err)
	}
	return s.add(root, filepath.Dir(file), depth)
}

func (s site) add(e siteElement, dir string, depth int) error {
	switch e.XMLName.Local {
	case "property":
		if name := strings.TrimSpace(cmp.Or(e.Name, e.NameAttr)); !s[name].final {
			s[name] = siteProperty{strings.TrimSpace(cmp.Or(e.Value, e.ValueAttr)), strings.TrimSpace(e.Final) == "true"}
		}
		return nil
	case "include":
		file := strings.TrimPrefix(e.Href, "file:")
		if !filepath.IsAbs(file) {
			file = filepath.Join(dir, file)
		}
		// The only child that it can have is the fallback.
		if err := s.read(file, depth+1); !errors.Is(err, fs.ErrNotExist) || len(e.Children) == 0 {
			return err
		}
	}
	for _, child := range e.Children {
		if err := s.add(child, dir, depth); err != nil {
			return err
		}
	}
	return nil
}
