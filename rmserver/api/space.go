package api

// SpaceState says how much room is left for the server's store, on its disk or under etcd's quota.
type SpaceState string

// The states of a store's space. Each stops what the one before it does, and more.
const (
	SpaceOK       SpaceState = "OK"
	SpaceLow      SpaceState = "LOW"      // new work is refused with [CodeNoSpace]
	SpaceCritical SpaceState = "CRITICAL" // no container is allocated
	SpaceFull     SpaceState = "FULL"     // nothing can be stored, so only reads are served
)

// StoreSpace is the state of the store's space. rmserver only.
type StoreSpace struct {
	State SpaceState `json:"state"`
	// Report gives the cause and the remedy, unless the state is [SpaceOK].
	Report string `json:"report,omitempty"`
}
