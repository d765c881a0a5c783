//go:build all

package webui_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

const browserTimeout = time.Minute

// browser is a real Chromium with one tab, used as a person uses it: by what it
// shows, and with keys. Anything on its console fails the test.
type browser struct {
	t      *testing.T
	ctx    context.Context
	server *rmtest.Server
	// expected holds parts of the lines that Chromium logs for failures that the test causes on purpose.
	expected []string
}

func newBrowser(t *testing.T, s *rmtest.Server) *browser {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatalf("%v; install Debian's package chromium, or link that name to your browser", err)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.StartTimeout(browserTimeout),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // it does not start as root otherwise
		chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("hide-scrollbars", true), chromedp.Flag("disable-lcd-text", true))
	ctx, stop := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	check(t, chromedp.Do(ctx))
	b := &browser{t: t, ctx: ctx, server: s}

	messages := chromedp.Console(ctx)
	t.Cleanup(func() {
		const last = "the test is over"
		if chromedp.Do(ctx, chromedp.Evaluate[chromedp.Void](script("console.log(%s)", last))) != nil {
			t.Error("the browser has gone")
			return
		}
		for m, err := range messages {
			if err != nil || m.Text == last {
				break
			}
			expected := m.Source != "" && slices.ContainsFunc(b.expected, func(part string) bool { return strings.Contains(m.Text, part) })
			if !expected && m.Type != "debug" {
				t.Errorf("on the console: %v", m)
			}
		}
	})
	b.resize(1440, 900)
	b.setColorScheme("light")
	return b
}

// signedIn opens a page with the server's own token.
func signedIn(t *testing.T, s *rmtest.Server, page string) *browser {
	t.Helper()
	b := newBrowser(t, s)
	b.open(page)
	b.signIn(s.Token)
	b.waitForText("Sign out")
	return b
}

// script fills in each %s with a value as JSON.
func script(format string, values ...any) string {
	for i, value := range values {
		text, _ := json.Marshal(value)
		values[i] = text
	}
	return fmt.Sprintf(format, values...)
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, browserTimeout)
	defer cancel()
	check(b.t, chromedp.Do(ctx, steps...))
}

func evaluate[T any](b *browser, expression string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression))
	check(b.t, err)
	return value
}

// eventually is [rig.Eventually], and logs the text of the page if it gives up.
func (b *browser) eventually(what string, done func() bool) {
	b.t.Helper()
	gaveUp := true
	defer func() {
		if gaveUp {
			b.t.Logf("the page shows:\n%.3000s", evaluate[string](b, "document.body.innerText"))
		}
	}()
	rig.Eventually(b.t, what, done)
	gaveUp = false
}

// waitFor waits for an expression to be true. It may fail meanwhile, as while the page loads.
func (b *browser) waitFor(expression string) {
	b.t.Helper()
	b.eventually(expression, func() bool {
		ok, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean("+expression+")"))
		return ok
	})
}

func (b *browser) downloadTo(dir string) {
	b.t.Helper()
	_, err := chromedp.CallBrowser(b.ctx, cdpbrowser.SetDownloadBehavior,
		cdpbrowser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: dir})
	check(b.t, err)
}

// open follows a link to what comes after the #.
func (b *browser) open(page string) {
	b.t.Helper()
	if strings.HasPrefix(evaluate[string](b, "location.href"), b.server.URL) {
		evaluate[string](b, script("location.hash = %s", page))
		return
	}
	b.do(chromedp.Navigate(b.server.URL + "/ui/#" + page))
}

func (b *browser) signIn(token string) {
	b.t.Helper()
	b.fill("token", token)
	b.press(kb.Enter)
}

func (b *browser) waitForText(texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		b.waitFor(script("document.body.innerText.includes(%s)", text))
	}
}

// waitForElements waits until the elements that a selector finds have exactly these texts.
func (b *browser) waitForElements(selector string, texts ...string) {
	b.t.Helper()
	b.waitFor(script(`[...document.querySelectorAll(%s)].map((e) => e.textContent).join("\n") === %s`, selector,
		strings.Join(texts, "\n")))
}

// activate presses the link or button with that text, in the dialog if one is open.
func (b *browser) activate(text string) {
	b.t.Helper()
	b.activateIn("*", text)
}

func (b *browser) activateIn(selector, text string) {
	b.t.Helper()
	b.focus(script(`[...(document.querySelector("dialog") ?? document).querySelectorAll(%s)].find((e) => e.textContent === %s)`,
		selector+" :is(a, button)", text))
	b.press(kb.Enter)
}

// confirm submits the dialog once it has opened, and waits for it to close.
func (b *browser) confirm(text string) {
	b.t.Helper()
	b.activateIn("dialog", text)
	b.waitFor(`!document.querySelector("dialog")`)
}

func (b *browser) focus(element string) {
	b.t.Helper()
	b.waitFor(`((e) => (e.focus(), e.select?.(), document.activeElement === e))(` + element + `)`)
}

// fill types over the text of a field. In a list of choices, typing picks one.
func (b *browser) fill(name, text string) {
	b.t.Helper()
	b.focus(script("document.querySelector(%s)", "[name="+name+"], #"+name))
	b.press(text)
}

func (b *browser) press(keys string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys))
}

func (b *browser) resize(width, height int64) {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(width, height))
}

// setColorScheme sets the system's choice of light or dark.
func (b *browser) setColorScheme(scheme string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{
			{Name: "prefers-color-scheme", Value: scheme},
			{Name: "prefers-reduced-motion", Value: "reduce"},
		},
	})
	check(b.t, err)
}

// checkNoOverflow fails if the page would scroll sideways, or anything overflows its card.
func (b *browser) checkNoOverflow() {
	b.t.Helper()
	if wide := evaluate[string](b, `[document.documentElement, ...document.querySelectorAll(".card, dialog")]
		.filter((e) => e.scrollWidth > e.clientWidth).map((e) => e.ariaLabel ?? e.nodeName).join()`); wide != "" {
		b.t.Errorf("at %s, too wide for %d pixels: %s", evaluate[string](b, "location.hash"), evaluate[int](b, "innerWidth"), wide)
	}
}
