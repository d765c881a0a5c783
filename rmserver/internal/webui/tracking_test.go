//go:build all

package webui_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/hadooptoken"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/hadooppb"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/rpctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// startHadoopMaster submits a master that only waits, and returns its application and a connection with its token.
func startHadoopMaster(t *testing.T, s *rmtest.Server) (string, *rpctest.Client) {
	t.Helper()
	credential, err := s.Client.PutHadoopCredential(t.Context(), "of-the-browser-test", api.HadoopCredentialRequest{})
	check(t, err)
	user := rpctest.Dial(t, s.URL, api.HadoopToken{Identifier: credential.Identifier, Password: credential.Password})
	var fresh hadooppb.GetNewApplicationResponse
	check(t, user.Call(rpctest.ClientProtocol, "getNewApplication", &hadooppb.Empty{}, &fresh))
	tokens := filepath.Join(t.TempDir(), "tokens")
	var submit hadooppb.SubmitApplicationRequest
	submit.ApplicationSubmissionContext = hadooppb.ApplicationSubmissionContext{
		ApplicationID: fresh.ApplicationID, Resource: hadooppb.Resource{Memory: 64},
		AMContainerSpec: hadooppb.ContainerLaunchContext{Command: []string{"cp $HADOOP_TOKEN_FILE_LOCATION", tokens, "; sleep 600"}},
	}
	check(t, user.Call(rpctest.ClientProtocol, "submitApplication", &submit, nil))
	var master api.HadoopToken
	rmtest.Eventually(t, "the master has its token", func() bool {
		data, _ := os.ReadFile(tokens)
		file, _ := hadooptoken.ParseFile(data)
		for _, token := range file.Tokens {
			if token.Kind == hadooptoken.KindMaster {
				master = token
			}
		}
		return master.Kind != ""
	})
	apps, err := s.Client.Apps(t.Context(), api.AppFilter{})
	check(t, err)
	return apps[0].ID, rpctest.Dial(t, s.URL, master)
}

func TestARunningJobLinksToItsOwnPage(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{})
	id, master := startHadoopMaster(t, s)
	const links, page = ".heading a.button", "http://driver.example:4040/jobs"
	b := signedIn(t, s, "/apps/"+id)
	b.waitForElements(links, "Activities")

	register := hadooppb.RegisterApplicationMasterRequest{TrackingURL: page}
	check(t, master.Call(rpctest.MasterProtocol, "registerApplicationMaster", &register, nil))
	b.waitForElements(links, "Job's own page", "Activities")
	app, err := s.Client.App(t.Context(), id)
	check(t, err)
	b.waitFor(script("document.querySelector(%s).href === %s", links, app.TrackingURL))

	b.activate("Kill")
	b.confirm("Kill")
	b.waitForText("How it ended")
	b.waitForElements(links, "Activities")
}
