package viewer

func (h *handler) routeSharing() {}
