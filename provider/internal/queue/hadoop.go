package queue

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

const (
	keyLegacyMode = api.ConfPrefix + "legacy-queue-mode.enabled"
	allowMixing   = `From 3.4, Hadoop takes any mix once "` + keyLegacyMode + `" = "false" has been applied through properties of yarn_scheduler_settings.`
)

// hadoopTraits is what sets one Hadoop's scheduler apart from another's.
type hadoopTraits struct {
	// before34 is the version if it is older than 3.4, and otherwise "".
	before34 string
	// mixes says that legacy queue mode is off, so that capacities are as free as on rmserver.
	mixes bool
}

func traitsOf(info api.ClusterInfo, global confKeys) hadoopTraits {
	if !info.AtLeast(3, 4) {
		return hadoopTraits{before34: info.HadoopVersion}
	}
	return hadoopTraits{mixes: strings.EqualFold(strings.TrimSpace(global[keyLegacyMode]), "false")}
}

// checkForHadoop refuses what the server, if it is Hadoop, would not honour.
func (c *Connection) checkForHadoop(ctx context.Context, l layout, whollyKnown bool) diag.Diagnostics {
	info, err := c.ServerInfo(ctx)
	if err != nil {
		return diag.Diagnostics{tfutil.APIError("Cannot reach the resource manager", err)}
	}
	if !c.IsHadoop(ctx) {
		return nil
	}
	stored, err := c.confAtPlan(ctx)
	if err != nil {
		return diag.Diagnostics{unreadConf("Cannot read the scheduler's configuration", err)}
	}
	return traitsOf(info, stored.keys[globalScope]).check(l, whollyKnown)
}

// unreadConf is [tfutil.APIError] for a read of the configuration.
func unreadConf(summary string, err error) diag.Diagnostic {
	if api.CodeOf(err) != api.CodeUnsupported {
		return tfutil.APIError(summary, err)
	}
	return diag.NewErrorDiagnostic("This cluster takes no queue changes over REST", tfutil.Sentence(err.Error())+
		"\n\nTo stay with the file, give the same attributes to the function provider::yarn::"+schedulerXMLName+
		", which writes it. Applications and data sources work either way.")
}

func (h hadoopTraits) check(l layout, whollyKnown bool) (diags diag.Diagnostics) {
	for _, scope := range slices.Sorted(maps.Keys(l.sections)) {
		s := l.sections[scope]
		for _, key := range slices.Sorted(maps.Keys(s.keys)) {
			if row := s.table.row(key); row != nil && row.onHadoop != nil {
				if err := row.onHadoop(h, s.keys[key]); err != nil {
					diags.AddAttributeError(s.at.AtName(row.name), "Not supported by this Hadoop", tfutil.Sentence(strings.TrimSpace(scope+" "+row.name)+": "+err.Error()))
				}
			}
		}
	}
	if l.under != "" && whollyKnown && !h.mixes && !diags.HasError() {
		diags.Append(checkUniformShares(l)...)
	}
	return diags
}

func (h hadoopTraits) checkShare(stored string) error {
	c, _ := api.ParseCapacity(stored) // what only properties can hold is for Hadoop to judge
	switch vector := c.Memory != c.VCores && (c.Memory.Mode != api.Absolute || c.VCores.Mode != api.Absolute); {
	case c.Memory.Mode == api.Weight && h.before34 != "":
		return fmt.Errorf("%s is a weight, and Hadoop %s has none; give the queue and its siblings percentages that total 100, "+
			"in a yarn_queue_tree, or upgrade to 3.4", c, h.before34)
	case vector && !h.mixes:
		return fmt.Errorf("%s measures memory and vcores apart; give one percentage, or a size for both. %s", c, allowMixing)
	}
	return nil
}

func (h hadoopTraits) checkUserFactor(stored string) error {
	if stored == "-1" && h.before34 != "" {
		return fmt.Errorf("-1 means no limit only from Hadoop 3.4, and this is %s; give a large factor, such as 100", h.before34)
	}
	return nil
}

func (h hadoopTraits) checkUserDefault(string) error {
	if h.before34 != "" {
		return fmt.Errorf("a default for all queues needs Hadoop 3.4, and this is %s; set it on each leaf", h.before34)
	}
	return nil
}

func (hadoopTraits) checkAllocation(stored string) error {
	if !strings.Contains(stored, "memory") || !strings.Contains(stored, "vcores") {
		return errors.New("a resource that is left out is 0 on Hadoop, so that no container would fit; give both, or use max_allocation_mb or max_allocation_vcores")
	}
	return nil
}
