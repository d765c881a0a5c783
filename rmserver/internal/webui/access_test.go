//go:build all

package webui_test

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestSignInContinuesToTheSharedLink(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{})
	addQueues(t, s, "root.serial capacity=1w max-parallel-apps=1")
	others := waitForState(t, s, submit(t, asUser(t, s, "bob"), "bobs-job", inQueue("serial")), api.AppRunning)
	own := submit(t, asUser(t, s, "ana"), "anas-job", inQueue("serial"))
	secret, token, err := s.Client.CreateToken(t.Context(), api.Token{User: "ana"})
	check(t, err)

	b := newBrowser(t, s)
	b.expected = []string{"401", "403"}
	b.do(chromedp.Navigate(others.TrackingURL))
	b.signIn("not-the-token")
	b.waitForText("The server does not take that token")
	b.signIn(" " + secret + " ")
	b.waitForElements("h1 bdi", "bobs-job")
	b.waitForElements(".user", "ana")
	if kept := evaluate[string](b, "location.href + document.cookie + JSON.stringify(localStorage)"); strings.Contains(kept, secret) {
		t.Errorf("the token would outlive the tab: %s", kept)
	}

	b.waitFor(`document.querySelector("[aria-label=Logs] .note.bad").textContent.includes("bob")`)
	b.activate("Kill")
	b.activateIn("dialog", "Kill")
	b.waitFor(`document.querySelector("dialog [role=alert]").textContent.includes("bob")`)
	waitForState(t, s, others.ID, api.AppRunning)
	b.open("/apps/" + own)
	b.waitForText("Only an administrator can change the setting", "Only a queue's administrator can kill")

	_, err = s.Client.RevokeToken(t.Context(), token.ID)
	check(t, err)
	b.waitForText("The server no longer takes your token")
	b.fill("remember", " ")
	b.signIn(s.Token)
	b.waitForText("Change max-parallel-apps")
	evaluate[int](b, "sessionStorage.clear(), 0")
	b.do(chromedp.Reload())
	b.activate("Sign out")
	b.waitForElements("h1", "Sign in")
	if kept := evaluate[string](b, "JSON.stringify([localStorage, sessionStorage])"); strings.Contains(kept, s.Token) {
		t.Errorf("the token is still kept: %s", kept)
	}
}

func TestSimpleAuthAsksForNoToken(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{SimpleAuth: true, NoNode: true})
	id := submit(t, s, "report")
	b := newBrowser(t, s)
	b.open("/apps/" + id)
	b.waitForElements(".user", "dr.who")
	b.activate("Change user")
	b.fill("user", "ana")
	b.confirm("Change user")
	b.activate("Kill")
	b.confirm("Kill")
	b.waitForText("The application was killed by user ana.", "ended before it was given a container")
}

func TestEmptyAndErrorStatesSayWhatToDo(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{NoNode: true})
	b := signedIn(t, s, "/")
	b.waitForText("No node has joined", "rmserver node --server "+s.URL, "Nothing has been submitted yet", "rmserver run")
	b.open("/activities")
	b.waitForText("start one with rmserver node", "None yet")
	b.open("/nowhere")
	b.waitForText("There is no such page")
	b.open("/apps/application_1_0001")
	b.waitForText("There is no such application", "has left the history")
	b.activate("Search the applications")
	b.waitForText("No applications yet")

	b.expected = []string{"404", "503", "net::ERR_"}
	s.Stop()
	b.waitForText("Check that rmserver serve is running", "What you see is from", "No applications yet")
	s.Restart()
	submit(t, s, "after-the-restart")
	b.waitForText("after-the-restart")
	b.waitForElements("#error-banner", "")
}
