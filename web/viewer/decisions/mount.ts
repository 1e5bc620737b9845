import type { Host } from "../features";

export function mountDecisions(_host: Host) {}
