//! The filters of a vocabulary: stop words, length and frequency limits, and their defaults.

use std::collections::HashSet;

use super::Corpus;
use super::filter_options::{DocumentLimit, GIVEN_STOP_WORDS, Removed, VocabularyOptions};
use super::languages::stop_filter;
use super::vocabulary::Description;
use crate::message::field_is;
use crate::text::{Language, is_code, is_dense_script, parts, without_any_clitic};
use crate::{Error, Message, Result};

#[derive(Clone, Copy, Default)]
pub(super) struct Candidate<'a> {
    pub word: &'a str,
    pub count: u64,
    pub documents: u64,
}

/// The words still standing, most frequent first.
pub(super) struct Sieve<'a> {
    pub corpus: &'a Corpus,
    pub options: &'a VocabularyOptions,
    /// In byte order. Only the user's own stop list drops one.
    pub protected: &'a [String],
    /// Those that are not empty.
    pub documents: u64,
    pub candidates: Vec<Candidate<'a>>,
    pub removed: Vec<Removed>,
}

pub(super) const BARE_NUMBERS: &str = "bare numbers";

fn stop_word_advice() -> String {
    format!("Use {}, or a shorter list.", field_is("stop_words", "none"))
}

impl<'a> Sieve<'a> {
    pub fn words(&self) -> HashSet<&'a str> {
        self.candidates.iter().map(|c| c.word).collect()
    }

    /// Returns every listed word, whether or not the corpus has it, and the corpus's spellings of them.
    pub fn remove_stop_words(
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
        let gone = self.retain(stop_filter(language), &stop_word_advice(), keep)?;
        self.list(&gone);
        list.extend(gone.into_iter().map(str::to_owned));
        list.retain(|word| !description.is_protected(word));
        Ok(list)
    }

    pub fn remove_given_words(&mut self, description: &Description) -> Result<HashSet<String>> {
        let words = self.options.stop_entries(self.corpus);
        let mut list: HashSet<String> = words.map(|word| description.spelling(&word)).collect();
        let gone = self.retain(GIVEN_STOP_WORDS.to_owned(), &stop_word_advice(), |c| {
            let word = description.reduction.plain(c.word);
            list.is_empty() || !names_in(&word).any(|name| list.contains(name))
        })?;
        list.extend(gone.into_iter().map(str::to_owned));
        Ok(list)
    }

    pub fn remove_short_words(&mut self, keeps_codes: bool) -> Result<Vec<&'a str>> {
        let by_default = self.options.min_length.is_none();
        let least = self.options.min_length.or(self.by_default(2)).unwrap_or(0);
        self.retain(field_is("min_length", least), "Lower it.", |c| {
            // A digit or an emoji means something by itself, as a single letter seldom does.
            let is_sign = || by_default && keeps_codes && is_code(c.word);
            is_long_enough(c.word, least) || is_sign()
        })
    }

    pub fn remove_rare_words(&mut self) -> Result<()> {
        if let Some(least) = self.options.min_count {
            let most = self.candidates[0].count;
            let advice = format!("Lower it (the most frequent word occurs {most} times).");
            self.retain(field_is("min_count", least), &advice, |c| c.count >= least)?;
        }
        let least = match self.options.min_df {
            Some(limit) => limit.of(self.documents, f64::ceil),
            None if self.options.min_count.is_some() => return Ok(()),
            None => {
                let default_min_df = match self.documents {
                    ..20 => 1,
                    20..1000 => 2,
                    1000..5000 => 3,
                    5000.. => 5,
                };
                let gentle = (1..=default_min_df)
                    .rfind(|&least| self.share_kept(|c| c.documents >= least) >= 0.25);
                self.by_default(gentle).flatten().unwrap_or(1)
            }
        };
        let most = self.candidates.iter().map(|c| c.documents).max();
        let advice = format!(
            "Lower it (the most widespread word is in {} of {} documents).",
            most.unwrap_or(0),
            self.documents
        );
        self.retain(field_is("min_df", least), &advice, |c| c.documents >= least)?;
        Ok(())
    }

    pub fn remove_widespread_words(&mut self) -> Result<Vec<&'a str>> {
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
        let gone = self.retain(field_is("max_df", shown), &advice, |c| c.documents <= most)?;
        self.list(&gone);
        Ok(gone)
    }

    pub fn keep_most_frequent(&mut self) -> Result<()> {
        let Some(most) = self.options.max_words.or(self.by_default(100_000)) else {
            return Ok(());
        };
        let mut rank = 0;
        self.retain(field_is("max_words", most), "Raise it.", |_| {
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
    pub fn retain(
        &mut self,
        filter: String,
        advice: &str,
        mut keep: impl FnMut(&Candidate) -> bool,
    ) -> Result<Vec<&'a str>> {
        let mut gone = Vec::new();
        let mut tokens = 0;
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
        let filter = Message::from(filter).as_stored();
        if let Some(earlier) = self
            .removed
            .last_mut()
            .filter(|earlier| earlier.filter == filter)
        {
            earlier.words += words;
            earlier.tokens += tokens;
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
