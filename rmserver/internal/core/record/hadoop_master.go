package record

import "maps"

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

// Clone returns a copy that may be changed.
func (h *HadoopAsk) Clone() *HadoopAsk {
	c := *h
	c.Places = maps.Clone(h.Places)
	return &c
}

// SetPlace says how many containers are wanted in a place. None, or fewer, removes it.
func (h *HadoopAsk) SetPlace(name string, count int) {
	if count <= 0 {
		delete(h.Places, name)
		return
	}
	if h.Places == nil {
		h.Places = map[string]int{}
	}
	h.Places[name] = count
}
