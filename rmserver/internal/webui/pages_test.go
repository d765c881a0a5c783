//go:build all

package webui_test

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestOverviewDrawsQueuesToScaleAndChartsTheWait(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{NodeSize: api.Size{MemoryMB: 8192, VCores: 8}})
	addQueues(t, s, "root.etl capacity=25 maximum-capacity=50", "root.etl.daily capacity=1w")
	submit(t, s, "borrower", inQueue("daily"), memory(1024), instances(3))
	submit(t, s, "waiter", inQueue("daily"), memory(2048))

	b := signedIn(t, s, "/")
	const etl = `[data-key="root.etl"] `
	bars := func(want string) {
		t.Helper()
		b.waitFor(script(`[...document.querySelectorAll(%s)].map((e) => e.className + " " + e.style.width).join() === %s`,
			etl+".share i", want))
	}
	b.waitForElements(etl+"td:nth-child(n+3)", "3 GB", "2 GB", "4 GB", "2 GB")
	bars("maximum 50%,guarantee 25%,borrowed 37.5%,used 25%")
	b.waitForElements(".nodes li > span", "3 GB of 8 GB", "3 of 8 vcores")
	b.do(chromedp.Click(chromedp.CSS(etl + "button")))
	b.waitForElements(".queues .name", "root", "default", "etl")
	b.activate("Vcores")
	b.waitForElements(etl+"td:nth-child(n+3)", "3", "2", "4", "1")

	s.AddNode(rmtest.Node{Name: "big", Label: "gpu", Size: api.Size{VCores: 32}})
	b.focus(`document.querySelector("[aria-label='Node label']")`)
	b.press("gpu")
	b.waitForElements(`[data-key="root"] td:nth-child(5)`, "32")

	b.waitForElements(`[aria-label="Heartbeat intervals"] .legend span`, "Nodes10s", "Masters10s")
	b.waitForElements(`[aria-label="Backlog"] .legend span:last-of-type`, "Pending containers1")
	b.waitFor(`document.querySelector(".tall .line").getAttribute("d")`)
	b.focus(`document.querySelector(".plot")`)
	b.press(kb.ArrowLeft)
	b.waitFor(`document.querySelectorAll(".cursor").length === 3`)
}

func TestListIsSearchedFilteredAndPagedByKeyboard(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{NoNode: true})
	addQueues(t, s, "root.etl capacity=1w")
	for i := range 102 {
		_, err := s.Client.Kill(t.Context(), submit(t, s, fmt.Sprint("old-", i)))
		check(t, err)
	}
	submit(t, asUser(t, s, "ana"), "daily report", inQueue("etl"))
	submit(t, s, "weekly report")

	b := signedIn(t, s, "/")
	const names, first = ".apps .name", ".apps tr:first-child .name"
	b.waitForText("Waiting now")
	b.press("/")
	b.waitFor(`document.activeElement.id === "search"`)
	b.press("REPORT")
	b.waitForElements(names, "weekly report", "daily report")
	b.press(" dai")
	b.waitForElements(names, "daily report")
	b.waitForElements(".reason strong", "No nodes")

	b.do(chromedp.Reload()) // the address holds the search
	b.waitForElements(names, "daily report")
	b.fill("search", "nothing")
	b.waitForText("No application matches")
	b.activate("clear the filters")
	b.waitFor(`document.querySelectorAll(".apps .name").length === 50 && !document.getElementById("search").value`)

	b.activate("Older")
	b.waitForElements(first, "old-53")
	b.activate("Older")
	b.waitForElements(names, "old-3", "old-2", "old-1", "old-0")
	b.activate("Newer")
	b.waitForElements(first, "old-53")
	b.activate("Killed")
	b.waitForElements(first, "old-101")
	b.activate("All")
	b.fill("user", "ana")
	b.waitForElements(names, "daily report")
	b.open("/apps?queue=root.default&state=ACCEPTED")
	b.waitForElements(names, "weekly report")

	// The focus stays with its application while the list changes around it.
	b.press(kb.Escape + "j")
	submit(t, s, "newcomer")
	b.waitForElements(names, "newcomer", "weekly report")
	b.press(kb.Enter)
	b.waitForElements("h1 bdi", "weekly report")
	b.press("?")
	b.waitForText("Search applications")
	b.press(kb.Escape)
	b.waitFor(`!document.querySelector("dialog")`)
	b.press("3")
	b.waitForElements("h1", "Activities")
}

