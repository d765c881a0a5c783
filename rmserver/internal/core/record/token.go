package record

// Token authenticates one user or one node. Its secret is not stored.
type Token struct {
	ID     string   `json:"-"`
	Hash   string   `json:"sha256"`
	User   string   `json:"user,omitempty"`
	Groups []string `json:"groups,omitempty"`
	Admin  bool     `json:"admin,omitempty"`
	Node   string   `json:"node,omitempty"`
	Note   string   `json:"note,omitempty"`

	Created   int64  `json:"created"`
	CreatedBy string `json:"createdBy"`
	Expiry    int64  `json:"expiry,omitempty"` // 0 for none
	Revoked   int64  `json:"revoked,omitempty"`
}
