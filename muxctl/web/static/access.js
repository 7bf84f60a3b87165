// This browser's credential. muxctl/web/app.py says how each kind is checked.

/** What the server has refused or could not do. `code` is as in docs/contributing/protocol.md. */
export class Failure extends Error {
  /** @param {{code?: string, message?: string}} fields */
  constructor({ code = "failed", message = "" }) {
    super(message);
    this.code = code;
  }
}

// One origin may serve several servers, each under a path.
const KEY = `key ${location.pathname}`;
const GUEST = `guest ${location.pathname}`;
const LINK = /^#(login|guest)=([\w-]*)/;

export const isGuest = () => sessionStorage.getItem(GUEST) !== null;

export const hasLink = () => LINK.test(location.hash);

/** Empty if there is none. A guest's link holds only for its tab, so the owner can try one. */
export function credential() {
  if (isGuest()) return `guest.${sessionStorage.getItem(GUEST)}`;
  return localStorage.getItem(KEY) ? `key.${localStorage.getItem(KEY)}` : "";
}

/** Takes the token out of the address, and so out of the tab's history. Throws a Failure. */
export async function useLink() {
  const [, kind, token = ""] = LINK.exec(location.hash) ?? [];
  history.replaceState(null, "", location.pathname);
  if (kind === "guest") {
    sessionStorage.setItem(GUEST, token);
  } else {
    sessionStorage.removeItem(GUEST);
    localStorage.setItem(KEY, (await post("login", `login.${token}`)).key);
  }
}

export async function logOut() {
  await post("logout");
  localStorage.removeItem(KEY);
}

/** Throws the Failure for which a WebSocket would be refused. */
export const checkAccess = () => post("access");

/**
 * @param {string} path
 * @returns {Promise<{key: string}>}
 */
async function post(path, secret = credential()) {
  let response;
  let answer;
  try {
    const headers = { authorization: `Bearer ${secret}` };
    response = await fetch(path, { method: "POST", headers, signal: AbortSignal.timeout(10_000) });
    answer = response.status === 403 ? { message: await response.text() } : await response.json();
  } catch {
    throw new Failure({ code: "disconnected", message: "muxctl web does not answer" });
  }
  if (!response.ok) throw new Failure(answer);
  return answer;
}
