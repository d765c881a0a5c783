package client

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/internal/transport"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/hadoopconf"
	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
)

// PutHadoopCredential makes the credential that this client knows by a name, or renews it.
// [Client.HadoopEnv] does that and all else that a Hadoop client needs.
func (c *Client) PutHadoopCredential(ctx context.Context, name string, request api.HadoopCredentialRequest) (api.HadoopCredential, error) {
	body := map[string]api.HadoopCredentialRequest{"credential": request}
	r := transport.Request{Method: http.MethodPut, Path: transport.Route("hadoop-credentials", name), Body: body}
	return transport.Call[api.HadoopCredential](ctx, c.conn, r, "credential")
}

// CancelHadoopCredential ends the credential that this client knows by a name. What was submitted with it goes on.
func (c *Client) CancelHadoopCredential(ctx context.Context, name string) error {
	_, _, err := c.conn.Send(ctx, transport.Request{Method: http.MethodDelete, Path: transport.Route("hadoop-credentials", name)})
	return err
}

// HadoopEnv lets one of Hadoop's own clients, such as spark-submit, call an rmserver as a [Client]'s user.
// It consists of a credential, which is renewed until [HadoopEnv.Close], and a private temporary directory.
type HadoopEnv struct {
	// Variables go into the program's environment. The configuration refers to them, and is useless without.
	Variables map[string]string
	// Dir holds all the files, and ConfDir, which is in it, is the HADOOP_CONF_DIR among the variables.
	Dir, ConfDir string
	// StagingArea is the URL of the file system in which the server takes a job's files.
	StagingArea string
	// User owns what the program submits.
	User string
	// Expiry is when the credential ends if it is never renewed.
	Expiry time.Time

	client       *Client
	name         string
	stopRenewal  context.CancelFunc // lets a request that is on its way finish
	abortRenewal context.CancelFunc
	renewal      sync.WaitGroup
}

// HadoopEnv gets a credential and writes Hadoop's configuration. ctx bounds only this call.
func (c *Client) HadoopEnv(ctx context.Context, request api.HadoopCredentialRequest) (*HadoopEnv, error) {
	caps, err := c.Capabilities(ctx)
	if err != nil {
		return nil, err
	}
	if caps.Kind == api.ServerHadoop {
		return nil, api.Errorf(api.CodeUnsupported, "",
			"the server is %s, which has its own configuration for clients; set HADOOP_CONF_DIR to that", caps.Server())
	}
	env := &HadoopEnv{client: c, name: rand.Text()}
	credential, err := c.PutHadoopCredential(ctx, env.name, request)
	if api.CodeOf(err) == api.CodeNoRoute {
		return nil, api.Errorf(api.CodeUnsupported, "", "%s does not serve Hadoop's clients; upgrade it", caps.Server())
	} else if err != nil {
		return nil, err
	}
	env.User, env.Expiry = credential.User, time.UnixMilli(credential.ExpiryTime)

	requestCtx, abort := context.WithCancel(context.WithoutCancel(ctx)) //nolint:gosec // Close calls it
	loopCtx, stop := context.WithCancel(requestCtx)
	env.stopRenewal, env.abortRenewal = stop, abort
	env.renewal.Go(func() { env.renew(loopCtx, requestCtx, request) })
	if err := env.writeFiles(ctx, credential); err != nil {
		return nil, errors.Join(err, env.Close())
	}
	return env, nil
}

// writeFiles puts the token file beside the configuration, and not into it, since Spark uploads all of that.
func (e *HadoopEnv) writeFiles(ctx context.Context, credential api.HadoopCredential) error {
	conn := e.client.conn
	server := hadoopconf.Server{Endpoints: conn.Endpoints(), Protection: credential.Protection, CAFile: conn.CAFile()}
	tokens, err := server.ClientTokenFile(ctx, credential.Identifier, credential.Password)
	if err != nil {
		return err
	}
	parent, err := filepath.Abs(os.TempDir())
	if err != nil {
		return err
	}
	e.Dir, err = os.MkdirTemp(parent, "hadoop-env-")
	if err != nil {
		return err
	}
	e.ConfDir = filepath.Join(e.Dir, "conf")
	tokenFile := filepath.Join(e.Dir, "tokens")
	if err := errors.Join(os.Mkdir(e.ConfDir, 0o700), os.WriteFile(tokenFile, tokens, 0o600)); err != nil {
		return err
	}
	e.Variables, err = hadoopconf.Write(e.ConfDir, server)
	if err != nil {
		return err
	}
	e.StagingArea = hadoopconf.StagingArea(e.Variables)
	maps.Copy(e.Variables, hadoopconf.ClientVariables(credential.User, tokenFile))
	return nil
}

// renew runs until loopCtx ends. It reports no failure: a later renewal revives the credential,
// and until then the server tells the program why it is refused.
func (e *HadoopEnv) renew(loopCtx, requestCtx context.Context, request api.HadoopCredentialRequest) {
	const renewalsPerValidity = 20 // so nearly all of it is left when a server goes down
	for retry.Sleep(loopCtx, request.Validity()/renewalsPerValidity) == nil {
		_, _ = e.client.PutHadoopCredential(requestCtx, e.name, request)
	}
}

// Environ returns an environment of NAME=value entries, such as [os.Environ]'s, with the Variables set.
func (e *HadoopEnv) Environ(base []string) []string {
	environ := slices.DeleteFunc(slices.Clone(base), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		_, replaced := e.Variables[name]
		return replaced
	})
	for _, name := range slices.Sorted(maps.Keys(e.Variables)) {
		environ = append(environ, name+"="+e.Variables[name])
	}
	return environ
}

// Close cancels the credential and removes the files. If the server cannot be told within
// a few seconds it returns an error, and the credential is left to expire.
func (e *HadoopEnv) Close() error {
	e.stopRenewal()
	removeErr := os.RemoveAll(e.Dir)
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	context.AfterFunc(ctx, e.abortRenewal)
	e.renewal.Wait() // a renewal that arrived after the cancellation would revive the credential
	err := e.client.CancelHadoopCredential(ctx, e.name)
	if api.CodeOf(err) == api.CodeUnauthenticated { // the token has ended, and the credential with it
		err = nil
	}
	return errors.Join(removeErr, err)
}
