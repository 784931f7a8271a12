// The reviews that the page holds, and which of them a set of filters picks. Python found every hit.
const byId = (id) => document.getElementById(id);

async function unpack(id) {
  const characters = atob(byId(id).textContent);
  const bytes = new Uint8Array(characters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = characters.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

// A writer is a review or a respondent: a list of texts, such as a title and a body, or answers.
async function readReviews() {
  const { writers, origins, total, unit, thumbs } = await unpack("packed-reviews");
  const named = ([order, question, row, day, period, group, rating, language, origin, body, hits]) => {
    const [source, heading] = origins[origin];
    return { order, question, row, day, period, group, rating, language, source, heading, body, hits };
  };
  return {
    writers: writers.map((texts) => texts.map(named)).sort(([one], [other]) => one.order - other.order),
    sampled: writers.length < total,
    severalSources: origins.some(([source]) => source !== origins[0][0]),
    severalHeadings: origins.some(([, heading]) => heading !== origins[0][1]),
    unit,
    thumbs,
  };
}

// Hits are packed as five numbers each.
function hitsOf(text, subject) {
  const found = [];
  for (let at = 0; at < text.hits.length; at += 5) {
    if (text.hits[at] !== subject) continue;
    const [flags, quality, start, stop] = text.hits.slice(at + 1, at + 5);
    found.push({ text, flags, quality, start, stop });
  }
  return found;
}

function textTests({ question, group, period, rating, language, since }) {
  return [
    question && ((text) => text.question === Number(question)),
    group && ((text) => text.group === Number(group)),
    period && ((text) => text.period === Number(period)),
    rating && ((text) => text.rating !== null && Math.floor(text.rating) === Number(rating)),
    language && ((text) => text.language === language),
    since && ((text) => text.period !== null && text.day >= since),
  ].filter(Boolean);
}

// Each writer that passes, with the texts that pass and the hits that are the evidence, the clearest first.
function pick(writers, filters, feeling, patterns) {
  const tests = textTests(filters);
  const passes = (text) => tests.every((test) => test(text));
  const picked = [];
  for (const all of writers) {
    const texts = tests.length ? all.filter(passes) : all;
    if (!texts.length) continue;
    let hits = [];
    if (filters.about) {
      hits = texts.flatMap((text) => hitsOf(text, Number(filters.about)));
      const flags = hits.reduce((said, hit) => said | hit.flags, 0);
      if (!hits.length || (flags & feeling.mask) !== feeling.flags) continue;
      if (feeling.flags) hits = hits.filter((hit) => hit.flags & feeling.flags);
      hits.sort((one, other) => other.quality - one.quality);
    }
    if (patterns.every((pattern) => texts.some((text) => text.body.search(pattern) >= 0))) {
      picked.push({ all, texts, hits });
    }
  }
  return filters.about ? picked.sort((one, other) => other.hits[0].quality - one.hits[0].quality) : picked;
}
