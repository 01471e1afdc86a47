//! Learning phrases: neighbours that are together far more often than chance would have them,
//! by normalised pointwise mutual information (Bouma, 2009).

use std::collections::{BTreeSet, HashSet};

use foldhash::HashMap;

use super::interner::Interner;
use super::languages::choose_languages;
use super::sieve::names_in;
use super::vocabulary::Description;
use super::{Corpus, StopWords, Vocabulary, VocabularyOptions};
use crate::message::{field, switch};
use crate::store::Charge;
use crate::text::{Language, Tokenizer, is_bare_number};
use crate::{Error, Result};

/// The second joins the phrases of the first, for up to four words and their links.
const ROUNDS: usize = 2;
/// NPMI is highest for words that occur just once, side by side.
const MIN_TOKENS: u64 = 5;
/// For each pair that a table has room for, with the table of half the size that it grew from.
const BYTES_PER_PAIR: usize = 44;

impl VocabularyOptions {
    /// The value of [`phrases`](Self::phrases) that applies when phrases are asked for with no
    /// threshold.
    pub const DEFAULT_PHRASE_THRESHOLD: f64 = 0.5;

    /// The user's stop words as tokens. An entry of several is a phrase, with spaces between them.
    pub(super) fn stop_entries(&self, corpus: &Corpus) -> impl Iterator<Item = String> + use<'_> {
        let tokenizer = corpus.tokenizer;
        let tailoring = corpus.reading.tailoring();
        let entries = self.given_stop_words();
        entries.map(move |entry| tokenizer.list_entry(entry, &tailoring).join(" "))
    }
}

impl Vocabulary {
    /// With the phrases that `options` has learned, and without those that its stop lists name. Both kinds
    /// are joined first, so that the words of a stopped phrase stay wherever else they occur.
    pub(super) fn build_with_phrases(corpus: &Corpus, options: &VocabularyOptions) -> Result<Self> {
        if let Some(threshold) = options.phrases {
            if !(threshold > 0.0 && threshold < 1.0) {
                return Err(Error::setting(format!(
                    "{} must lie between 0 and 1, not {threshold}",
                    field("phrase_threshold")
                )));
            }
            corpus.require_word_order("phrases")?;
        }
        let plain = Self::build_with(corpus, options, None)?;
        let entries = options.stop_entries(corpus);
        let stopped = BTreeSet::from_iter(entries.filter(|entry| entry.contains(' ')));
        if !corpus.has_word_order() || (options.phrases.is_none() && stopped.is_empty()) {
            return Ok(plain);
        }
        let language = plain.report().language;
        // Several languages are detected anew, since lists that are given spare no shared word.
        let is_settled = !options.keep_all && plain.report().other_languages.is_empty();
        let options = &VocabularyOptions {
            language: language
                .map(|found| found.0)
                .filter(|_| is_settled)
                .or(options.language),
            ..options.clone()
        };
        let mut phrases = Vec::from_iter(stopped.iter().cloned());
        if let Some(threshold) = options.phrases {
            let stop_words = stop_words(corpus, options)?;
            let links = links(corpus, options)?;
            for round in 0..ROUNDS {
                let joined = corpus.with_phrases(&phrases, &plain.description)?;
                let mut found =
                    collocations(&joined, &plain.description, &stop_words, &links, threshold)?;
                found.retain(|phrase| phrase.matches(' ').count() > round);
                phrases.extend(found);
                phrases.sort_unstable();
                phrases.dedup();
            }
        }
        // A phrase that a filter drops would take its words with it.
        loop {
            let mut vocabulary = Self::build_with(
                &corpus.with_phrases(&phrases, &plain.description)?,
                options,
                None,
            )?;
            let known = vocabulary.index();
            let learned = phrases.len();
            phrases.retain(|phrase| {
                stopped.contains(phrase)
                    || vocabulary
                        .form(phrase)
                        .is_some_and(|form| known.contains_key(&*form))
            });
            if phrases.len() == learned {
                phrases.retain(|phrase| !stopped.contains(phrase));
                vocabulary.description.phrases = phrases;
                vocabulary
                    .description
                    .stopped_phrases
                    .extend(stopped.into_iter());
                vocabulary.description.report.language = language;
                return Ok(vocabulary);
            }
        }
    }
}

