package queueconf

import (
	"errors"
	"fmt"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

var (
	fullAmount   = api.Amount{Mode: api.Percent, Value: 100}
	fullCapacity = api.Capacity{Memory: fullAmount, VCores: fullAmount}
)

var errWeightAsMaximum = errors.New("has a weight, which cannot be a maximum; write it as 80% or [memory=4096,vcores=4]")

// ParseMaximum reads a [KeyMaxCapacity], where -1 and a resource that is left out are 100%.
func ParseMaximum(text string) (api.Capacity, error) {
	if isMinusOne(text) {
		return fullCapacity, nil
	}
	c, err := api.ParseCapacity(text)
	if err != nil {
		return api.Capacity{}, err
	}
	if c.Memory.Mode == api.Weight || c.VCores.Mode == api.Weight {
		return api.Capacity{}, fmt.Errorf("%q %w", text, errWeightAsMaximum)
	}
	if vector := strings.ToLower(text); strings.Contains(vector, "[") {
		if !strings.Contains(vector, "memory") {
			c.Memory = fullAmount
		}
		if !strings.Contains(vector, "vcores") {
			c.VCores = fullAmount
		}
	}
	return c, nil
}

// splitResources takes out of a vector the resources that only Hadoop knows, and returns their amounts by name.
func splitResources(text string) (known string, others map[string]string) {
	if !strings.HasPrefix(text, "[") || !resourceVector.MatchString(text) {
		return text, nil
	}
	var kept []string
	others = map[string]string{}
	for _, item := range SplitList(strings.Trim(text, "[]")) {
		name, amount, _ := strings.Cut(item, "=")
		switch name = strings.TrimSpace(name); strings.ToLower(name) {
		case "memory", "memory-mb", "vcores":
			kept = append(kept, item)
		default:
			others[name] = amount
		}
	}
	return "[" + strings.Join(kept, ",") + "]", others
}
