//! Choosing a vocabulary: stop words, length and frequency limits, and their defaults.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;

use rayon::prelude::*;

use super::filter_options::{
    DocumentLimit, FilterDefaults, GIVEN_STOP_WORDS, Removed, StopWords, VocabularyOptions,
};
use super::interner::Interner;
use super::languages::{SharedWords, choose_languages, stop_filter};
use super::vocabulary::Description;
use super::{Corpus, Origin, Vocabulary};
use crate::text::{
    ArabicLetters, Language, Reduction, is_bare_number, is_code, is_dense_script, parts,
    without_any_clitic,
};
use crate::{Error, Result};

#[derive(Clone, Copy, Default)]
struct Candidate<'a> {
    word: &'a str,
    count: u64,
    documents: u64,
}

impl Vocabulary {
    pub fn build(corpus: &Corpus, options: &VocabularyOptions) -> Result<Self> {
        let resolved = &options.resolved();
        let mut vocabulary = Self::build_with_phrases(corpus, resolved)?;
        vocabulary.description.origin = Origin::new(corpus, options);
        Ok(vocabulary)
    }

    /// `settled` takes the place of the stemming, lemmas and accents that `options` asks for.
    pub(super) fn build_with(
        corpus: &Corpus,
        options: &VocabularyOptions,
        settled: Option<Reduction>,
    ) -> Result<Self> {
        let (mut vocabulary, stopped) = Self::sift(corpus, options, settled)?;
        vocabulary.description.stopped.extend(stopped.iter());
        Ok(vocabulary)
    }

    /// The vocabulary, and apart from it the dropped words that it has to remember.
    pub(super) fn sift(
        corpus: &Corpus,
        options: &VocabularyOptions,
        settled: Option<Reduction>,
    ) -> Result<(Self, Vec<String>)> {
        let tokens = corpus.tokens()?;
        if tokens.is_empty() {
            let problem = "the documents hold no words\n  Punctuation and addresses are \
                dropped. Check --text-column, or keep everything with --pretokenized.";
            return Err(Error::input(corpus.name(), problem));
        }
        let report = choose_languages(corpus, tokens, options);
        let language = report.languages().next();
        let is_text = corpus.has_word_order() && corpus.tokenizer().normalizes();
        let arabic = ArabicLetters::of(corpus.words().iter());
        let asked = Reduction {
            arabic: arabic.filter(|_| is_text || options.strip_accents),
            strip_accents: options.strip_accents,
            lemmatize: options.lemmatize,
            stem: language.filter(|_| options.stem),
        };
        let mut description = Description {
            tokenizer: corpus.tokenizer(),
            clitics: language.filter(|_| !options.keep_all && corpus.tokenizer().normalizes()),
            verbatim: !corpus.has_word_order(),
            reduction: settled
                .map_or_else(|| asked.check(language.unwrap_or(Language::ENGLISH)), Ok)?,
            stopped: Default::default(),
            stopped_phrases: Default::default(),
            phrases: Vec::new(),
            counts_parts: false,
            origin: Origin::new(corpus, options),
            report,
        };
        description.counts_parts =
            description.keeps_codes() && options.defaults == FilterDefaults::Search;
        let (mut spellings, mut roots) = (Interner::default(), Interner::default());
        let mut spelling_ids = Forms::default();
        for word in corpus.words().iter() {
            let word = description.without_clitic(word);
            let parts = description.counts_parts.then(|| parts(word));
            let forms = [word].into_iter().chain(parts.into_iter().flatten());
            spelling_ids.push(forms.map(|form| spellings.intern(description.without_clitic(form))));
        }
        let mut sieve = Sieve {
            corpus,
            options,
            protected: &corpus.reading.protected_terms,
            documents: corpus.filled_documents(),
            candidates: count_forms(corpus, &spellings, &spelling_ids)?,
            removed: Vec::new(),
        };
        // --keep-all keeps stop words, though a stemmer may need the language.
        let has_lists = options.stop_words == StopWords::OfLanguage
            && (!options.keep_all || options.language.is_some());
        let mut stopped = HashSet::new();
        if has_lists {
            let shared = SharedWords::find(corpus, tokens, &description);
            for language in description.report.languages() {
                stopped.extend(sieve.remove_stop_words(language, &shared.kept, &description)?);
            }
            description.report.shared_stop_words = shared.dropped;
        }
        stopped.extend(sieve.remove_given_words(&description)?);
        if description.keeps_codes()
            && options.defaults == FilterDefaults::Topics
            && !options.keep_all
        {
            let advice = "Keep them with --keep-all, or check --text-column.";
            sieve.retain(BARE_NUMBERS.to_owned(), advice, |c| !is_bare_number(c.word))?;
        }
        if !description.reduction.is_none() {
            let (standing, words) = (sieve.words(), spellings.words());
            let root = |word| {
                standing
                    .contains(&words[word])
                    .then(|| description.root(&words[word]))
            };
            let found: Vec<_> = (0..words.len()).into_par_iter().map(root).collect();
            let root_ids: Vec<Option<u32>> = found
                .iter()
                .map(|root| Some(roots.intern(root.as_ref()?)))
                .collect();
            let mut ids = Forms::default();
            for word in 0..corpus.words().len() as u32 {
                ids.push(spelling_ids.of(word).filter_map(|id| root_ids[id]));
            }
            sieve.candidates = count_forms(corpus, &roots, &ids)?;
            // People list the stems that they see in their topics.
            sieve.remove_given_words(&description)?;
        }
        let mut unwanted = sieve.remove_short_words(description.keeps_codes())?;
        sieve.remove_rare_words()?;
        unwanted.extend(sieve.remove_widespread_words()?);
        sieve.keep_most_frequent()?;

        if let FilterDefaults::WordVectors { .. } = options.defaults {
            stopped.extend(unwanted.into_iter().map(str::to_owned));
        } else if description.reduction.is_none() {
            stopped.clear();
        } else {
            let standing = sieve.words();
            stopped.retain(|word| standing.contains(&*description.root(word)));
        }
        let stopped = stopped
            .iter()
            .map(|word| description.spelling(word))
            .collect();
        description.report.removed = sieve.removed;
        let kept = || sieve.candidates.iter();
        let vocabulary = Self {
            words: kept().map(|c| c.word).collect(),
            counts: kept().map(|c| c.count).collect(),
            document_counts: kept().map(|c| c.documents).collect(),
            description,
        };
        Ok((vocabulary, stopped))
    }
}

