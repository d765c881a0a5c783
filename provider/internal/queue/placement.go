package queue

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Hadoop's further ways to choose a queue, which only properties can set.
const (
	keyRuleFormat   = api.ConfPrefix + "mapping-rule-format"
	keyJSONRules    = api.ConfPrefix + "mapping-rule-json"
	keyAppNameRules = "yarn.scheduler.queue-placement-rules.app-name"
)

// placementRule is a rule of any syntax, of whose [mappingRule] only the queue counts.
type placementRule struct {
	mappingRule
	key, quoted string
}

// placementRules returns the rules in force that it can read. The server judges the others.
func placementRules(global confKeys) (rules []placementRule) {
	if strings.TrimSpace(global[keyRuleFormat]) == "json" {
		return jsonRules(global[keyJSONRules])
	}
	mappings, _ := parseMappings(global[keyMappings])
	for _, rule := range mappings {
		rules = append(rules, placementRule{rule, keyMappings, strconv.Quote(rule.String())})
	}
	for _, text := range splitList(global[keyAppNameRules]) {
		_, queue, _ := strings.Cut(text, ":")
		rules = append(rules, placementRule{mappingRule{queue: strings.TrimSpace(queue)}, keyAppNameRules, strconv.Quote(text)})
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
		rules = append(rules, placementRule{mappingRule{queue: queue}, keyJSONRules, text.String()})
	}
	return rules
}
