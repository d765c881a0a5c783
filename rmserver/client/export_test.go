package client

// TakeForRmserver chooses rmserver's back end, so that a test's server gets no request for its description.
func (c *Client) TakeForRmserver() { c.chosen.Store(&server{backend: c.rest}) }