/// For each of a corpus's words, the forms that it counts as: its own, and those of its parts.
#[derive(Default)]
struct Forms {
    ids: Vec<u32>,
    spans: Vec<Range<u32>>,
}

impl Forms {
    fn push(&mut self, ids: impl Iterator<Item = u32>) {
        let start = self.ids.len() as u32;
        self.ids.extend(ids);
        self.spans.push(start..self.ids.len() as u32);
    }

    fn of(&self, word: u32) -> impl Iterator<Item = usize> {
        let Range { start, end } = self.spans[word as usize];
        let ids = self.ids[start as usize..end as usize].iter();
        ids.map(|&id| id as usize)
    }
}

/// The spellings by which a user's stop list can name a token, so that a removed name does not stay
/// as `#smith`, `@john_smith` or `smith's`.
pub(super) fn names_in(token: &str) -> impl Iterator<Item = &str> {
    // A list that has `at` or `i` says nothing about `at_home` or `i-95`.
    const MIN_NAME_LETTERS: usize = 3;
    let bare = without_any_clitic(token);
    let is_name =
        |part: &&str| part.chars().filter(|c| c.is_alphabetic()).count() >= MIN_NAME_LETTERS;
    let untagged = bare.trim_start_matches(['#', '@']);
    let parts = parts(bare).into_iter().filter(is_name);
    [token, untagged].into_iter().chain(parts)
}

pub(super) fn is_long_enough(word: &str, min_length: usize) -> bool {
    word.chars().count() >= min_length || word.chars().any(is_dense_script)
}

