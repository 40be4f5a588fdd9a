// Signs in, shows the view that the address names, and keeps it fresh.
import { Refusal, ask, hasToken, setToken } from "./api.js";
import { byId } from "./widgets.js";
import { players, queues, rooms } from "./lists.js";
import { overview } from "./overview.js";
import { room } from "./room.js";

const REFRESH_MS = 1000;
const VIEWS = new Map(Object.entries({ overview, rooms, players, queues, room }));

/** @type {import("./widgets.js").View | null} */
let view = null;
let timer = 0;
let busy = false;
let again = false;

function show() {
  const [asked, argument] = location.hash.slice(1).split("/");
  const page = VIEWS.has(asked) ? asked : "overview";
  view = hasToken() ? (VIEWS.get(page) ?? overview)(argument) : null;
  byId("gate").hidden = view !== null;
  byId("desk").hidden = view === null;
  byId("trouble").hidden = true;
  byId("view").replaceChildren(view?.node ?? "");
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.getAttribute("href")?.startsWith(`#${page}`) ? "page" : null;
  }
  if (view) refresh();
  else byId("token").focus();
}

/** @param {string} reason */
function signOut(reason) {
  setToken(null);
  byId("refusal").textContent = reason;
  show();
}

/** @param {unknown} error */
const explain = (error) => (error instanceof Refusal ? error.message : "The server is not answering.");

/** One request at a time, so that a slow answer never overwrites a newer one. */
async function refresh() {
  clearTimeout(timer);
  again = busy;
  if (busy || !view || document.hidden) return;
  busy = true;
  const asked = view;
  const error = await asked.refresh().catch((failure) => failure);
  busy = false;
  if (asked === view) {
    if (error?.status === 401) return signOut("That token no longer works.");
    byId("trouble").hidden = !error;
    byId("trouble").textContent = error ? explain(error) : "";
    byId("view").inert = error?.status === 404;
  }
  timer = setTimeout(refresh, again ? 0 : REFRESH_MS);
}

byId("gate").onsubmit = async (event) => {
  event.preventDefault();
  const field = /** @type {HTMLInputElement} */ (byId("token"));
  setToken(field.value.trim());
  try {
    await ask("status");
  } catch (error) {
    return signOut(error instanceof Refusal && error.status === 401 ? "That is not the admin token." : explain(error));
  }
  field.value = "";
  show();
};
byId("leave").onclick = () => signOut("");
addEventListener("hashchange", show);
addEventListener("stale", refresh);
document.addEventListener("visibilitychange", refresh);
show();
