// A task's panel: its controls, and the one page of rows that they select.

const VIEWS = { sentences: sentencesView, items: itemsView };

function unpack(node) {
  const text = atob(node.textContent), bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

// Keeps what was chosen, if it is still on offer.
function offer(select, options) {
  const chosen = select.value;
  select.replaceChildren();
  for (const [value, { label, disabled = false }] of Object.entries(options)) {
    select.append(element("option", { value, disabled }, label));
  }
  if (options[chosen] && !options[chosen].disabled) select.value = chosen;
  select.disabled = !select.length;
}

// The address after # holds a panel's view, so that it survives a reload and can be sent to someone.
const addressed = () => new URLSearchParams(location.hash.slice(1));

class Panel {
  constructor(root) {
    this.root = root;
    this.form = root.querySelector("form");
    this.controls = this.form.elements;
    this.tabs = [...root.querySelectorAll("[name=tab]")];
    this.packed = root.querySelectorAll("script");
    this.unpacked = [];
    this.loads = 0;
    this.tools = {
      source: writerOf(root.dataset.source, () => this.pattern),
      target: writerOf(root.dataset.target, () => this.pattern),
      openDocument: (entry) => this.openDocument(entry),
      linkTo: (entry) => this.linkTo(entry),
    };
    const { first, second, show, sort, find, page, previous, next, back, earlier, later } = this.controls;
    const step = (action) => async () => {
      await action();
      this.remember();
    };
    this.form.onsubmit = (event) => event.preventDefault();
    root.querySelector(".tabs").onchange = step(() => this.load());
    first.onchange = second.onchange = step(() => this.load({ stay: true }));
    show.onchange = sort.onchange = step(() => this.list());
    page.onchange = step(() => this.turnTo(page.selectedIndex));
    previous.onclick = step(() => this.turnTo(page.selectedIndex - 1));
    next.onclick = step(() => this.turnTo(page.selectedIndex + 1));
    back.onclick = step(() => this.goBack());
    find.oninput = () => {
      this.list();
      this.goToHit(1);
    };
    find.onkeydown = (event) => {
      if (event.key === "Enter" && !event.isComposing) this.goToHit(event.shiftKey ? -1 : 1);
    };
    earlier.onclick = () => this.goToHit(-1);
    later.onclick = () => this.goToHit(1);
    root.ontoggle = () => root.open && !this.loads && this.load(); // a closed panel costs nothing
    root.hidden = false;
  }

  get state() {
    return { show: this.controls.show.value, sort: this.controls.sort.value, find: this.controls.find.value };
  }

  get tab() {
    return this.tabs.findIndex((tab) => tab.checked);
  }

  address(entry = this.chosen) {
    const { first, second, page } = this.controls;
    const view = { task: this.root.dataset.task, tab: this.tabs[this.tab].value, first: first.value, second: second.value };
    const place = entry ? { at: entry.place + 1 } : { page: page.selectedIndex + 1 };
    return `#${new URLSearchParams({ ...view, ...this.state, ...place })}`;
  }

  // A search is one step of the history, however many keys it takes.
  remember({ searching = false } = {}) {
    if (this.address() === location.hash) return;
    history[searching && history.state?.searching ? "replaceState" : "pushState"]({ searching }, "", this.address());
  }

  // Whatever the address lacks, or this report does not have, keeps its default.
  async restore(view) {
    const choose = (name) => {
      const select = this.controls[name], options = [...select.options].filter((option) => !option.disabled);
      const wanted = options.find((option) => option.value === view.get(name));
      select.value = (wanted ?? options.find((option) => option.defaultSelected) ?? options[0]).value;
    };
    (this.tabs.find((tab) => tab.value === view.get("tab")) ?? this.tabs[0]).checked = true;
    ["first", "second"].forEach(choose);
    this.controls.find.value = view.get("find") ?? "";
    if (!(await this.load({ scroll: false }))) return;
    ["show", "sort"].forEach(choose);
    this.list(undefined, { scroll: false });
    if (!view.has("task")) return;
    const entry = this.view.entries[view.get("at") - 1], page = view.get("page") - 1;
    if (entry && this.goTo(entry)) return;
    this.turnTo(this.pages[page] ? page : 0);
    this.root.scrollIntoView();
  }

  // Resolves to false if a later call overtook this one.
  async load({ stay = false, scroll = !stay } = {}) {
    const tab = this.tab, load = ++this.loads, { first, second, show, sort, page } = this.controls;
    this.root.setAttribute("aria-busy", "true");
    const content = await (this.unpacked[tab] ??= unpack(this.packed[tab]));
    if (load !== this.loads) return false;
    const pair = [first.selectedIndex, second.selectedIndex];
    this.view = VIEWS[this.packed[tab].dataset.kind](content, pair, this.tools);
    offer(show, this.view.choices);
    offer(sort, this.view.orders);
    const notes = new Set([...content.notes, ...pair.map((index) => content.systems[index].note)].filter(Boolean));
    this.root.querySelector(".missing").replaceChildren(...[...notes].map((note) => element("li", {}, note)));
    this.root.querySelector(".status").textContent = this.view.status;
    this.root.querySelector(".legend").textContent = this.view.legend;
    // Someone who changes a system while reading a document wants that same document.
    const reading = stay && show.value === "documents" && this.pages?.[page.selectedIndex]?.entries[0];
    this.list((entry) => reading && entry.place === reading.place, { scroll });
    this.root.setAttribute("aria-busy", "false");
    return true;
  }

  // Applies the controls, and opens at the page that has the `wanted` entry, or at the first.
  list(wanted = () => false, options = {}) {
    if (!this.view) return;
    this.controls.back.hidden = true;
    this.root.dataset.show = this.state.show;
    this.pattern = patternOf(this.state.find);
    const count = (entry) => sumOf(this.view.searched(entry), (text) => hitsIn(text, this.pattern).length);
    const counts = this.pattern ? this.view.entries.map((entry) => [entry, count(entry)]) : [];
    this.hits = new Map(counts.filter(([, hits]) => hits));
    this.pages = this.view.pages(this.state, (entry) => !this.pattern || this.hits.has(entry));
    this.found = this.pages.flatMap((page) => page.entries.filter((entry) => this.hits.has(entry)));
    offer(this.controls.page, { ...this.pages });
    this.turnTo(Math.max(0, this.pages.findIndex((page) => page.entries.some(wanted))), options);
  }

  turnTo(index, { scroll = true, chosen = null } = {}) {
    const { page, previous, next } = this.controls, entries = this.pages[index]?.entries ?? [];
    this.chosen = chosen;
    page.selectedIndex = index;
    previous.disabled = index === 0;
    next.disabled = index >= this.pages.length - 1;
    const rows = entries.map((entry) => this.view.row(entry, this.state, this.pattern));
    rows[entries.indexOf(chosen)]?.classList.add("chosen");
    const nothing = element("tr", { className: "nothing" }, element("td", { colSpan: 5 }, "Nothing to show."));
    this.root.querySelector("tbody").replaceChildren(...(rows.length ? rows : [nothing]));
    this.countHits();
    if (scroll && this.root.querySelector("table").getBoundingClientRect().top < 0) this.root.scrollIntoView();
  }

  countHits() {
    const { hits, earlier, later } = this.controls, { found } = this, place = found.indexOf(this.chosen) + 1;
    const parts = [`${counted(sumOf(found, (entry) => this.hits.get(entry)), "hit")} in ${counted(found.length, "row")}`];
    if (place) parts.push(`at row ${figure(place)}`);
    if (this.hits.size > found.length) parts.push(`“Show” hides ${figure(this.hits.size - found.length)} more`);
    hits.value = this.pattern ? parts.join(", ") : "";
    earlier.disabled = later.disabled = !found.length;
  }

  // Turns to an entry and scrolls to it. Returns its row, or null if it is not listed.
  goTo(entry) {
    const index = this.pages.findIndex((page) => page.entries.includes(entry));
    if (index < 0) return null;
    this.turnTo(index, { scroll: false, chosen: entry });
    const row = this.root.querySelector(".chosen");
    (row.querySelector(".hit") ?? row).scrollIntoView({ block: "center" });
    return row;
  }

  goToHit(direction) {
    if (!this.view) return;
    const { found } = this, place = found.indexOf(this.chosen), shown = this.pages[this.controls.page.selectedIndex];
    if (place >= 0) this.goTo(found.at((place + direction) % found.length));
    else if (found.length) this.goTo(found.find((entry) => shown.entries.includes(entry)) ?? found[0]);
    this.remember({ searching: true });
  }

  // A row's number, as a link to that row.
  linkTo(entry) {
    return element("a", { href: this.address(entry), title: "A link to this row" }, String(entry.number));
  }

  // Shows an entry among its neighbours under other settings, and returns its row.
  reveal(entry, { show, find }) {
    this.controls.show.value = show;
    this.controls.find.value = find;
    this.list();
    return this.goTo(entry);
  }

  openDocument(entry) {
    this.left = [entry, this.state];
    this.reveal(entry, { show: "documents", find: "" });
    this.remember();
    this.controls.back.hidden = false;
    this.controls.back.focus({ preventScroll: true });
  }

  goBack() {
    this.reveal(...this.left).querySelector("button").focus({ preventScroll: true });
  }
}

function followAddress() {
  const view = addressed();
  for (const panel of panels) {
    const isNamed = panel.root.dataset.task === view.get("task");
    if (isNamed) panel.root.open = true;
    if (isNamed || (panel.root.open && !(view.has("task") && panel.loads))) {
      panel.restore(isNamed ? view : new URLSearchParams());
    }
  }
}

const panels = [...document.querySelectorAll(".panel")].map((root) => new Panel(root));
document.getElementById("without-scripts").remove();
if (addressed().has("task")) history.scrollRestoration = "manual";
addEventListener("popstate", followAddress);
followAddress();

// Going to another section must not drop the view from the address.
document.querySelector("nav").onclick = (event) => {
  if (!event.target.hash || !addressed().has("task")) return;
  event.preventDefault();
  document.querySelector(event.target.hash).scrollIntoView();
};
