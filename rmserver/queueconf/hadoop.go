package queueconf

import (
	"errors"
	"fmt"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// MixingAdvice tells a user of the provider how to make [Hadoop.MixesModes] true.
const MixingAdvice = `From 3.4, Hadoop takes any mix once "` + KeyLegacyMode +
	`" = "false" has been applied through properties of yarn_scheduler_settings.`

// Hadoop is what sets one Hadoop's capacity scheduler apart from another's.
type Hadoop struct {
	Version string
	// Before34 says that it has no weights, and no defaults for the user limits.
	Before34 bool
	// MixesModes says that legacy queue mode is off, so that the rules of [Siblings] do not hold.
	MixesModes bool
}

// HadoopOf describes the Hadoop that reports info and stores p. One of unknown version counts as recent.
func HadoopOf(info api.ClusterInfo, p Properties) Hadoop {
	recent := info.AtLeast(3, 4)
	return Hadoop{Version: info.HadoopVersion, Before34: !recent, MixesModes: recent && isWord(p[KeyLegacyMode], "false")}
}

// CheckValue refuses a stored value of an attribute that h would refuse, misread or ignore.
func (h Hadoop) CheckValue(a *Attribute, text string) error {
	if a.checkOnHadoop == nil {
		return nil
	}
	return a.checkOnHadoop(h, text)
}

func (h Hadoop) checkCapacity(text string) error {
	c, _ := api.ParseCapacity(text) // what the attribute cannot express is for Hadoop to judge
	isSize := c.Memory.Mode == api.Absolute && c.VCores.Mode == api.Absolute
	switch {
	case c.Memory.Mode == api.Weight && h.Before34:
		return fmt.Errorf("%s is a weight, and Hadoop %s has none; give the queue and its siblings percentages that total 100, "+
			"in a yarn_queue_tree, or upgrade to 3.4", c, h.Version)
	case c.Memory != c.VCores && !isSize && !h.MixesModes:
		return fmt.Errorf("%s measures memory and vcores apart; give one percentage, or a size for both. %s", c, MixingAdvice)
	}
	return nil
}

func (h Hadoop) checkUserLimitFactor(text string) error {
	if text == "-1" && h.Before34 {
		return fmt.Errorf("-1 means no limit only from Hadoop 3.4, and this is %s; give a large factor, such as 100", h.Version)
	}
	return nil
}

func (h Hadoop) checkUserLimitDefault(string) error {
	if h.Before34 {
		return fmt.Errorf("a default for all queues needs Hadoop 3.4, and this is %s; set it on each leaf", h.Version)
	}
	return nil
}

func (Hadoop) checkMaxAllocation(text string) error {
	if !strings.Contains(text, "memory") || !strings.Contains(text, "vcores") {
		return errors.New("a resource that is left out is 0 on Hadoop, so that no container would fit; " +
			"give both, or use max_allocation_mb or max_allocation_vcores")
	}
	return nil
}
