// Reads one version of a design project, or one proposal.

import { failedWith, post } from "../api";
import type { DesignData } from "../boot";
import { artifactURL, type Revision, shotURL } from "../urls";
import { type Component, grouped, type Image, place } from "./model";

export class Project {
  readonly id: string;
  readonly revision: Revision;
  private readonly numbers: { version: number } | { proposal: number };

  constructor(id: string, version: number, proposal = 0) {
    this.id = id;
    this.revision = proposal ? `p${proposal}` : version;
    this.numbers = proposal ? { proposal } : { version };
  }

  /** A file that the project lacks is empty. */
  async text(path: string): Promise<string> {
    try {
      return await (await post("versions.read", { artifact: this.id, ...this.numbers, paths: [path] })).text();
    } catch (error) {
      if (failedWith(error, "not_found")) return "";
      throw error;
    }
  }

  async json<T>(path: string): Promise<T | null> {
    const text = await this.text(path);
    try {
      return text ? JSON.parse(text) : null;
    } catch {
      throw new Error(`Its ${path} is not valid JSON. Run designsync sync to write it again.`);
    }
  }

  /** In the order of the navigation: the catalog's own, with each group together and the ungrouped first. */
  async components(): Promise<Component[]> {
    const catalog = await this.json<{ components: Component[] | null }>("catalog.json");
    const all = (catalog?.components ?? []).map((component) => ({ ...component, shots: component.shots ?? [] }));
    return grouped(all, (component) => place(component).group)
      .sort(([a], [b]) => Number(Boolean(a)) - Number(Boolean(b)))
      .flatMap(([, members]) => members);
  }

  imageURL({ path }: Image): string {
    return shotURL(this.id, this.revision, path);
  }
}

/** An address in the gallery, at the version or proposal of this screen. A proposal with no view is its review. */
export function galleryURL(state: DesignData, query: Record<string, string | number> = {}, anchor = ""): string {
  const { artifact, fixed, proposal } = state;
  return artifactURL(artifact.id, {
    version: fixed,
    query: proposal ? { proposal, view: "gallery", ...query } : query,
    hash: anchor && `#${encodeURIComponent(anchor)}`,
  });
}

export function reviewURL(id: string, proposal: number): string {
  return artifactURL(id, { query: { proposal } });
}

/** What the address's hash names. */
export function anchor(): string {
  try {
    return decodeURIComponent(location.hash.slice(1));
  } catch {
    return "";
  }
}
