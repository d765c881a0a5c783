package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/hadooppb"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/rpctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/minicluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// onlyNode returns the report on a cluster's one node.
func onlyNode(t *testing.T, c *minicluster.Cluster) api.Node {
	t.Helper()
	nodes, err := c.Client.Nodes(t.Context())
	check(t, err)
	return nodes[0]
}

func newRPCToken(t *testing.T, c *minicluster.Cluster) api.HadoopToken {
	t.Helper()
	credential, err := c.Client.PutHadoopCredential(t.Context(), "test", api.HadoopCredentialRequest{})
	check(t, err)
	return api.HadoopToken{Identifier: credential.Identifier, Password: credential.Password}
}

// submitOverRPC returns the id of an application whose master is the command.
func submitOverRPC(t *testing.T, rpc *rpctest.Client, command string, environment ...hadooppb.StringStringMap) string {
	t.Helper()
	var fresh hadooppb.GetNewApplicationResponse
	check(t, rpc.Call(rpctest.ClientProtocol, "getNewApplication", &hadooppb.Empty{}, &fresh))
	check(t, rpc.Call(rpctest.ClientProtocol, "submitApplication", &hadooppb.SubmitApplicationRequest{
		ApplicationSubmissionContext: hadooppb.ApplicationSubmissionContext{
			ApplicationID: fresh.ApplicationID, Resource: hadooppb.NewResource(api.Size{MemoryMB: 300, VCores: 1}), MaxAppAttempts: 1,
			AMContainerSpec: hadooppb.ContainerLaunchContext{Command: []string{command}, Environment: environment},
		},
	}, nil))
	return fresh.ApplicationID.API().String()
}

func TestANodeRelaysRPCThroughRestartsOfItselfAndTheServer(t *testing.T) {
	c := startCluster(t, rmtest.Options{NoNode: true})
	agent := c.AddAgent("n1", withVCores(4))
	address, token := onlyNode(t, c).Address, newRPCToken(t, c)
	if !strings.HasPrefix(address, "127.0.0.1:") {
		t.Fatalf("the node of a server on loopback has the address %q", address)
	}
	call := func(token api.HadoopToken) error {
		rpc, err := rpctest.Connect(t.Context(), address, token, rpctest.Options{Encrypt: true})
		if err != nil {
			return err
		}
		defer rpc.Close()
		return rpc.Call(rpctest.ClientProtocol, "getClusterMetrics", &hadooppb.Empty{}, nil)
	}
	check(t, call(token))
	if err := call(api.HadoopToken{Identifier: token.Identifier, Password: []byte("wrong")}); !strings.HasSuffix(rpctest.Class(err), "InvalidToken") {
		t.Errorf("a wrong password got %v", err)
	}

	c.Stop()
	if err := call(token); rpctest.Class(err) != "ConnectException" {
		t.Errorf("without a server the caller got %v, want the exception that Hadoop's clients retry", err)
	}
	c.Restart()
	check(t, call(token))

	agent.Restart()
	// Another test's connection may have been given the port meanwhile, which package node has a test for.
	address = onlyNode(t, c).Address
	check(t, call(token))
}

func TestWithoutRPCANodeHasNoAddress(t *testing.T) {
	c := startCluster(t, rmtest.Options{Flags: []string{"--hadoop-rpc=false"}})
	if n := onlyNode(t, c); n.Address != "" || n.AddressProblem != "" {
		t.Errorf("the node is %+v", n)
	}
}

func TestAHadoopJobWaitsForANodeWithJava(t *testing.T) {
	c := startCluster(t, rmtest.Options{NoNode: true})
	home := filepath.Join(t.TempDir(), "jdk")
	agent := c.AddAgentWith(rmtest.Node{Name: "n1", Flags: []string{"--container-env", "JAVA_HOME=" + home}})
	rpc := rpctest.Dial(t, c.URL, newRPCToken(t, c))
	const command = "{{JAVA_HOME}}/bin/java"
	id := submitOverRPC(t, rpc, command)
	if d := expectDiagnosis(t, c, id, api.ReasonNoJava, false); !strings.Contains(d.Message, "its JAVA_HOME, "+home) {
		t.Errorf("the diagnosis does not say what the agent found: %s", d.Message)
	}

	check(t, os.MkdirAll(filepath.Join(home, "bin"), 0o700))
	check(t, os.WriteFile(filepath.Join(home, "bin", "java"), []byte("#!/bin/sh\necho ran >>"+c.Dir+"/java\n"), 0o700))
	submitOverRPC(t, rpc, command, hadooppb.StringStringMap{Key: "JAVA_HOME", Value: home})
	c.AwaitLines("java", 1)
	expectDiagnosis(t, c, id, api.ReasonNoJava, false)

	agent.Restart() // as the remedy says
	c.AwaitLines("java", 2)
}
