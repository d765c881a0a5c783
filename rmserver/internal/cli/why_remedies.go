package cli

import (
	"fmt"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// printRemedies prints each remedy, and under it the command that follows it.
func printRemedies(out *printer, d api.Diagnosis) {
	if len(d.Remedies) == 0 && d.Remedy != "" { // a server of 0.1.0 gives only the text
		out.printf("\n")
		out.lines(d.Remedy)
	}
	if len(d.Remedies) > 1 {
		out.printf("\nAny one of these helps:\n")
	}
	for _, r := range d.Remedies {
		out.printf("\n")
		out.lines(r.Text)
		for _, command := range remedyCommands(d.ApplicationID, r) {
			out.printf("  %s\n", command)
		}
	}
}

// remedyCommands returns none for what takes more than a command, such as a new node or a change to the job.
func remedyCommands(appID string, r api.Remedy) []string {
	switch r.Kind {
	case api.RemedySet:
		words := []string{"rmserver queue set"}
		for _, s := range r.Settings {
			words = append(words, shellQuote(s.Key+"="+s.Value))
		}
		return []string{strings.Join(words, " ")}
	case api.RemedyResumeNode:
		return []string{"rmserver node resume " + shellQuote(r.Node)}
	case api.RemedyMove:
		return []string{fmt.Sprintf("rmserver application -appId %s -changeQueue %s", appID, shellQuote(r.Queue))}
	case api.RemedyPriority:
		return []string{fmt.Sprintf("rmserver application -appId %s -updatePriority %d", appID, *r.Priority)}
	case api.RemedyKill:
		return []string{"rmserver application -kill " + strings.Join(r.Applications, ",")}
	default:
		return nil
	}
}
