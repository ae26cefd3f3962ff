// How well a claim matches a search.
const [NAMED, IN_HEADING, IN_TEXT, ABSENT] = [0, 1, 2, 3];

// One spelling for a text and a query: "Algorithms 1 and 2" names both, and "B.19" is "b19".
const folded = (text) =>
  text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase()
    .replace(/[-\s]+/g, " ")
    .replace(/\b([a-z])\.(?=\d)/g, "$1")
    .replace(/([a-z]+)s ([a-z]?\d[\d.]*(?:(?:,| and) [a-z]?\d[\d.]*)+)/g, (whole, kind, numbers) =>
      [whole, ...numbers.split(/, | and /)].join(` ${kind} `));

// "lemma 2.4" is one phrase. Punctuation around a word is no part of it.
function phrases(query) {
  const words = folded(query).split(" ").map((word) => word.replace(/^\p{P}+|\p{P}+$/gu, "") || word);
  return words.join(" ").match(/[a-z]+ [a-z]?\d\S*|\S+/g) ?? [];
}

const texts = new Map();
function searchable(claim) {
  if (!texts.has(claim)) {
    const parts = [...claim.children].filter((part) => part.tagName !== "FOOTER").map((part) => part.cloneNode(true));
    for (const part of parts) all(".id", part).forEach((link) => link.remove()); // the names of other claims
    const [heading, ...rest] = parts.map((part) => folded(part.textContent));
    const name = folded(claim.id);
    texts.set(claim, { name, heading: `${name} ${heading}`, whole: [name, heading, ...rest].join(" ") });
  }
  return texts.get(claim);
}

function rank(claim, words) {
  if (!words.length) return IN_TEXT;
  const { name, heading, whole } = searchable(claim);
  if (!words.every((word) => whole.includes(word))) return ABSENT;
  if (words.includes(name) || words.join(" ") === name) return NAMED;
  return words.every((word) => heading.includes(word)) ? IN_HEADING : IN_TEXT;
}
