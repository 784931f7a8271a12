// The list of reviews and its controls. They only change the address, and `show` draws what the address says.
const PAGE = 20;
const TYPING = 150; // milliseconds

const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

class List {
  form = byId("filters");
  controls = [...this.form.elements].filter((control) => control.name);

  constructor(reviews, go) {
    this.reviews = {
      ...reviews,
      groupOf: (text) => this.choice("group", text.group),
      facts: (text) => this.facts(text),
    };
    this.go = go;
    this.form.onsubmit = (event) => event.preventDefault();
    this.form.oninput = ({ target }) => {
      clearTimeout(this.timer);
      if (target.name !== "search") return this.filter(this.chosen());
      // One step of history for a search, not one for each letter.
      this.timer = setTimeout(() => this.filter(this.chosen(), { replace: "search" in this.filters }), TYPING);
    };
    byId("toggle").onclick = () => this.unfold(byId("choices").hidden);
    byId("more").onclick = () => focusOn(this.extend(PAGE));
    byId("save").onclick = () => saveCsv(`${reviews.unit}s${this.partial ? "-sample" : ""}`, this.picked, this.reviews);
  }

  filter(filters, options) {
    this.go({ view: "list", ...filters }, { stay: true, ...options });
  }

  unfold(open) {
    byId("choices").hidden = !open;
    byId("toggle").setAttribute("aria-expanded", open);
  }

  chosen() {
    const { about, feeling } = this.form.elements;
    feeling.disabled = about.selectedOptions[0]?.parentElement.label !== "Themes";
    const set = this.controls.filter((control) => control.value && !control.disabled);
    return Object.fromEntries(set.map((control) => [control.name, control.value]));
  }

  show(address, length = PAGE) {
    clearTimeout(this.timer);
    for (const control of this.controls) {
      const value = address[control.name] ?? "";
      if (control.value !== value) control.value = value;
      if (control.selectedIndex < 0) control.value = "";
    }
    this.filters = this.chosen();
    const { mask = 0, flags = 0 } = this.filters.feeling ? this.form.elements.feeling.selectedOptions[0].dataset : {};
    this.patterns = searchPatterns(this.filters.search);
    this.picked = pick(this.reviews.writers, this.filters, { mask: Number(mask), flags: Number(flags) }, this.patterns);
    this.count(Number(address.of));
    this.chips();
    byId("items").replaceChildren();
    this.extend(length);
  }

  count(total) {
    const [held, { unit, sampled }] = [this.picked.length, this.reviews];
    this.partial = sampled && held !== total;
    const part = total
      ? `A sample: ${held.toLocaleString("en")} of ${plural(total, unit)}`
      : `${plural(held, unit)} in the sample`;
    byId("found").textContent = this.partial ? part : plural(held, unit);
    byId("sample").hidden = !this.partial;
    byId("save").disabled = !held;
  }

  chips() {
    const chip = (words, className, rest) => {
      const onclick = () => {
        this.filter(rest);
        focusOn(byId("found"), { preventScroll: true });
      };
      return element("button", { type: "button", className, onclick }, words);
    };
    // What the list is about is the view itself, and stays when the filters are cleared.
    const { about, ...narrowing } = this.filters;
    const subject = about ? element("span", {}, `About “${this.form.elements.about.selectedOptions[0].text}”`) : "";
    const chips = Object.keys(narrowing).map((name) => {
      const { [name]: value, ...rest } = this.filters;
      const control = this.form.elements[name];
      const words = `${control.labels[0].firstChild.textContent}: ${control.selectedOptions?.[0].text ?? value}`;
      return Object.assign(chip(words, "chip", rest), { ariaLabel: `Remove ${words}` });
    });
    byId("chips").replaceChildren(
      subject,
      ...chips,
      chips.length ? chip("Clear filters", "link", about ? { about } : {}) : "",
    );
  }

  // Returns the first review that it adds.
  extend(length) {
    const shown = byId("items").children;
    const added = this.picked
      .slice(shown.length, shown.length + length)
      .map((one) => item(one, this.patterns, this.reviews));
    byId("items").append(...added);
    byId("more").hidden = shown.length >= this.picked.length;
    byId("items").dataset.rest = byId("more").hidden ? "" : `The first ${shown.length} are shown.`;
    return added[0];
  }

  choice(name, value) {
    return [...(this.form.elements[name]?.options ?? [])].find((option) => option.value === `${value}`)?.text;
  }

  facts({ source, row, day, rating, group, language }) {
    const { severalSources, thumbs } = this.reviews;
    const place = severalSources ? `${source}, row ${row}` : `Row ${row}`;
    const rated = rating !== null && (thumbs ? this.choice("rating", rating) : `rated ${rating}`);
    const facts = new Set([place, day, rated, this.choice("group", group), this.choice("language", language)]);
    return [...facts].filter(Boolean).join(" · ");
  }
}
