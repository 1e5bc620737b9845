package viewer

func (h *handler) routeAssets() {}
