package scheduler

import (
	"fmt"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// explainFeatures is for a finding that blames what a node lacks.
func (f Finding) explainFeatures() string {
	n := f.v.lacking
	var does, lack string
	switch f.Reason {
	case api.ReasonNoIsolation:
		does, lack = "isolates users' containers from each other", "takes only administrators' applications: "+n.spec.IsolationProblem
	case api.ReasonNoNodeAddress:
		does, lack = "listens for Hadoop's RPC", "has no address: "+n.spec.AddressProblem
	default:
		does, lack = "has Java for it", "has no usable Java: "+n.spec.JavaProblem
	}
	suitable := "no node that could run it"
	if f.ask.app.needs == Isolation {
		suitable = "no node that isolates"
	}
	var others string
	switch p := f.ask.share.partition; {
	case p.allLack(n.spec.missingFor(f.ask.app).first()):
		others = "no node that it could use " + does
	case p.countNodesFor(f.ask.app) == 0:
		others = "each node that it could use lacks something"
	case f.v.permanent:
		others = suitable + " is large enough"
	default:
		others = suitable + " has that much free"
	}
	return fmt.Sprintf("The application asks for %v, but %s. Node %s %s.", f.ask.spec.Size, others, n.name, lack)
}

// featureAdvice says how to give a node all that it lacks for an application.
func featureAdvice(n *Node, app *App) string {
	var steps []string
	missing := n.spec.missingFor(app)
	if missing&Isolation != 0 {
		steps = append(steps, fmt.Sprintf("Upgrade the agent of node %s or give it what it lacks. "+
			"If its users may read and stop each other's containers, start it with --no-isolation instead.", n.name))
	}
	if missing&Address != 0 {
		steps = append(steps, fmt.Sprintf("Correct what keeps node %s from listening, or upgrade its agent if that is of an earlier release.", n.name))
	}
	if missing&(Java|JavaForUsers) != 0 {
		steps = append(steps, fmt.Sprintf("Install Java on node %s, outside home directories, "+
			"and restart its agent with JAVA_HOME set to that.", n.name))
	}
	return strings.Join(steps, " ")
}
