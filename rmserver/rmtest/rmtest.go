// Package rmtest runs rmserver for tests. [Start] gives a real server on loopback, with
// a data directory of its own and a node that runs real processes. When the test ends
// the server is stopped and its containers are killed. [Run] drives the command line.
//
// Containers run as the test's user, even if that is root, with its PATH and without isolation. So
// they can reach its temporary directories and its tools, and their process ids are the test's too.
//
// The package is importable so that the provider's tests can use it. It is not for
// users, and may change in any release.
package rmtest

import (
	"cmp"
	"crypto/rand"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/server"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

// Options differ from the defaults of `rmserver serve` where that suits a test.
type Options struct {
	// NodeSize is that of the embedded node, which is named "local". The default
	// is 8192 MB and 16 vcores, whatever the machine has.
	NodeSize   api.Size
	NoNode     bool
	SimpleAuth bool
	// KeepFinished of 1 makes the server forget an application when the next one ends.
	KeepFinished int
	// Grace is the time from SIGTERM to SIGKILL. The default is a second.
	Grace                      time.Duration
	NodeTimeout, MasterTimeout time.Duration
	// Groups are those of users without a token, for ACLs and queue mappings.
	Groups map[string][]string
	// DataDir is a data directory to start from. The default is a new one.
	DataDir string
	// Flags are further ones for `rmserver serve`. They override those that the other options give.
	Flags []string
	// Certificate, if set, has the server speak TLS. Its client and its added nodes trust that.
	Certificate *rig.Certificate
	// Binary, if set, is run as a process of its own, for the server and for each
	// added node. See [Build]. Otherwise they run inside the test's process.
	Binary string
	// Account, if set, runs the server from Binary, with its data in the account's home
	// directory. Containers then run as they do by default: isolated, and not as the test's user.
	Account *rig.Account
}

// Server is a running `rmserver serve`.
type Server struct {
	URL       string
	Token     string // empty under SimpleAuth, as is TokenFile
	TokenFile string
	CAFile    string // empty without TLS
	DataDir   string
	Client    *client.Client

	daemon
	binary string
}

// Start returns a server that is ready, with its node joined.
func Start(tb testing.TB, o Options) *Server {
	tb.Helper()
	s := &Server{DataDir: cmp.Or(o.DataDir, filepath.Join(parentDir(tb, o.Account), "data")), binary: o.Binary}
	args := append([]string{"serve", "--data-dir", s.DataDir, "--listen", rig.FreeAddress(tb)}, o.flags()...)
	_ = os.Remove(s.endpointFile())
	s.daemon = launchDaemon(tb, o.Account, o.Binary, filepath.Join(s.DataDir, server.NodeDir), args)
	s.awaitEndpoint()

	s.URL = readLine(s.endpointFile())
	if !o.SimpleAuth {
		s.TokenFile = filepath.Join(s.DataDir, server.TokenFile)
		s.Token = readLine(s.TokenFile)
	}
	if o.Certificate != nil {
		s.CAFile = o.Certificate.File
	}
	c, err := client.New(client.Config{Endpoints: []string{s.URL}, Token: s.Token, CAFile: s.CAFile})
	if err != nil {
		tb.Fatal(err)
	}
	s.Client = c
	return s
}

func (o Options) flags() []string {
	flags := append([]string{"--node-name", "local"}, nodeFlags("--node-", o.NodeSize, o.Account)...)
	for flag, d := range map[string]time.Duration{
		"--grace": cmp.Or(o.Grace, time.Second), "--node-timeout": o.NodeTimeout, "--master-timeout": o.MasterTimeout,
	} {
		if d != 0 {
			flags = append(flags, flag, api.FormatDuration(d))
		}
	}
	if o.NoNode {
		flags = append(flags, "--no-node")
	}
	if o.SimpleAuth {
		flags = append(flags, "--auth", "simple")
	}
	if c := o.Certificate; c != nil {
		flags = append(flags, "--tls-cert", c.File, "--tls-key", c.KeyFile, "--tls-ca", c.File)
	}
	if o.KeepFinished != 0 {
		flags = append(flags, "--keep-finished", strconv.Itoa(o.KeepFinished))
	}
	for user, groups := range o.Groups {
		flags = append(flags, "--user-groups", user+"="+strings.Join(groups, ","))
	}
	return append(flags, o.Flags...)
}

// parentDir returns a new directory for a daemon's data.
func parentDir(tb testing.TB, account *rig.Account) string {
	tb.Helper()
	if account == nil {
		return tb.TempDir()
	}
	return account.Mkdir(filepath.Join(account.Home, rand.Text()[:8]))
}

// UserToken returns a new token of an ordinary user.
func (s *Server) UserToken(user string) string {
	s.tb.Helper()
	return s.createToken(api.Token{User: user})
}

func (s *Server) createToken(t api.Token) string {
	s.tb.Helper()
	secret, _, err := s.Client.CreateToken(s.tb.Context(), t)
	if err != nil {
		s.tb.Fatal(err)
	}
	return secret
}

// Restart stops the server if it runs, and starts it on the same address and data.
func (s *Server) Restart() {
	s.tb.Helper()
	s.Stop()
	_ = os.Remove(s.endpointFile())
	s.relaunch()
	s.awaitEndpoint()
}

// endpointFile appears when the server is ready. A server that is killed leaves it behind.
func (s *Server) endpointFile() string { return filepath.Join(s.DataDir, server.EndpointFile) }

func (s *Server) awaitEndpoint() {
	s.tb.Helper()
	s.awaitReady(func() bool { return readLine(s.endpointFile()) != "" })
}

// readLine returns "" for a file that does not exist.
func readLine(path string) string {
	text, _ := os.ReadFile(path)
	return strings.TrimSpace(string(text))
}
