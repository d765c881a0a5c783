package rpc_test

import (
	"crypto/rand"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/hadooppb"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/rpctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// yarnClient is a user who calls ApplicationClientProtocol.
type yarnClient struct {
	t    *testing.T
	conn *rpctest.Client
}

func newYarnClient(t *testing.T, s *rmtest.Server, user string) yarnClient {
	t.Helper()
	rest, err := client.New(client.Config{Endpoints: []string{s.URL}, Token: s.UserToken(user)})
	if err != nil {
		t.Fatal(err)
	}
	credential, err := rest.PutHadoopCredential(t.Context(), rand.Text(), api.HadoopCredentialRequest{})
	if err != nil {
		t.Fatal(err)
	}
	return yarnClient{t, rpctest.Dial(t, s.URL, api.HadoopToken{Identifier: credential.Identifier, Password: credential.Password})}
}

// configureQueues sets keys of the scheduler, which are given without their prefix.
func configureQueues(t *testing.T, s *rmtest.Server, keys api.Entries) {
	t.Helper()
	update := api.ConfUpdate{Global: api.Entries{}}
	for key, value := range keys {
		update.Global[api.ConfPrefix+key] = value
	}
	if err := s.Client.UpdateConf(t.Context(), update, 0); err != nil {
		t.Fatal(err)
	}
}

func (c yarnClient) call(method string, request, response any) {
	c.t.Helper()
	if err := c.conn.Call(rpctest.ClientProtocol, method, request, response); err != nil {
		c.t.Fatalf("%s: %v", method, err)
	}
}

// wantException checks that a call fails with the class, and that the message has the text.
func (c yarnClient) wantException(method string, request any, class, text string) {
	c.t.Helper()
	err := c.conn.Call(rpctest.ClientProtocol, method, request, nil)
	if rpctest.Class(err) != class || !strings.Contains(err.Error(), text) {
		c.t.Errorf("%s: got the error %v, want a %s with %q", method, err, class, text)
	}
}

type submissionContext = hadooppb.ApplicationSubmissionContext

// ownJava lets a job be placed on a node that has no Java.
var ownJava = []hadooppb.StringStringMap{{Key: "JAVA_HOME", Value: "/unused"}}

// newSubmission returns the least that can be submitted, after edit.
func (c yarnClient) newSubmission(edit func(*submissionContext)) *hadooppb.SubmitApplicationRequest {
	c.t.Helper()
	var fresh hadooppb.GetNewApplicationResponse
	c.call("getNewApplication", &hadooppb.Empty{}, &fresh)
	request := &hadooppb.SubmitApplicationRequest{ApplicationSubmissionContext: submissionContext{
		ApplicationID:   fresh.ApplicationID,
		AMContainerSpec: hadooppb.ContainerLaunchContext{Command: []string{"sleep", "600"}},
		Resource:        hadooppb.Resource{Memory: 131},
	}}
	edit(&request.ApplicationSubmissionContext)
	return request
}

func (c yarnClient) submit(edit func(*submissionContext)) hadooppb.ApplicationID {
	c.t.Helper()
	request := c.newSubmission(edit)
	c.call("submitApplication", request, nil)
	return request.ApplicationSubmissionContext.ApplicationID
}

func (c yarnClient) report(id hadooppb.ApplicationID) hadooppb.ApplicationReport {
	c.t.Helper()
	var response hadooppb.GetApplicationReportResponse
	c.call("getApplicationReport", &hadooppb.ApplicationRequest{ApplicationID: id}, &response)
	return response.ApplicationReport
}

func (c yarnClient) kill(id hadooppb.ApplicationID) {
	c.t.Helper()
	rmtest.Eventually(c.t, "the kill is complete", func() bool {
		var response hadooppb.KillApplicationResponse
		c.call("forceKillApplication", &hadooppb.KillApplicationRequest{ApplicationID: id}, &response)
		return response.IsKillCompleted
	})
}

func attemptRequest(id hadooppb.ApplicationID, number int32) *hadooppb.AttemptRequest {
	return &hadooppb.AttemptRequest{ApplicationAttemptID: hadooppb.ApplicationAttemptID{ApplicationID: id, AttemptID: number}}
}
