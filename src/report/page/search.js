// Finding a typed word among a page's words, and saying why it is not there.

// As a vocabulary folds apostrophes, Turkish i and Arabic script. `bread` also finds `#bread`.
const VARIANTS = [
  [/^[#@]|[\u0307\u0640\u064b-\u065f\u0670\ufe0f]/g, ""],
  [/’/g, "'"],
  [/ı/g, "i"],
  [/[\u0622\u0623\u0625\u0671]/g, "\u0627"],
  [/\u06a9/g, "\u0643"],
  [/[\u0649\u06cc]/g, "\u064a"],
];
const lower = (text) => text.normalize("NFKC").trim().toLowerCase();
const fold = (text) => VARIANTS.reduce((word, [variant, plain]) => word.replace(variant, plain), lower(text));

// Finds what is typed among `words`: itself, or else the commonest that starts so, or else its stem.
function finder(words) {
  const folded = words.map(fold);
  return (typed) => {
    const query = fold(typed);
    const tries = [
      () => words.indexOf(typed.trim()),
      () => words.indexOf(lower(typed)),
      () => folded.indexOf(query),
      () => folded.findIndex((word) => word.startsWith(query)),
      ...[1, 2, 3, 4].map((cut) => () => (query.length - cut >= 4 ? folded.indexOf(query.slice(0, -cut)) : -1)),
    ];
    for (const attempt of query ? tries : []) {
      const found = attempt();
      if (found >= 0) return found;
    }
    return null;
  };
}

// Twin: `is_bare_number` in text/codes.rs.
function isBareNumber(word) {
  const [, number, ending] = word.match(/^(\p{Nd}\P{L}*)(.*)$/u) ?? [];
  if (!number) return /^\p{Sc}\p{Nd}/u.test(word);
  if (!ending) return number.split("/").length !== 2 || number.length > "12/31".length;
  return /[.,:/]/.test(number) || /^(st|nd|rd|th|am|pm)$/.test(ending);
}

// Why the model's filters are sure to have dropped a word, if they are.
function droppedAs(typed) {
  const { lists, dropsNumbers, minLength } = data.own.absences;
  const word = fold(typed);
  const list = lists.find(({ words }) => words.some((listed) => fold(listed) === word));
  if (list) return list.reason;
  if (dropsNumbers && isBareNumber(word)) return "a number";
  // Digits, emoji, and Chinese and Korean characters may be exempt.
  const isShort = /^\p{L}+$/u.test(word) && !/\p{sc=Han}|\p{sc=Hangul}/u.test(word) && [...word].length < minLength;
  return isShort ? "too short" : null;
}

// What to say of a typed word that is not one of the page's `words`. `found` is the one shown in its place, if any.
function absence(typed, found, words) {
  if (!typed.trim() || (found != null && fold(found) === fold(typed))) return null;
  const say = (...rest) => soft("“", own(typed), "” ", rest);
  const reason = droppedAs(typed);
  if (reason) return say(`is not among the model's words. It is ${reason}.`);
  if (found != null) return null;
  const phrase = words.find((word) => word.includes(" ") && fold(word).split(" ").includes(fold(typed)));
  if (phrase) return say("is here only within a phrase, such as “", own(phrase), "”.");
  const isWhole = words.length >= data.own.vocabulary;
  const among = isWhole ? "the model's words" : `the ${whole(words.length)} words that this page holds, of the model's ${whole(data.own.vocabulary)}`;
  const possible = [...(isWhole ? [] : ["less common than those"]), ...data.own.absences.possible];
  return say(`is not among ${among}. It is ${possible.join(", or ")}.`);
}
