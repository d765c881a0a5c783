package api

import "slices"

// Managed tells the server which settings of an application a Terraform resource
// would put back at its next apply. The server only passes that on to whoever is
// about to change one. rmserver only.
type Managed struct {
	// By is yarn_application or yarn_application_timeout.
	By string `json:"by"`
	// Settings are queue, priority, or a [TimeoutType]. They replace those that By named before.
	Settings []string `json:"settings"`
}

// Validate checks the names.
func (m Managed) Validate() error {
	if m.By != "yarn_application" && m.By != "yarn_application_timeout" {
		return invalid("managed.by", "%q manages no application; give yarn_application or yarn_application_timeout", m.By)
	}
	known := append([]string{"queue", "priority"}, timeoutTypeNames()...)
	for _, name := range m.Settings {
		if !slices.Contains(known, name) {
			return invalid("managed.settings", "%q is not one of %v", name, known)
		}
	}
	return nil
}
