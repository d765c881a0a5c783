package api

// Auth names the way in which a server learns who calls it.
type Auth string

// The ways of rmserver.
const (
	AuthToken  Auth = "token"  // a bearer token
	AuthSimple Auth = "simple" // user.name is trusted without proof
)

// Caller is who the server takes the sender of a request for. rmserver only.
type Caller struct {
	Auth Auth `json:"auth"`
	// Either User or Node is set.
	User   string   `json:"user,omitempty"`
	Groups []string `json:"groups,omitempty"`
	Node   string   `json:"node,omitempty"`
	// Admin marks an administrator of the cluster.
	Admin bool `json:"admin"`
	// AdminUnderACLs marks an administrator who acts under a name of their choice, and may submit only where that user may.
	AdminUnderACLs bool `json:"adminUnderAcls,omitempty"`
	// TokenID is empty for the server's own token.
	TokenID string `json:"tokenId,omitempty"`
	// ExpiryTime is when the token stops working, and 0 for never.
	ExpiryTime int64 `json:"expiryTime,omitempty"`
}
