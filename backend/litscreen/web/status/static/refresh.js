// Keeps the status page current, but never while someone is using a form or selecting text.
const inUse = () =>
  document.hidden || document.querySelector("#live details[open], #live :focus-visible") ||
  String(getSelection());

async function refresh() {
  try {
    if (!inUse()) {
      const reply = await fetch(location.pathname + location.search, { headers: { Accept: "text/html" } });
      const page = new DOMParser().parseFromString(await reply.text(), "text/html");
      const live = page.getElementById("live");
      document.getElementById("stale").hidden = Boolean(live);
      if (live && !inUse()) document.getElementById("live").replaceWith(live);
    }
  } catch {
    document.getElementById("stale").hidden = false;
  }
  schedule();
}

const schedule = () => setTimeout(refresh, 1000 * document.getElementById("live").dataset.seconds);
schedule();
