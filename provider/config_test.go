package provider

import (
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
)

// The environment belongs to the whole process, so this test is not parallel.
func TestEveryTextOfTheProviderBlockHasItsVariable(t *testing.T) {
	for i, text := range stringSettings(&client.Config{}) {
		t.Run(text.name, func(t *testing.T) {
			variable := strings.ToUpper(text.name)
			if variable != "HADOOP_CONF_DIR" {
				variable = "YARN_" + variable
			}
			t.Setenv(variable, "given")
			cfg := client.Config{}.WithEnvironment()
			if got := *stringSettings(&cfg)[i].field; got != "given" {
				t.Errorf("%s gives %q", variable, got)
			}
		})
	}
}
