// The operations on assets.

import { type Actor, API, type Artifact, Failure, type List, may, request } from "../api";
import { ensureName } from "../share/guest";
import { size } from "../ui/format";

export interface Asset {
  id: string;
  name: string;
  url: string;
  size: number;
  mime: string;
  sha256: string;
  actor: Actor;
  created_at: string;
}

export interface Usage {
  count: number;
  bytes: number;
  max_count: number;
  max_bytes: number;
}

declare module "../api" {
  interface Operations {
    "assets.list": [{ artifact: string; cursor?: string; limit?: number }, List<Asset> & { usage: Usage }];
    "assets.get": [{ artifact: string; asset: string }, Asset];
    "assets.delete": [{ artifact: string; asset: string }, unknown];
  }
}

/** assets.MaxSize. */
const MAX_SIZE = 20 * 2 ** 20;

export function declaresAssets(artifact: Artifact): boolean {
  return Boolean(artifact.contract.capabilities.assets);
}

export function mayUpload(artifact: Artifact): boolean {
  return may(artifact.role, declaresAssets(artifact) ? "commenter" : "editor");
}

export async function upload(artifact: string, name: string, file: Blob): Promise<Asset> {
  if (file.size > MAX_SIZE)
    throw new Failure("limit", `${name} has ${file.size} bytes; the limit for an asset is ${size(MAX_SIZE)}.`);
  if (!(await ensureName())) throw new Failure("not_allowed", "An upload needs your name.");
  const body = new Blob([JSON.stringify({ artifact, name, size: file.size }), "\n", file]);
  const headers = { "Content-Type": "application/vnd.offprint.upload" };
  return (await request(`${API}assets.upload`, { method: "POST", headers, body })).json();
}