/// The most frequent first.
fn count_forms<'a>(
    corpus: &Corpus,
    forms: &'a Interner,
    form_ids: &Forms,
) -> Result<Vec<Candidate<'a>>> {
    let form_of = |word: u32| form_ids.of(word);
    let words = forms
        .words()
        .iter()
        .zip(corpus.frequencies(forms.words().len(), form_of)?);
    let candidates = words.map(|(word, frequency)| Candidate {
        word,
        count: frequency.tokens,
        documents: frequency.documents,
    });
    let mut candidates = Vec::from_iter(candidates);
    candidates.par_sort_unstable_by_key(|c| (Reverse(c.count), c.word));
    Ok(candidates)
}

/// The words still standing, most frequent first.
struct Sieve<'a> {
    corpus: &'a Corpus,
    options: &'a VocabularyOptions,
    /// In byte order. Only the user's own stop list drops one.
    protected: &'a [String],
    /// Those that are not empty.
    documents: u64,
    candidates: Vec<Candidate<'a>>,
    removed: Vec<Removed>,
}

pub(super) const BARE_NUMBERS: &str = "bare numbers";
const STOP_WORD_ADVICE: &str = "Use --stop-words none, or a shorter list.";

impl<'a> Sieve<'a> {
    fn words(&self) -> HashSet<&'a str> {
        self.candidates.iter().map(|c| c.word).collect()
    }

    /// Returns every listed word, whether or not the corpus has it, and the corpus's spellings of them.
    fn remove_stop_words(
        &mut self,
        language: Language,
        kept: &HashSet<String>,
        description: &Description,
    ) -> Result<HashSet<String>> {
        let mut list = &description.stop_list([language]) - kept;
        // Text that came ready tokenised may still have its capitals.
        let keep = |c: &Candidate| {
            let word = description.reduction.plain(c.word);
            !list.contains(&*word) && !list.contains(&word.to_lowercase())
        };
        let gone = self.retain(stop_filter(language), STOP_WORD_ADVICE, keep)?;
        self.list(&gone);
        list.extend(gone.into_iter().map(str::to_owned));
        list.retain(|word| !description.is_protected(word));
        Ok(list)
    }

    fn remove_given_words(&mut self, description: &Description) -> Result<HashSet<String>> {
        let words = self.options.stop_entries(self.corpus);
        let mut list: HashSet<String> = words.map(|word| description.spelling(&word)).collect();
        let gone = self.retain(GIVEN_STOP_WORDS.to_owned(), STOP_WORD_ADVICE, |c| {
            let word = description.reduction.plain(c.word);
            list.is_empty() || !names_in(&word).any(|name| list.contains(name))
        })?;
        list.extend(gone.into_iter().map(str::to_owned));
        Ok(list)
    }

    fn remove_short_words(&mut self, keeps_codes: bool) -> Result<Vec<&'a str>> {
        let by_default = self.options.min_length.is_none();
        let least = self.options.min_length.or(self.by_default(2)).unwrap_or(0);
        self.retain(format!("--min-length {least}"), "Lower it.", |c| {
            // A digit or an emoji means something by itself, as a single letter seldom does.
            let is_sign = || by_default && keeps_codes && is_code(c.word);
            is_long_enough(c.word, least) || is_sign()
        })
    }

    fn remove_rare_words(&mut self) -> Result<()> {
        if let Some(least) = self.options.min_count {
            let most = self.candidates[0].count;
            let advice = format!("Lower it (the most frequent word occurs {most} times).");
            self.retain(format!("--min-count {least}"), &advice, |c| {
                c.count >= least
            })?;
        }
        let least = match self.options.min_df {
            Some(limit) => limit.of(self.documents, f64::ceil),
            None if self.options.min_count.is_some() => return Ok(()),
            None => {
                let usual = match self.documents {
                    ..20 => 1,
                    20..1000 => 2,
                    1000..5000 => 3,
                    5000.. => 5,
                };
                let gentle =
                    (1..=usual).rfind(|&least| self.share_kept(|c| c.documents >= least) >= 0.25);
                self.by_default(gentle).flatten().unwrap_or(1)
            }
        };
        let most = self.candidates.iter().map(|c| c.documents).max();
        let advice = format!(
            "Lower it (the most widespread word is in {} of {} documents).",
            most.unwrap_or(0),
            self.documents
        );
        self.retain(format!("--min-df {least}"), &advice, |c| {
            c.documents >= least
        })?;
        Ok(())
    }

    fn remove_widespread_words(&mut self) -> Result<Vec<&'a str>> {
        let half = self.documents / 2;
        let (shown, most) = match self.options.max_df {
            Some(limit @ DocumentLimit::Share(share)) => {
                (format!("{share:?}"), limit.of(self.documents, f64::floor))
            }
            Some(DocumentLimit::Count(count)) => (count.to_string(), count),
            None if !self.options.keep_all
                && self.documents >= 20
                && self.share_kept(|c| c.documents <= half) >= 2.0 / 3.0 =>
            {
                ("0.5".to_owned(), half)
            }
            None => return Ok(Vec::new()),
        };
        let least = self.candidates.iter().map(|c| c.documents).min();
        let advice = format!(
            "Raise it (the rarest word left is in {} of {} documents).",
            least.unwrap_or(0),
            self.documents
        );
        let gone = self.retain(format!("--max-df {shown}"), &advice, |c| {
            c.documents <= most
        })?;
        self.list(&gone);
        Ok(gone)
    }

    fn keep_most_frequent(&mut self) -> Result<()> {
        let Some(most) = self.options.max_words.or(self.by_default(100_000)) else {
            return Ok(());
        };
        let mut rank = 0;
        self.retain(format!("--max-words {most}"), "Raise it.", |_| {
            rank += 1;
            rank <= most
        })?;
        Ok(())
    }

    /// Names the words that the last filter took out in its report.
    fn list(&mut self, gone: &[&str]) {
        if let Some(removed) = self.removed.last_mut() {
            removed
                .listed
                .extend(gone.iter().copied().map(str::to_owned));
        }
    }

    fn by_default<T>(&self, value: T) -> Option<T> {
        (!self.options.keep_all).then_some(value)
    }

    /// The part of the tokens that a limit would keep. A default limit is for trimming, and gives
    /// way where it would gut the corpus, as with a few whole books or a tiny vocabulary.
    fn share_kept(&self, keep: impl Fn(&Candidate) -> bool) -> f64 {
        let all: u64 = self.candidates.iter().map(|c| c.count).sum();
        let kept = self.candidates.iter().filter(|c| keep(c));
        kept.map(|c| c.count).sum::<u64>() as f64 / all as f64
    }

    /// Returns the words that it took out.
    fn retain(
        &mut self,
        filter: String,
        advice: &str,
        mut keep: impl FnMut(&Candidate) -> bool,
    ) -> Result<Vec<&'a str>> {
        let (mut gone, mut tokens) = (Vec::new(), 0);
        let protected = if filter == GIVEN_STOP_WORDS {
            &[]
        } else {
            self.protected
        };
        let is_protected = |word| {
            protected
                .binary_search_by(|term| term.as_str().cmp(word))
                .is_ok()
        };
        for candidate in self
            .candidates
            .extract_if(.., |c| !keep(c) && !is_protected(c.word))
        {
            gone.push(candidate.word);
            tokens += candidate.count;
        }
        let words = gone.len() as u64;
        if self.candidates.is_empty() {
            let problem = format!(
                "no words are left after filtering\n  The last {words} fell to {filter}. {advice}"
            );
            return Err(Error::input(self.corpus.name(), problem));
        }
        if let Some(earlier) = self
            .removed
            .last_mut()
            .filter(|earlier| earlier.filter == filter)
        {
            (earlier.words, earlier.tokens) = (earlier.words + words, earlier.tokens + tokens);
        } else if words > 0 {
            self.removed.push(Removed {
                filter,
                words,
                tokens,
                listed: Vec::new(),
            });
        }
        Ok(gone)
    }
}
