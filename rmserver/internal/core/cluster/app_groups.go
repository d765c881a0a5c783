package cluster

import (
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// appGroups holds live applications by a key, each group oldest first. It has no empty group.
type appGroups[Key comparable] map[Key][]*app

func (g appGroups[Key]) add(key Key, a *app) {
	g[key] = slices.Insert(g[key], g.place(key, a.ID), a)
}

func (g appGroups[Key]) remove(key Key, a *app) {
	i := g.place(key, a.ID)
	g[key] = slices.Delete(g[key], i, i+1)
	if len(g[key]) == 0 {
		delete(g, key)
	}
}

func (g appGroups[Key]) place(key Key, id api.AppID) int {
	i, _ := slices.BinarySearchFunc(g[key], id, func(a *app, id api.AppID) int { return a.ID.Compare(id) })
	return i
}