/// The stop words that may stand inside a phrase, as in `bank of england`. A corpus that does not
/// know its punctuation has none, and none is among the user's extra stop words.
fn links(corpus: &Corpus, options: &VocabularyOptions) -> Result<Vec<&'static str>> {
    if corpus.tokenizer != Tokenizer::Unicode {
        return Ok(Vec::new());
    }
    let links: &[&str] = match phrase_languages(corpus, options)?
        .first()
        .map(|main| main.code())
    {
        Some("en") => &["of", "of the"],
        Some("fr") => &["de", "de la", "des", "du"],
        Some("es") => &["de", "de la", "del"],
        Some("it") => &["del", "della", "di"],
        Some("pt") => &["da", "de", "do"],
        Some("nl") => &["van", "van de"],
        _ => &[],
    };
    let is_removed = |link: &&str| options.extra_stop_words.iter().any(|word| word == link);
    Ok(Vec::from_iter(
        links.iter().copied().filter(|link| !is_removed(link)),
    ))
}

fn phrase_languages(corpus: &Corpus, options: &VocabularyOptions) -> Result<Vec<Language>> {
    let filtering = VocabularyOptions {
        keep_all: false,
        ..options.clone()
    };
    let report = choose_languages(corpus, corpus.tokens()?, &filtering);
    Ok(report.languages().collect())
}

/// No phrase starts or ends with one. `of the` is none even for a model that keeps its stop words.
fn stop_words(corpus: &Corpus, options: &VocabularyOptions) -> Result<HashSet<String>> {
    let has_own = matches!(&options.stop_words, StopWords::List(own) if !own.is_empty());
    let languages = phrase_languages(corpus, options)?
        .into_iter()
        .filter(|_| !has_own);
    let given = options.stop_entries(corpus);
    Ok(given
        .chain(languages.flat_map(Language::stop_words))
        .collect())
}

fn collocations(
    corpus: &Corpus,
    description: &Description,
    stop_words: &HashSet<String>,
    links: &[&str],
    threshold: f64,
) -> Result<Vec<String>> {
    let mut forms = Interner::default();
    let form_of = Vec::from_iter(
        corpus
            .words
            .iter()
            .map(|word| forms.intern(description.without_clitic(word))),
    );
    // Each link's words, after the empty link of plain neighbours.
    let links = Vec::from_iter([""].iter().chain(links).filter_map(|&link| {
        let words = link.split_whitespace().map(|word| forms.get(word));
        Some((link, words.collect::<Option<Vec<u32>>>()?))
    }));
    let forms = forms.into_words();
    let counts = corpus.frequencies(forms.len(), |word| Some(form_of[word as usize] as usize))?;
    let may_join = Vec::from_iter(forms.iter().zip(&counts).map(|(form, count)| {
        count.tokens >= MIN_TOKENS
            && form.contains(char::is_alphanumeric)
            && !(description.keeps_codes() && is_bare_number(form))
            && !names_in(form).any(|name| stop_words.contains(name))
            && !stop_words.contains(&form.to_lowercase())
    }));
    let tokens = corpus.tokens()?;
    let form = |word: &u32| form_of[*word as usize];
    let mut pairs = HashMap::<([u32; 2], u8), u64>::default();
    let mut memory = Charge::growing();
    let advice = format!("Give fewer documents, or do without {}.", switch("phrases"));
    for clause in corpus.spans().flat_map(|span| corpus.breaks.clauses(span)) {
        memory.grow_to(
            pairs.capacity() * BYTES_PER_PAIR,
            "the table of neighbouring words",
            &advice,
        )?;
        for start in clause
            .clone()
            .filter(|&at| may_join[form(&tokens[at]) as usize])
        {
            let rest = &tokens[start + 1..clause.end];
            for (link, (_, words)) in (0..).zip(&links) {
                let Some(last) = rest.get(words.len()) else {
                    continue;
                };
                let pair = [&tokens[start], last].map(form);
                let is_linked = rest
                    .iter()
                    .zip(words)
                    .all(|(word, &link)| form(word) == link);
                if is_linked && pair[0] != pair[1] && may_join[pair[1] as usize] {
                    *pairs.entry((pair, link)).or_default() += 1;
                }
            }
        }
    }
    let log_share = |count: u64| libm::log(count as f64 / tokens.len() as f64);
    let phrase = |((pair, link), together): (([u32; 2], u8), u64)| {
        let [a, b] = pair.map(|form| form as usize);
        let npmi =
            (log_share(counts[a].tokens) + log_share(counts[b].tokens)) / log_share(together) - 1.0;
        // Initials and the letters of a formula.
        let are_letters = [a, b].iter().all(|&form| forms[form].len() == 1);
        (together >= MIN_TOKENS && npmi >= threshold && !are_letters).then(|| {
            match links[usize::from(link)].0 {
                "" => format!("{} {}", &forms[a], &forms[b]),
                link => format!("{} {link} {}", &forms[a], &forms[b]),
            }
        })
    };
    Ok(pairs.into_iter().filter_map(phrase).collect())
}
