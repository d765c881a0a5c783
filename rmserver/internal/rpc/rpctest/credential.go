package rpctest

import (
	"crypto/rand"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
)

// Credential returns a new token for RPC, with the rights that a bearer token has on the server at url.
func Credential(tb testing.TB, url, bearer string) api.HadoopToken {
	tb.Helper()
	c, err := client.New(client.Config{Endpoints: []string{url}, Token: bearer})
	if err != nil {
		tb.Fatal(err)
	}
	credential, err := c.PutHadoopCredential(tb.Context(), rand.Text(), api.HadoopCredentialRequest{})
	if err != nil {
		tb.Fatal(err)
	}
	return api.HadoopToken{Identifier: credential.Identifier, Password: credential.Password}
}
