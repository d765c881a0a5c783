package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/httpapi"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/manager"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/service"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/store"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/webui"
)

// leadership is one period as the active server. Each begins as a restart would,
// by loading the cluster from the store.
type leadership struct {
	store   *store.Store
	manager *manager.Manager
	service *service.Service
	handler http.Handler

	ctx    context.Context // ends with the leadership
	cancel context.CancelFunc
}

func newLeadership(ctx context.Context, cfg Config, serviceCfg service.Config, st *store.Store) (*leadership, error) {
	m, err := manager.New(st, st.StartInfo().Epoch, cluster.Options{
		NodeTimeout:   cmp.Or(cfg.NodeTimeout, DefaultNodeTimeout),
		MasterTimeout: cmp.Or(cfg.MasterTimeout, DefaultMasterTimeout),
		Budgets:       cfg.userBudgets(),
	}, cfg.Log)
	if errors.Is(err, manager.ErrCommit) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("cannot start from %s: %w; fix or restore it", cmp.Or(cfg.Etcd.URL, cfg.DataDir), err)
	}
	svc := service.New(serviceCfg, m, st)
	l := &leadership{store: st, manager: m, service: svc, handler: webui.Wrap(httpapi.New(svc, cfg.Log))}
	l.ctx, l.cancel = context.WithCancel(context.WithoutCancel(ctx))
	return l, nil
}

// run returns nil when ctx ends or the store is lost.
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
	return l.manager.Run(l.ctx)
}
