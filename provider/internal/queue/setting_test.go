package queue

import "testing"

func TestEveryAttributeHasADescriptionAndATerraformType(t *testing.T) {
	for _, table := range []*settingTable{queueSettings, mappingSettings, schedulerSettings} {
		for _, a := range table.attributes {
			if table.descriptions[a.Name] == "" || terraformTypes[a.Type()].typ == nil {
				t.Errorf("%s lacks a description or a type", a.Name)
			}
		}
		if len(table.descriptions) != len(table.attributes) {
			t.Errorf("there are %d descriptions for %d attributes", len(table.descriptions), len(table.attributes))
		}
	}
}
