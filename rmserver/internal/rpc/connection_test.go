package rpc_test

import (
	"net"
	"strings"
	"sync"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/hadooppb"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/ipc"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/rpctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// anasServer is a server without a node, and a credential of the user ana.
type anasServer struct {
	*rmtest.Server
	t      *testing.T
	bearer string
	token  api.HadoopToken
}

func startForAna(t *testing.T, flags ...string) *anasServer {
	t.Helper()
	s := &anasServer{Server: rmtest.Start(t, rmtest.Options{NoNode: true, Flags: flags}), t: t}
	s.bearer = s.UserToken("ana")
	s.token = rpctest.Credential(t, s.URL, s.bearer)
	return s
}

func (s *anasServer) connect(encrypt bool) (*rpctest.Client, error) {
	c, err := rpctest.Connect(s.t.Context(), s.URL, s.token, rpctest.Options{Encrypt: encrypt})
	if err == nil {
		s.t.Cleanup(c.Close)
	}
	return c, err
}

func (s *anasServer) dial(encrypt bool) *rpctest.Client {
	s.t.Helper()
	c, err := s.connect(encrypt)
	if err != nil {
		s.t.Fatal(err)
	}
	return c
}

func expectException(t *testing.T, err error, class, text string) {
	t.Helper()
	if rpctest.Class(err) != class || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want a %s with %q", err, class, text)
	}
}

// padding is a request whose only field is one that the server does not know.
type padding struct {
	Bytes []byte `pb:"99"`
}

func callWithPadding(c *rpctest.Client, size int) error {
	return c.Call(rpctest.ClientProtocol, "getClusterMetrics", padding{make([]byte, size)}, nil)
}

func expectAnswer(t *testing.T, c *rpctest.Client) {
	t.Helper()
	if err := callWithPadding(c, 0); err != nil {
		t.Error(err)
	}
}

func TestRefusedCallLeavesItsConnectionOpen(t *testing.T) {
	c := startForAna(t).dial(false)
	err := c.Call(rpctest.ClientProtocol, "submitReservation", padding{make([]byte, 70_001)}, nil)
	expectException(t, err, "YarnException", "does not serve submitReservation of ApplicationClientProtocol;")
	err = c.Call("org.apache.hadoop.yarn.server.api.ResourceManagerAdministrationProtocolPB", "refreshQueues", padding{}, nil)
	expectException(t, err, "YarnException", "does not serve refreshQueues of ResourceManagerAdministrationProtocol;")
	err = c.Call(rpctest.ClientProtocol, "getApplicationReport", hadooppb.Priority{Priority: 1}, nil)
	expectException(t, err, "YarnException", "the request of getApplicationReport is malformed")
	expectAnswer(t, c)
}

func TestWrongPasswordIsRefusedWithTheRemedy(t *testing.T) {
	s := startForAna(t)
	s.token.Password[0]++
	_, err := s.connect(false)
	expectException(t, err, "InvalidToken", "rmserver hadoop-env")
}

func TestOpenConnectionEndsWithItsUsersToken(t *testing.T) {
	s := startForAna(t)
	c := s.dial(false)
	expectAnswer(t, c)
	tokens, err := s.Client.Tokens(t.Context())
	if err == nil {
		_, err = s.Client.RevokeToken(t.Context(), tokens[0].ID)
	}
	if err != nil {
		t.Fatal(err)
	}
	expectException(t, callWithPadding(c, 0), "InvalidToken", "revoked")
	expectException(t, c.Wait(), "InvalidToken", "revoked")
}

func TestOverlappingCallsGetTheirOwnReplies(t *testing.T) {
	s := startForAna(t)
	for _, encrypt := range []bool{false, true} {
		c := s.dial(encrypt)
		var calls sync.WaitGroup
		for i := range 5*rpc.ConnectionCalls + 3 {
			calls.Go(func() {
				id := api.AppID{Cluster: 1, Seq: i + 1}
				err := c.Call(rpctest.ClientProtocol, "getApplicationReport",
					hadooppb.ApplicationRequest{ApplicationID: hadooppb.NewApplicationID(id)}, nil)
				expectException(t, err, "ApplicationNotFoundException", id.String())
			})
		}
		calls.Wait()
	}
}

func TestLargestFrameIsAnsweredAndALargerOneRefused(t *testing.T) {
	s := startForAna(t)
	for _, encrypt := range []bool{false, true} {
		c := s.dial(encrypt)
		if err := callWithPadding(c, ipc.MaxFrameBytes-101); err != nil {
			t.Errorf("encrypted %v: %v", encrypt, err)
		}
		expectException(t, callWithPadding(c, ipc.MaxFrameBytes+ipc.MaxHeaderBytes), "IllegalArgumentException", "larger than the limit")
	}
}

func TestLargeCallWithoutRoomInTheSpoolIsToBeRepeated(t *testing.T) {
	s := startForAna(t, "--spool-mb", "1") // of which a user's requests get 128 KiB
	for _, encrypt := range []bool{false, true, false, true} {
		expectException(t, callWithPadding(s.dial(encrypt), 300_007), "ConnectException", "--spool-mb")
	}
	rig.Eventually(t, "the refused calls have given their room back", func() bool { return callWithPadding(s.dial(false), 150_001) == nil })
}

func TestConnectionsCountAsTheirUsers(t *testing.T) {
	s := startForAna(t, "--max-user-connections", "2")
	oldest := s.dial(false)
	rig.Eventually(t, "later connections have taken the place of the idle one", func() bool {
		_, _ = s.connect(false)
		_, _ = s.connect(false)
		return callWithPadding(oldest, 0) != nil
	})
	expectAnswer(t, rpctest.Dial(t, s.URL, rpctest.Credential(t, s.URL, s.UserToken("bob"))))
}

func TestClientIsAnsweredBesideSilentOnesAndToldOfARestart(t *testing.T) {
	s := startForAna(t)
	for _, sent := range []string{"", "", "h", "hrpc", "G"} {
		socket, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
		if err != nil {
			t.Fatal(err)
		}
		defer socket.Close()
		_, _ = socket.Write([]byte(sent))
	}
	c := s.dial(false)
	expectAnswer(t, c)
	s.UserToken("bob")

	s.Restart()
	expectException(t, c.Wait(), "ConnectException", "repeat it")
	expectAnswer(t, s.dial(false))
}

func TestFlagRequiresEncryptionOrTurnsRPCOff(t *testing.T) {
	s := startForAna(t, "--hadoop-rpc")
	_, err := s.connect(false)
	expectException(t, err, "AccessControlException", "set hadoop.rpc.protection to privacy")
	expectAnswer(t, s.dial(true))

	s.Stop()
	s.Server = rmtest.Start(t, rmtest.Options{NoNode: true, DataDir: s.DataDir, Flags: []string{"--hadoop-rpc=false"}})
	_, err = s.connect(true)
	expectException(t, err, "AccessControlException", "--hadoop-rpc")
}
