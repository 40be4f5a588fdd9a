/** Under `rumpus dev`: shows the error in the last save, and reloads the page when its files change. */

import { fill, h } from "/rumpus/dom.js";

const POLL_MS = 600;

const notice = h("aside", { id: "dev-problem", role: "alert", popover: "manual" });
document.head.append(h("link", { rel: "stylesheet", href: "/rumpus/dev/notice.css" }));
document.body.append(notice);

/** @type {{problem: string | null, pages: number} | undefined} */
let known;

async function poll() {
  // The server is away for a moment at each reload.
  const status = await fetch("/rumpus/dev/status").then((reply) => reply.json()).catch(() => known);
  if (known && status.pages > known.pages) return location.reload();
  if (status && status.problem !== known?.problem) {
    const title = h("h2", {}, "This save did not load. The last good code plays on.");
    fill(notice, status.problem && [title, h("pre", {}, status.problem)]);
    notice.togglePopover(Boolean(status.problem));
  }
  known = status;
  setTimeout(poll, POLL_MS);
}

void poll();
