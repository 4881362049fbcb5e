// Fills two places as a person types: the suggestions under the search box, and the ask page's similar questions.

/** Returns a function that loads the target from its `data-source` after a pause; without a query it empties it. */
function filler(target, pauseMs, filled = () => {}) {
  let timer;
  let request;
  function fill(children) {
    target.replaceChildren(...children);
    filled();
  }
  async function load(query, signal) {
    const response = await fetch(`${target.dataset.source}?${new URLSearchParams(query)}`, {
      signal,
      redirect: "error",
    });
    const page = new DOMParser().parseFromString(response.ok ? await response.text() : "", "text/html");
    fill(page.body.childNodes);
  }
  return (query) => {
    clearTimeout(timer);
    request?.abort();
    request = new AbortController();
    // The form works without this, so a failure shows nothing.
    if (query) timer = setTimeout(() => load(query, request.signal).catch(() => {}), pauseMs);
    else fill([]);
  };
}

function addSuggestions(list) {
  const input = list.parentElement.querySelector("input");
  const selected = () => list.querySelector('[aria-selected="true"]');

  function select(option) {
    selected()?.removeAttribute("aria-selected");
    option?.setAttribute("aria-selected", "true");
    input.setAttribute("aria-activedescendant", option?.id ?? "");
  }
  const show = filler(list, 120, () => {
    input.ariaExpanded = String(list.children.length > 0);
    select(undefined);
  });

  input.addEventListener("input", () => show(input.value.trim() && { q: input.value }));
  input.addEventListener("keydown", (event) => {
    if (event.isComposing || list.children.length === 0) return;
    if (event.key === "ArrowDown")
      select(selected() ? selected().nextElementSibling : list.firstElementChild);
    else if (event.key === "ArrowUp")
      select(selected() ? selected().previousElementSibling : list.lastElementChild);
    else if (event.key === "Escape") show();
    else if (event.key === "Enter" && selected()) selected().click();
    else return;
    event.preventDefault();
  });
  input.addEventListener("blur", () => show());
  // Keeps the focus in the box, or the list would close before the click arrives.
  list.addEventListener("mousedown", (event) => event.preventDefault());
}

function addSimilarQuestions(target) {
  const form = target.closest("form");
  const show = filler(target, 250);
  function update() {
    const { title, space } = Object.fromEntries(new FormData(form));
    show(title.trim() && { title, ...(space && { space }) });
  }
  form.addEventListener("input", ({ target: { name } }) => ["title", "space"].includes(name) && update());
  // After the other scripts, one of which may put a draft back.
  addEventListener("load", update);
}

const suggestions = document.getElementById("suggestions");
if (suggestions) addSuggestions(suggestions);
const similar = document.getElementById("similar");
if (similar) addSimilarQuestions(similar);
