package rpc_test

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc"
)

// The refusal of any other method sends its caller to that list.
func TestGuideListsTheMethodsThatAreServed(t *testing.T) {
	guide, err := os.ReadFile("../../../templates/guides/hadoop-clients.md.tmpl")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(guide), "### Methods")
	var listed []string
	for _, match := range regexp.MustCompile("`([a-z]+[A-Za-z]*)`").FindAllStringSubmatch(section, -1) {
		listed = append(listed, match[1])
	}
	slices.Sort(listed)
	if diff := cmp.Diff(slices.Sorted(maps.Keys(rpc.Protocols())), listed); diff != "" {
		t.Errorf("the methods (-) and the guide (+):\n%s", diff)
	}
}
