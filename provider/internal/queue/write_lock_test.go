package queue

import (
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/conn"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestWritersOfOneProviderDoNotMakeEachOtherStale(t *testing.T) {
	const siblings = 4
	h := acctest.New(t, rmtest.Options{NoNode: true})
	var writes atomic.Int64
	h.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if acctest.IsConfWrite(r) {
			writes.Add(1)
		}
		server.ServeHTTP(w, r)
	})
	c, err := client.New(client.Config{Endpoints: []string{h.Endpoint}, Token: h.Token})
	h.Must(err)

	connection := Connect(conn.New(c))
	var writers sync.WaitGroup
	for i := range siblings {
		queue := map[string]section{fmt.Sprint("root.q", i): {table: queueSettings, declared: true}}
		writers.Go(func() {
			w := writer{conn: connection, change: change{after: desiredConf{sections: queue}}}
			if _, err := w.apply(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if writes.Load() != siblings {
		t.Errorf("%d queues took %d writes", siblings, writes.Load())
	}
}
