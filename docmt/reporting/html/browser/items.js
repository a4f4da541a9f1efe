// A contrastive suite for one pair of systems: its items, by which of the two gets them right.

const NEIGHBOURS = 3; // shown on each side of the scored sentence, or as many as reach the cue
const VERDICTS = { right: "✓ right", wrong: "✗ wrong", tie: "✗ tied with the reference" };

// The sentences near the scored one, or all of them if one has a hit.
function neighbourhood(item, sentences, side, write, pattern) {
  const distance = item.distance ?? 0, reach = sentences.some((text) => hasHit(text, pattern)) ? Infinity : NEIGHBOURS;
  const first = Math.max(0, item.index + Math.min(-reach, distance));
  const end = item.index + Math.max(reach, distance) + 1;
  const nodes = sentences.slice(first, end).map((text, offset) => {
    const place = first + offset - item.index, isCue = place === distance && (item.cue_side ?? side) === side;
    return write(text, [], place === 0 ? "scored" : isCue ? "context cue" : "context");
  });
  return [first > 0 && remark("…"), ...nodes, end < sentences.length && remark("…")];
}

function itemsView(content, pair, { source, target, linkTo }) {
  const systems = pair.map((index) => content.systems[index]);
  const entries = content.items.map((item, place) => {
    const outcomes = systems.map((system) => {
      const [verdict, rival, margin] = system.outcomes?.[place] ?? [];
      return verdict && { verdict, rival, margin };
    });
    return { ...item, place, number: place + 1, outcomes, right: outcomes.map((outcome) => outcome?.verdict === "right") };
  });
  const judged = [0, 1].filter((side) => systems[side].outcomes);
  const both = judged.length === 2 && pair[0] !== pair[1];
  const group = (label, holds) => {
    const members = entries.filter((entry) => holds(...entry.right));
    return { label: `${label} (${figure(members.length)})`, members };
  };
  const [first, second] = systems.map((system) => system.name);
  let choices = {};
  if (both) {
    choices = {
      either: group("one right, the other wrong", (a, b) => a !== b),
      first: group(`only ${first} right`, (a, b) => a && !b),
      second: group(`only ${second} right`, (a, b) => b && !a),
      neither: group("both wrong", (a, b) => !a && !b),
      both: group("both right", (a, b) => a && b),
    };
  } else if (judged.length) {
    const name = systems[judged[0]].name;
    choices = { wrong: group(`${name} wrong`, (a, b) => !a && !b), right: group(`${name} right`, (a, b) => a || b) };
  }
  choices.all = group("all items", () => true);
  const gap = ({ outcomes: [a, b] }) => (a.margin === null || b.margin === null ? null : Math.abs(a.margin - b.margin));
  const orders = {
    place: { label: "place in the suite", value: () => 0 },
    difference: { label: "where the two differ most", disabled: !both, value: gap },
    distance: {
      label: "farthest cue",
      disabled: entries.every((entry) => entry.distance === null),
      value: (entry) => (entry.distance === null ? null : Math.abs(entry.distance)),
    },
  };
  const score = (side) => `${systems[side].name} gets ${figure(entries.filter((entry) => entry.right[side]).length)}`;
  const scores = [...new Set(judged.map(score))].join(" and ");

  return {
    orders,
    choices,
    entries,
    searched: (item) => [...item.source, ...item.target_context, ...item.candidates, item.type],
    status: judged.length ? `Of ${counted(entries.length, "item")}, ${scores} right.` : "",
    legend:
      "Under each system: the candidate that it finds likeliest. Margin: the reference's lead over its best rival, " +
      "in nats. Grey: context. Underlined: the sentence with the cue.",

    pages: ({ show, sort }, holds) => listPages(ranked(choices[show].members.filter(holds), orders[sort].value)),

    row(item, _, pattern) {
      const answer = item.candidates[item.correct];
      const picks = item.outcomes.map((outcome) => {
        if (!outcome) return cell(remark("no verdict"));
        const right = outcome.verdict === "right", rival = item.candidates[outcome.rival] ?? answer;
        const { marks } = compare(answer, rival);
        const margin = outcome.margin === null ? "" : `, margin ${signed(outcome.margin)}`;
        const verdict = remark(VERDICTS[outcome.verdict] + margin, right ? "right" : "wrong");
        return cell(right ? target(answer, marks[0]) : target(rival, marks[1]), verdict);
      });
      const distance = item.distance !== null && remark(`cue ${item.distance > 0 ? "+" : ""}${item.distance}`);
      const type = item.type && element("small", {}, ...withHits(item.type, 0, Infinity, hitsIn(item.type, pattern)));
      const reference = cell(...neighbourhood(item, [...item.target_context, answer], "target", target, pattern));
      for (const text of item.candidates) {
        if (text !== answer && hasHit(text, pattern)) reference.append(aside("Found in a wrong candidate:", target(text)));
      }
      return tableRow(
        ["Source", "Reference", first, second],
        cell(linkTo(item), type, distance),
        cell(...neighbourhood(item, item.source, "source", source, pattern)),
        reference,
        ...picks,
      );
    },
  };
}
