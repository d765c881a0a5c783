package httpapi_test

import (
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestLaunchIsNotSentAgainOnceTheAgentHasConfirmedIt(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	s.registerNode("n1", 8192)
	poll := func(version string) (inline []string, next string) {
		t.Helper()
		work := s.get("/nodes/n1/work?identity=n1&fetches=true&version=" + version)
		for _, ctr := range decode[[]api.WantedContainer](work, "containers") {
			equal(t, "whether "+ctr.ID+" can be fetched", ctr.FetchLaunch, ctr.Launch == nil)
			if ctr.Launch != nil {
				inline = append(inline, ctr.ID)
			}
		}
		return inline, decode[string](work, "version")
	}
	first := containerOf(s.submit("true"), 1)
	_, version := poll("")
	second := containerOf(s.submit("true"), 1)
	inline, _ := poll(version)
	equal(t, "the launches after a confirmation", inline, []string{second})
	inline, _ = poll(version)
	equal(t, "the launches after a lost reply", inline, []string{first, second})
}
