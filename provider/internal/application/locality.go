package application

import (
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

func localityAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"nodes": stringSet()("Names of preferred nodes."),
		"racks": stringSet()("Names of preferred racks."),
	}
}

// localityIn returns the known nodes and racks of the attribute locality, sorted.
func localityIn(locality types.Object) api.Locality {
	nodes, _ := locality.Attributes()["nodes"].(types.Set)
	racks, _ := locality.Attributes()["racks"].(types.Set)
	return api.Locality{Nodes: tfutil.SetMembers(nodes), Racks: tfutil.SetMembers(racks)}
}

// localityOrNull is the reverse of [localityIn].
func localityOrNull(l api.Locality) types.Object {
	attrTypes := objectTypeOf(localityAttributes()).AttrTypes
	if len(l.Nodes)+len(l.Racks) == 0 {
		return types.ObjectNull(attrTypes)
	}
	return types.ObjectValueMust(attrTypes, tfutil.Attributes{"nodes": tfutil.SetOrNull(l.Nodes), "racks": tfutil.SetOrNull(l.Racks)})
}
