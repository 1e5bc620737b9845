// The data that the server puts in the shell. internal/server/viewer declares the same.

import type { Artifact, FileEntry, List, Listed } from "./api";

export interface Frame {
  url: string;
  origin: string;
  sandbox: string;
  opaque: boolean;
  /** The path asked for, or "" if the version holds nothing there. */
  path: string;
  /** The path is a file with no runtime, which will not report itself ready. */
  silent: boolean;
  probe: string;
}

export type View = "page" | "source" | "changes";

export interface ArtifactData {
  artifact: Artifact;
  /** The version in the address, or 0 to follow the latest. */
  fixed: number;
  view: View;
  path: string;
  files?: FileEntry[];
  frame?: Frame;
  /** Set if a plugin has a panel. `script` runs them. */
  panels?: { script: string; items: { plugin: string; title: string; url: string }[] };
}

export interface DesignData {
  artifact: Artifact;
  /** The version in the address, or 0 to follow the latest. */
  fixed: number;
  /** The proposal in the address, or 0. */
  proposal: number;
}

export interface ListData {
  query: string;
  scope: string;
  limit: number;
  first: List<Listed>;
  thumbnails: boolean;
  login: boolean;
}

export interface LaunchData {
  probe: string;
  named: string;
  loopback: string;
}

type Screen =
  | { screen: "artifact"; data: ArtifactData }
  | { screen: "design"; data: DesignData }
  | { screen: "list"; data: ListData }
  | { screen: "missing"; data: { artifact: string } }
  | { screen: "launch"; data: LaunchData }
  | { screen: ""; data?: unknown };

/** `base` goes before every path of the viewer's and the API's. */
export const boot: Screen & { base: string; user: string; user_id: string; guest: boolean; admin: boolean } =
  JSON.parse(document.getElementById("boot")?.textContent ?? "");
