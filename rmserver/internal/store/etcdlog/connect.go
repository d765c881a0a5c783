package etcdlog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync/atomic"
	"time"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/status"

	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
)

// requestTimeout is how long etcd has to respond before it counts as unreachable.
const requestTimeout = 10 * time.Second

// Open connects, and fails if etcd does not let it read the log. The replica must be empty.
func Open(ctx context.Context, cfg Config, replica Replica) (*Log, error) {
	if err := cfg.Check(); err != nil {
		return nil, err
	}
	loc, _ := parseURL(cfg.URL)
	cfg.Lease = cmp.Or(cfg.Lease, DefaultLease)

	var cause lastRPCError
	settings := clientv3.Config{
		Endpoints: loc.endpoints, Username: cfg.User, Logger: zap.NewNop(),
		DialKeepAliveTime: requestTimeout, DialKeepAliveTimeout: requestTimeout,
		DialOptions: []grpc.DialOption{
			grpc.WithChainUnaryInterceptor(cause.intercept),
			// gRPC's own pauses grow to two minutes, which would be added to an outage.
			grpc.WithConnectParams(grpc.ConnectParams{
				Backoff: backoff.Config{
					BaseDelay: pollInterval, Multiplier: 1.6, Jitter: 0.2, MaxDelay: 500 * time.Millisecond,
				},
				MinConnectTimeout: requestTimeout,
			}),
		},
	}
	var err error
	settings.Password, err = cfg.password()
	if err != nil {
		return nil, err
	}
	if loc.tls {
		settings.TLS, err = cfg.tls()
		if err != nil {
			return nil, err
		}
	}

	l := &Log{cfg: cfg, prefix: loc.prefix, replica: replica, log: cmp.Or(cfg.Log, slog.Default())}
	l.metricsTransport = &http.Transport{TLSClientConfig: settings.TLS.Clone(), DisableKeepAlives: true}
	err = l.connect(ctx, settings)
	if err == nil || isPermanent(err) || ctx.Err() != nil {
		return l, err
	}
	return nil, fmt.Errorf("no answer from %s: %s; check that etcd runs there, and that --store and the certificates suit it",
		cfg.URL, *cmp.Or(cause.message.Load(), new(err.Error())))
}

// lastRPCError keeps gRPC's reason for the latest failed call. The etcd client hides it,
// and reports every failure to connect as a timeout.
type lastRPCError struct{ message atomic.Pointer[string] }

func (e *lastRPCError) intercept(
	ctx context.Context, method string, req, reply any, conn *grpc.ClientConn, call grpc.UnaryInvoker, opts ...grpc.CallOption,
) error {
	err := call(ctx, method, req, reply, conn, opts...)
	if err != nil {
		e.message.Store(new(status.Convert(err).Message()))
	}
	return err
}

func (l *Log) connect(ctx context.Context, settings clientv3.Config) (err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	// clientv3.New logs in with the context that the client then keeps for its lifetime.
	// So ctx may cancel that context only until this function returns.
	lifetime, cancelLifetime := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, cancelLifetime)()
	settings.Context = lifetime
	l.client, err = clientv3.New(settings)
	if err != nil {
		return l.classify(err)
	}
	defer func() {
		if err != nil {
			_ = l.client.Close()
		}
	}()
	if settings.Username != "" {
		if err := useSeparateAuthConnection(l.client, settings); err != nil {
			return err
		}
	}
	state, err := l.readState(ctx)
	l.head = state.head
	if err == nil {
		_, _ = l.measure(ctx) // so that the quota is known before an election
	}
	return err
}

// useSeparateAuthConnection makes c renew its login over a connection that carries no token.
// Otherwise it would send its expired token, and etcd 3.4 refuses a login that has one.
func useSeparateAuthConnection(c *clientv3.Client, settings clientv3.Config) error {
	settings.Username, settings.Password = "", ""
	anonymous, err := clientv3.New(settings)
	if err != nil {
		return err
	}
	c.Auth = anonymous.Auth
	context.AfterFunc(c.Ctx(), func() { _ = anonymous.Close() })
	return nil
}

// retryRequest repeats a request until etcd answers or refuses it, or ctx ends. The first
// attempts have short timeouts, so that a stalled member of etcd is soon passed over.
func (l *Log) retryRequest(ctx context.Context, request func(context.Context) error) (err error) {
	timeout := 500 * time.Millisecond
	for range retry.Every(20 * time.Millisecond).Attempts(ctx) {
		attemptCtx, cancel := context.WithTimeout(ctx, timeout)
		err = l.classify(request(attemptCtx))
		cancel()
		if err == nil || isPermanent(err) || errors.Is(err, rpctypes.ErrCompacted) || errors.Is(err, rpctypes.ErrLeaseNotFound) {
			break
		}
		timeout = min(2*timeout, requestTimeout)
	}
	return err
}

// get reads a key under the prefix, with retries. Over its quota, etcd 3.4 refuses even a transaction that only reads, but not this.
func (l *Log) get(ctx context.Context, key string, options ...clientv3.OpOption) (*clientv3.GetResponse, error) {
	var reply *clientv3.GetResponse
	err := l.retryRequest(ctx, func(ctx context.Context) (err error) {
		reply, err = l.client.Get(ctx, l.prefix+key, options...)
		return err
	})
	return reply, err
}

// transact runs a transaction with retries, so the transaction must be idempotent.
func (l *Log) transact(ctx context.Context, when []clientv3.Cmp, then, otherwise []clientv3.Op) (*clientv3.TxnResponse, error) {
	var reply *clientv3.TxnResponse
	err := l.retryRequest(ctx, func(ctx context.Context) (err error) {
		reply, err = l.client.Txn(ctx).If(when...).Then(then...).Else(otherwise...).Commit()
		return err
	})
	return reply, err
}
