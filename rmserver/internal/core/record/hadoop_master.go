package record

// MasterAddress is where a Hadoop ApplicationMaster (AM) says that it can be reached.
type MasterAddress struct {
	Host string `json:"host,omitempty"`
	Port int    `json:"port,omitempty"`
	// TrackingURL is the AM's own web page. Once the attempt has ended, it is the one that the AM unregistered with.
	TrackingURL string `json:"trackingUrl,omitempty"`
}

// HadoopAsk is the part of an [Ask] that only Hadoop's protocol has. It is replaced, never changed.
type HadoopAsk struct {
	// RequestID is the AM's own. Unlike the id of the ask, it need not be unique.
	RequestID int64 `json:"requestId,omitempty"`
	// Places counts the containers that are still wanted on each host and in each rack.
	Places map[string]int `json:"places,omitempty"`
	// Strict rules out every other place.
	Strict bool `json:"strict,omitempty"`
}

// RequestID returns the id by which the AM knows the ask.
func (a *Ask) RequestID() int64 {
	if a.Hadoop != nil {
		return a.Hadoop.RequestID
	}
	return a.ID
}
