package queue

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// placementRule is a rule in any of Hadoop's syntaxes for choosing a queue.
type placementRule struct {
	target string // the queue, which may have variables
	key    string // that holds the rule
	quoted string // the rule, for a message
}

// placementRules returns the rules in force that it can read. The server checks the others.
func placementRules(props queueconf.Properties) (rules []placementRule) {
	if strings.TrimSpace(props[queueconf.KeyMappingFormat]) == "json" {
		return jsonRules(props[queueconf.KeyJSONMappings])
	}
	mappings, _ := queueconf.ParseMappingRules(props[queueconf.KeyMappings])
	for _, rule := range mappings {
		rules = append(rules, placementRule{rule.Queue, queueconf.KeyMappings, strconv.Quote(rule.String())})
	}
	for _, text := range queueconf.SplitList(props[queueconf.KeyAppNameMappings]) {
		_, target, _ := strings.Cut(text, ":")
		rules = append(rules, placementRule{strings.TrimSpace(target), queueconf.KeyAppNameMappings, strconv.Quote(text)})
	}
	return rules
}

func jsonRules(stored string) (rules []placementRule) {
	var document struct{ Rules []json.RawMessage }
	_ = json.Unmarshal([]byte(stored), &document)
	for _, raw := range document.Rules {
		var rule struct{ Policy, ParentQueue, CustomPlacement, Value string }
		var text bytes.Buffer
		if json.Unmarshal(raw, &rule) != nil || json.Compact(&text, raw) != nil {
			continue
		}
		queue := rule.ParentQueue + ".%" + rule.Policy
		switch rule.Policy {
		case "custom":
			queue = rule.CustomPlacement
		case "setDefaultQueue":
			queue = rule.Value
		}
		rules = append(rules, placementRule{queue, queueconf.KeyJSONMappings, text.String()})
	}
	return rules
}

// queuesNamed returns those of the paths that a rule may mean by name, which is a path or the end of one.
func queuesNamed(name string, paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return path != name && !strings.HasSuffix(path, "."+name) })
}
