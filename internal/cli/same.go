package cli

// Is reports whether both connections reach one server.
func (c *Conn) Is(other *Conn) bool { return c.key() == other.key() }
