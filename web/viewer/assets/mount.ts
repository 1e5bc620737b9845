import type { Host } from "../features";

export function mountAssets(_host: Host) {}
