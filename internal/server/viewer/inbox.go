package viewer

func (h *handler) routeInbox() {}
