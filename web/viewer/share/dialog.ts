// The owner's dialog: everyone who can open the artifact, and the controls that change that.

import { call } from "../api";
import { dialog } from "../ui/dialog";
import { type Child, fill, h } from "../ui/dom";
import { count } from "../ui/format";
import { icon } from "../ui/icons";
import { command, copy } from "../ui/message";
import { describe } from "../ui/toast";
import type { Link, Person, Sharing } from "./operations";

type Choices = [value: string, label: string][];

const ROLES: Choices = [
  ["viewer", "Can view"],
  ["commenter", "Can comment"],
  ["editor", "Can edit"],
];
const NONE: Choices = [["", "No access"]];
const DAYS: Choices = [
  ["1", "For a day"],
  ["7", "For a week"],
  ["30", "For 30 days"],
  ["", "Until removed"],
];
const DAY_SECONDS = 86_400;

const can = (role: string) => ROLES.find(([value]) => value === role)?.[1] ?? role;

function select(label: string, choices: Choices, chosen: string, changed?: (value: string) => unknown) {
  const options = choices.map(([value, text]) => h("option", { value, selected: value === chosen }, text));
  const element = h("select", { class: "share-select", "aria-label": label }, ...options);
  element.addEventListener("change", () => changed?.(element.value));
  return element;
}

function line(name: Child, detail: Child, ...controls: Child[]): HTMLElement {
  const words = h("div", { class: "share-who" }, h("bdi", {}, name), detail && h("small", {}, detail));
  return h("li", { class: "share-line" }, words, ...controls);
}

function section(heading: string, ...lines: Child[]): HTMLElement {
  return h("section", {}, h("h3", {}, heading), h("ul", {}, ...lines));
}

function button(text: string, label: string, onclick: () => unknown, tone = ""): HTMLElement {
  return h("button", { class: `button ${tone}`, "aria-label": label, onclick }, text);
}

export class ShareDialog {
  readonly element: HTMLDialogElement;
  private readonly artifact: string;
  private readonly lists = h("div", { class: "share-lists" });
  private readonly problem = h("p", { class: "share-problem", role: "alert" });
  private readonly linkRole = select("What the new link allows", ROLES.slice(0, 2), "commenter");
  private readonly linkDays = select("How long the new link works", DAYS, "7");
  private readonly names = h("input", { placeholder: "Names or emails", "aria-label": "People to add" });
  /** The links made since the dialog opened, by id. The server cannot give them again. */
  private readonly secrets = new Map<string, string>();
  private shown = "";

  constructor(title: string, sharing: Sharing) {
    this.artifact = sharing.id;
    const local =
      sharing.loopback &&
      h(
        "div",
        { class: "share-local" },
        h(
          "p",
          {},
          "No one else can open links to this server, which is on your machine. Copy the artifact to a shared one:",
        ),
        command(`publisher copy ${sharing.id} --to SERVER`),
      );
    this.element = dialog(`Share “${title}”`, [local, this.invitation(), this.problem, this.lists]);
    this.element.classList.add("share-dialog");
    const copyLink = button("Copy address", "Copy address", () => this.copy(sharing.url, copyLink));
    this.element.querySelector(":scope > .actions")?.prepend(copyLink);
    this.show(sharing);
    this.names.focus();
  }

  /** Draws the lists, keeping the focus on the control that had it. */
  show(sharing: Sharing) {
    if (sharing.link && sharing.link_id) this.secrets.set(sharing.link_id, sharing.link);
    const { people, requests, links, everyone, open_history } = sharing;
    const state = JSON.stringify([people, requests, links, everyone, sharing.public, open_history, this.secrets.size]);
    if (state === this.shown) return;
    this.shown = state;
    const focused = this.lists.contains(document.activeElement) && document.activeElement?.ariaLabel;
    fill(
      this.lists,
      requests.length > 0 && section("Asking for access", ...requests.map((person) => this.request(person))),
      section(
        "People",
        line(sharing.owner.name, "", h("small", {}, "Owner")),
        ...people.map((person) => this.person(person)),
      ),
      section("Secret links", ...links.map((link) => this.link(link)), this.newLink()),
      section("Wider access", ...this.wider(sharing)),
    );
    if (focused) (this.lists.querySelector<HTMLElement>(`[aria-label="${CSS.escape(focused)}"]`) ?? this.names).focus();
  }

