package api

// HeartbeatPolicy sets the interval that nodes and masters are advised to keep
// (YARN-3630): standard + waiting events × ratio × rescale, up to a cap.
// rmserver only.
type HeartbeatPolicy struct {
	StandardMs int64 `json:"standardIntervalMs"`
	MaxMs      int64 `json:"maxIntervalMs"`
	// The ratios are milliseconds for each waiting event. 0 turns adaptation off.
	MasterRatio float64 `json:"masterRatio"`
	NodeRatio   float64 `json:"nodeRatio"`
	// MaxScale bounds a master's rescale to [1/MaxScale, MaxScale].
	MaxScale float64 `json:"maxScale"`
	// Automatic shifts the two ratios toward whoever causes the backlog.
	Automatic bool `json:"automatic"`
}

// DefaultHeartbeatPolicy returns the policy of a server that was given none.
func DefaultHeartbeatPolicy() HeartbeatPolicy {
	return HeartbeatPolicy{StandardMs: 10_000, MaxMs: 30_000, MasterRatio: 10, NodeRatio: 40, MaxScale: 2}
}

// Validate checks the ranges.
func (p HeartbeatPolicy) Validate() error {
	const shortest, longest, steepest, widest = 10, 600_000, 60_000, 100
	switch {
	case p.StandardMs < shortest || p.StandardMs > longest:
		return invalid("standardIntervalMs", "%d ms is out of range; give 10 ms to 10 minutes", p.StandardMs)
	case p.MaxMs < p.StandardMs || p.MaxMs > longest:
		return invalid("maxIntervalMs", "the longest interval, %d ms, must lie between the standard one, %d ms, and 10 minutes; set it too",
			p.MaxMs, p.StandardMs)
	case p.MasterRatio < 0 || p.MasterRatio > steepest:
		return invalid("masterRatio", "%v is out of range; give 0 to %d ms for each waiting event", p.MasterRatio, steepest)
	case p.NodeRatio < 0 || p.NodeRatio > steepest:
		return invalid("nodeRatio", "%v is out of range; give 0 to %d ms for each waiting event", p.NodeRatio, steepest)
	case p.MaxScale < 1 || p.MaxScale > widest:
		return invalid("maxScale", "%v is out of range; give 1 to %d", p.MaxScale, widest)
	}
	return nil
}

// HeartbeatStatus shows the policy at work. Its counts start with the server.
type HeartbeatStatus struct {
	Backlog int64 `json:"backlog"` // events that wait for the scheduler
	// The ratios in force, which differ from the policy's in automatic mode.
	MasterRatio float64 `json:"masterRatio"`
	NodeRatio   float64 `json:"nodeRatio"`
	// What a node, and a master at the mean, would be advised now.
	NodeIntervalMs   int64 `json:"nodeIntervalMs"`
	MasterIntervalMs int64 `json:"masterIntervalMs"`
	// HeldBack counts the heartbeats refused as too early.
	HeldBack int64 `json:"heldBack"`
	// Offenders are the present callers with most of them, at most 100.
	Offenders []Offender `json:"offenders"`
}

// Offender is a node or master that came before the advised interval.
type Offender struct {
	Kind     string `json:"kind"` // node or master
	ID       string `json:"id"`   // the node's name or the attempt's id
	HeldBack int64  `json:"heldBack"`
}
