import type { Host } from "../features";

export function mountEdit(_host: Host) {}
