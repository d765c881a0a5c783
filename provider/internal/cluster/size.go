package cluster

import (
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

type sizeModel struct {
	MemoryMB int64 `tfsdk:"memory_mb"`
	VCores   int64 `tfsdk:"vcores"`
}

// sizeOrNull maps a size that the server may not report.
func sizeOrNull(s *api.Size) *sizeModel { return (*sizeModel)(s) }

func computedSize(description string) schema.Attribute {
	return tfutil.ComputedObject(description, map[string]schema.Attribute{
		"memory_mb": tfutil.ComputedInt64("Memory, in megabytes."),
		"vcores":    tfutil.ComputedInt64("Virtual cores."),
	})
}
