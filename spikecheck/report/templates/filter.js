// The address alone says what is filtered: ?show=TAG&search=WORDS for claims, ?errata=1,2 for errata.
// Without this script the page shows everything.
const KEYS = ["show", "search", "errata"];
const form = document.querySelector(".filter");
const [search, choice, count] = ["input", "select", "output"].map((name) => form.querySelector(name));
const claims = all("article[data-claim]");
const rows = new Map(all("tr[data-claim]").map((row) => [row.dataset.claim, row]));
const errata = all("[data-erratum]");
const vacancies = new Map(); // where each of the best matches belongs
let applied;

// Say, on screen and in print, that a section is not whole.
function announce(section, text) {
  section.classList.toggle("filtered", Boolean(text));
  section.querySelector(".notice span").textContent = text;
}

function lead(best) {
  for (const [item, vacancy] of vacancies) vacancy.replaceWith(item);
  vacancies.clear();
  const [table, cards] = all(".best");
  for (const claim of best) {
    for (const [item, top] of [[rows.get(claim.id), table], [claim, cards]]) {
      vacancies.set(item, new Comment());
      item.replaceWith(vacancies.get(item));
      top.append(item);
    }
  }
}

function filterClaims(tag, query) {
  choice.value = tag;
  if (!choice.value) choice.value = ""; // a tag of some other run selects no option
  if (search.value !== query) search.value = query;
  const words = phrases(query);
  const tagged = claims.filter((claim) => !choice.value || claim.dataset.tags.split(" ").includes(choice.value));
  const ranked = [NAMED, IN_HEADING, IN_TEXT].map((level) => tagged.filter((claim) => rank(claim, words) === level));
  const shown = new Set(ranked.flat());
  for (const claim of claims) claim.hidden = rows.get(claim.id).hidden = !shown.has(claim);
  lead([...ranked[NAMED], ...ranked[IN_HEADING]]);
  count.value = `${shown.size} of ${claims.length}`;
  document.querySelector(".nothing").hidden = shown.size > 0;
  const rules = [choice.value && choice.selectedOptions[0].dataset.name, words.length && `matching “${query}”`].filter(Boolean);
  announce(form.parentElement, rules.length ? `${count.value} claims: ${rules.join(", ")}` : "");
}

function filterErrata(numbers) {
  const chosen = errata.filter((erratum) => numbers.includes(erratum.dataset.erratum));
  for (const erratum of errata) erratum.hidden = chosen.length > 0 && !chosen.includes(erratum);
  if (errata.length) announce(errata[0].closest("section"), chosen.length ? `${chosen.length} of ${errata.length} errata` : "");
}

function apply() {
  if (applied === location.search) return;
  applied = location.search;
  const [tag, query, numbers] = KEYS.map((key) => new URLSearchParams(applied).get(key) ?? "");
  filterClaims(tag, query);
  filterErrata(numbers.split(","));
  for (const group of all("[data-group]")) group.hidden = !group.querySelector(":is([data-claim], [data-erratum]):not([hidden])");
}

// This address with another filter. Whatever else a server put in it stays.
function addressWith(filter, hash) {
  const address = new URL(hash, location);
  for (const key of KEYS) filter.get(key) ? address.searchParams.set(key, filter.get(key)) : address.searchParams.delete(key);
  return address;
}

function choose(filter) {
  history.replaceState(null, "", addressWith(filter, "#section:claims"));
  apply();
  if (form.parentElement.getBoundingClientRect().top < 0) form.parentElement.scrollIntoView();
}

const targetOf = (hash) => document.getElementById(decodeURIComponent(hash.slice(1).replace(/%(?![0-9a-f]{2})/gi, "%25")));

// Make the page what its address says. An anchor unfolds its claim's evidence, and lifts a filter that hides it.
function arrive() {
  apply();
  const target = targetOf(location.hash);
  if (target?.matches("article")) all(".checks", target).forEach((checks) => (checks.open = true));
  if (target?.closest("[hidden]")) {
    history.replaceState(null, "", addressWith(new URLSearchParams(), location.hash));
    apply();
    target.scrollIntoView();
  }
}

// A link keeps the filter only if it leads to something that the filter shows.
function follow(link) {
  const [, query, hash] = link.getAttribute("href").match(/([^#]*)(.*)/);
  const target = targetOf(hash);
  const stays = !query && target?.parentElement.closest(".filtered") && !target.closest("[hidden]");
  const address = addressWith(new URLSearchParams(stays ? location.search : query), hash);
  if (address.href !== location.href) {
    const place = { link: all("a").indexOf(link), top: link.getBoundingClientRect().top };
    history.replaceState(link.closest("nav") ? null : place, "");
    history.pushState(null, "", address);
  }
  arrive();
  location.replace(address); // the browser scrolls, and moves the focus and :target
}

// Back puts the link that was followed where it stood, though evidence above it may have unfolded since.
function comeBack(place) {
  history.replaceState(null, "");
  requestAnimationFrame(() => scrollBy(0, all("a")[place.link].getBoundingClientRect().top - place.top));
}

form.hidden = false;
form.addEventListener("input", () => choose(new FormData(form)));
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("reset", (event) => {
  event.preventDefault();
  choose(new FormData());
});
document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  follow(link);
});
addEventListener("popstate", (event) => {
  arrive();
  if (event.state) comeBack(event.state);
});
arrive();
