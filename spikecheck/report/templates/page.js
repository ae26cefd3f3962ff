"use strict";
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

// Filter and search. Without this script the page shows every claim.
const form = document.querySelector(".filter");
const [search, choice, status] = ["input", "select", "output"].map((name) => form.querySelector(name));
const claims = all("article[data-claim]");
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replace(/[-\s]+/g, " ");
let texts;

function searchable(claim) {
  const parts = [...claim.children].filter((part) => part.tagName !== "FOOTER").map((part) => part.cloneNode(true));
  for (const part of parts) all(".id", part).forEach((link) => link.remove()); // the names of other claims
  return folded(parts.map((part) => part.textContent).join(" "));
}

function apply() {
  // "lemma 2.4" is one phrase; otherwise every word must occur.
  const words = folded(search.value).match(/\S+( (\w\.)?\d\S*)?/g) ?? [];
  if (words.length) texts ??= claims.map(searchable);
  const shown = new Set();
  claims.forEach((claim, k) => {
    const tagged = !choice.value || claim.dataset.tags.split(" ").includes(choice.value);
    if (tagged && words.every((word) => texts[k].includes(word))) shown.add(claim.dataset.claim);
  });
  for (const item of all("[data-claim]")) item.hidden = !shown.has(item.dataset.claim);
  for (const group of all("[data-group]")) group.hidden = !group.querySelector("[data-claim]:not([hidden])");
  for (const node of all("[data-node]")) node.classList.toggle("excluded", !shown.has(node.dataset.node));
  status.value = `${shown.size} of ${claims.length}`;
  document.querySelector(".nothing").hidden = shown.size > 0;
}

function show(tag) {
  [search.value, choice.value] = ["", tag];
  apply();
}

// A link to a claim unfolds its evidence, and lifts a filter that hides it.
function reveal(hash) {
  const target = document.getElementById(decodeURIComponent(hash.slice(1).replace(/%(?![0-9a-f]{2})/gi, "%25")));
  if (target?.matches("article")) all(".checks", target).forEach((checks) => (checks.open = true));
  if (target?.closest("[hidden]")) {
    show("");
    target.scrollIntoView();
  }
}

form.hidden = false;
form.addEventListener("input", () => {
  apply();
  if (form.parentElement.getBoundingClientRect().top < 0) form.parentElement.scrollIntoView();
});
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("reset", () => show(""));
addEventListener("hashchange", () => reveal(location.hash));
document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (link?.dataset.show) show(link.dataset.show);
  else if (link) reveal(link.getAttribute("href"));
});
apply();
reveal(location.hash);

const unfold = form.querySelector("[data-unfold]");
unfold.addEventListener("click", () => {
  const open = unfold.getAttribute("aria-pressed") === "false";
  unfold.setAttribute("aria-pressed", open);
  for (const checks of all(".checks")) checks.open = open;
});
addEventListener("beforeprint", () => {
  const closed = all(".checks:not([open])");
  closed.forEach((checks) => (checks.open = true));
  addEventListener("afterprint", () => closed.forEach((checks) => (checks.open = false)), { once: true });
});

// A supporting function opens in place. Without this script its name is a link to the page's one copy of it.
for (const list of all(".support")) {
  list.addEventListener("click", (event) => {
    const link = event.target.closest("a");
    if (!link) return;
    event.preventDefault();
    const shown = link.parentElement.querySelector("pre");
    link.setAttribute("aria-expanded", !shown);
    if (shown) return shown.remove();
    const copy = document.getElementById(link.getAttribute("href").slice(1)).cloneNode(true);
    copy.removeAttribute("id");
    link.parentElement.append(copy);
  });
}

// Pointing at a node traces what it rests on and what rests on it.
for (const graph of all(".graph")) {
  const arrows = all(".arrow", graph);
  const trace = (name) => {
    const traced = new Set();
    for (const [near, far] of [["from", "to"], ["to", "from"]]) {
      const reached = new Set(name ? [name] : []);
      for (const next of reached) {
        traced.add(next);
        for (const arrow of arrows.filter((arrow) => arrow.dataset[near] === next)) {
          traced.add(arrow);
          reached.add(arrow.dataset[far]);
        }
      }
    }
    for (const item of graph.children) item.classList.toggle("traced", traced.has(item.dataset.node ?? item));
    graph.classList.toggle("tracing", Boolean(name));
  };
  for (const type of ["pointerover", "focusin"]) {
    graph.addEventListener(type, (event) => trace(event.target.closest(".node")?.dataset.node));
  }
  for (const type of ["pointerleave", "focusout"]) graph.addEventListener(type, () => trace());
}

for (const button of all("[data-copy]")) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    const code = button.previousElementSibling;
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = "Copied";
      setTimeout(() => (button.textContent = "Copy"), 1500);
    } catch {
      getSelection().selectAllChildren(code); // no access to the clipboard: the reader copies the selection
    }
  });
}
