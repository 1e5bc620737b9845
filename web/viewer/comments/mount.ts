import type { Host } from "../features";

export function mountComments(_host: Host) {}
