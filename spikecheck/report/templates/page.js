// Folding, printing, and the small conveniences. The page reads whole without them.
const unfold = form.querySelector("[data-unfold]");
unfold.addEventListener("click", () => {
  const open = unfold.getAttribute("aria-pressed") === "false";
  unfold.setAttribute("aria-pressed", open);
  for (const checks of all(".checks")) checks.open = open;
});

// Paper does not scroll. Each wide formula and table is told its width in ems, from which the style sheet makes it fit.
const NARROW = 12; // ems; what is no wider fits any column
function measure() {
  document.body.classList.add("measuring");
  const ems = (item) => item.getBoundingClientRect().width / parseFloat(getComputedStyle(item).fontSize);
  const widths = all(".data, math:not(.data *)").map((item) => [item, ems(item)]);
  document.body.classList.remove("measuring");
  for (const [item, width] of widths.filter(([, width]) => width > NARROW)) {
    item.classList.add("fitted");
    item.style.setProperty("--ems", width);
  }
}
addEventListener("beforeprint", () => {
  const closed = all("details:not([open], footer *, [id='section:support'] *)");
  closed.forEach((details) => (details.open = true));
  addEventListener("afterprint", () => closed.forEach((details) => (details.open = false)), { once: true });
  measure();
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
