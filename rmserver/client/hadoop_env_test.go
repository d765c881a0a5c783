package client_test

import (
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
)

func TestCredentialIsCancelledAfterItsLastRenewal(t *testing.T) {
	granted := says(200, `{"credential":{"user":"ana"}}`)
	renewing := make(chan struct{})
	var renewed atomic.Bool
	slowRenewal := func(w http.ResponseWriter, r *http.Request) {
		close(renewing)
		time.Sleep(100 * time.Millisecond)
		renewed.Store(true)
		granted(w, r)
	}
	rest := func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodDelete && !renewed.Load() {
			t.Error("the cancellation has overtaken a renewal, which revives the credential")
		}
		granted(w, r)
	}
	c := connect(t, client.Config{}, listen(t, granted, slowRenewal, rest))
	env, err := c.HadoopEnv(t.Context(), api.HadoopCredentialRequest{ValidSeconds: 1})
	if err != nil {
		t.Fatal(err)
	}
	<-renewing
	if err := env.Close(); err != nil {
		t.Error(err)
	}
}
