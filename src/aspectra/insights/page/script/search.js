// A search is words and "phrases", all of which must occur, in any case and with any kind of apostrophe.
const APOSTROPHE = "['’‘`´ʼ′]";
const MOST_MARKS = 500; // of one word in one text

function searchPatterns(search = "") {
  return [...search.matchAll(/["“”„]([^"“”„]*)["“”„]?|[^\s"“”„]+/g)]
    .map(([word, phrase]) => (phrase ?? word).trim())
    .filter(Boolean)
    .map((term) => {
      const source = term
        .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
        .replace(new RegExp(APOSTROPHE, "g"), APOSTROPHE)
        .replace(/\s+/g, "\\s+");
      // "app" should not find "happy". Only Latin letters are held to that: not every script has spaces.
      return new RegExp(/^\w/.test(term) ? `\\b${source}` : source, "gi");
    });
}

function searchHits(text, patterns) {
  return patterns.flatMap((pattern) =>
    [...text.body.matchAll(pattern)]
      .slice(0, MOST_MARKS)
      .map(({ index, 0: words }) => ({ text, start: index, stop: index + words.length })),
  );
}
