package queue

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// bulleted indents its lines, which keeps Terraform from wrapping them.
func bulleted(lines []string) string { return "  - " + strings.Join(lines, "\n  - ") }

func formatNumber(f float64) string { return strconv.FormatFloat(f, 'f', -1, 64) }

func describeEdit(scope, key, from, to string) string {
	quote := func(value string) string {
		if value == "" {
			return "unset"
		}
		return strconv.Quote(value)
	}
	return fmt.Sprintf("%s: %s -> %s", strings.TrimSpace(scope+" "+key), quote(from), quote(to))
}

// describeHolding introduces a list of applications with their number and what they hold.
func describeHolding(apps []api.App) string {
	var held api.Size
	for _, app := range apps {
		held.MemoryMB += max(app.AllocatedMB, 0)
		held.VCores += max(app.AllocatedVCores, 0)
	}
	amount := held.String()
	if slices.ContainsFunc(apps, func(app api.App) bool { return app.Hidden }) {
		amount = "an amount that Hadoop's ACLs hide"
	}
	if len(apps) == 1 {
		return "This affects 1 application, which holds " + amount
	}
	return fmt.Sprintf("This affects %d applications, which hold %s", len(apps), amount)
}

// maxListedApps is how many applications of one queue a message names.
const maxListedApps = 20

func applicationLines(queue string, apps []api.App) []string {
	var lines []string
	for _, app := range apps[:min(len(apps), maxListedApps)] {
		lines = append(lines, fmt.Sprintf("%s (%q of %s, %s in %s)", app.ID, app.Name, app.User, app.State, app.Queue))
	}
	if len(apps) > maxListedApps {
		lines = append(lines, "and more in "+queue)
	}
	return lines
}
