package api

import (
	"fmt"
	"strings"
	"time"
)

// Text gives a line for each recent placement, then the traced pass as a tree. It is
// for people to read, and its form may change.
func (a Activities) Text() string {
	var b strings.Builder
	if len(a.Recent) > 0 {
		b.WriteString("Recent placements (UTC):\n")
	}
	for _, pass := range a.Recent {
		for _, allocation := range pass.Allocations {
			fmt.Fprintf(&b, "  %s  %s on %s%s\n", time.UnixMilli(pass.Timestamp).UTC().Format("15:04:05.000"),
				allocation.State, pass.NodeID, acceptedApplication(allocation.Root))
		}
	}
	b.WriteString("Now")
	if a.NodeID != "" {
		b.WriteString(" on " + a.NodeID)
	}
	if a.Available != nil {
		fmt.Fprintf(&b, ", with %s free", a.Available)
	}
	b.WriteString(":\n")
	if a.Diagnostic != "" {
		b.WriteString("  " + a.Diagnostic + "\n")
	}
	for _, allocation := range a.Allocations {
		root := allocation.Root
		root.State = allocation.State // which says more than ACCEPTED does
		renderActivity(&b, root, "  ", "  ")
	}
	return b.String()
}

// renderActivity writes a's own line after first, and the lines of its children after rest.
func renderActivity(b *strings.Builder, a Activity, first, rest string) {
	b.WriteString(first + a.Name)
	if a.Count > 1 {
		fmt.Fprintf(b, " and %d more", a.Count-1)
	}
	b.WriteString("  " + string(a.State))
	if a.Reason != "" {
		b.WriteString(" " + string(a.Reason))
	}
	// The diagnostic adds nothing to NOTHING_PENDING, or to the children of an entry that has no reason itself.
	if a.Diagnostic != "" && a.Reason != ReasonNothingPending && (a.Reason != "" || len(a.Children) == 0) {
		b.WriteString(": " + a.Diagnostic)
	}
	b.WriteByte('\n')
	for i, child := range a.Children {
		if i < len(a.Children)-1 {
			renderActivity(b, child, rest+"├─ ", rest+"│  ")
		} else {
			renderActivity(b, child, rest+"└─ ", rest+"   ")
		}
	}
}

// acceptedApplication names the application at or below a that was accepted, or returns "".
func acceptedApplication(a Activity) string {
	for _, child := range a.Children {
		if strings.HasPrefix(child.Name, "application_") && child.State != Rejected && child.State != Skipped {
			return fmt.Sprintf(" for %s in %s", child.Name, a.Name)
		}
		if found := acceptedApplication(child); found != "" {
			return found
		}
	}
	return ""
}
