// Searching a tab's text. Letter case and the Unicode form of accents are ignored.

// A pattern for the query, or null if it is empty.
function patternOf(query) {
  const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  const letters = [...query.normalize()].map((one) => `(?:${escaped(one)}|${escaped(one.normalize("NFD"))})`);
  return query ? new RegExp(`${letters.join("")}(?![\\u0300-\\u036f])`, "giu") : null;
}

// The [start, end] of each hit.
function hitsIn(text, pattern) {
  return text && pattern ? [...text.matchAll(pattern)].map((hit) => [hit.index, hit.index + hit[0].length]) : [];
}

const hasHit = (text, pattern) => hitsIn(text, pattern).length > 0;

// Nodes for text.slice(start, end), with the part of each hit that lies there highlighted.
function withHits(text, start, end, hits) {
  const nodes = [];
  for (const [from, to] of hits.filter(([from, to]) => from < end && to > start)) {
    const first = Math.max(from, start), last = Math.min(to, end);
    nodes.push(text.slice(start, first), element("span", { className: "hit" }, text.slice(first, last)));
    start = last;
  }
  return [...nodes, text.slice(start, end)];
}

// Returns a function that writes a sentence of this language, with its differences and hits marked.
function writerOf(lang, currentPattern) {
  const rightToLeft = lang && RIGHT_TO_LEFT_SCRIPTS.includes(new Intl.Locale(lang).maximize().script);
  return (text, marks = [], className = "") => {
    if (!text.trim()) return remark("empty");
    // `auto` goes by the first letter, which is wrong for an Arabic sentence that starts with a Latin name.
    const dir = rightToLeft && RIGHT_TO_LEFT.test(text) ? "rtl" : "auto";
    const node = element("div", { lang, dir, className }), hits = hitsIn(text, currentPattern());
    let done = 0;
    for (const [start, end] of marks) {
      node.append(...withHits(text, done, start, hits), element("mark", {}, ...withHits(text, start, end, hits)));
      done = end;
    }
    node.append(...withHits(text, done, text.length, hits));
    return node;
  };
}
