package bench

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/store"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// BenchmarkListOf100000Finished times the requests that the web UI's list makes.
// Those that find few applications, or none, go through the whole history.
func BenchmarkListOf100000Finished(b *testing.B) {
	const finished = 100_000
	s := rmtest.Start(b, rmtest.Options{NoNode: true, SimpleAuth: true, KeepFinished: finished})
	s.Stop()
	appListFillHistory(b, s.DataDir, finished)
	s.Restart()

	for _, c := range []struct {
		name, query string
		found       int
	}{
		{"FirstPage", "", 51},
		{"LastPage", "before=application_1767225600000_0051", 50},
		{"CommonWord", "search=report", 51},
		{"RareWord", "search=report-99999", 1},
		{"AbsentWord", "search=name", 0},
		{"AbsentUser", "user=user", 0},
		{"AbsentStatus", "finalStatus=FAILED", 0},
		{"AbsentQueue", "queue=root.ml", 0},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				resp, err := http.Get(s.URL + api.BasePath + "/apps?limit=51&" + c.query)
				if err != nil {
					b.Fatal(err)
				}
				body, err := io.ReadAll(resp.Body)
				_ = resp.Body.Close()
				if found := bytes.Count(body, []byte(`"finalStatus"`)); err != nil || resp.StatusCode != http.StatusOK || found != c.found {
					b.Fatalf("%s with %d applications and error %v, want %d", resp.Status, found, err, c.found)
				}
			}
		})
	}
}

func appListFillHistory(b *testing.B, dir string, count int) {
	st, err := store.Open(dir, time.Now(), store.HistoryLimit{})
	if err != nil {
		b.Fatal(err)
	}
	defer st.Close()
	const at = 1767225600000
	outcome := &record.Outcome{
		State: "FINISHED", Status: "SUCCEEDED", Reason: "SUCCEEDED", Diagnostics: "The command exited with code 0.",
	}
	batch := &record.Batch{}
	for i := 1; i <= count; i++ {
		batch.Apps = append(batch.Apps, record.App{
			ID: api.AppID{Cluster: at, Seq: i}, User: fmt.Sprint("user", i%40), Name: fmt.Sprint("daily-report-", i), Type: "SHELL",
			Tags: []string{"nightly"}, Queue: fmt.Sprint("root.etl.team", i%20), Size: record.Size{MemoryMB: 512, VCores: 1},
			Submitted: at, Launched: at + 10, Finished: at + 9000, Outcome: outcome, ExitCode: new(0),
			Attempts: []record.Attempt{{Started: at, Finished: at + 9000, Containers: 1, Node: "worker-1", Outcome: outcome}},
		})
		if i%1000 == 0 || i == count {
			if err := st.Commit(st.StartInfo().Epoch, batch, nil); err != nil {
				b.Fatal(err)
			}
			batch = &record.Batch{}
		}
	}
}
