package queueconf

import (
	"fmt"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Hadoop is what sets one Hadoop's capacity scheduler apart from another's.
type Hadoop struct {
	Version string
	// Before34 says that it has no weights, and no defaults for the user limits.
	Before34 bool
	// Site holds what is known of yarn-site.xml. See [SiteKeys].
	Site map[string]string

	before35 bool
	// mixesModes says that legacy queue mode is off, so that the rules of [siblings] do not hold.
	mixesModes   bool
	countsVCores bool
	// mappingsUnread is why it does not follow [KeyMappings], if it does not.
	mappingsUnread objection
}

// objection is what is wrong with a value. The zero value is none.
type objection struct{ cause, remedy string }

const notSupported = "Not supported by this Hadoop"

// HadoopOf describes the Hadoop that reports info and stores p. One of unknown version counts as recent.
func HadoopOf(info api.ClusterInfo, p Properties) Hadoop {
	h := Hadoop{Version: info.HadoopVersion, Before34: !info.AtLeast(3, 4), before35: !info.AtLeast(3, 5)}
	h.mixesModes = !h.Before34 && isWord(p[KeyLegacyMode], "false")
	h.countsVCores = isWord(p[KeyResourceCalculator], dominantCalculator)

	// From 3.4 one class serves both kinds of mapping, so that naming either turns both on.
	placement := SplitList(p[keyPlacementRules])
	switch {
	case !h.Before34 && isWord(p[KeyMappingFormat], "json"):
		h.mappingsUnread = objection{
			"Hadoop follows only its JSON rules while " + KeyMappingFormat + " is json",
			"write the rules in " + KeyJSONMappings + " and remove the mappings, or first set the format to legacy",
		}
	case len(placement) > 0 && !slices.Contains(placement, "user-group") && (h.Before34 || !slices.Contains(placement, "app-name")):
		h.mappingsUnread = objection{
			"Hadoop does not map users and groups while " + keyPlacementRules + " leaves out user-group",
			"remove the mappings, or first add it to that list",
		}
	}
	return h
}

// mixingAdvice ends a remedy with the way to turn legacy queue mode off.
func (h Hadoop) mixingAdvice() string {
	if h.Before34 {
		return ""
	}
	return "; or first set " + KeyLegacyMode + " to false, in properties of yarn_scheduler_settings, after which Hadoop takes any mix"
}

// CheckValue refuses the stored value of an attribute that h would refuse, misread or ignore, whatever
// the other queues have. name is the key that stores it, in the queue at path or in [Global].
func (h Hadoop) CheckValue(a *Attribute, path, name, text string) []Fault {
	if a.checkOnHadoop == nil {
		return nil
	}
	o := a.checkOnHadoop(h, text)
	if o.cause == "" {
		return nil
	}
	return []Fault{{
		Queue: path, Name: name, Summary: notSupported, Unsupported: true,
		Cause: strings.TrimSpace(path+" "+a.Name) + ": " + o.cause, Remedy: o.remedy,
	}}
}

func (h Hadoop) checkCapacity(text string) objection {
	c, _ := api.ParseCapacity(text) // what the attribute cannot express is for Hadoop to judge
	isSize := c.Memory.Mode == api.Absolute && c.VCores.Mode == api.Absolute
	switch {
	case c.Memory.Mode == api.Weight && h.Before34:
		return objection{
			fmt.Sprintf("%s is a weight, and Hadoop %s has none", c, h.Version),
			"give the queue and its siblings percentages that total 100, in a yarn_queue_tree, or upgrade to 3.4",
		}
	case c.Memory != c.VCores && !isSize && !h.mixesModes:
		return objection{
			c.String() + " measures memory and vcores apart",
			"give one percentage, or a size for both" + h.mixingAdvice(),
		}
	}
	return objection{}
}

func (h Hadoop) checkUserLimitFactor(text string) objection {
	if text == "-1" && h.Before34 {
		return objection{"-1 means no limit only from Hadoop 3.4, and this is " + h.Version, "give a large factor, such as 100"}
	}
	return objection{}
}

func (h Hadoop) checkUserLimitDefault(string) objection {
	if h.Before34 {
		return objection{"a default for all queues needs Hadoop 3.4, and this is " + h.Version, "set it on each leaf"}
	}
	return objection{}
}

func (Hadoop) checkMaxAllocation(text string) objection {
	if !strings.Contains(text, "memory") || !strings.Contains(text, "vcores") {
		return objection{
			"a resource that is left out is 0 on Hadoop, so that no container would fit",
			"give both, or use max_allocation_mb or max_allocation_vcores",
		}
	}
	return objection{}
}

func (h Hadoop) checkMappingsAreRead(string) objection { return h.mappingsUnread }
