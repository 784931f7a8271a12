// One review in a list. Its text only ever reaches the page as text nodes.
const SHORT = 240; // characters; a text this short is shown whole
const REACH = 160; // on each side of the evidence
const OPENINGS = 3; // texts of one review
const [COMPLAINT, PRAISE, REQUEST] = [1, 4, 8];

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const tone = (flags) =>
  flags & COMPLAINT ? "negative" : flags & REQUEST ? "request" : flags & PRAISE ? "positive" : "neutral";

// The sentence around a hit, cut at a space where it is long.
function excerpt({ text: { body }, start, stop }) {
  if (body.length <= SHORT) return [0, body.length];
  const before = body.slice(Math.max(0, start - REACH), start);
  const after = body.slice(stop - 1, stop + REACH);
  const opening = before.match(/^.*(?:[.!?؟]\s|[。！？\n])/s) ?? (start > REACH ? before.match(/^\S*\s/) : null);
  const closing =
    after.match(/^.*?(?:[.!?؟]+(?=\s|$)|[。！？]+|(?=\n))/s) ??
    (stop + REACH < body.length ? after.match(/^.*(?=\s)/s) : null);
  return [
    start - before.length + (opening?.[0].length ?? 0),
    Math.max(stop, stop - 1 + (closing?.[0] ?? after).length),
  ];
}

// Evidence and searched words may overlap, so the text is cut at the ends of both.
function marked(text, [from, to], hits, found) {
  const [evidence, words] = [hits, found].map((spans) => spans.filter((span) => span.text === text));
  const ends = [...evidence, ...words].flatMap(({ start, stop }) => [start, stop]).filter((at) => at > from && at < to);
  const cuts = [...new Set([from, ...ends, to])].sort((one, other) => one - other);
  const pieces = cuts.slice(1).map((stop, index) => {
    const covers = (span) => span.start <= cuts[index] && span.stop >= stop;
    const piece = text.body.slice(cuts[index], stop);
    const hit = evidence.find(covers);
    if (words.some(covers)) return element("mark", { className: "found" }, piece);
    return hit ? element("mark", { className: tone(hit.flags) }, piece) : piece;
  });
  const opens = /(^|[.!?؟]\s|[。！？\n])$/.test(text.body.slice(Math.max(0, from - 2), from));
  const closes = /^[.!?؟。！？]|^.?$|\n/su.test(text.body.slice(to - 1, to + 1));
  return [opens ? "" : "… ", ...pieces, closes ? "" : " …"];
}

// The evidence, then each searched word that it does not already show. Without either, how the texts open.
function excerpts(texts, hits, patterns) {
  const searched = patterns.map((pattern) => texts.flatMap((text) => searchHits(text, [pattern]))[0]);
  const leading = [...hits.slice(0, 1), ...searched];
  const openings = texts
    .slice(0, OPENINGS)
    .map((text) => ({ text, start: 0, stop: Math.min(REACH, text.body.length) }));
  const shown = [];
  for (const hit of leading.length ? leading : openings) {
    const showsIt = ({ text, range }) => text === hit.text && range[0] <= hit.start && hit.stop <= range[1];
    if (!shown.some(showsIt)) shown.push({ text: hit.text, range: excerpt(hit) });
  }
  return shown;
}

function unfolder(onChange) {
  const button = element("button", { type: "button", className: "link" }, "Whole review");
  button.setAttribute("aria-expanded", false);
  button.onclick = () => {
    const open = button.getAttribute("aria-expanded") === "false";
    button.setAttribute("aria-expanded", open);
    onChange(open);
  };
  return button;
}

function item({ all, texts, hits }, patterns, { facts, severalHeadings }) {
  const found = texts.flatMap((text) => searchHits(text, patterns));
  const paragraph = ({ text, range }) => {
    const heading = severalHeadings ? element("small", { dir: "auto" }, text.heading) : "";
    return element("p", { dir: "auto", lang: text.language ?? "" }, heading, ...marked(text, range, hits, found));
  };
  const brief = excerpts(texts, hits, patterns);
  const whole = all.map((text) => ({ text, range: [0, text.body.length] }));
  const quote = element("blockquote", {}, ...brief.map(paragraph));
  const footer = element("p", { className: "aside" }, facts(brief[0].text));
  const isShown = (one) => brief.some(({ text, range }) => text === one && !range[0] && range[1] === one.body.length);
  if (!all.every(isShown)) {
    footer.append(
      " ",
      unfolder((open) => quote.replaceChildren(...(open ? whole : brief).map(paragraph))),
    );
  }
  return element("li", {}, quote, footer);
}
