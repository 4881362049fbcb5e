// Defines <foyer-view> and <foyer-home> for a wiki's pages. See docs/embedding.md.

const VISIBLE_MS = 3000;

/** By the address that gave them. Only in memory, so that none outlives a sign-out from the wiki. */
const tokens = new Map();

async function requestToken(url) {
  const response = await fetch(url, { method: "POST" });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return (await response.json()).token;
}

async function call(element, method, path, mayRenew = true) {
  const tokenUrl = element.getAttribute("token-url") ?? "/foyer-token";
  if (!tokens.has(tokenUrl)) tokens.set(tokenUrl, requestToken(tokenUrl));
  const token = await tokens.get(tokenUrl).catch((error) => {
    tokens.delete(tokenUrl);
    throw error;
  });
  const response = await fetch(new URL(`api/v1/${path}`, import.meta.url), {
    method,
    headers: { authorization: `Bearer ${token}` },
    keepalive: method !== "GET",
  });
  if (response.status === 401 && mayRenew) {
    tokens.delete(tokenUrl);
    return call(element, method, path, false);
  }
  if (!response.ok) throw new Error(`Foyer: ${(await response.json()).detail}`);
  return response.status === 204 ? undefined : response.json();
}

const pagePath = (id, action) => `pages/${encodeURIComponent(id)}/${action}`;

class FoyerView extends HTMLElement {
  static observedAttributes = ["page"];
  #remaining = VISIBLE_MS;
  #runningSince;
  #timer;

  /** The clock runs only while the tab is in view. */
  #sync = () => {
    clearTimeout(this.#timer);
    const now = performance.now();
    this.#remaining -= now - (this.#runningSince ?? now);
    const page = this.getAttribute("page");
    const runs = page && this.isConnected && !document.hidden && Number.isFinite(this.#remaining);
    this.#runningSince = runs ? now : undefined;
    if (runs) this.#timer = setTimeout(() => this.#record(page), this.#remaining);
  };

  async #record(page) {
    this.#remaining = Number.POSITIVE_INFINITY;
    await call(this, "POST", pagePath(page, "view")).catch(console.warn);
  }

  connectedCallback() {
    document.addEventListener("visibilitychange", this.#sync);
    this.#sync();
  }

  disconnectedCallback() {
    document.removeEventListener("visibilitychange", this.#sync);
    this.#sync();
  }

  attributeChangedCallback(_name, before, after) {
    if (before === after) return;
    this.#remaining = VISIBLE_MS;
    this.#runningSince = undefined;
    this.#sync();
  }
}

// A constructed sheet needs no allowance in the wiki's Content-Security-Policy.
const styles = new CSSStyleSheet();
styles.replaceSync(`
  :host(:not([hidden])) { display: block }
  ol { margin: 0; padding: 0; list-style: none }
  li { display: flex; gap: 1em; align-items: start; justify-content: space-between; padding: .7em 0;
    border-top: 1px solid color-mix(in srgb, currentcolor 15%, transparent); overflow-wrap: anywhere }
  a { color: inherit; font-weight: 600; text-decoration: none }
  a:hover { text-decoration: underline }
  small { display: block; opacity: .75 }
  button { flex: none; padding: .2em .7em; border: 1px solid color-mix(in srgb, currentcolor 30%, transparent);
    border-radius: .4em; background: none; color: inherit; font: inherit; font-size: .85em; cursor: pointer }
  .hidden a { font-weight: 400; text-decoration: line-through }
  .hidden small, p:empty { display: none }
`);

/** Text is only ever appended as text. */
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

class FoyerHome extends HTMLElement {
  static observedAttributes = ["space", "topic", "limit"];
  #list = make("ol", { part: "list" });
  #status = make("p", { part: "status", role: "status" });
  #more = make("button", { part: "button", hidden: true, onclick: () => this.#load() }, "Show more");
  #cursor;
  #latest = 0;

  constructor() {
    super();
    const root = this.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = [styles];
    root.append(this.#list, this.#status, this.#more);
  }

  connectedCallback() {
    this.attributeChangedCallback();
  }

  attributeChangedCallback() {
    this.#cursor = undefined;
    if (this.isConnected) this.#load();
  }

  async #load() {
    const turn = ++this.#latest;
    // Attributes that are set together cause one request.
    await undefined;
    if (turn !== this.#latest) return;
    const query = FoyerHome.observedAttributes.map((name) => [name, this.getAttribute(name)]);
    const search = new URLSearchParams([...query, ["cursor", this.#cursor]].filter(([, value]) => value));
    const page = await call(this, "GET", `home?${search}`).catch(console.warn);
    if (turn !== this.#latest) return;
    if (!this.#cursor) this.#list.replaceChildren();
    if (page) {
      this.#list.append(...page.items.map((item) => this.#entry(item)));
      this.#cursor = page.next;
    }
    this.#more.hidden = !this.#cursor;
    this.#status.textContent = this.#describe(page);
  }

  #describe(page) {
    if (!page) return "Trending pages could not be loaded.";
    if (page.degraded.length > 0) return "This list may be out of date or hold pages that you have read.";
    return this.#list.hasChildNodes() ? "" : "You are all caught up.";
  }

  #entry({ id, title, url, space, author, why }) {
    const button = make("button", { part: "button" }, "Hide");
    const link = make(
      "a",
      { part: "title", dir: "auto", ...(/^https?:\/\//i.test(url) && { href: url }) },
      title,
    );
    const details = make("small", { part: "details" }, `${space.name} · ${author.name} · ${why.text}`);
    const entry = make("li", { part: "item" }, make("div", {}, link, details), button);
    // The middle button opens a tab, and fires `auxclick` instead.
    link.onclick = link.onauxclick = ({ button }) => {
      if (button < 2 && link.href)
        call(this, "POST", `home/clicks/${encodeURIComponent(id)}`).catch(console.warn);
    };
    button.onclick = async () => {
      const hide = !entry.classList.contains("hidden");
      try {
        await call(this, hide ? "PUT" : "DELETE", pagePath(id, "hide"));
        entry.classList.toggle("hidden", hide);
        button.textContent = hide ? "Undo hide" : "Hide";
      } catch (error) {
        console.warn(error);
        this.#status.textContent = "That could not be saved. Try again.";
      }
    };
    return entry;
  }
}

customElements.define("foyer-view", FoyerView);
customElements.define("foyer-home", FoyerHome);
