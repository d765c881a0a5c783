package transport

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"
	"unicode"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Config describes a connection. Package client documents the fields that its own Config shares.
type Config struct {
	Endpoints                       []string
	BasePath, CSRFHeader, UserAgent string

	Retries         int
	FailoverTimeout time.Duration

	User                                 string
	Token, TokenFile                     string
	Password, PasswordFile               string
	DelegationToken, DelegationTokenFile string

	// Negotiate wraps the network in one that answers Kerberos challenges. It is given the
	// host names of the endpoints, and is not used if there is a token or a password.
	Negotiate func(hosts []string, network http.RoundTripper) (http.RoundTripper, error)
	// KerberosCredentials names what Negotiate was given to log in with, such as "a keytab".
	KerberosCredentials []string

	CAFile, ClientCertFile, ClientKeyFile string
	Proxy, NoProxy                        string
	Transport                             http.RoundTripper
	Wrap                                  func(http.RoundTripper) http.RoundTripper
}

// Credentials names the kinds of credential that c holds. [New] accepts at most one.
func (c Config) Credentials() []string {
	var kinds []string
	if c.Token+c.TokenFile != "" {
		kinds = append(kinds, "a token")
	}
	if c.Password+c.PasswordFile != "" {
		kinds = append(kinds, "a password")
	}
	if c.DelegationToken+c.DelegationTokenFile != "" {
		kinds = append(kinds, "a delegation token")
	}
	return append(kinds, c.KerberosCredentials...)
}

// WithEnvironment fills what c leaves empty from the YARN_ variables. If c holds a credential,
// the environment adds none. A malformed variable is an error, but the others are still applied.
func (c Config) WithEnvironment() (Config, error) {
	if len(c.Endpoints) == 0 {
		c.Endpoints = EnvList(api.EnvEndpoints)
	}
	if len(c.Credentials()) == 0 {
		c.Token, c.TokenFile = Env("YARN_TOKEN"), Env("YARN_TOKEN_FILE")
		c.Password, c.PasswordFile = Env("YARN_PASSWORD"), Env("YARN_PASSWORD_FILE")
		c.DelegationToken, c.DelegationTokenFile = Env("YARN_DELEGATION_TOKEN"), Env("YARN_DELEGATION_TOKEN_FILE")
	}
	if c.ClientCertFile == "" {
		c.ClientCertFile = Env("YARN_CLIENT_CERT_FILE")
		c.ClientKeyFile = cmp.Or(c.ClientKeyFile, Env("YARN_CLIENT_KEY_FILE"))
	}
	c.BasePath = cmp.Or(c.BasePath, Env("YARN_BASE_PATH"))
	c.CSRFHeader = cmp.Or(c.CSRFHeader, Env("YARN_CSRF_HEADER"))
	c.User = cmp.Or(c.User, Env("YARN_USER"))
	c.CAFile = cmp.Or(c.CAFile, Env("YARN_CA_FILE"))
	c.Proxy = cmp.Or(c.Proxy, Env("YARN_PROXY"))
	c.NoProxy = cmp.Or(c.NoProxy, Env("YARN_NO_PROXY"))

	if text := Env("YARN_FAILOVER_TIMEOUT"); c.FailoverTimeout == 0 && text != "" {
		timeout, err := api.ParseDuration(text)
		if err != nil || timeout <= 0 {
			return c, fmt.Errorf("YARN_FAILOVER_TIMEOUT is %q; write a time above zero, such as 90s or 5m", text)
		}
		c.FailoverTimeout = timeout
	}
	return c, nil
}

// Env returns an environment variable, without the carriage return that a file saved on Windows leaves in it.
func Env(name string) string { return api.UnixText(os.Getenv(name)) }

// EnvList returns the items of an environment variable, which commas or spaces separate, or nil if it has none.
func EnvList(name string) []string {
	items := strings.FieldsFunc(Env(name), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	if len(items) == 0 {
		return nil
	}
	return items
}
