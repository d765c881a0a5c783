package service

import (
	"context"
	"iter"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/blob"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/flowcontrol"
)

// maxWholeInstanceBytes bounds the content of one application's instances in one reply. The agent holds all of it in memory.
const maxWholeInstanceBytes = 64 << 20

// AwaitWholeWork is [Service.AwaitWork] for an agent that cannot fetch launches, such as that of release 0.1.0.
// The containers come apart from the work, so that only one launch is in memory at a time.
func (s *Service) AwaitWholeWork(
	ctx context.Context, caller *auth.Caller, node string, poll WorkPoll,
) (api.Work, iter.Seq2[api.WantedContainer, error], error) {
	delivery, err := s.awaitDelivery(ctx, caller, node, poll)
	if err != nil {
		return api.Work{}, nil, err
	}
	containers := func(yield func(api.WantedContainer, error) bool) {
		for _, order := range holdBackInstances(delivery.Containers) {
			release, err := s.awaitLaunchMemory(ctx, node, &order)
			if err != nil {
				yield(api.WantedContainer{}, err)
				return
			}
			more := yield(s.wholeContainer(&order), nil)
			release()
			if !more {
				return
			}
		}
	}
	return s.workWithoutContainers(delivery), containers, nil
}

// holdBackInstances leaves out the instances that are past [maxWholeInstanceBytes].
// They follow in a later reply, since each start changes the node's work.
//
// An agent stops a container that leaves its list, so what one reply had must be in the next, also after a restart
// of the server. That holds because instances join a node's orders in the order of their ids, and are listed in
// that order. An AM launches its containers in any order, so those are never held back.
func holdBackInstances(orders []cluster.Order) (reply []cluster.Order) {
	bytes := map[api.AppID]int64{}
	for _, order := range orders {
		if order.Instance > 0 && order.Launch != nil {
			app := order.ID.Attempt.App
			first := bytes[app] == 0
			bytes[app] += order.Launch.StoredBytes()
			if !first && bytes[app] > maxWholeInstanceBytes {
				continue
			}
		}
		reply = append(reply, order)
	}
	return reply
}

// awaitLaunchMemory waits until an order's content fits into the memory that all nodes share.
func (s *Service) awaitLaunchMemory(ctx context.Context, node string, order *cluster.Order) (release func(), err error) {
	if order.Launch == nil || order.Launch.StoredBytes() == 0 {
		return func() {}, nil
	}
	return s.Flow().AwaitMemory(ctx, flowcontrol.Account{Kind: flowcontrol.Node, Name: node}, order.Launch.StoredBytes())
}

func (s *Service) wholeContainer(order *cluster.Order) api.WantedContainer {
	ctr := s.wantedContainer(order, time.Now().UnixMilli())
	if order.Launch == nil {
		return ctr
	}
	whole, err := blob.LoadLaunch(*order.Launch, s.store.OpenContent)
	if err != nil {
		s.cfg.Log.Error("a launch cannot be read, so its container fails unless it has started", "container", order.ID, "error", err)
		return ctr
	}
	ctr.Launch = s.inlineLaunch(order, &whole)
	return ctr
}