  /** Reports whether the change was made. After a failure the controls go back to what is true. */
  private async change(request: Promise<Sharing>): Promise<boolean> {
    this.problem.textContent = "";
    try {
      this.show(await request);
      return true;
    } catch (error) {
      this.problem.textContent = describe(error);
      this.shown = "";
      await call("sharing.get", { artifact: this.artifact }).then(
        (sharing) => this.show(sharing),
        () => fill(this.lists),
      );
      return false;
    }
  }

  /** Gives a role or, with none, takes access away. */
  private give(circles: { people?: string[]; everyone?: boolean; public?: boolean }, role: string) {
    const input = { artifact: this.artifact, ...circles };
    return this.change(role ? call("sharing.add", { ...input, role }) : call("sharing.remove", input));
  }

  private remove(what: { links?: string[]; requests?: string[] }) {
    return this.change(call("sharing.remove", { artifact: this.artifact, ...what }));
  }

  /** A toast would be hidden behind the dialog, so the button says it too. */
  private async copy(text: string, control: HTMLElement) {
    await copy(text, "Link copied");
    const label = control.textContent;
    if (label === "Copied") return;
    control.textContent = "Copied";
    setTimeout(() => fill(control, label ?? ""), 1500);
  }

  private invitation(): HTMLElement {
    const role = select("Their role", ROLES, "commenter");
    const onsubmit = async (event: Event) => {
      event.preventDefault();
      // "Ana <ana@example.com>", as mail programs copy it, is the address.
      const people = this.names.value.split(/[,;]/).map((name) => (/<(.+@.+)>/.exec(name)?.[1] ?? name).trim());
      if (!people.some(Boolean)) return this.names.focus();
      if (await this.give({ people: people.filter(Boolean) }, role.value)) this.names.value = "";
    };
    return h(
      "form",
      { class: "share-add", onsubmit },
      this.names,
      role,
      h("button", { class: "button primary" }, "Add"),
    );
  }

  private request({ name, role }: Person): HTMLElement {
    return line(
      name,
      `Wants to ${can(role).replace("Can ", "")}`,
      button("Decline", `Decline ${name}`, () => this.remove({ requests: [name] })),
      button("Allow", `Allow ${name}`, () => this.give({ people: [name] }, role), "primary"),
    );
  }

  private person({ name, role, pending }: Person): HTMLElement {
    const changed = (next: string) => this.give({ people: [name] }, next);
    const choices: Choices = [...ROLES, ["", "Remove"]];
    return line(name, pending && "Has not signed in yet", select(`Role of ${name}`, choices, role, changed));
  }

  private link({ id, role, expires_at, visitors }: Link): HTMLElement {
    const end = expires_at
      ? `Until ${new Date(expires_at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" })}`
      : "Until removed";
    const remove = { class: "button quiet square", "aria-label": `Remove link ${id}` };
    const row = line(
      can(role),
      `${end} · ${count(visitors, "visitor")}`,
      h("button", { ...remove, onclick: () => this.remove({ links: [id] }) }, icon("trash")),
    );
    const secret = this.secrets.get(id);
    if (!secret) return row;
    const field = h("input", { readonly: true, value: secret, "aria-label": `Secret link ${id}` });
    field.addEventListener("focus", () => field.select());
    const copier = button("Copy", `Copy link ${id}`, () => this.copy(secret, copier));
    row.append(
      h("div", { class: "share-secret" }, field, copier, h("small", {}, "Copy it now: it is shown only once.")),
    );
    return row;
  }

  private newLink(): HTMLElement {
    const make = () => {
      const expires_in = Number(this.linkDays.value) * DAY_SECONDS;
      this.change(call("sharing.add", { artifact: this.artifact, link: true, role: this.linkRole.value, expires_in }));
    };
    return h("li", { class: "share-line" }, this.linkRole, this.linkDays, button("Create link", "Create link", make));
  }

  private wider(sharing: Sharing): HTMLElement[] {
    const history: Choices = [
      ["", "Editors only"],
      ["open", "All with access"],
    ];
    const setting = (name: string, detail: string, choices: Choices, chosen: string, set: (value: string) => unknown) =>
      line(name, detail, select(name, choices, chosen, set));
    return [
      setting("Everyone signed in", "It appears in their lists", [...NONE, ...ROLES], sharing.everyone ?? "", (role) =>
        this.give({ everyone: true }, role),
      ),
      setting("The public", "No sign-in", [...NONE, ...ROLES.slice(0, 1)], sharing.public ? "viewer" : "", (role) =>
        this.give({ public: true }, role),
      ),
      setting("Earlier versions", "Who can see them", history, sharing.open_history ? "open" : "", (open) =>
        this.change(call("sharing.history", { artifact: this.artifact, open: Boolean(open) })),
      ),
    ];
  }
}
