package httpapi_test

import (
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/ipc"
)

// rpcLimitChecks holds the guide's rows on RPC to the code. The tests of packages rpc and ipc pass these limits.
func rpcLimitChecks() map[string]limitCheck {
	return map[string]limitCheck{
		"RPC frame before authentication":        constant(ipc.MaxHeaderBytes >> 10),
		"RPC frame after authentication":         constant(ipc.MaxFrameBytes),
		"Time to authenticate an RPC connection": constant(int(ipc.AuthenticationTimeout.Seconds())),
		"Calls of an RPC connection at a time":   constant(rpc.ConnectionCalls),
	}
}
