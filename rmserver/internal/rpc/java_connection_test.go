//go:build all

package rpc_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/hadooptoken"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/rpctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/hadoop"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/minicluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// javaCaller is a JVM that runs testdata/Caller.java.
type javaCaller struct {
	t      *testing.T
	input  io.Writer
	output *bufio.Scanner
}

// startJavaCaller gives the JVM far less than the 15 minutes for which Hadoop's client repeats a call.
func startJavaCaller(t *testing.T, version string) *javaCaller {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	java, err := hadoop.RunSource(ctx, version, "testdata/Caller.java")
	if err != nil {
		t.Fatal(err)
	}
	java.Stderr = t.Output()
	input, _ := java.StdinPipe()
	output, _ := java.StdoutPipe()
	if err := java.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = java.Wait() })
	return &javaCaller{t: t, input: input, output: bufio.NewScanner(output)}
}

func (j *javaCaller) expect(want string, words ...string) {
	j.t.Helper()
	j.call(words...)
	j.await(want)
}

func (j *javaCaller) call(words ...string) { _, _ = fmt.Fprintln(j.input, strings.Join(words, " ")) }

func (j *javaCaller) await(want string) {
	j.t.Helper()
	for j.output.Scan() {
		if got, ok := strings.CutPrefix(j.output.Text(), "outcome: "); ok {
			if !strings.Contains(got, want) {
				j.t.Errorf("got %q, want %q", got, want)
			}
			return
		}
	}
	j.t.Fatalf("the client did not come to %q", want)
}

func TestHadoopsClientEncryptsFailsOverAndFailsAtOnce(t *testing.T) {
	options := rmtest.Options{NoNode: true, Flags: []string{"--hadoop-rpc"}}
	c := minicluster.Start(t, minicluster.Options{Etcd: rig.StartEtcd(t), Server: options})
	for range 71 { // their list takes several encrypted pieces
		c.Submit("true", func(sub *api.Submission) { sub.Name = strings.Repeat("n", 1009) })
	}
	active, standby := c.AwaitActive()
	one, other := strings.TrimPrefix(active.URL, "http://"), strings.TrimPrefix(standby.URL, "http://")
	both := other + "," + one

	credential := rpctest.Credential(t, active.URL, active.UserToken("ana"))
	credential.Kind, credential.Service = hadooptoken.KindClient, both
	forged, foreign := credential, credential
	forged.Password, foreign.Service = []byte("forged"), "127.0.0.1:1"
	token := hadooptoken.FormatURL(credential)

	var j *javaCaller
	for _, version := range []string{slices.Min(hadoop.Versions), slices.Max(hadoop.Versions)} {
		j = startJavaCaller(t, version)
		for _, servers := range []string{one, both} {
			j.expect("71 applications", servers, "privacy", token, "0")
			j.expect("0 applications", servers, "privacy", token, "103001")
			j.expect("larger than the limit", servers, "privacy", token, "17000000")
			j.expect("does not serve getNewReservation", servers, "privacy", token, "reserve")
			j.expect("set hadoop.rpc.protection to privacy", servers, "authentication", token, "0")
			for _, wrong := range []string{"-", hadooptoken.FormatURL(forged), hadooptoken.FormatURL(foreign)} {
				j.expect("rmserver hadoop-env", servers, "privacy", wrong, "0")
			}
		}
	}

	// A node's client knows one address. It must wait there for the election, to learn that a user may not make its call.
	credential.Kind, credential.Service = hadooptoken.KindNode, other
	active.Kill()
	j.expect("the wrong kind for getContainerStatuses", other, "privacy", hadooptoken.FormatURL(credential), "node")
	j.expect("71 applications", one+","+other, "privacy", token, "0")
}

func TestANodesClientTriesAgainIfTheServerDiesWhileItAuthenticates(t *testing.T) {
	c := minicluster.Start(t, minicluster.Options{Server: rmtest.Options{NoNode: true}})
	toServer := c.AddLinkedAgent("n1", api.Size{}).ToServers[0]
	nodes, err := c.Client.Nodes(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	credential := rpctest.Credential(t, c.URL, c.UserToken("ana"))
	credential.Kind, credential.Service = hadooptoken.KindNode, nodes[0].Address
	j := startJavaCaller(t, hadoop.DefaultVersion)
	j.expect("rmserver hadoop-env", nodes[0].Address, "authentication", "-", "node") // the JVM is up

	toServer.Stall()
	before := toServer.Connections()
	j.call(nodes[0].Address, "authentication", hadooptoken.FormatURL(credential), "node")
	rig.Eventually(t, "the node has passed the connection on", func() bool { return toServer.Connections() > before })
	toServer.Cut()
	toServer.Heal()
	j.await("the wrong kind for getContainerStatuses")
}
