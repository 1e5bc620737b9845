// `window.offprint`, as offprint.d.ts describes it. Leaving a member out is a
// courtesy to the page: the viewer and the server decide what it may do.

import { collection } from "./runtime-api-db";
import { capabilities, root } from "./runtime-bridge";
import { ask, on } from "./runtime-calls";

const url = (id: string) => `${root}_offprint/assets/${encodeURIComponent(id)}`;
const loadable = (asset: Offprint.Asset) => ({ ...asset, url: url(asset.id) });

const MEMBERS: Omit<Offprint.API, "user"> = {
  db: { collection },
  downloads: { save: (name, data) => ask("downloads.save", { name, data }) },
  assets: {
    async list(options) {
      const page = await ask<Offprint.Page<Offprint.Asset>>("assets.list", options);
      return { ...page, items: page.items.map(loadable) };
    },
    upload: (file, name) => ask<Offprint.Asset>("assets.upload", { file, name }).then(loadable),
    url,
  },
  data: () => ask("data.get"),
  decisions: { list: () => ask("decisions.list"), onChange: (listener) => on("decisions", listener) },
};

export function provideAPI(): void {
  const members = Object.entries(MEMBERS).filter(([name]) => capabilities.includes(name));
  if (members.length) Object.assign(window, { offprint: { user: () => ask("user"), ...Object.fromEntries(members) } });
}
