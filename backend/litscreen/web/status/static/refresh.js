// Keeps the status page current, but never while someone is using a form or selecting text.
const inUse = () =>
  document.hidden || document.querySelector("#live details[open], #live :focus-visible") ||
  String(getSelection());

async function refresh() {
  try {
    if (!inUse()) {
      const page = await fetchPage();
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
