package bench

import (
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/measure"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// BenchmarkSlowClients has one user send 15 MiB submissions all at once, and then ask for
// one of them on many connections that read nothing. Another user's requests are timed meanwhile.
func BenchmarkSlowClients(b *testing.B) {
	const senders, readers, wanted = 12, 500, 150 << 20
	s := rmtest.Start(b, rmtest.Options{Binary: rmtest.Build(b), NoNode: true})
	connect := func(token string) *client.Client {
		c, err := client.New(client.Config{Endpoints: []string{s.URL}, Token: token})
		check(b, err)
		return c
	}
	anasToken := s.UserToken("ana")
	ana, bob := connect(anasToken), connect(s.UserToken("bob"))

	// during prints the server's peak memory, and the other user's waits, while load runs.
	during := func(name string, load func() error) {
		done := make(chan error, 1)
		go func() { done <- load() }()
		var peak int
		var waits []time.Duration
		for tick := time.Tick(10 * time.Millisecond); len(done) == 0; <-tick {
			peak = max(peak, anonymousMemory(b, s.PID()))
			began := time.Now()
			_, err := bob.Apps(b.Context(), api.AppFilter{Limit: 50})
			check(b, err)
			waits = append(waits, time.Since(began))
		}
		check(b, <-done)
		measure.Target(name, mib(peak), "under "+mib(wanted), peak < wanted)
		measure.Figure("  another user's list, p50 and p99", ms(measure.Percentile(waits, 50))+", "+ms(measure.Percentile(waits, 99)))
	}

	measure.Heading(b, "The server's peak anonymous memory under one user's large requests")
	ids := make([]string, senders)
	during(fmt.Sprintf("%d submissions of 15 MiB at once", senders), func() error {
		sub := api.Submission{Size: api.Size{MemoryMB: 64, VCores: 1}, Launch: api.Launch{
			Commands: api.Commands{Command: "true"}, Files: api.Entries{"data": strings.Repeat("x", 15<<20)},
		}}
		var all errgroup.Group
		for i := range ids {
			issued, err := ana.NewApplication(b.Context())
			if err != nil {
				return err
			}
			own := sub
			own.ID, ids[i] = issued.ID, issued.ID
			all.Go(func() error { return ana.Submit(b.Context(), own) })
		}
		return all.Wait()
	})
	during(fmt.Sprintf("%d stalled readers of 15 MiB", readers), func() error {
		request := fmt.Sprintf("GET %s/apps/%s/submission HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n\r\n",
			api.BasePath, ids[0], anasToken)
		for range readers {
			conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
			if err != nil {
				return err
			}
			b.Cleanup(func() { _ = conn.Close() })
			if _, err := io.WriteString(conn, request); err != nil {
				return err
			}
		}
		time.Sleep(10 * time.Second)
		return nil
	})
}