func TestTimelineAndLogsFollowAnApplication(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{NodeSize: api.Size{MemoryMB: 64, VCores: 1}})
	dir := t.TempDir()
	id := submit(t, s, "report", instances(2), command(`cd `+dir+`; after() { until [ -e $1 ]; do sleep 0.1; done; }
		[ $YARN_SHELL_ID = 2 ] && { echo broken >&2; exit 3; }
		printf '\033[32mcaf\303'; after half; printf '\251\033[0m\n'; after flood; seq 100000; after end`))
	release := func(step string) { check(t, os.WriteFile(filepath.Join(dir, step), nil, 0o600)) }
	lanes := func(b *browser, want string) {
		t.Helper()
		b.waitFor(script(`[...document.querySelectorAll(".lane")]`+
			`.map((l) => [...l.children].map((e) => e.className).join("+")).join() === %s`, want))
	}

	b := signedIn(t, s, "/apps/"+id)
	b.waitForElements(".timeline li > :first-child", "Attempt 1", "Instance 1", "1 pending", "")
	lanes(b, "waiting+running,waiting+running,waiting")
	b.waitForElements(".log", "caf")
	release("half")
	b.waitForElements(".log", "café\n")
	release("flood")
	b.waitFor(`((log) => log.textContent.endsWith("\n100000\n") &&
		log.textContent.length < 600000 && log.scrollTop === 0)(document.querySelector(".log"))`)
	b.waitForText("This is the end of the log")

	downloads := t.TempDir()
	b.downloadTo(downloads)
	b.activate("Download")
	b.eventually("the whole log is saved", func() bool {
		files, _ := filepath.Glob(filepath.Join(downloads, "container_*.stdout.log"))
		if len(files) == 0 {
			return false
		}
		text, _ := os.ReadFile(files[0])
		return strings.HasPrefix(string(text), "\033[32mcafé") && strings.HasSuffix(string(text), "\n100000\n")
	})

	release("end")
	b.waitForText("How it ended")
	b.waitForElements(".timeline .cut", "Failed", "exit 0 · local", "exit 3 · local")
	b.activate("Instance 2")
	b.waitForText("Nothing on stdout")
	b.activate("stderr")
	b.waitForElements(".log", "broken\n")
	b.waitFor(`document.querySelectorAll(".lane")[2].querySelector(".waiting + .failed")`)
}

func TestActivitiesShowEachRefusalWithItsNumbers(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{})
	addQueues(t, s, "root.capped capacity=1w maximum-capacity=[memory=1024]")
	submit(t, s, "holder", inQueue("capped"), memory(768))
	waiter := submit(t, s, "waiter", inQueue("capped"), memory(512))
	s.AddNode(rmtest.Node{Name: "spare"})

	b := signedIn(t, s, "/apps/"+waiter)
	b.activateIn("main", "Activities")
	b.waitForElements(".step .name", "root", "root.capped", "waiter")
	b.waitForElements(".step.bad code", "QUEUE_MAX_CAPACITY")
	b.waitForElements(".step.bad .legend span", "used768 MB", "asked512 MB", "limit1,024 MB")

	b.fill("app", "All")
	b.waitForText("root.default", "does not need more resources")
	b.fill("queue", "root.default")
	b.waitForElements(".step .name", "root", "root.default")
	b.open("/activities")
	b.fill("node", "local")
	b.waitForText("local · 7.3 GB, 15 vcores free · now")
	b.focus(`document.querySelector(".placements a")`)
	b.press(kb.Enter)
	b.waitForText("Placed container_")
	b.waitForElements(".step.good .name", "root", "root.capped", "holder")

	b.open("/activities?node=gone")
	b.waitForText("No node has this name.")
	b.open("/activities?queue=root.caped")
	b.waitForText("the nearest is root.capped")
	b.expected = []string{"400"}
}

func TestUserTextIsNeverParsedAsMarkup(t *testing.T) {
	t.Parallel()
	const markup = `<img/src=x/onerror=console.error(1)><script>console.error(2)</script>&amp;"'`
	name := markup + " \u202eflipped " + strings.Repeat("W", 800)
	s := rmtest.Start(t, rmtest.Options{NodeSize: api.Size{MemoryMB: 64, VCores: 1}})
	userServer := asUser(t, s, markup)
	tagged := func(s *api.Submission) { s.Type, s.Tags.Tag = markup, []string{markup} }
	holder := submit(t, userServer, name, tagged, command("cat <<'END'\n"+name+"\nEND\nexec sleep 600"))
	waiter := submit(t, userServer, name, tagged)

	b := signedIn(t, s, "/")
	checkLiteral := func(selector string, texts ...string) {
		t.Helper()
		b.waitForElements(selector, texts...)
		b.waitForElements("main img, main script, dialog img, dialog script, #toasts img")
		b.checkNoOverflow()
	}
	for _, width := range []int64{1440, 360} {
		b.resize(width, 800)
		b.open("/")
		checkLiteral(".waiters .name", name)
		b.open("/apps?search=" + url.QueryEscape(markup))
		checkLiteral(".apps .name", name, name)
		b.open("/activities")
		checkLiteral(".placements .name", name)
		b.open("/activities?" + url.Values{"node": {markup}}.Encode())
		checkLiteral("[name=node] :checked", markup)
		b.open("/apps/" + waiter)
		checkLiteral(".blockers .name", name)
		b.open("/apps/" + holder)
		checkLiteral(".log", name+"\n")
	}
	b.activate("Kill")
	checkLiteral("dialog strong", name)
	b.fill("diagnostics", markup)
	b.confirm("Kill")
	b.waitFor(script(`document.querySelector(".diagnostics").textContent.endsWith(%s)`, markup))
	checkLiteral("h1 bdi", name)

	// Should a script ever try to parse markup, the browser refuses.
	b.expected = []string{"TrustedHTML"}
	if got := evaluate[string](b, `try { document.body.innerHTML = "<b>"; "parsed" } catch (e) { e.name }`); got != "TypeError" {
		t.Errorf("assigning to innerHTML: %s, want a TypeError", got)
	}
}
