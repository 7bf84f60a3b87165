// The first page: every pane, the most urgent first.

import { isGuest, logOut } from "./access.js";
import { button, element, heading, setText } from "./dom.js";
import { announce, notice } from "./notices.js";

/**
 * @typedef {{command: string, seconds: number | null, status: number | null}} Command
 * @typedef {{id: string, session: string, target: string, name: string, pid: number, sign: string,
 *   has_ended: boolean, exit_status: number | null, question: string | null,
 *   wants_password: boolean, program_state: string, program_message: string,
 *   program_progress: number | null, program_since: number, lines?: string[],
 *   commands?: Command[]}} Pane
 * @typedef {{id: string, session: string, write: boolean, expires: number,
 *   guests: {name: string}[]}} Share
 * @typedef {import("./main.js").ViewContext} ViewContext
 */

const NEEDS_THE_USER = ["blocked", "error", "done"];
const ASK_MILLISECONDS = 300;
const AGE_MILLISECONDS = 5000;
/** @type {[number, string][]} */
const UNITS = [
  [86_400, "d"],
  [3600, "h"],
  [60, "m"],
];

/** @param {Pane} pane */
export const needsTheUser = (pane) => NEEDS_THE_USER.includes(pane.program_state);

/** @param {string} session */
export const terminalAddress = (session) => `#terminal=${encodeURIComponent(session)}`;

/** @param {Pane} pane */
export function stateOf({ sign, program_state, program_progress, has_ended, exit_status }) {
  const progress = program_progress === null ? "" : ` ${program_progress}%`;
  const words = has_ended ? `exited ${exit_status ?? ""}` : program_state + progress;
  const mark = element("span", { "aria-hidden": "true" }, `${sign} `.trimStart());
  return element("span", { class: "state" }, mark, words);
}

/** @param {ViewContext} context */
export async function showSummary({ view, channel, signal, startSession, restart }) {
  const title = heading("muxd");
  const sessions = element("nav", { "aria-label": "Terminals" });
  const cards = element("ul", { class: "cards" });
  const shares = element("section", { "aria-label": "Guests" });
  const start = button("Open a terminal", startSession);
  const empty = element("p", { class: "empty", hidden: "" }, "No session is running.", start);
  const leave = () => logOut().then(restart, (error) => notice(error.message));
  view.replaceChildren(
    element("header", {}, title, !isGuest() && button("Log out", leave)),
    element("div", { class: "scrolls" }, sessions, shares, cards, empty),
  );

  /** @param {{panes: Pane[], shares: Share[]}} summary */
  const draw = ({ panes, shares: links }) => {
    const count = panes.filter(needsTheUser).length;
    const need = count === 1 ? "1 pane needs you" : `${count} panes need you`;
    setText(title, isGuest() ? (panes[0]?.session ?? "") : count ? need : "Nothing needs you");
    document.title = count ? `(${count}) muxd` : "muxd";
    empty.hidden = panes.length > 0;
    const names = [...new Set(panes.map((pane) => pane.session))].sort();
    keepInStep(sessions, names, (name) => name, fillSession, "a");
    keepInStep(shares, links, (share) => share.id, fillShare, "p");
    keepInStep(cards, panes, (pane) => pane.id, fillCard, "li");
  };
  /** @type {(made: HTMLElement, share: Share) => void} */
  const fillShare = (made, { id, session, write, expires, guests }) => {
    const until = new Date(expires * 1000).toLocaleString([], {
      dateStyle: "short",
      timeStyle: "short",
    });
    const who = guests.map((guest) => guest.name).join("; ") || "nobody";
    const text = `A link to ${write ? "type in" : "watch"} ${session} until ${until}. Here now: ${who}.`;
    const end = () => channel.request("unshare", { which: id }).catch((e) => notice(e.message));
    made.replaceChildren(text, button("End", end, { "aria-label": `End the link to ${session}` }));
  };

  const ticking = setInterval(() => updateAges(cards), AGE_MILLISECONDS);
  signal.addEventListener("abort", () => clearInterval(ticking));
  view.addEventListener("no-server", () => draw({ panes: [], shares: [] }), { signal });
  const how = { signal, milliseconds: ASK_MILLISECONDS };
  for await (const summary of channel.follow("summary", () => ({}), how)) draw(summary);
}

