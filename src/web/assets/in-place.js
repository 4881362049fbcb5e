// Spares a reload. The server answers with whole pages as it does without this script, and a part is copied over:
//   <form data-swap="ID">   replaces the element with that id
//   <a data-append="ID">    adds to the list with that id, and replaces the link by its successor
// A route that sees the header Foyer-Swap may answer with the element alone.

const parse = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");

async function swap(form, submitter) {
  const body = new URLSearchParams(new FormData(form, submitter));
  const response = await fetch(form.getAttribute("action") ?? "", {
    method: "POST",
    headers: { "foyer-swap": "1" },
    body,
  });
  const page = await parse(response);
  const replacement = page.getElementById(form.dataset.swap);
  if (replacement) {
    document.getElementById(form.dataset.swap).replaceWith(replacement);
    const buttons = [...replacement.querySelectorAll("button")];
    (buttons.find(({ name }) => name === submitter?.name) ?? buttons[0])?.focus();
  } else if (response.ok) {
    location.assign(response.url);
  } else {
    document.querySelector("main").replaceWith(page.querySelector("main"));
  }
}

async function append(link) {
  const page = await parse(await fetch(link.href));
  const entries = [...page.getElementById(link.dataset.append).children];
  document.getElementById(link.dataset.append).append(...entries);
  link.replaceWith(page.querySelector(`a[data-append="${link.dataset.append}"]`) ?? "");
  entries[0]?.querySelector("a")?.focus({ preventScroll: true });
}

async function whileBusy(element, work, withoutScript) {
  if (element.ariaBusy) return;
  element.ariaBusy = "true";
  await work().catch(withoutScript);
  element.ariaBusy = null;
}

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (!form.dataset.swap) return;
  event.preventDefault();
  whileBusy(
    form,
    () => swap(form, submitter),
    () => {
      delete form.dataset.swap;
      form.requestSubmit(submitter);
    },
  );
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-append]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  whileBusy(
    link,
    () => append(link),
    () => location.assign(link.href),
  );
});
