package queueconf

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestGuideNamesEveryKey(t *testing.T) {
	source, err := os.ReadFile("../../templates/guides/scheduler-keys.md.tmpl")
	if err != nil {
		t.Fatal(err)
	}
	guide := regexp.MustCompile(`\b(USER|LABEL)\b`).ReplaceAllString(string(source), "*")
	onQueue, rest, _ := strings.Cut(guide, "\n## Keys of the cluster\n")
	onCluster, others, _ := strings.Cut(rest, "\n## Keys that rmserver does not honour\n")
	abbreviate := strings.NewReplacer(confPrefix, "G.", preemptionPrefix, "P.").Replace

	for _, name := range supportedOnQueue {
		if !strings.Contains(onQueue, "| `"+name+"` |") {
			t.Errorf("the guide has no row for the queue's key %s", name)
		}
	}
	for _, key := range supportedOnCluster {
		if !strings.Contains(onCluster, "| `"+abbreviate(key)+"` |") {
			t.Errorf("the guide has no row for %s", key)
		}
	}

	// The guide may sum up the other keys with patterns of its own.
	mentions := regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(others, -1)
	for _, names := range []*keySet{queueKeys, clusterKeys} {
		for pattern, rule := range names.rules {
			named := rule == nil
			for _, mention := range mentions {
				_, fits := matchPattern(mention[1], abbreviate(pattern))
				isPattern := len(mention[1]) > len("G.*") && strings.Contains(mention[1], "*")
				named = named || mention[1] == abbreviate(pattern) || fits && isPattern
			}
			if !named {
				t.Errorf("the guide does not say what becomes of %s", pattern)
			}
		}
	}
}
