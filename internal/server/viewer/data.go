package viewer

func (h *handler) routeData() {}
