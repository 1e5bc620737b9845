import type { Host } from "../features";

export function mountData(_host: Host) {}
