// The gallery: the navigation, the page that the address names, and keeping both up to date.

import { call, seesHistory } from "../api";
import { noticeOldVersion } from "../artifact/actions";
import { follow } from "../artifact/follow";
import { addControls, versionItems } from "../artifact/toolbar";
import { versionPicker } from "../artifact/versions";
import type { DesignData } from "../boot";
import { mountFeatures } from "../features";
import { byId, fill, h } from "../ui/dom";
import { who } from "../ui/format";
import { menuItem } from "../ui/menu";
import { setNotice } from "../ui/notice";
import { toast } from "../ui/toast";
import { artifactURL, parameter } from "../urls";
import { componentPage } from "./component";
import { historyPage } from "./history";
import { Live } from "./live";
import type { Component } from "./model";
import { overviewPage, searchPage } from "./overview";
import { anchor, galleryURL, Project, reviewURL } from "./project";
import { proposalsPage } from "./proposals";
import { Sidebar } from "./sidebar";
import { tokensPage } from "./tokens";

/** What every page of the gallery draws from. */
export interface Gallery {
  state: DesignData;
  project: Project;
  components: Component[];
  live: Live;
}

function page(gallery: Gallery): HTMLElement {
  if (parameter("q")) return searchPage(gallery, parameter("q"));
  if (parameter("component")) return componentPage(gallery, parameter("component"));
  switch (parameter("view")) {
    case "tokens":
      return tokensPage(gallery);
    case "guide":
      return h("div", { class: "guide" }, gallery.live.show("README.md", "Guide"));
    case "history":
      return historyPage(gallery);
    case "proposals":
      return proposalsPage(gallery);
    default:
      return overviewPage(gallery);
  }
}

/** Adds the bar's controls, and returns the function that brings them in line with the state. */
function bar(state: DesignData): () => void {
  const { id, url } = state.artifact;
  const label = h("span");
  const here = (version: number) => {
    const kept = ["component", "view", "variant", "q"].filter((name) => parameter(name));
    return artifactURL(id, { version, query: Object.fromEntries(kept.map((name) => [name, parameter(name)])) });
  };
  const picker = versionPicker(label, {
    id,
    closed: !seesHistory(state.artifact),
    current: () => (state.proposal ? 0 : state.artifact.version),
    href: (version, latest) => here(latest ? 0 : version),
  });
  const files = () => artifactURL(id, { version: state.fixed, view: "source" });
  const more = () =>
    state.proposal
      ? [menuItem({ icon: "grid", href: artifactURL(id) }, "Latest version")]
      : [menuItem({ icon: "file", href: files() }, "Browse files"), ...versionItems(state.artifact)];
  addControls(url, { picker, tabs: [], more });
  if (state.proposal) {
    setNotice("proposal", {
      icon: "branch",
      text: [`You are browsing proposal ${state.proposal}, which is not a published version.`],
      actions: [h("a", { class: "button", href: reviewURL(id, state.proposal) }, "Review its changes")],
    });
  }
  return () => {
    byId("title").textContent = state.artifact.title;
    label.textContent = state.proposal ? `Proposal ${state.proposal}` : `Version ${state.artifact.version}`;
    if (!state.proposal) noticeOldVersion(state.artifact, here(0));
  };
}

/** Makes links within `root` that stay at this version change the page without loading the screen again. */
function route(root: HTMLElement, go: (url: string) => void) {
  const scope = ({ pathname, searchParams: query }: URL) => [pathname, query.get("v"), query.get("proposal")].join();
  root.addEventListener("click", (event) => {
    const link = (event.target as Element).closest<HTMLAnchorElement>("a[href]:not([data-leave])");
    if (!link || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    if (scope(new URL(link.href)) !== scope(new URL(location.href))) return;
    event.preventDefault();
    go(link.href);
  });
}

export async function showGallery(state: DesignData) {
  const { id } = state.artifact;
  const redrawBar = bar(state);
  redrawBar();
  mountFeatures({ state });
  const project = new Project(id, state.artifact.version, state.proposal);
  const gallery: Gallery = { state, project, components: await project.components(), live: new Live(state) };
  const pane = h("div", { class: "pane", tabindex: -1 });
  const sidebar = new Sidebar(gallery, (query) => {
    const url = galleryURL(state, query ? { q: query } : {});
    if (parameter("q")) history.replaceState(null, "", url);
    else push(url);
    draw();
  });

  function push(url: string) {
    history.replaceState({ scroll: pane.scrollTop }, "");
    history.pushState(null, "", url);
  }

  function draw(scroll?: number) {
    const drawn = page(gallery);
    fill(pane, drawn);
    sidebar.mark();
    redrawBar();
    const heading = pane.querySelector("h2")?.textContent;
    document.title = [heading, state.artifact.title, "Offprint"].filter(Boolean).join(" · ");
    const target = scroll === undefined && drawn.querySelector(`[data-anchor="${CSS.escape(anchor())}"]`);
    const settle = () => (target ? target.scrollIntoView() : pane.scrollTo(0, scroll ?? 0));
    settle();
    // The place may be in a part that is still loading.
    if (target || scroll) drawn.addEventListener("filled", settle);
  }

  const root = h("div", { class: "design" }, sidebar.element, pane);
  route(root, (url) => {
    push(url);
    draw();
    sidebar.close();
    pane.focus();
  });
  addEventListener("popstate", (event) => draw(event.state?.scroll));
  byId("view").append(root);
  draw();

  follow(state.artifact, ["version", "proposal"], async (ended) => {
    const latest = await call("artifacts.get", { artifact: id });
    const moved = latest.head > state.artifact.head && !state.fixed && !state.proposal;
    if (moved) {
      const next = new Project(id, latest.version);
      Object.assign(gallery, { components: await next.components(), project: next });
      state.artifact = latest;
      sidebar.list();
      toast(`Updated to version ${latest.version} by ${who(latest.actor)}`);
    }
    state.artifact.head = latest.head;
    if (ended.aborted) return;
    if (moved || parameter("view") === "proposals") draw(pane.scrollTop);
    else redrawBar();
  });
}
