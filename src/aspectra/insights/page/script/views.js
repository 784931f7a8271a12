// The address holds the view: #groups is a place in the overview, #view=figures&about=3 is a point or theme,
// and #view=list&about=3&group=1 is its list. Each entry of the history remembers where the reader was.
const TITLE = document.title;
const [views, list] = await Promise.all([
  unpack("packed-views"),
  byId("list") && readReviews().then((reviews) => new List(reviews, go)),
]);
let shownFigures;

function focusOn(target, options) {
  if (target.tabIndex < 0) target.tabIndex = -1;
  target.focus(options);
}

function reveal(target) {
  const folded = target.closest("details");
  if (folded) folded.open = true;
}

// Draws the view, and returns where its reader starts.
function draw(length) {
  const address = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const { view, question = "", about = "" } = address;
  const listed = Boolean(list) && (view === "list" || (view === "figures" && about !== ""));
  const figures = view === "figures" || about ? views[`${question}/${about}`] : undefined;
  const detailed = listed || figures !== undefined;
  byId("overview").hidden = detailed;
  byId("detail").hidden = !detailed;
  if (detailed) {
    const html = figures ?? '<header class="title"><h1>Read and search</h1></header>';
    if (html !== shownFigures) byId("figures").innerHTML = shownFigures = html; // escaped by the templates
    byId("detail").className =
      listed && byId("figures").querySelector(".facts .card, .timeline:not(.long)") ? "beside" : "";
  }
  if (list) byId("list").hidden = !listed;
  if (listed) list.show(address, length);
  const heading = byId(detailed ? "figures" : "overview").querySelector("h1");
  document.title = detailed ? `${heading.textContent} · ${TITLE}` : TITLE;
  if (listed && view === "list") return byId("found");
  const place = detailed ? null : byId(location.hash.slice(1));
  return place && byId("overview").contains(place) ? place : heading;
}

function arrive(target) {
  reveal(target);
  focusOn(target, { preventScroll: true });
  scrollTo(0, 0);
  const inView = target.getBoundingClientRect().top < innerHeight / 2;
  if (!inView) target.scrollIntoView();
}

const shownLinks = () => [...document.querySelectorAll("main > :not([hidden]) a[href]")];

function go(address, { stay = false, replace = false, from = document.activeElement } = {}) {
  const hash = typeof address === "string" ? address : `#${new URLSearchParams(address)}`;
  const here = { top: scrollY, link: shownLinks().indexOf(from), length: byId("items")?.children.length || undefined };
  history.replaceState(here, "");
  history[replace || hash === location.hash ? "replaceState" : "pushState"](null, "", hash);
  const target = draw();
  if (!stay) arrive(target);
}

function restore() {
  const before = history.state;
  const target = draw(before?.length);
  if (!before) return arrive(target);
  const link = shownLinks()[before.link];
  if (link) reveal(link);
  focusOn(link ?? target, { preventScroll: true });
  scrollTo(0, before.top);
}

history.scrollRestoration = "manual";
addEventListener("popstate", restore);
addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="#"]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(link.getAttribute("href"), { from: link });
});

// Paper cannot be unfolded.
let unfolded = [];
addEventListener("beforeprint", () => {
  unfolded = [...document.querySelectorAll("details:not([open])")];
  for (const details of unfolded) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of unfolded) details.open = false;
});

if (location.hash || history.state) restore();
document.body.dataset.ready = "";
