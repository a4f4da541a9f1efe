// The words in which two texts differ.

const BY_CHARACTER = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}`;
// These have no spaces either, but their single letters would match by chance.
const BY_DICTIONARY = String.raw`\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
// A mark inside a word would break the joining of Arabic letters, and part a letter from its accents.
const WORD = String.raw`[[\p{L}\p{N}\p{M}\u200c\u200d\u00ad]--[${BY_CHARACTER}${BY_DICTIONARY}]]+`;
const CHARACTER = String.raw`\p{RI}{2}|\S(?:[\p{M}\p{Emoji_Modifier}]|\u200d\S)*`;
const TOKEN = new RegExp(`([${BY_DICTIONARY}]+)|${WORD}|${CHARACTER}`, "gv");
const DICTIONARY = new Intl.Segmenter(undefined, { granularity: "word" });
const MOST_CELLS = 4e6; // of the table that aligns two texts; beyond it, all between their common ends is marked

function wordsOf(text) {
  const words = [], isNormal = text === text.normalize();
  const add = (word, start) =>
    words.push({ key: isNormal ? word : word.normalize(), start, end: start + word.length, shared: false });
  for (let match; (match = TOKEN.exec(text)); ) {
    if (!match[1]) add(match[0], match.index);
    else for (const part of DICTIONARY.segment(match[1])) add(part.segment, match.index + part.index);
  }
  return words;
}

// Sets `shared` on the words of a longest common subsequence.
function align(first, second) {
  const share = (one, other) => (one.shared = other.shared = true);
  let start = 0, rows = first.length, columns = second.length;
  for (; start < Math.min(rows, columns) && first[start].key === second[start].key; start++) {
    share(first[start], second[start]);
  }
  while (start < Math.min(rows, columns) && first[rows - 1].key === second[columns - 1].key) {
    share(first[--rows], second[--columns]);
  }
  const a = first.slice(start, rows), b = second.slice(start, columns), width = b.length + 1;
  if (a.length * b.length > MOST_CELLS) return;
  const common = new Uint16Array((a.length + 1) * width); // between a[i…] and b[j…]
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1, at = i * width + j; j >= 0; j--, at--) {
      common[at] = a[i].key === b[j].key ? common[at + width + 1] + 1 : Math.max(common[at + width], common[at + 1]);
    }
  }
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    if (a[i].key === b[j].key) share(a[i++], b[j++]);
    else if (common[(i + 1) * width + j] >= common[i * width + j + 1]) i++;
    else j++;
  }
}

// Neighbouring words make one stretch, with the space between them.
function unsharedStretches(words) {
  const stretches = [];
  words.forEach((word, index) => {
    if (word.shared) return;
    if (index && !words[index - 1].shared) stretches.at(-1)[1] = word.end;
    else stretches.push([word.start, word.end]);
  });
  return stretches;
}

// Each text's [start, end] stretches to mark, and how many of their words those hold.
function compare(first, second) {
  const sides = [wordsOf(first), wordsOf(second)];
  align(...sides);
  const words = sides[0].concat(sides[1]), marked = words.filter((word) => !word.shared);
  return { marks: sides.map(unsharedStretches), words: words.length, marked: marked.length };
}
