package viewer

func (h *handler) routeEdit() {}
