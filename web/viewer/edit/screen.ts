// The editor: one file's source beside its preview.

import { type Artifact, call, type FileEntry } from "../api";
import { follow } from "../artifact/follow";
import type { Frame } from "../boot";
import { byId, fill, h } from "../ui/dom";
import { count, who } from "../ui/format";
import { setNotice } from "../ui/notice";
import { attempt, toast } from "../ui/toast";
import { artifactURL } from "../urls";
import { Draft } from "./draft";
import { editURL } from "./mount";
import { save, type Text } from "./operations";
import { presence } from "./presence";
import { Preview } from "./preview";

export interface EditData {
  artifact: Artifact;
  files: FileEntry[];
  text: Text;
  frame: Frame;
}

export function showEditor({ artifact, files, text: opened, frame }: EditData) {
  const file = { artifact: artifact.id, path: opened.path };
  const isPage = /^text\/(html|markdown)$/.test(files.find(({ path }) => path === file.path)?.type ?? "");
  const draft = new Draft(artifact.id, opened);
  const preview = new Preview(frame, isPage ? file : undefined);
  const area = h("textarea", { class: "edit-source", "aria-label": `Source of ${file.path}`, spellcheck: "false" });
  const state = h("span", { class: "edit-state" });
  const saveButton = h("button", { class: "button primary", id: "save", onclick: () => attempt(saveDraft) }, "Save");

  function drawState() {
    state.textContent = draft.changed ? "Not saved" : `Version ${draft.base}`;
    saveButton.disabled = !draft.changed || area.readOnly;
  }

  function draw() {
    if (area.value !== draft.text) {
      const { selectionStart, scrollTop } = area;
      area.value = draft.text;
      area.setSelectionRange(selectionStart, selectionStart);
      area.scrollTop = scrollTop;
    }
    drawState();
    void preview.show(draft.text);
  }

  async function discard() {
    draft.reset(await call("edit.open", file));
    setNotice("edit");
    draw();
  }

  function notice(text: string, tone?: "warning") {
    const action = h("button", { class: "button", onclick: () => attempt(discard) }, "Discard my changes");
    setNotice("edit", { icon: tone ? "alert" : "info", tone, text: [text], actions: [action], dismissible: true });
  }

  async function saveDraft() {
    if (saveButton.disabled) return;
    // The answer may be a merge, which would overwrite what was typed meanwhile.
    area.readOnly = true;
    drawState();
    try {
      const saved = await save(file, draft.base, draft.text);
      if (saved.conflicts > 0) {
        draft.set(saved.text, saved.version);
        const places = count(saved.conflicts, "place");
        notice(
          `Not saved: version ${saved.version} changed the same lines, in ${places}. Choose between the markers, then save.`,
          "warning",
        );
      } else {
        draft.reset(saved);
        setNotice("edit");
        toast(`Saved as version ${saved.version}${saved.merged ? ", merged with newer changes" : ""}`);
      }
    } finally {
      area.readOnly = false;
      draw();
    }
  }

  const ended = follow(artifact, ["version"], async () => {
    const [latest, text] = await Promise.all([
      call("artifacts.get", { artifact: artifact.id }),
      call("edit.open", file),
    ]);
    byId("title").textContent = latest.title;
    if (area.readOnly || text.version <= draft.base) return;
    if (draft.changed)
      return notice(
        `${who(latest.actor)} published version ${latest.version}. Saving will merge your changes into it.`,
      );
    draft.reset(text);
    draw();
  });

  area.addEventListener("input", () => {
    draft.set(area.value);
    drawState();
    preview.typed(draft.text);
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    void attempt(saveDraft);
  });
  addEventListener("beforeunload", (event) => draft.safe || event.preventDefault());

  const picker: HTMLSelectElement = h(
    "select",
    { class: "button", "aria-label": "File", onchange: () => location.assign(editURL(artifact.id, picker.value)) },
    ...files.map(({ path }) => h("option", { value: path, selected: path === file.path }, path)),
  );
  const back = artifactURL(artifact.id, { path: isPage && file.path !== artifact.entry ? file.path : "" });
  byId("bar").append(
    h("div", { class: "toolbar views" }, picker, presence(file, ended)),
    h("div", { class: "toolbar" }, state, h("a", { class: "button", href: back }, "Close"), saveButton),
  );
  fill(byId("view"), h("div", { class: "edit-panes" }, area, preview.element));
  if (draft.restored) notice("This is the draft that you left unsaved.");
  draw();
}
