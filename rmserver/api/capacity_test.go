package api_test

import (
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

func TestSpellingsOfACapacityAreEqualAndReadBack(t *testing.T) {
	for want, spellings := range map[string][]string{
		"40%":                    {"40", "40%", " 40.0 % ", "[memory=40%,vcores=40%]"},
		"33.33%":                 {"33.33"},
		"3w":                     {"3w", "3.0W"},
		"[memory=4096,vcores=4]": {"[memory=4096,vcores=4]", "[ vcores = 4, memory-mb = 4Gi ]"},
		"[memory=4,vcores=4]":    {"[memory=4Mi,vcores=4]"},
		"[memory=512,vcores=0]":  {"[memory=0.5Gi]"},
		"[memory=50%,vcores=2w]": {"[memory=50%,vcores=2w]"},
	} {
		for _, text := range spellings {
			c, err := api.ParseCapacity(text)
			stored, _ := api.ParseCapacity(c.ConfValue())
			if c.String() != want || stored != c || strings.HasSuffix(c.ConfValue(), "%") || err != nil {
				t.Errorf("%q: got %v, stored as %s, %v; want %s", text, c, c.ConfValue(), err, want)
			}
		}
	}
}

func TestMalformedCapacityIsRefusedWithItsCause(t *testing.T) {
	for text, word := range map[string]string{
		"": "not a number", "-1": "not a number", "NaN": "not a number", "100.1": "at most 100", "10001w": "at most 10000", "4Gi": "unit",
		"[memory=1": "closing bracket", "[]": "neither", "[gpu=1]": "neither", "[memory=1,memory-mb=2]": "twice",
		"[memory]":     "not a number",
		"[vcores=1.5]": "whole number", "[vcores=1Gi]": "unit", "[memory=" + strings.Repeat("9", 400) + "]": "in range",
	} {
		_, err := api.ParseCapacity(text)
		refuses(t, text, err, word)
	}
}
