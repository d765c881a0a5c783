package conn

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// NotSupported is the summary of an error that refuses what the server cannot do.
const NotSupported = "Not supported by this resource manager"

// madeUpOnHadoop are the features that the client provides where Hadoop does not.
var madeUpOnHadoop = []api.Feature{
	api.FeaturePlainCommands, api.FeatureMasters, api.FeatureLocalResources, api.FeatureSubmitTimeouts,
	api.FeatureLogs, api.FeatureWaitTimes, api.FeatureDiagnosis,
}

// whyNotOnHadoop has a sentence for a feature that Hadoop lacks, with the nearest thing that it has.
var whyNotOnHadoop = map[api.Feature]string{
	api.FeatureRemoveTimeout:    "Hadoop can move a deadline but never remove one. A long lifetime comes closest.",
	api.FeatureSubmissions:      "Hadoop does not say what an application runs.",
	api.FeatureLocality:         "A submission to Hadoop cannot prefer nodes or racks. node_label can confine it to some.",
	api.FeatureHeartbeatControl: "Hadoop's heartbeat intervals are fixed in yarn-site.xml.",
	api.FeatureQueueRunTimeouts: "Hadoop's only timeout is lifetime, which counts from submission.",
	api.FeatureGrace:            "Hadoop has one grace period for each node, yarn.nodemanager.sleep-delay-before-sigkill.ms.",
	api.FeatureSecrets:          "Hadoop copies a container's variables to its logs. Let the command fetch its secrets itself.",
	api.FeatureLiveSettings:     "Hadoop reads this from yarn-site.xml when it starts.",
	api.FeatureSchedules:        "Hadoop submits nothing by itself. A scheduler such as cron can call rmserver run.",
}

// IsHadoop is false too for a server that cannot be asked.
func (c *Connection) IsHadoop(ctx context.Context) bool {
	if !c.Known() {
		return false
	}
	info, err := c.ServerInfo(ctx)
	return err == nil && len(info.Features) == 0
}

// Require refuses a server that lacks f. what names the thing that needs it, as
// in "Removing a lifetime", and at is its attribute or [path.Empty]. An unknown
// server passes, because Terraform plans again during the apply.
func (c *Connection) Require(ctx context.Context, f api.Feature, at path.Path, what string) diag.Diagnostics {
	if !c.Known() {
		return nil
	}
	info, err := c.ServerInfo(ctx)
	if err != nil {
		return diag.Diagnostics{tfutil.APIError("Cannot reach the resource manager", err)}
	}
	hadoop := len(info.Features) == 0
	if info.Has(f) || hadoop && slices.Contains(madeUpOnHadoop, f) {
		return nil
	}
	server, remedy := "rmserver "+info.Version, "Remove it from the configuration, or upgrade rmserver."
	if hadoop {
		server, remedy = "Hadoop "+info.HadoopVersion, strings.TrimSpace(whyNotOnHadoop[f]+" Remove it from the configuration, or use rmserver.")
	}
	return diag.Diagnostics{tfutil.ErrorAt(at, NotSupported, fmt.Sprintf("%s needs the server feature %q, which %s does not offer.\n\n%s", what, f, server, remedy))}
}

// Supports reports whether the server offers f itself. What the client emulates does not count.
func (c *Connection) Supports(ctx context.Context, f api.Feature) (bool, error) {
	info, err := c.ServerInfo(ctx)
	return info.Has(f), err
}