/**
 * Changes only the children that differ, so that the others keep the focus and a selection.
 * @template Item
 * @param {HTMLElement} list
 * @param {Item[]} items
 * @param {(item: Item) => string} keyOf
 * @param {(child: HTMLElement, item: Item) => void} fill
 * @param {keyof HTMLElementTagNameMap} tag
 */
function keepInStep(list, items, keyOf, fill, tag) {
  const children = /** @type {HTMLElement[]} */ ([...list.children]);
  const known = new Map(children.map((child) => [child.dataset.key, child]));
  const focused = /** @type {HTMLElement | null} */ (document.activeElement);
  for (const [at, item] of items.entries()) {
    const child = known.get(keyOf(item)) ?? element(tag, { "data-key": keyOf(item) });
    const content = JSON.stringify(item);
    if (drawn.get(child) !== content) fill(child, item);
    drawn.set(child, content);
    if (list.children[at] !== child) list.insertBefore(child, list.children[at] ?? null);
  }
  while (list.children.length > items.length) list.lastElementChild?.remove();
  if (focused !== document.activeElement) focused?.focus({ preventScroll: true });
}

/** @type {WeakMap<HTMLElement, string>} */
const drawn = new WeakMap();

/** @type {(link: HTMLElement, session: string) => void} */
function fillSession(link, session) {
  link.setAttribute("href", terminalAddress(session));
  link.className = "button";
  link.ariaLabel = `Terminal of ${session}`;
  link.replaceChildren(element("span", { class: "quiet" }, ">_ "), session);
}

/** @type {(card: HTMLElement, pane: Pane) => void} */
function fillCard(card, pane) {
  const { program_state: state, program_message: message } = pane;
  const isNew = !card.firstChild;
  if (isNew) {
    const link = element("a", { href: `#pane=${pane.id.slice(1)}` });
    card.append(element("h2", {}, link), element("div"));
  } else if (needsTheUser(pane) && card.dataset.state !== state) {
    announce(`${pane.target} ${pane.name}: ${state}. ${message}`);
  }
  card.dataset.state = state;
  const since = { class: "quiet age", "data-since": `${pane.program_since}` };
  const name = element("span", { class: "name" }, `${pane.target} ${pane.name}`);
  const age = state !== "idle" && element("span", since);
  card.querySelector("a")?.replaceChildren(element("span", {}, name, " ", stateOf(pane), " ", age));
  card.lastElementChild?.replaceWith(
    element(
      "div",
      {},
      message !== "" && element("p", { class: "message" }, message),
      Boolean(pane.lines?.length) && element("pre", {}, pane.lines?.join("\n") ?? ""),
      Boolean(pane.commands?.length) &&
        element("ol", { "aria-label": "Recent commands" }, ...(pane.commands ?? []).map(command)),
    ),
  );
  updateAges(card);
}

/** @param {Command} logged */
function command({ command, seconds, status }) {
  const result = status ? `failed ${status}` : status === 0 ? "ok" : "ended";
  const outcome = seconds === null ? "running" : `${result} · ${duration(seconds)}`;
  const note = element("span", { class: status ? "failed" : "quiet" }, outcome);
  return element("li", {}, element("code", {}, command), " ", note);
}

/** @param {HTMLElement} within */
function updateAges(within) {
  for (const age of within.querySelectorAll(".age")) {
    setText(age, duration(Date.now() / 1000 - Number(age.getAttribute("data-since"))));
  }
}

/** @param {number} seconds */
function duration(seconds) {
  const [size, unit] = UNITS.find(([size]) => seconds >= size) ?? [1, "s"];
  return `${Math.floor(Math.max(seconds, 0) / size)}${unit}`;
}
