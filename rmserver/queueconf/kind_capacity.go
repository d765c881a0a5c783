package queueconf

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

var (
	capacityKind    = shareKind(api.ParseCapacity)
	maxCapacityKind = shareKind(ParseMaximum)
)

func shareKind(parse func(string) (api.Capacity, error)) kind {
	return newKind(TypeString,
		func(value string) (string, error) {
			c, err := parse(value)
			return c.ConfValue(), err
		},
		func(text string) (string, error) {
			c, err := parse(text)
			return c.String(), classifyCapacityError(text, err)
		})
}

// resourceVector is the form of a size, whatever its resources and units.
var resourceVector = regexp.MustCompile(`^\s*\[\s*[\w./-]+\s*=\s*[\w.%]+\s*(,\s*[\w./-]+\s*=\s*[\w.%]+\s*)*\]\s*$`)

// classifyCapacityError marks the failure to read a capacity that Hadoop may read, such as one of GPUs.
func classifyCapacityError(text string, err error) error {
	if err != nil && (errors.Is(err, errWeightAsMaximum) || isMinusOne(text) || resourceVector.MatchString(text)) {
		return inexpressibleError{err}
	}
	return err
}

// allocationKind is a size, typed like an absolute capacity and stored without the brackets.
var allocationKind = newKind(TypeString,
	func(value string) (string, error) {
		c, err := api.ParseCapacity(value)
		amounts := allocationAmounts(c, "memory-mb")
		if err != nil || c.Memory.Mode != api.Absolute || c.VCores.Mode != api.Absolute || amounts == "" {
			return "", fmt.Errorf("%q is not a size; write it as [memory=4096,vcores=4]", value)
		}
		return amounts, nil
	},
	func(text string) (string, error) {
		vector := "[" + strings.Trim(strings.TrimSpace(text), "[]") + "]"
		c, err := api.ParseCapacity(vector)
		return "[" + allocationAmounts(c, "memory") + "]", classifyCapacityError(vector, err)
	})

// allocationAmounts leaves out a resource that c leaves out, which is then inherited.
func allocationAmounts(c api.Capacity, memoryName string) string {
	var amounts []string
	if c.Memory.Value > 0 {
		amounts = append(amounts, memoryName+"="+c.Memory.String())
	}
	if c.VCores.Value > 0 {
		amounts = append(amounts, "vcores="+c.VCores.String())
	}
	return strings.Join(amounts, ",")
}
