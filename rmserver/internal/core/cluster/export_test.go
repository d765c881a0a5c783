package cluster

// Held is what counts against a user's budgets.
type Held struct {
	RecordBytes, DiskBytes int64
	Contents, Schedules    int
}

func (c *Cluster) Held(user string) Held {
	u := c.accounts[user]
	if u == nil {
		return Held{}
	}
	return Held{u.recordBytes, u.diskBytes, len(u.references), u.schedules}
}
