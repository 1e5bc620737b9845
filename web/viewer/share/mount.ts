import type { Host } from "../features";

export function mountSharing(_host: Host) {}
