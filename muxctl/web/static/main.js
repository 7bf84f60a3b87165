// Logs in, and shows the view that the address names.
//
//   (nothing)        summary.js: every pane by urgency
//   #pane=3          reader.js: that pane as text, with reply.js under it
//   #terminal=NAME   terminal.js: the session, as a terminal would show it

import { credential, hasLink, isGuest, useLink } from "./access.js";
import { Answers } from "./answers.js";
import { Channel } from "./channel.js";
import { element, heading } from "./dom.js";
import { linkTrouble, notice } from "./notices.js";
import { showPane } from "./reader.js";
import { showSummary, terminalAddress } from "./summary.js";

/**
 * `signal` is aborted when the view closes. `rights` are only for choosing what to offer.
 * @typedef {{view: HTMLElement, channel: Channel, answers: Answers, rights: string[],
 *   signal: AbortSignal, startSession: () => void, restart: () => void}} ViewContext
 */

const OWNERS_RIGHTS = ["look", "type", "manage"];
// An upgrade is over sooner than this, and is not worth a word.
const QUIET_MILLISECONDS = 700;
// On a narrower screen a guest starts with the panes as text, since a whole window would be tiny.
const WIDE = "(min-width: 700px)";

const view = /** @type {HTMLElement} */ (document.getElementById("view"));
let shown = new AbortController();
/** @type {Omit<ViewContext, "signal"> | null} */
let context = null;
let mayCreate = false;
let troubleTimer = 0;

async function start() {
  stop();
  const isNew = hasLink();
  try {
    if (isNew) await useLink();
  } catch (error) {
    const { message } = /** @type {Error} */ (error);
    if (!credential()) return turnAway(message);
    notice(sentence(message));
  }
  if (!credential()) return turnAway("this browser is not logged in");
  const channel = connect();
  const rights = isGuest() ? await rightsOn(channel) : OWNERS_RIGHTS;
  context = { view, channel, answers: new Answers(channel), rights, startSession, restart: start };
  if (isNew && isGuest() && matchMedia(WIDE).matches) {
    history.replaceState(null, "", terminalAddress(""));
  }
  route();
}

function stop() {
  shown.abort();
  context?.channel.close();
  context = null;
  clearTimeout(troubleTimer);
  linkTrouble("");
}

function connect() {
  const channel = new Channel();
  channel.onMessage = () => {
    clearTimeout(troubleTimer);
    troubleTimer = 0;
    linkTrouble("");
  };
  channel.onLost = ({ code, message }) => {
    if (code === "refused") return turnAway(message);
    if (code === "no_server") view.dispatchEvent(new Event("no-server"));
    const usual = code === "no_server" ? "muxd is not running." : "Reconnecting…";
    const text = ["disconnected", "no_server"].includes(code) ? usual : sentence(message);
    if (troubleTimer) linkTrouble(text);
    troubleTimer ||= setTimeout(() => linkTrouble(text), QUIET_MILLISECONDS);
  };
  return channel;
}

/** @param {Channel} channel */
async function rightsOn(channel) {
  const how = { signal: new AbortController().signal, milliseconds: 0 };
  return (await channel.follow("summary", () => ({}), how).next()).value.rights;
}

function startSession() {
  mayCreate = true;
  location.hash = terminalAddress("main");
}

async function route() {
  if (!context) return;
  shown.abort();
  shown = new AbortController();
  const now = { ...context, signal: shown.signal };
  const place = new URLSearchParams(location.hash.slice(1));
  const [pane, session, creates] = [place.get("pane"), place.get("terminal"), mayCreate];
  mayCreate = false;
  if (session !== null) {
    const { showTerminal } = await import("./terminal.js");
    if (!now.signal.aborted) showTerminal(now, session, creates);
    return;
  }
  if (pane === null) showSummary(now);
  else showPane(now, `%${pane}`);
  view.querySelector("h1")?.focus();
}

/**
 * Nothing of the sessions stays on the page.
 * @param {string} why
 */
function turnAway(why) {
  stop();
  document.title = "muxd";
  const command = element("code", {}, "muxctl web-login");
  const cure = isGuest()
    ? element("p", {}, "Ask its owner for another.")
    : element("p", {}, "Run ", command, " where muxd is, and open the link that it prints.");
  view.replaceChildren(element("div", { class: "empty" }, heading(sentence(why)), cure));
  view.querySelector("h1")?.focus();
}

/** @param {string} text */
function sentence(text) {
  return `${text.charAt(0).toUpperCase()}${text.slice(1).trim()}.`;
}

// Safari lays its keyboard over the page, where others make the page shorter.
visualViewport?.addEventListener("resize", () => {
  if (visualViewport?.scale !== 1) return;
  document.body.style.height = `${visualViewport.height}px`;
  scrollTo(0, 0);
});
addEventListener("beforeunload", (event) => context?.answers.areWaiting && event.preventDefault());
addEventListener("hashchange", () => (hasLink() ? start() : route()));
start();
