package queueconf

// ChangesTo returns the keys that have another value in next, with "" for those that it lacks.
func (c *Config) ChangesTo(next *Config) map[string]string {
	changes := map[string]string{}
	for _, key := range c.Properties.Diff(next.Properties) {
		changes[key] = next.Properties[key]
	}
	return changes
}
