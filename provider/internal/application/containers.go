package application

import (
	"context"
	"maps"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/conn"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// latestContainers returns the containers that give an application its result. attempts are all of its attempts.
//
// For a plain command that is the latest container of each instance, by instance. They can belong to any attempt,
// since a new one runs only the instances that were lost. Otherwise it is the containers of the latest attempt.
func latestContainers(ctx context.Context, c *conn.Connection, id string, attempts []api.Attempt) ([]api.Container, error) {
	byInstance := map[int]api.Container{}
	for i, attempt := range slices.Backward(attempts) {
		containers, err := c.Containers(ctx, id, attempt.ID)
		if err != nil {
			return nil, err
		}
		if i == len(attempts)-1 && len(containers) > 0 && containers[0].Instance == 0 {
			return containers, nil
		}
		for _, ctr := range slices.Backward(containers) {
			if _, superseded := byInstance[ctr.Instance]; !superseded && ctr.Instance > 0 {
				byInstance[ctr.Instance] = ctr
			}
		}
	}
	return slices.SortedFunc(maps.Values(byInstance), func(a, b api.Container) int { return a.Instance - b.Instance }), nil
}
