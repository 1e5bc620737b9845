// Outputs: an item in the bar's menu for each kind of file that a plugin offers.

import { call, type List } from "../api";
import { addMenuItems } from "../artifact/toolbar";
import { boot } from "../boot";
import type { Host } from "../features";
import { ensureName } from "../share/guest";
import { h } from "../ui/dom";
import { menuItem } from "../ui/menu";
import { toast } from "../ui/toast";

interface Output {
  plugin: string;
  name: string;
  title: string;
}

declare module "../api" {
  interface Operations {
    "outputs.list": [{ artifact: string }, List<Output>];
    "outputs.produce": [{ artifact: string; version: number; output: string }, { asset: string; name: string }];
  }
}

export function mountOutputs({ state }: Host) {
  if (!boot.user_id) return; // an output is stored, which takes a name
  const artifact = state.artifact.id;

  async function download({ plugin, name, title }: Output) {
    const { version } = state.artifact;
    if (!(await ensureName())) return;
    toast(`Exporting as ${title}…`);
    const receipt = await call("outputs.produce", { artifact, version, output: `${plugin}/${name}` });
    h("a", { href: `${boot.base}/assets/${artifact}/${receipt.asset}`, download: true }).click();
    toast(`Exported ${receipt.name}`);
  }

  // The menu opens with the outputs last heard of, and is corrected if they have changed since.
  const place = new Text();
  let items: HTMLElement[] = [];
  let known = "[]";
  async function refresh() {
    const offered = await call("outputs.list", { artifact }).catch(() => {});
    if (!offered || JSON.stringify(offered.items) === known) return;
    known = JSON.stringify(offered.items);
    for (const item of items) item.remove();
    items = offered.items.map((output) =>
      menuItem({ icon: "download", run: () => download(output) }, `Export as ${output.title}`),
    );
    place.before(...items);
  }

  void refresh();
  addMenuItems(() => {
    void refresh();
    return [...items, place];
  });
}
