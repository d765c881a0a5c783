// Package rpc serves the protocols that Hadoop's clients and ApplicationMasters speak.
//
// It is a thin front end. A handler converts its request, calls one operation of package
// service, and converts the result. Every rule, from authorization to audit, is the service's.
// The messages are in package hadooppb, and the connections are package ipc's.
package rpc

import (
	"context"
	"log/slog"
	"net"
	"reflect"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/flowcontrol"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/ipc"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/service"
)

// The protocols, by the names that calls give.
const (
	clientProtocol    = "org.apache.hadoop.yarn.api.ApplicationClientProtocolPB"
	masterProtocol    = "org.apache.hadoop.yarn.api.ApplicationMasterProtocolPB"
	containerProtocol = "org.apache.hadoop.yarn.api.ContainerManagementProtocolPB"
)

// Config is the settings of the front end.
type Config struct {
	Protection api.RPCProtection
	// Origin is the server's address on the web, for the links in reports.
	Origin string
	// Active reports whether the service is still the cluster's. A server may learn late that it is not.
	Active func() bool
	Log    *slog.Logger
}

// Handler serves a connection until the client hangs up or ctx ends, and closes it.
type Handler func(ctx context.Context, socket net.Conn)

type server struct {
	cfg     Config
	service *service.Service
	table   map[methodName]method

	log          *slog.Logger
	failureLimit flowcontrol.LogLimit[struct{}]
}

type methodName struct{ protocol, name string }

// New returns the handler of an active server.
func New(svc *service.Service, cfg Config) Handler {
	s := &server{cfg: cfg, service: svc, table: map[methodName]method{}, log: cfg.Log}
	for _, m := range s.methods() {
		s.table[methodName{m.protocol, m.name}] = m
	}
	return s.serveConn
}

// Standby is the handler of a server that is not active. Clients go on to their next server.
func Standby(_ context.Context, socket net.Conn) { ipc.Refuse(socket, errStandby) }

// Off is the handler of a server that does not offer RPC.
func Off(_ context.Context, socket net.Conn) { ipc.Refuse(socket, errOff) }

// call is what a handler knows beside its request.
type call struct {
	caller *auth.Caller
	// origin is [Config.Origin].
	origin string
	// large means that the request holds memory which other users' requests may be waiting for.
	large bool
	// response takes the items of a long list one by one, ahead of what the handler returns.
	response *responseBuffer
}

// method is a row of the table of methods.
type method struct {
	protocol, name string
	// access is what the handler's operation requires.
	access service.Access
	cost   flowcontrol.Cost

	request, response reflect.Type // structs, for package wire
	handle            func(ctx context.Context, c *call, request any) (response any, err error)
}

// newMethod returns the row of a handler. Its context ends when the client hangs up or the server stops.
// Its error is sent as [toException] says.
func newMethod[Request, Response any](
	protocol, name string, access service.Access, cost flowcontrol.Cost, handle func(context.Context, *call, *Request) (*Response, error),
) method {
	return method{
		protocol: protocol, name: name, access: access, cost: cost,
		request: reflect.TypeFor[Request](), response: reflect.TypeFor[Response](),
		handle: func(ctx context.Context, c *call, request any) (any, error) {
			return handle(ctx, c, request.(*Request))
		},
	}
}

func (s *server) methods() []method { return slices.Concat(s.clientMethods(), s.masterMethods()) }

// Protocols returns the protocol of each method that is served, by the method's name.
func Protocols() map[string]string {
	protocols := map[string]string{}
	for _, m := range new(server).methods() {
		protocols[m.name] = m.protocol
	}
	return protocols
}
