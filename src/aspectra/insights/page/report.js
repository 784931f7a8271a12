// The review browser. Review text only ever reaches the page through textContent.
(() => {
  const form = document.getElementById("filters");
  if (!form) return;
  const PAGE = 20;
  const reviews = JSON.parse(document.getElementById("data").textContent);
  const [list, found, more] = ["list", "found", "more"].map((id) => document.getElementById(id));
  let matching = [];

  function element(tag, text, className) {
    const made = document.createElement(tag);
    made.textContent = text;
    if (className) made.className = className;
    return made;
  }

  function item(review) {
    const facts = [`Row ${review.row}`, review.date, "rating" in review && `rated ${review.rating}`, review.group];
    const text = element("p", "");
    for (const [words, role] of review.pieces) {
      text.append(!role ? words : role === "opinion" ? element("b", words) : element("mark", words, role));
    }
    const made = element("li", "");
    made.append(element("small", facts.filter(Boolean).join(" · ")), text);
    return made;
  }

  function showMore() {
    list.append(...matching.slice(list.children.length, list.children.length + PAGE).map(item));
    more.hidden = list.children.length >= matching.length;
  }

  function filter() {
    const { search, theme, flags, section, group } = Object.fromEntries(new FormData(form));
    const words = search.toLowerCase().split(/\s+/).filter(Boolean);
    const lowered = (review) => (review.lowered ??= review.pieces.map(([text]) => text).join("").toLowerCase());
    const tagged = ([id, has]) => (!theme || id === Number(theme)) && (!flags || has & Number(flags));
    matching = reviews.filter(
      (review) =>
        (!section || review.section === Number(section)) &&
        (!group || (review.group || "").toLowerCase() === group.toLowerCase()) &&
        (!(theme || flags) || review.tags.some(tagged)) &&
        words.every((word) => lowered(review).includes(word)),
    );
    found.textContent = `${matching.length.toLocaleString("en")} found`;
    list.replaceChildren();
    showMore();
  }

  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  more.addEventListener("click", showMore);
  document.addEventListener("click", (event) => {
    const chosen = event.target.closest("[data-theme]");
    if (!chosen) return;
    form.reset();
    for (const [name, value] of Object.entries(chosen.dataset)) {
      if (form.elements[name]) form.elements[name].value = value;
    }
    filter();
    const heading = document.querySelector("#reviews h2");
    heading.focus();
    heading.scrollIntoView();
  });
  filter();
})();
