// The parts of a table's rows. Text enters the page only as text nodes, never as markup.

const RIGHT_TO_LEFT = /[\p{sc=Arab}\p{sc=Hebr}\p{sc=Thaa}\p{sc=Syrc}\p{sc=Nkoo}\p{sc=Adlm}]/u;
const RIGHT_TO_LEFT_SCRIPTS = ["Arab", "Hebr", "Thaa", "Syrc", "Nkoo", "Adlm"];
const ROWS_PER_LIST = 50;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  for (const child of children) if (child) node.append(child);
  return node;
}

const cell = (...children) => element("td", {}, ...children);
const remark = (text, className = "") => element("small", { className }, text);
const { format: figure } = new Intl.NumberFormat("en");
const counted = (count, noun) => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
const signed = (value) => (value < 0 ? "−" : "+") + Math.abs(value).toFixed(2);

// Returns what writes a sentence of this language, with stretches marked.
function writerOf(lang) {
  const rightToLeft = lang && RIGHT_TO_LEFT_SCRIPTS.includes(new Intl.Locale(lang).maximize().script);
  return (text, marks = [], className = "") => {
    if (!text.trim()) return remark("empty");
    // `auto` goes by the first letter, which may be that of a Latin name. A copied source has no other letters.
    const dir = rightToLeft && RIGHT_TO_LEFT.test(text) ? "rtl" : "auto";
    const node = element("div", { lang, dir, className });
    let done = 0;
    for (const [start, end] of marks) {
      node.append(text.slice(done, start), element("mark", {}, text.slice(start, end)));
      done = end;
    }
    node.append(text.slice(done));
    return node;
  };
}

const folded = (text) => text.normalize().toLowerCase();

function finderOf(query) {
  const wanted = folded(query);
  return (texts) => !wanted || texts.some((text) => text && folded(text).includes(wanted));
}

// Highest first. Equals keep their order, and what has no value comes last.
function ranked(entries, valueOf) {
  const valued = entries.map((entry) => [valueOf(entry) ?? -Infinity, entry]);
  return valued.sort(([one], [other]) => (one === other ? 0 : other - one)).map(([, entry]) => entry);
}

function inParts(entries, size) {
  return Array.from({ length: Math.ceil(entries.length / size) }, (_, n) => entries.slice(n * size, (n + 1) * size));
}

function listPages(entries) {
  return inParts(entries, ROWS_PER_LIST).map((part, n) => ({
    label: `${figure(n * ROWS_PER_LIST + 1)}–${figure(n * ROWS_PER_LIST + part.length)} of ${figure(entries.length)}`,
    entries: part,
  }));
}
