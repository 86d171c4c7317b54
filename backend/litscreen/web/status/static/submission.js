// Sends files as they are chosen, and saves the form as it is typed.
const form = document.getElementById("submission");
const chooser = form.elements.files;
const address = form.getAttribute("action");
let uploading = 0, isUnsaved = false, timer;

function say(text, isFault = false) {
  const line = document.getElementById("upload");
  Object.assign(line, { textContent: text, hidden: !text });
  line.classList.toggle("error", isFault);
}

function upload(files) {
  if (!files.length) return;
  if (files.reduce((sum, file) => sum + file.size, 0) > form.dataset.mostBytes) {
    const names = files.map((file) => file.name).join(", ");
    return say(`${names}: too large. One upload takes ${form.dataset.limit} in all.`, true);
  }
  const body = new FormData(), request = new XMLHttpRequest();
  body.append("csrf", form.elements.csrf.value);
  for (const file of files) body.append("files", file);
  request.upload.onprogress = (event) => say(`Uploading: ${Math.floor((100 * event.loaded) / event.total)}%`);
  request.onloadend = () => {
    uploading -= 1;
    const page = request.response;
    if (page?.getElementById("uploads")) return say(""), renew("uploads", page);
    const cause = request.status === 401 ? "You are signed out: reload the page."
      : page?.querySelector("main p")?.textContent ?? "Check your connection, and choose files, not a folder.";
    say(`The upload failed. ${cause}`, true);
  };
  request.open("POST", address);
  request.setRequestHeader("Accept", "text/html");
  request.responseType = "document";
  request.send(body);
  uploading += 1;
  say("Uploading…");
}

async function save(keepalive = false) {
  clearTimeout(timer);
  if (!isUnsaved) return;
  isUnsaved = false;
  const body = new FormData(form);
  body.delete("files");
  body.append("action", "autosave");
  const reply = await fetch(address, { method: "POST", body, keepalive }).catch(() => null);
  isUnsaved ||= !reply?.ok;
  document.getElementById("saved").textContent = reply?.ok
    ? "Saved. You can finish it later, from All reviews."
    : "Not saved: litscreen does not answer, or you are signed out.";
}

chooser.classList.add("unseen");
chooser.addEventListener("change", () => {
  upload([...chooser.files]);
  chooser.value = "";
});
for (const name of ["dragover", "dragleave", "drop"]) {
  addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    form.classList.toggle("dragging", name === "dragover");
    if (name === "drop") upload([...event.dataTransfer.files]);
  });
}

form.addEventListener("input", ({ target }) => {
  if (target === chooser) return;
  isUnsaved = true;
  clearTimeout(timer);
  timer = setTimeout(save, 600);
});
form.elements.label_column.addEventListener("change", async () => {
  isUnsaved = true;
  await save();
  renew("uploads", await fetchPage());
});
addEventListener("pagehide", () => save(true));
addEventListener("beforeunload", (event) => uploading && event.preventDefault());
form.addEventListener("submit", (event) => {
  if (uploading) {
    event.preventDefault();
    return document.getElementById("upload").scrollIntoView({ block: "center" });
  }
  isUnsaved = false;
});
