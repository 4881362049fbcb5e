// Improves each <form data-draft>, which works without this script too: a live preview, Ctrl+Enter to send,
// and a copy of the typed text in this tab's storage, for when the network fails or the page is reloaded.

const PREVIEW_DELAY_MS = 400;
const SENT = "draft-sent";

const typedFields = (form) => form.querySelectorAll("textarea, input[name=title], input[name=topics]");
const account = document.querySelector(".account-name")?.textContent ?? "";
const keyOf = (form) => `draft ${account} ${form.getAttribute("action")}`;

function remember(form) {
  // The key and the revision belong to the text: they prevent a second post, and an unnoticed conflict.
  const fields = [...typedFields(form), ...form.querySelectorAll("[name=key], [name=revision]")];
  sessionStorage.setItem(keyOf(form), JSON.stringify(fields.map(({ name, value }) => [name, value])));
}

function restore(form) {
  const draft = sessionStorage.getItem(keyOf(form));
  if (!draft) return;
  for (const [name, value] of JSON.parse(draft)) form.elements[name].value = value;
  form.closest("details")?.setAttribute("open", "");
}

function recover() {
  // A form that was taken leads on by a redirect. One that was refused comes back with its text.
  const [arrival] = performance.getEntriesByType("navigation");
  const sent = sessionStorage.getItem(SENT);
  sessionStorage.removeItem(SENT);
  if (sent && arrival?.redirectCount > 0) sessionStorage.removeItem(sent);
  for (const form of document.querySelectorAll("form[data-draft]")) {
    if (form.dataset.draft === "returned") remember(form);
    else restore(form);
  }
}

const previews = new WeakMap();

async function preview(form) {
  const pane = form.querySelector(".preview");
  const body = new URLSearchParams(new FormData(form));
  body.set("intent", "preview");
  previews.set(form, body);
  const response = await fetch(form.getAttribute("action"), { method: "POST", body }).catch(() => undefined);
  const page = response?.ok && new DOMParser().parseFromString(await response.text(), "text/html");
  if (previews.get(form) !== body) return;
  pane.replaceChildren(
    ...(page ? page.querySelector(".preview").childNodes : ["The preview is not available just now."]),
  );
  pane.hidden = false;
}

let previewTimer;

document.addEventListener("input", ({ target: { form } }) => {
  if (!form?.matches("[data-draft]")) return;
  clearTimeout(previewTimer);
  if (form.querySelector(".preview:not([hidden])"))
    previewTimer = setTimeout(preview, PREVIEW_DELAY_MS, form);
  remember(form);
});

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (!form.matches("[data-draft]")) return;
  if (submitter?.value !== "preview") return sessionStorage.setItem(SENT, keyOf(form));
  event.preventDefault();
  const pane = form.querySelector(".preview");
  submitter.ariaPressed = String(pane.hidden);
  if (pane.hidden) preview(form);
  else pane.hidden = true;
});

document.addEventListener("keydown", ({ key, ctrlKey, metaKey, target: { form } }) => {
  if (key === "Enter" && (ctrlKey || metaKey) && form?.matches("[data-draft]")) form.requestSubmit();
});

document.addEventListener("click", ({ target }) => {
  const form = target.closest("[data-discard]")?.closest("form");
  if (form) sessionStorage.removeItem(keyOf(form));
});

recover();
