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
const aside = (label, sentence) => element("aside", {}, remark(label), sentence);
const { format: figure } = new Intl.NumberFormat("en");
const counted = (count, noun) => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
const signed = (value) => (value < 0 ? "−" : "+") + Math.abs(value).toFixed(2);

// In a narrow window the columns are stacked, so each cell carries its column's name.
function tableRow(labels, ...cells) {
  labels.forEach((label, index) => (cells[index + 1].dataset.label = label));
  return element("tr", {}, ...cells);
}

// Highest first. Ties keep their order, and entries without a value come last.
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
