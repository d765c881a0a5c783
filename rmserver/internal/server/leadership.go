package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/httpapi"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/manager"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/service"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/store"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/webhdfs"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/webui"
	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
)

// leadership is one period as the active server. Each begins as a restart would,
// by loading the cluster from the store.
type leadership struct {
	store   *store.Store
	manager *manager.Manager
	service *service.Service
	handler http.Handler
	rpc     rpc.Handler
	// readOnly means that the store was too full to take a commit. The manager is then never run.
	readOnly bool

	ctx    context.Context // ends with the leadership
	cancel context.CancelFunc
}

func newLeadership(ctx context.Context, cfg Config, serviceCfg service.Config, st *store.Store, endpoint string) (*leadership, error) {
	newManager, readOnly := manager.New, st.ReadOnly()
	if readOnly {
		newManager = manager.NewReadOnly
	}
	m, err := newManager(st, st.StartInfo().Epoch, cluster.Options{
		NodeTimeout:   cmp.Or(cfg.NodeTimeout, DefaultNodeTimeout),
		MasterTimeout: cmp.Or(cfg.MasterTimeout, DefaultMasterTimeout),
		HadoopTimeout: cmp.Or(cfg.HadoopTimeout, DefaultHadoopTimeout),
		Budgets:       cfg.userBudgets(),
		ServerUser:    serviceCfg.Auth.DefaultUser,
		SimpleAuth:    serviceCfg.Auth.Mode() == api.AuthSimple,
	}, cfg.Log)
	if errors.Is(err, manager.ErrCommit) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("cannot start from %s: %w; fix or restore it", cmp.Or(cfg.Etcd.URL, cfg.DataDir), err)
	}
	svc := service.New(serviceCfg, m, st)
	l := &leadership{store: st, readOnly: readOnly, manager: m, service: svc}
	l.handler = splitWebHDFS(webhdfs.New(svc, httpapi.ConnOf, cfg.Log), webui.Wrap(httpapi.New(svc, cfg.Log)))
	l.rpc = rpc.New(svc, rpc.Config{Protection: serviceCfg.HadoopRPC.Protection, Origin: endpoint, Active: st.Active, Log: cfg.Log})
	l.ctx, l.cancel = context.WithCancel(context.WithoutCancel(ctx))
	return l, nil
}

// withRemedy adds the remedy to a failed commit that ends the server.
func withRemedy(err error) error {
	if errors.Is(err, manager.ErrCommit) {
		return fmt.Errorf("%w; no acknowledged write was lost; fix the store and restart", err)
	}
	return err
}

// run returns nil when ctx ends, the store is lost, or a read-only store has space again.
func (l *leadership) run(ctx context.Context) error {
	var background sync.WaitGroup
	defer background.Wait()
	defer l.cancel()
	background.Go(func() {
		select {
		case <-ctx.Done():
		case <-l.store.Done():
		case <-l.ctx.Done():
		}
		l.cancel()
	})
	background.Go(func() { l.service.RecordTrend(l.ctx) })
	if l.readOnly {
		return l.awaitSpace()
	}
	background.Go(l.pruneWhileShortOfSpace)
	return l.manager.Run(l.ctx)
}

// pruneWhileShortOfSpace brings a history that is over its limit down to it. Otherwise
// that is done as applications end, which none may while no new work is taken.
func (l *leadership) pruneWhileShortOfSpace() {
	for retry.Sleep(l.ctx, time.Second) == nil {
		if l.store.Space().State != api.SpaceOK {
			_ = l.store.PruneHistory() // a lasting fault shows in the next commit
		}
	}
}
