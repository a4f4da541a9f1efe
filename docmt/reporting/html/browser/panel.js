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

class Panel {
  constructor(root) {
    this.root = root;
    this.controls = root.querySelector("form").elements;
    this.packed = root.querySelectorAll("script");
    this.unpacked = [];
    this.tools = {
      source: writerOf(root.dataset.source),
      target: writerOf(root.dataset.target),
      openDocument: (entry) => this.openDocument(entry),
    };
    const { first, second, show, sort, find, page, previous, next, back } = this.controls;
    root.querySelector("form").onsubmit = (event) => event.preventDefault();
    root.querySelector(".tabs").onchange = () => this.load();
    first.onchange = second.onchange = () => this.load({ stay: true });
    show.onchange = sort.onchange = find.oninput = () => this.list();
    page.onchange = () => this.turnTo(page.selectedIndex);
    previous.onclick = () => this.turnTo(page.selectedIndex - 1);
    next.onclick = () => this.turnTo(page.selectedIndex + 1);
    back.onclick = () => this.goBack();
    root.ontoggle = () => root.open && !this.unpacked.length && this.load(); // a closed panel costs nothing
    root.hidden = false;
    root.ontoggle();
  }

  get state() {
    return { show: this.controls.show.value, sort: this.controls.sort.value, find: this.controls.find.value };
  }

  get tab() {
    return Number(this.root.querySelector(".tabs :checked").value);
  }

  async load({ stay = false } = {}) {
    const tab = this.tab, { first, second, show, sort, page } = this.controls;
    this.root.setAttribute("aria-busy", "true");
    const content = await (this.unpacked[tab] ??= unpack(this.packed[tab]));
    if (tab !== this.tab) return; // another was chosen meanwhile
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
    this.list((entry) => reading && entry.place === reading.place, { scroll: !stay });
    this.root.setAttribute("aria-busy", "false");
  }

  // Opens at the page that has the `wanted` entry, or at the first.
  list(wanted = () => false, options = {}) {
    this.controls.back.hidden = true;
    this.root.dataset.show = this.state.show;
    this.pages = this.view.pages(this.state);
    offer(this.controls.page, { ...this.pages });
    this.turnTo(Math.max(0, this.pages.findIndex((page) => page.entries.some(wanted))), options);
  }

  turnTo(index, { scroll = true } = {}) {
    const { page, previous, next } = this.controls, entries = this.pages[index]?.entries ?? [];
    page.selectedIndex = index;
    previous.disabled = index === 0;
    next.disabled = index >= this.pages.length - 1;
    const rows = entries.map((entry) => this.view.row(entry, this.state));
    const nothing = element("tr", { className: "nothing" }, element("td", { colSpan: 5 }, "Nothing to show."));
    this.root.querySelector("tbody").replaceChildren(...(rows.length ? rows : [nothing]));
    if (scroll && this.root.querySelector("table").getBoundingClientRect().top < 0) this.root.scrollIntoView();
  }

  // Shows an entry among its neighbours under other settings, and returns its row.
  reveal(entry, { show, find }) {
    this.controls.show.value = show;
    this.controls.find.value = find;
    this.list((other) => other.place === entry.place);
    const index = this.pages[this.controls.page.selectedIndex].entries.indexOf(entry);
    const row = this.root.querySelector("tbody").rows[index];
    row.classList.add("chosen");
    row.scrollIntoView({ block: "center" });
    return row;
  }

  openDocument(entry) {
    this.left = [entry, this.state];
    this.reveal(entry, { show: "documents", find: "" });
    this.controls.back.hidden = false;
    this.controls.back.focus({ preventScroll: true });
  }

  goBack() {
    this.reveal(...this.left).querySelector("button").focus({ preventScroll: true });
  }
}

document.querySelectorAll(".panel").forEach((root) => new Panel(root));
document.getElementById("without-scripts").remove();
