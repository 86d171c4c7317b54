// What every page shares. Each page also works without it.

async function fetchPage() {
  const reply = await fetch(location.href, { headers: { Accept: "text/html" } });
  return new DOMParser().parseFromString(await reply.text(), "text/html");
}

// Puts a part of a newer page in place, and keeps what was typed, opened or in focus.
function renew(id, page) {
  const old = document.getElementById(id), fresh = page.getElementById(id);
  if (!fresh) return location.replace(location.pathname);
  const shown = old.shown ?? old.outerHTML;
  fresh.shown = fresh.outerHTML;
  if (fresh.shown === shown) return;
  for (const before of old.querySelectorAll("[id]")) {
    const after = page.getElementById(before.id);
    if (after && "form" in before) after.value = before.value;
    if (after && before.open) after.open = true;
  }
  const focused = old.contains(document.activeElement) && document.activeElement.id;
  old.replaceWith(fresh);
  if (focused) document.getElementById(focused)?.focus();
}

async function poll() {
  const part = document.querySelector("[data-poll]");
  try {
    if (part) {
      const page = await fetchPage();
      // Something newer may have come meanwhile.
      if (part.isConnected) renew(part.id, page);
    }
  } catch {
    // The server may be restarting, and takes the work up again when it is back.
  }
  setTimeout(poll, 300);
}
poll();

document.querySelector("[role=alert][tabindex]")?.focus();

const typedIn = new Set();
addEventListener("input", ({ target }) => target.matches("textarea") && typedIn.add(target));
function losesText(form) {
  const isLost = (box) => box.isConnected && box.form !== form && box.value !== box.defaultValue;
  return [...typedIn].some(isLost) && "Text that you typed elsewhere on this page will be lost. Go on?";
}

// A second press while the first is under way would act on the next page's behalf.
let isLeaving = false;
addEventListener("pageshow", () => (isLeaving = false));
addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? losesText(event.target);
  if (event.defaultPrevented) return;
  if (isLeaving || (question && !confirm(question))) return event.preventDefault();
  isLeaving = true;
  document.body.style.cursor = "progress";
  // A download leaves the page as it is.
  const isDownload = /\.\w+$/.test(event.target.getAttribute("action") ?? "");
  setTimeout(() => ((isLeaving = false), (document.body.style.cursor = "")), isDownload ? 0 : 10000);
});

addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input, textarea, select");
  if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key.toLowerCase())}"]`)?.click();
});

addEventListener("click", async ({ target }) => {
  const field = document.getElementById(target.dataset?.copy ?? "none");
  if (!field) return;
  field.select();
  // The clipboard is closed to a page without TLS.
  await (navigator.clipboard?.writeText(field.value) ?? document.execCommand("copy"));
  target.textContent = "Copied";
});
