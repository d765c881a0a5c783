package client_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

const (
	hadoopInfo   = `{"clusterInfo":{"resourceManagerVersion":"3.4.2","hadoopVersion":"3.4.2"}}`
	rmserverInfo = `{"clusterInfo":{"resourceManagerVersion":"0.0.7","hadoopVersion":"3.5.0","features":["logs"]}}`
)

// recognizedAs returns the replies to a client's first call of Capabilities. Only Hadoop is asked for more than the first.
func recognizedAs(info http.HandlerFunc) []http.HandlerFunc {
	return []http.HandlerFunc{info, says(200, `{"scheduler":{"schedulerInfo":{"type":"capacityScheduler"}}}`), info}
}

// connectFresh returns a client that has not chosen its back end.
func connectFresh(t *testing.T, replies ...http.HandlerFunc) (*client.Client, *peer) {
	t.Helper()
	p := listen(t, replies...)
	c, err := client.New(client.Config{Endpoints: []string{p.URL}, Retries: -1})
	if err != nil {
		t.Fatal(err)
	}
	return c, p
}

func capabilitiesOf(t *testing.T, c *client.Client) api.Capabilities {
	t.Helper()
	capabilities, err := c.Capabilities(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return capabilities
}

func TestCapabilitiesSayHowEachFeatureIsSupported(t *testing.T) {
	for _, c := range []struct {
		info, server string
		feature      api.Feature
		support      api.Support
		reason       string
	}{
		{hadoopInfo, "Hadoop 3.4.2", api.FeatureLocalResources, api.SupportNative, "ApplicationMaster"},
		{hadoopInfo, "Hadoop 3.4.2", api.FeaturePlainCommands, api.SupportEmulated, "DistributedShell"},
		{hadoopInfo, "Hadoop 3.4.2", api.FeatureSchedules, api.SupportAbsent, "cron"},
		{rmserverInfo, "rmserver 0.0.7", api.FeatureLogs, api.SupportNative, ""},
		{rmserverInfo, "rmserver 0.0.7", api.FeatureCaller, api.SupportNative, ""},
		{rmserverInfo, "rmserver 0.0.7", api.FeatureSchedules, api.SupportAbsent, "This release of rmserver"},
	} {
		fresh, _ := connectFresh(t, recognizedAs(says(200, c.info))...)
		capabilities := capabilitiesOf(t, fresh)
		got := capabilities.Of(c.feature)
		if capabilities.Server() != c.server || got.Support != c.support || !strings.Contains(got.Reason, c.reason) {
			t.Errorf("%s on %s is %+v, want %s on %s with %q", c.feature, capabilities.Server(), got, c.support, c.server, c.reason)
		}
		has, native := capabilities.Has(c.feature), capabilities.Native(c.feature)
		if has != (c.support != api.SupportAbsent) || native != (c.support == api.SupportNative) {
			t.Errorf("%s on %s is %s, but Has is %t and Native is %t", c.feature, c.server, c.support, has, native)
		}
	}
}

func TestEveryFeatureOfRmserverIsExplainedForHadoop(t *testing.T) {
	ours := capabilitiesOf(t, rmtest.Start(t, rmtest.Options{NoNode: true}).Client)
	fresh, _ := connectFresh(t, recognizedAs(says(200, hadoopInfo))...)
	hadoop := capabilitiesOf(t, fresh)
	for feature := range ours.Features {
		if hadoop.Features[feature].Reason == "" {
			t.Errorf("nothing says how %q fares on Hadoop; add it to internal/hadoop/capabilities.go", feature)
		}
	}
	for feature := range hadoop.Features {
		if !ours.Native(feature) {
			t.Errorf("rmserver does not offer %q", feature)
		}
	}
}

func TestBackEndIsChosenByTheFirstAnswerAndKept(t *testing.T) {
	replies := append([]http.HandlerFunc{says(503, "")}, recognizedAs(hadoopIn(7, "ACTIVE"))...)
	c, p := connectFresh(t, append(replies, says(200, rmserverInfo))...)
	if _, err := c.Capabilities(t.Context()); err == nil {
		t.Fatal("a server that did not answer has capabilities")
	}
	for range 2 {
		if kind := capabilitiesOf(t, c).Kind; kind != api.ServerHadoop {
			t.Errorf("the server is taken for %s", kind)
		}
	}
	if n := len(p.requests()); n != len(replies) {
		t.Errorf("the server got %d requests, want the one that failed and those of one call", n)
	}
}

func TestHadoopThatHidesItsSchedulerIsRefusedNothing(t *testing.T) {
	c, _ := connectFresh(t, says(200, hadoopInfo), says(403, "<html>Forbidden</html>"))
	if !capabilitiesOf(t, c).Has(api.FeaturePriorities) {
		t.Error("priorities are refused")
	}
}

// The provider's tests start a real Router of 3.4.2, which has one sub-cluster.
func TestRouterIsNamed(t *testing.T) {
	for want, info := range map[string]http.HandlerFunc{
		"one sub-cluster (east, west) in": says(200, `{"id":"0","subCluster":[{"subClusterId":"west"},{"subClusterId":"east"}]}`),
		"one sub-cluster in":              says(500, `{"RemoteException":{"exception":"NotImplementedException"}}`),
	} {
		c, p := connectFresh(t, info)
		_, err := c.Apps(t.Context(), api.AppFilter{})
		expectError(t, err, p.URL+" is a Router of YARN Federation", want)
	}
}

func TestOnlyHadoopsReportsAreRewritten(t *testing.T) {
	const report = `{"app":{"id":"a","queue":"root.a","state":"RUNNING","applicationTags":"x,yarnform:command"}}`
	for info, want := range map[string]string{hadoopInfo: "x", rmserverInfo: "x,yarnform:command"} {
		c, _ := connectFresh(t, says(200, info), says(200, report))
		if app, err := c.App(t.Context(), "a"); err != nil || app.Tags != want {
			t.Errorf("%s: got the tags %q and %v, want %q", info, app.Tags, err, want)
		}
	}
}
