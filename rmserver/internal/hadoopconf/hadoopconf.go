// Package hadoopconf writes the configuration with which Hadoop's clients reach rmserver,
// on a user's machine and in a container alike.
//
// Spark and MapReduce copy the submitter's settings into the job, where they override the node's.
// But a node may know the server by other addresses than the user does. So the files are the same
// everywhere, and refer to environment variables for all that differs: a job needs both.
package hadoopconf

import (
	"cmp"
	"crypto/x509"
	"encoding/pem"
	"encoding/xml"
	"fmt"
	"maps"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"software.sslmate.com/src/go-pkcs12"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/textfile"
)

// MaxEndpoints is how many servers the files have settings for.
const MaxEndpoints = 9

// The variables that the files refer to.
const (
	varAddress    = "YARNFORM_RM_ADDRESS_" // and the server's id
	varIDs        = "YARNFORM_RM_IDS"
	varHA         = "YARNFORM_RM_HA"
	varProtection = "YARNFORM_RPC_PROTECTION"
	varScheme     = "YARNFORM_STAGING_SCHEME"
	varTrustStore = "YARNFORM_TRUST_STORE"
)

// NoHistoryServer names a variable that is set, and empty, for a program that submits jobs. MapReduce's client then
// asks the resource manager how a job ended. Its ApplicationMaster fails on an empty address, so it keeps the default.
const NoHistoryServer = "YARNFORM_HISTORY_SERVER"

const trustStoreName = "truststore.p12"

// Server is the server as one machine reaches it.
type Server struct {
	// Endpoints are addresses such as https://rm1.example.com:8088, one for each server of the cluster.
	Endpoints  []string
	Protection api.RPCProtection
	// CAFile holds the authorities to trust, in PEM. Without one, Java trusts its own list.
	CAFile string
}

// Write writes the [Server.Files] into dir, which must exist, and returns the [Server.Variables].
func Write(dir string, s Server) (map[string]string, error) {
	files, err := s.Files()
	if err != nil {
		return nil, err
	}
	for name, data := range files {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o644); err != nil { //nolint:gosec // they hold no secret
			return nil, err
		}
	}
	return s.Variables(dir)
}

// Files returns the files of HADOOP_CONF_DIR by name. Spark uploads them all, so add no secret to them.
func (s Server) Files() (map[string][]byte, error) {
	files := map[string][]byte{"log4j.properties": []byte(logSettings)}
	for name, settings := range sites() {
		data, err := siteXML(settings)
		if err != nil {
			return nil, err
		}
		files[name] = data
	}
	if s.CAFile == "" {
		return files, nil
	}
	store, err := trustStore(s.CAFile)
	files[trustStoreName] = store
	return files, err
}

// Variables returns the environment of a process that finds the [Server.Files] in dir.
func (s Server) Variables(dir string) (map[string]string, error) {
	if len(s.Endpoints) == 0 || len(s.Endpoints) > MaxEndpoints {
		return nil, fmt.Errorf("there are %d endpoints; give Hadoop's clients 1 to %d", len(s.Endpoints), MaxEndpoints)
	}
	ids := serverIDs(len(s.Endpoints))
	env := map[string]string{
		"HADOOP_CONF_DIR": dir,
		varIDs:            strings.Join(ids, ","),
		varHA:             strconv.FormatBool(len(ids) > 1),
		varProtection:     string(s.Protection),
		varScheme:         "webhdfs",
		varTrustStore:     "",
	}
	for i, endpoint := range s.Endpoints {
		host, port, hasTLS, err := splitEndpoint(endpoint)
		if err != nil {
			return nil, err
		}
		env[addressVariable(ids[i])] = net.JoinHostPort(host, port)
		if hasTLS {
			env[varScheme] = "swebhdfs"
		}
	}
	if s.CAFile != "" {
		env[varTrustStore] = filepath.Join(dir, trustStoreName)
	}
	return env, nil
}

func splitEndpoint(endpoint string) (host, port string, hasTLS bool, err error) {
	u, err := url.Parse(strings.TrimSpace(endpoint))
	switch {
	case err != nil:
		return "", "", false, err
	case u.Scheme == "https":
		return u.Hostname(), cmp.Or(u.Port(), "443"), true, nil
	}
	return u.Hostname(), cmp.Or(u.Port(), "80"), false, nil
}

func serverIDs(n int) []string {
	ids := make([]string, n)
	for i := range ids {
		ids[i] = "rm" + strconv.Itoa(i+1)
	}
	return ids
}

func addressVariable(id string) string { return varAddress + strings.ToUpper(id) }

func siteXML(settings map[string]string) ([]byte, error) {
	type property struct {
		Name  string `xml:"name"`
		Value string `xml:"value"`
	}
	var site struct {
		XMLName    xml.Name   `xml:"configuration"`
		Properties []property `xml:"property"`
	}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		site.Properties = append(site.Properties, property{name, settings[name]})
	}
	body, err := xml.MarshalIndent(site, "", "  ")
	return []byte(xml.Header + string(body) + "\n"), err
}

// trustStore converts the certificates of a PEM file for Java. It leaves out all else, such as a key that shares the file.
func trustStore(caFile string) ([]byte, error) {
	text, err := textfile.Read(caFile)
	if err != nil {
		return nil, fmt.Errorf("cannot read the CA file: %w", err)
	}
	var entries []pkcs12.TrustStoreEntry
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if cert, err := x509.ParseCertificate(block.Bytes); err == nil {
			// Java keeps one entry for each name, and a renewed authority has its predecessor's subject.
			entries = append(entries, pkcs12.TrustStoreEntry{Cert: cert, FriendlyName: strconv.Itoa(len(entries))})
		}
	}
	if len(entries) == 0 {
		return nil, fmt.Errorf("the CA file %s holds no certificate; give that of the server's authority, in PEM", caFile)
	}
	return pkcs12.Passwordless.EncodeTrustStoreEntries(entries, "")
}
