package cluster

// Snapshots is a command's reply, with some state from before and after the command.
type Snapshots[Reply, State any] struct {
	Reply         Reply
	Before, After State
}

// WithSnapshots calls snapshot just before and just after a command, so that the audit log
// can show that command's changes alone. snapshot must return nothing that the cluster will change.
func WithSnapshots[Reply, State any](snapshot func(*Cluster) State, command Command[Reply]) Command[Snapshots[Reply, State]] {
	return func(c *Cluster, now int64) (Snapshots[Reply, State], error) {
		before := snapshot(c)
		reply, err := command(c, now)
		return Snapshots[Reply, State]{Reply: reply, Before: before, After: snapshot(c)}, err
	}
}
