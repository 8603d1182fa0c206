// Comforts only: every page works without this file, but for the copy buttons.
"use strict";

const POLL_MILLISECONDS = 700;
const one = (selector, within = document) => within.querySelector(selector);

async function fetchPart(address, selector) {
  const response = await fetch(address);
  return one(selector, new DOMParser().parseFromString(await response.text(), "text/html"));
}

// Sources open beside the minutes where there is room, and in a sheet elsewhere.
let wanted = null;
const visiblePane = () => (one("[data-pane]")?.offsetParent ? one("[data-pane]") : null);

async function showSources(link) {
  wanted = link;
  const part = await fetchPart(link.href, "[data-fragment]");
  if (wanted !== link) return true;
  if (!part) return false;
  const pane = link.closest(".split") && visiblePane();
  (pane ?? one("#sheet > div")).replaceChildren(part);
  if (pane) {
    one("[data-sources][aria-current]")?.removeAttribute("aria-current");
    link.setAttribute("aria-current", "true");
  } else if (!one("#sheet").open) {
    one("#sheet").showModal();
  }
  (pane ?? one("#sheet")).scrollTop = 0;
  return true;
}

// navigator.clipboard exists only on https and localhost.
function copyBySelection(text) {
  const box = Object.assign(document.createElement("textarea"), { value: text, readOnly: true, className: "offstage" });
  document.body.append(box);
  box.select();
  box.setSelectionRange(0, text.length);
  const copied = document.execCommand("copy");
  box.remove();
  return copied;
}

async function copy(button) {
  const text = button.dataset.copy;
  const copied = navigator.clipboard
    ? await navigator.clipboard.writeText(text).then(() => true, () => copyBySelection(text))
    : copyBySelection(text);
  button.dataset.label ??= button.textContent;
  button.textContent = copied ? "已复制" : "没能复制";
  button.focus();
  setTimeout(() => (button.textContent = button.dataset.label), 2000);
}

function closeMenus(except) {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(except)) menu.open = false;
  }
}

document.addEventListener("click", async (event) => {
  const target = event.target;
  closeMenus(target);
  if (target.id === "sheet") target.close();
  if (target.closest("[data-back]")) history.back();
  if (target.closest("[data-copy]")) copy(target.closest("[data-copy]"));
  const link = target.closest("a[data-sources]");
  if (link && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
    event.preventDefault();
    if (!(await showSources(link).catch(() => false))) location.assign(link.href);
  }
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  one("details.menu[open] > summary")?.focus();
  closeMenus(null);
});

// A second click must not add a second todo or pay for a second answer.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return event.preventDefault();
  const button = event.submitter;
  const label = button?.textContent;
  form.ariaBusy = "true";
  if (button?.dataset.busy) button.textContent = button.dataset.busy;
  addEventListener("pageshow", () => {
    form.ariaBusy = null;
    if (button) button.textContent = label;
  }, { once: true });
});

function acceptDrops(form) {
  const input = one("input[type=file]", form);
  const send = () => {
    const limit = Number(input.dataset.limit);
    const fault = input.files[0]?.size > limit ? `文件超过 ${limit / 2 ** 20} MB，请用 guanjia import 导入。` : "";
    input.setCustomValidity(fault);
    input.reportValidity();
    if (fault) input.value = "";
    if (input.files.length) form.requestSubmit(one("button", form));
  };
  input.addEventListener("change", send);
  form.addEventListener("input", () => input.setCustomValidity(""));
  one("button", form).addEventListener("click", () => input.setCustomValidity(""));
  for (const name of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(name, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      form.classList.toggle("over", name === "dragover");
      if (name !== "drop") return;
      input.files = event.dataTransfer.files;
      send();
    });
  }
}

// The page itself says how far the work has come. Once it no longer does, the work is done.
async function poll() {
  const shown = one("[data-poll]");
  const fresh = await fetchPart(location.href, "[data-poll]").catch(() => shown);
  if (!fresh) return location.reload();
  if (fresh.innerHTML !== shown.innerHTML) shown.replaceChildren(...fresh.childNodes);
  setTimeout(poll, POLL_MILLISECONDS);
}

const tab = one(".tabs [aria-current]");
if (tab) tab.parentElement.scrollLeft = tab.offsetLeft - innerWidth / 2;
if (one("[data-drop]")) acceptDrops(one("[data-drop]"));
if (one("[data-poll]")) setTimeout(poll, POLL_MILLISECONDS / 2);
if (visiblePane() && one(".split [data-sources]")) showSources(one(".split [data-sources]")).catch(() => {});
