package bench

import (
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// BenchmarkAuthentication compares the cheapest route under each kind of authentication.
func BenchmarkAuthentication(b *testing.B) {
	withTokens := rmtest.Start(b, rmtest.Options{NoNode: true})
	simple := rmtest.Start(b, rmtest.Options{NoNode: true, SimpleAuth: true})
	userToken, _, err := withTokens.Client.CreateToken(b.Context(), api.Token{User: "ana"})
	if err != nil {
		b.Fatal(err)
	}
	for _, c := range []struct{ name, endpoint, token string }{
		{"simple", simple.URL, ""},
		{"server", withTokens.URL, withTokens.Token},
		{"user", withTokens.URL, userToken},
	} {
		b.Run(c.name, func(b *testing.B) {
			caller, err := client.New(client.Config{Endpoints: []string{c.endpoint}, Token: c.token})
			if err != nil {
				b.Fatal(err)
			}
			b.ReportAllocs()
			for b.Loop() {
				if _, err := caller.NewApplication(b.Context()); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
