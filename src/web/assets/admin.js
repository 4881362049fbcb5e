// Offers choices while someone types in a picker. Without this script the Find button does the same.

const PAUSE_MS = 150;
let latest;

async function offer(input, signal) {
  await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  const response = await fetch(`${input.dataset.choices}&${new URLSearchParams({ q: input.value })}`, {
    signal,
  });
  const choices = new DOMParser()
    .parseFromString(await response.text(), "text/html")
    .querySelector(".choices");
  if (choices)
    input
      .closest(".picker")
      .querySelector(".choices")
      .replaceChildren(...choices.children);
}

document.addEventListener("input", ({ target }) => {
  if (!target.dataset.choices) return;
  latest?.abort();
  latest = new AbortController();
  // After a failure the Find button still works, and shows the reason.
  offer(target, latest.signal).catch(() => {});
});

document.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const picker = event.target.closest(".picker");
  if (!step || !picker) return;
  event.preventDefault();
  const stops = [...picker.querySelectorAll("input, .choices button")];
  stops[stops.indexOf(event.target) + step]?.focus();
});
