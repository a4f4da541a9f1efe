// A test or dev set for one pair of systems: its documents one at a time, or its sentences in a list.

const ROWS_PER_DOCUMENT = 100;
const NOT_COMPARED = { marks: [[], []], words: 0, marked: 0 };

const sumOf = (entries, valueOf) => entries.reduce((sum, entry) => sum + valueOf(entry), 0);
const shareMarked = (entries) => sumOf(entries, (one) => one.marked) / (sumOf(entries, (one) => one.words) || 1);
const percent = (share) => (share > 0 && share < 0.01 ? "under 1%" : `${Math.round(100 * share)}%`);

function meanGain(entries, side) {
  const measured = entries.filter((entry) => entry.gains[side] !== null);
  return measured.length ? sumOf(measured, (entry) => entry.gains[side]) / measured.length : null;
}

// Each order ranks groups of sentences: a document, or a sentence alone.
function sentenceOrders(systems) {
  const orders = {
    place: { label: "place in the set", value: () => 0 },
    difference: { label: "where the two differ most", value: shareMarked },
  };
  systems.forEach((system, side) => {
    const disabled = !system.gains, gain = (group) => meanGain(group, side);
    orders[`gain${side}`] = { label: `gain from context: ${system.name}`, disabled, side, value: gain };
    const loss = (group) => (gain(group) === null ? null : -gain(group));
    orders[`loss${side}`] = { label: `loss from context: ${system.name}`, disabled, side, value: loss };
  });
  return orders;
}

function documentPages(documents, order, compared) {
  return documents.flatMap((entries, rank) => {
    const figures = [counted(entries.length, "sentence")];
    if (compared) figures.push(`${percent(shareMarked(entries))} of words differ`);
    const gain = "side" in order ? meanGain(entries, order.side) : null;
    if (gain !== null) figures.push(`mean gain ${signed(gain)}`);
    return inParts(entries, ROWS_PER_DOCUMENT).map((part, _, parts) => {
      const range = parts.length > 1 ? ` (${part[0].number}–${part.at(-1).number})` : "";
      // The isolates keep an id in a right-to-left script from reordering the figures.
      const name = `${rank + 1}/${documents.length} · \u2068${entries[0].document}\u2069${range}`;
      return { label: [name, ...figures].join(" · "), entries: part };
    });
  });
}

function linkToDocument(entry, open) {
  const link = { type: "button", className: "link", title: "Read it in its document", onclick: () => open(entry) };
  return element("button", link, element("bdi", {}, entry.document), remark(`sentence ${entry.number}`));
}

function sentencesView(content, pair, { source, target, openDocument, linkTo }) {
  const systems = pair.map((index) => content.systems[index]);
  const documents = [];
  const entries = content.sentences.map((sentence, place) => {
    const texts = pair.map((index) => sentence.translations[index]);
    const gains = systems.map((system) => system.gains?.[place] ?? null);
    const entry = { ...sentence, place, texts, gains, ...(texts.includes(null) ? NOT_COMPARED : compare(...texts)) };
    if (sentence.number === 1) documents.push([]); // ids need not be unique
    documents.at(-1).push(entry);
    return entry;
  });
  const compared = !entries[0].texts.includes(null), differing = entries.filter((entry) => entry.marked);
  const orders = sentenceOrders(systems);
  orders.difference.disabled = !compared;
  const labels = ["Source", "Reference", ...systems.map((system) => system.name)];

  return {
    orders,
    entries,
    searched: (entry) => [entry.source, ...entry.references, ...entry.translations],
    choices: {
      documents: { label: `documents (${figure(documents.length)})` },
      sentences: { label: `sentences (${figure(entries.length)})` },
      differing: { label: `sentences that differ (${figure(differing.length)})`, disabled: !compared },
    },
    status: compared
      ? `The two differ in ${figure(differing.length)} of ${counted(entries.length, "sentence")}, ` +
        `and in ${percent(shareMarked(entries))} of their words.`
      : "",
    legend:
      "Marked: the words that the two systems do not share. Gain: how much likelier the system finds the reference " +
      "with its context than without, in nats for the whole sentence.",

    pages({ show, sort }, holds) {
      const order = orders[sort];
      if (show === "documents") {
        const found = documents.filter((group) => group.some(holds));
        return documentPages(ranked(found, order.value), order, compared).filter((page) => page.entries.some(holds));
      }
      let found = (show === "differing" ? differing : entries).filter(holds);
      if (sort === "difference") found = ranked(found, (entry) => entry.marked); // among equal shares, the longer first
      return listPages(ranked(found, (entry) => order.value([entry])));
    },

    row(entry, { show }, pattern) {
      const inDocument = show === "documents";
      const place = cell(inDocument ? linkTo(entry) : linkToDocument(entry, openDocument));
      const translations = entry.texts.map((text, side) => {
        const gain = entry.gains[side];
        if (text === null) return cell(remark("not translated"));
        return cell(target(text, entry.marks[side]), gain !== null && remark(`gain ${signed(gain)}`));
      });
      const references = cell(...entry.references.map((text) => target(text, [], "reference")));
      entry.translations.forEach((text, index) => {
        if (pair.includes(index) || !hasHit(text, pattern)) return;
        references.append(aside(`Found in ${content.systems[index].name}:`, target(text)));
      });
      return tableRow(labels, place, cell(source(entry.source)), references, ...translations);
    },
  };
}
