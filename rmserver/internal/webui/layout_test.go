//go:build all

package webui_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

var (
	screenshot = flag.String("screenshot", "", "run a few minutes of work, and write a picture of the overview to this `file`")
	gallery    = flag.String("gallery", "", "write a picture of every page, in each size and theme, to this `directory`")
)

// busyCluster has something of everything. It returns the ids of a running, a waiting and a failed application.
func busyCluster(t *testing.T) (s *rmtest.Server, running, waiting, failed string) {
	s = rmtest.Start(t, rmtest.Options{NoNode: true})
	for i := range 4 {
		s.AddNode(rmtest.Node{Name: fmt.Sprint("worker-", i+1), Size: api.Size{MemoryMB: 16 << 10, VCores: 8}})
	}
	addQueues(t, s, "root.etl capacity=5w maximum-capacity=80", "root.etl.hourly capacity=3w",
		"root.etl.backfill capacity=2w maximum-capacity=40",
		"root.ml capacity=3w maximum-capacity=50", "root.reports capacity=1w maximum-capacity=25 max-parallel-apps=1")
	etl, ml, hour := asUser(t, s, "etl"), asUser(t, s, "research"), timeout(api.Lifetime, time.Hour)

	failed = submit(t, etl, "export-invoices", inQueue("hourly"),
		command("echo reading invoices; sleep 0.3; echo 'no such table: invoices' >&2; exit 3"))
	waitForState(t, s, failed, api.AppFinished)
	waitForState(t, s, submit(t, etl, "compact-events", inQueue("hourly"), command("true")), api.AppFinished)
	submit(t, ml, "train-ranker", inQueue("ml"), memory(6<<10), instances(4), timeout(api.Lifetime, 6*time.Hour))
	submit(t, etl, "ingest-clicks", inQueue("hourly"), memory(2<<10), instances(4), hour)
	submit(t, etl, "weekly-revenue", inQueue("reports"), memory(3<<10), hour)
	running = submit(t, etl, "backfill-orders", inQueue("backfill"), memory(4<<10), instances(6), hour,
		timeout(api.RunTime, 20*time.Minute),
		command(`for day in $(seq 10 21); do echo "orders/day=$day: copied"; done; [ $YARN_SHELL_ID = 2 ] && exec sleep 1; exec sleep 600`))
	check(t, etl.Client.SetManaged(t.Context(), running, api.Managed{By: "yarn_application", Settings: []string{"LIFETIME"}}))
	waitForState(t, s, running, api.AppRunning)
	waiting = submit(t, etl, "churn-report", inQueue("reports"), memory(1<<10), hour, timeout(api.QueueTime, 15*time.Minute))
	submit(t, ml, "embed-catalog", inQueue("ml"), memory(24<<10), hour)
	return s, running, waiting, failed
}

func TestEveryPageFitsEveryWindowInBothThemes(t *testing.T) {
	s, running, waiting, failed := busyCluster(t)
	b := signedIn(t, s, "/")
	if *screenshot != "" {
		keepBusy(t, s, 4*time.Minute)
		b.resize(1440, 940)
		b.waitForText("4 of 4 in service")
		b.saveScreenshot(*screenshot)
		return // that work has pushed what the pages below look for off the list
	}
	for _, page := range []struct{ name, address, text string }{
		{"overview", "/", "Heartbeat intervals"},
		{"list", "/apps", "compact-events"},
		{"running", "/apps/" + running, "orders/day=21: copied"},
		{"waiting", "/apps/" + waiting, "In its way"},
		{"failed", "/apps/" + failed, "reading invoices"},
		{"activities", "/activities", "TOO_LARGE_FOR_ANY_NODE"},
		{"dialog", "/apps/" + running, "Deadlines"},
	} {
		b.resize(1440, 900)
		b.open(page.address)
		b.waitForText(page.text)
		if page.name == "dialog" {
			b.activate("Extend")
			b.waitForText("Remove the limit")
		}
		for _, view := range []struct {
			width  int64
			scheme string
		}{{1440, "light"}, {1440, "dark"}, {1100, "light"}, {760, "light"}, {360, "dark"}} {
			b.resize(view.width, 900)
			b.setColorScheme(view.scheme)
			b.checkNoOverflow()
			if *gallery != "" {
				b.saveScreenshot(filepath.Join(*gallery, fmt.Sprintf("%s-%d-%s.png", page.name, view.width, view.scheme)))
			}
		}
	}
	b.press(kb.Escape)

	const light, dark = "rgb(244, 245, 248)", "rgb(13, 16, 23)"
	waitForBackground := func(want string) {
		b.waitFor(script("getComputedStyle(document.documentElement).backgroundColor === %s", want))
	}
	waitForBackground(dark)
	b.activate("Theme")
	waitForBackground(light)
	b.do(chromedp.Reload())
	b.waitForText("Deadlines")
	waitForBackground(light)
}

// keepBusy sends short jobs in waves, so that the charts have something to show.
func keepBusy(t *testing.T, s *rmtest.Server, d time.Duration) {
	for i, end := 0, time.Now().Add(d); time.Now().Before(end); i++ {
		if wave := i % 40; wave < 12+i/15 {
			submit(t, s, fmt.Sprint("sessionize-", i), inQueue("hourly"), memory(2<<10), instances(1+i%3),
				command(fmt.Sprint("sleep ", 4+i%7)))
		}
		time.Sleep(2 * time.Second)
	}
}

func (b *browser) saveScreenshot(file string) {
	b.t.Helper()
	const lossless = 100
	png, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(lossless))
	check(b.t, err)
	check(b.t, os.WriteFile(file, png, 0o644))
}
