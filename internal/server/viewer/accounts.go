package viewer

func (h *handler) routeAccounts() {}
