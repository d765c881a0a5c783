package rpc

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"reflect"
	"runtime/debug"
	"strings"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/flowcontrol"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/ipc"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/wire"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/service"
)

// exchange is one call on its way.
type exchange struct {
	*connection
	in        *ipc.Call
	caller    *auth.Caller
	principal flowcontrol.Principal

	method  method
	request *flowcontrol.Buffer
}

// admit finds the method, and refuses a caller who lacks its access whatever the request holds.
func (x *exchange) admit() error {
	m, ok := x.table[methodName{x.in.Protocol, x.in.Method}]
	if !ok {
		return ipc.Exceptionf(yarnException,
			"rmserver does not serve %.100s of %.100s; see its guide to Hadoop's clients for what it serves", x.in.Method, protocolName(x.in.Protocol))
	}
	x.method = m
	access := m.access
	if access == service.Owners {
		access = service.Users // only the request says which application
	}
	if isMaster := x.caller.Kind() == auth.Master; isMaster != (access == service.Masters) {
		return ipc.Exceptionf(ipc.AccessControlException, "the connection's token is of the wrong kind for %s; "+
			"a client needs a user's, from rmserver hadoop-env, and an ApplicationMaster needs its attempt's", m.name)
	}
	return x.service.Authorize(x.caller, access, service.Target{})
}

// protocolName returns the name that Hadoop's documentation uses.
func protocolName(class string) string {
	return strings.TrimSuffix(class[strings.LastIndex(class, ".")+1:], "PB")
}

func (x *exchange) receiveRequest() error {
	x.request = x.service.Flow().NewRequestBuffer(x.principal.Account)
	_, err := io.CopyBuffer(x.request, x.in.Request, make([]byte, 4<<10))
	if err != nil {
		x.request.Close()
	}
	return err
}

func (x *exchange) answer(ctx context.Context) {
	response := newResponseBuffer(x.service.Flow(), x.principal.Account, x.method.cost)
	defer response.close()
	if err := x.buildResponse(ctx, response); err != nil {
		response.close()
		x.refuse(ctx, err)
		return
	}
	_ = x.ipc.Reply(x.in, response.reader(), response.size()) // the connection's next read fails too
}

// buildResponse runs the handler in the caller's turn.
func (x *exchange) buildResponse(ctx context.Context, response *responseBuffer) error {
	defer x.request.Close()
	flow := x.service.Flow()
	endTurn, err := flow.AwaitTurn(ctx, x.principal, x.method.cost)
	if err != nil {
		return err
	}
	defer endTurn()
	need := x.memoryNeeded()
	if need > 0 {
		releaseMemory, err := flow.AwaitMemory(ctx, x.principal.Account, need)
		if err != nil {
			return err
		}
		defer releaseMemory()
	}
	return x.handle(ctx, &call{caller: x.caller, origin: x.cfg.Origin, large: need > 0, response: response})
}

// memoryNeeded is what to reserve before decoding, and 0 for a request too small to matter.
// A bulky method's turn comes with all the memory that there is.
func (x *exchange) memoryNeeded() int64 {
	const negligible = 8 << 10
	size := x.request.Size()
	if size <= negligible || x.method.cost == flowcontrol.Bulky {
		return 0
	}
	return size + int64(wire.Overhead(int(size)))
}

// handle decodes the request and encodes the response. As in net/http, a panic fails only its own call.
func (x *exchange) handle(ctx context.Context, c *call) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			x.logFailure(fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
			err = ipc.Exceptionf(yarnException, "the server failed: %v", cause)
		}
	}()
	data := make([]byte, x.request.Size())
	if _, err := x.request.ReadAt(data, 0); err != nil {
		return err
	}
	x.request.Close()
	request := reflect.New(x.method.request).Interface()
	if err := wire.Unmarshal(data, request); err != nil {
		return api.Errorf(api.CodeInvalid, "", "the request of %s is malformed (%v); use a client of Hadoop 3", x.method.name, err)
	}
	response, err := x.method.handle(ctx, c, request)
	if err != nil {
		return err
	}
	return c.response.add(response)
}

func (x *exchange) refuse(ctx context.Context, err error) {
	x.service.LogDenial(ctx, x.caller, err, slog.String("method", x.method.name))
	if ctx.Err() != nil && api.CodeOf(err) == "" {
		err = flowcontrol.ErrInterrupted
	}
	exception := toException(err)
	if exception == nil {
		x.logFailure(err)
		exception = ipc.Exceptionf(yarnException, "the server failed: %v", err)
	}
	_ = x.ipc.Fail(x.in, exception) // the connection's next read fails too
}

// logFailure logs the server's own fault, which a caller may be able to cause at will.
func (x *exchange) logFailure(err error) {
	if omitted, ok := x.failureLimit.Allow(struct{}{}, time.Now()); ok {
		x.log.Error("request failed", slog.String("method", x.method.name), slog.Any("error", err), omitted)
	}
}
