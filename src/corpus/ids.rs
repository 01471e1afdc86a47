//! Which values name the documents when they are looked up by id.
//!
//! Input with no `id` column is numbered by row. Joining on those numbers is wrong, and looks right,
//! where another column holds the ids.

use foldhash::HashSet;
use rayon::prelude::*;

use super::{Column, Corpus};
use crate::input::{OTHER_ID_NAMES, find_column, is_id_name, is_own_id_name, label_key};
use crate::message::{field, field_is};
use crate::store::Strings;
use crate::{Error, Observer, Result};

/// A column with a different value for every document.
struct Candidate<'a> {
    column: &'a Column,
    is_named_id: bool,
    /// How many of the wanted ids it has.
    matches: usize,
}

/// What shows that a column holds the ids.
#[derive(Clone, Copy, PartialEq)]
enum Basis {
    /// Its name alone. One wanted id shows nothing, since a foreign key may have it too.
    Name,
    Judgements,
}

impl Corpus {
    /// The one document that has this id. If the input had no `id`, one of its columns may hold the ids.
    pub fn find(&self, id: &str) -> Result<usize> {
        let ids = self.ids_by(Basis::Name, &[id], &crate::Silent)?;
        find_among(ids, id, &self.name)
    }

    /// Puts the column that holds the ids, if there is one, in the place of row numbers, and reports the
    /// choice. `wanted` are the ids that will be looked up, and may be none.
    pub(crate) fn settle_ids(&mut self, wanted: &[&str], observer: &dyn Observer) -> Result<()> {
        self.ids = self.ids_by(Basis::Name, wanted, observer)?.clone();
        self.has_own_ids = true;
        Ok(())
    }

    /// The values that the judged ids `wanted` are to be looked up in. Fails if there are two plausible choices.
    pub(crate) fn ids_for(&self, wanted: &[&str], observer: &dyn Observer) -> Result<&Strings> {
        self.ids_by(Basis::Judgements, wanted, observer)
    }

    fn ids_by(&self, basis: Basis, wanted: &[&str], observer: &dyn Observer) -> Result<&Strings> {
        if !self.has_row_numbers() {
            return Ok(&self.ids);
        }
        let column = self.id_column(basis, wanted, observer)?;
        let ids = column.map_or(&self.ids, |column| &column.values);
        self.report_ids(column.map(|column| &*column.name), ids, observer)?;
        Ok(ids)
    }

    fn report_ids(
        &self,
        column: Option<&str>,
        ids: &Strings,
        observer: &dyn Observer,
    ) -> Result<()> {
        let source = match column {
            Some(name) => format!("the column `{name:.60}`"),
            None => "row numbers".to_owned(),
        };
        observer.guess(&format!(
            "{source} as the ids of {}, such as `{:.60}` ({} overrides it)",
            self.name,
            ids.iter().next().unwrap_or_default(),
            field("id_column")
        ))
    }

    /// Rows may have been left out, and a corpus of format 1 does not record where its ids came from.
    fn has_row_numbers(&self) -> bool {
        let numbers = self.ids.iter().map(|id| id.parse::<u64>().ok());
        !self.has_own_ids && numbers.clone().all(|n| n.is_some()) && numbers.is_sorted()
    }

    fn id_column(
        &self,
        basis: Basis,
        wanted: &[&str],
        observer: &dyn Observer,
    ) -> Result<Option<&Column>> {
        let wanted = HashSet::from_iter(wanted.iter().map(|id| label_key(id)));
        let of_rows = self.ids.iter().filter(|&id| wanted.contains(id)).count();
        let mut candidates = self.id_candidates(basis, &wanted);
        // A column of another name needs the evidence of several ids.
        candidates.retain(|c| c.is_named_id || (c.matches > 1 && c.matches >= of_rows));
        candidates.sort_by_key(|c| std::cmp::Reverse((c.matches, c.is_named_id)));
        let Some((best, others)) = candidates.split_first() else {
            return Ok(None);
        };
        let name = &best.column.name;
        let is_rival = |other: &&Candidate| {
            (other.matches, other.is_named_id) == (best.matches, best.is_named_id)
                && other.column.values != best.column.values
        };
        let rival = others.iter().find(is_rival);
        if best.matches == 0 && (of_rows > 0 || rival.is_some()) {
            observer.warn(&format!(
                "{}: documents go by their row numbers, though the column `{name:.60}` looks like ids\n  {} names the column that holds them.",
                self.name,
                field("id_column")
            ))?;
            return Ok(None);
        }
        let is_clear = best.matches > of_rows
            || (best.matches == of_rows && is_own_id_name(name))
            || best.column.values == self.ids;
        let other = match rival {
            Some(rival) => format!("the column `{:.60}`", rival.column.name),
            None if is_clear => return Ok(Some(best.column)),
            None => "the row numbers".to_owned(),
        };
        let problem = format!(
            "its ids may be in the column `{name:.60}`, or be {other}\n  \
             Name the right column, as in {}, or take out the one that is not.",
            field_is("id_column", format_args!("{name:.60}"))
        );
        Err(Error::input(&self.name, problem))
    }

    /// With judgements, a column with an id's name may repeat values, which the look-up then reports.
    fn id_candidates<'a>(&'a self, basis: Basis, wanted: &HashSet<String>) -> Vec<Candidate<'a>> {
        let candidate = |column: &'a Column| {
            let Column { name, values } = column;
            let is_named_id = match basis {
                Basis::Name => is_own_id_name(name),
                Basis::Judgements => is_id_name(name),
            };
            if !is_named_id && (basis == Basis::Name || wanted.len() < 2) {
                return None;
            }
            let max_repeats = match is_named_id && basis == Basis::Judgements {
                true if wanted.len() > 1 && find_column(&OTHER_ID_NAMES, name).is_some() => {
                    values.len()
                }
                true => values.len() / 10,
                false => 0,
            };
            let mut keys = HashSet::default();
            for (seen, value) in (1..).zip(values.iter()) {
                keys.extend(Some(label_key(value)).filter(|key| !key.is_empty()));
                if seen - keys.len() > max_repeats {
                    return None;
                }
            }
            Some(Candidate {
                column,
                is_named_id,
                matches: wanted.intersection(&keys).count(),
            })
        };
        self.columns.iter().filter_map(candidate).collect()
    }

    /// For queries: takes the ids from the starts of their texts, as in `3 violin concert`, or else from
    /// the one column with an id's name. `id_column` is the one that they were read from.
    pub(super) fn with_query_ids(
        mut self,
        id_column: Option<&str>,
        observer: &dyn Observer,
    ) -> Result<Self> {
        if !self.has_row_numbers() {
            id_column
                .iter()
                .try_for_each(|name| self.report_ids(Some(name), &self.ids, observer))?;
            return Ok(self);
        }
        let named = self.id_candidates(Basis::Name, &HashSet::default());
        // Beside the queries' own ids may stand those of their answers or their authors.
        let is_own = |candidate: &&Candidate| {
            let name = candidate.column.name.to_lowercase();
            named.len() == 1 || name.starts_with('q') || name.starts_with("topic")
        };
        if let [own] = Vec::from_iter(named.iter().filter(is_own))[..] {
            self.report_ids(Some(&own.column.name), &own.column.values, observer)?;
            self.ids = own.column.values.clone();
            self.has_own_ids = true;
        } else if named.is_empty()
            && let Some(leading) = self.texts().and_then(LeadingIds::of)
            && (leading.is_marked || leading.are_consecutive())
        {
            return self.with_leading_ids(leading, observer);
        }
        Ok(self)
    }

    /// For queries: takes the numbers that start their texts as ids, if those are the `judged` ones.
    pub(crate) fn with_judged_ids(self, judged: &[&str], observer: &dyn Observer) -> Result<Self> {
        let judged = HashSet::from_iter(judged.iter().map(|id| label_key(id)));
        let matches = |ids: &Strings| ids.iter().filter(|&id| judged.contains(id)).count();
        let in_columns = self.id_candidates(Basis::Judgements, &judged);
        let is_judged = |leading: &LeadingIds| {
            let own = matches(&leading.ids);
            let of_rows = matches(&self.ids);
            (own > of_rows || (own == of_rows && own > 1))
                && in_columns.iter().all(|column| column.matches < own)
        };
        let texts = self.texts().filter(|_| self.has_row_numbers());
        match texts.and_then(LeadingIds::of).filter(is_judged) {
            Some(leading) => self.with_leading_ids(leading, observer),
            None => Ok(self),
        }
    }

    fn with_leading_ids(self, leading: LeadingIds, observer: &dyn Observer) -> Result<Self> {
        let LeadingIds { ids, rests, .. } = leading;
        observer.guess(&format!(
            "the start of each line of {} as its id, such as `{:.60}` for `{:.40}` (a column `id` overrides it)",
            self.name,
            ids.iter().find(|id| !id.is_empty()).unwrap_or_default(),
            rests.iter().find(|text| !text.is_empty()).unwrap_or_default()
        ))?;
        let tokenized = super::builder::from_texts(
            rests.iter(),
            self.tokenizer,
            self.reading.clone(),
            Some(self.reading.turkish),
        );
        Ok(Self {
            name: self.name,
            reading: self.reading,
            columns: self.columns,
            has_own_ids: true,
            texts: Some(rests),
            ids,
            ..tokenized
        })
    }
}

/// The one place that has this id. `name` is that of the documents.
pub(super) fn find_among(ids: &Strings, id: &str, name: &str) -> Result<usize> {
    let having = |is_it: &(dyn Fn(&str) -> bool + Sync)| -> Vec<usize> {
        let documents = (0..ids.len()).into_par_iter();
        documents
            .filter(|&document| is_it(&ids[document]))
            .collect()
    };
    let key = label_key(id);
    let trimmed = id.trim();
    let mut found = having(&|own| own.trim() == trimmed);
    if found.is_empty() {
        found = having(&|own| label_key(own) == key);
    }
    let problem = match found[..] {
        [document] => return Ok(document),
        [] => {
            let first = ids.iter().next().unwrap_or_default();
            format!("no document has the id `{id}`; the first has `{first:.60}`")
        }
        ref all => format!(
            "{} documents have the id `{id}`; {} names another column for it",
            all.len(),
            field("id_column")
        ),
    };
    Err(Error::input(name, problem))
}

/// Texts that are split into what may be their ids, and the rest.
struct LeadingIds {
    ids: Strings,
    rests: Strings,
    /// Whether more than a space sets an id apart, as in `3. violin concert`.
    is_marked: bool,
}

impl LeadingIds {
    /// None unless every text that is not blank starts with an id of its own.
    fn of(texts: &Strings) -> Option<Self> {
        let mut ids = Strings::default();
        let mut rests = Strings::default();
        let mut seen = HashSet::default();
        let mut is_marked = false;
        for text in texts.iter().map(str::trim) {
            let (id, rest) = match text {
                "" => ("", ""),
                text => leading_id(text).filter(|(id, _)| seen.insert(*id))?,
            };
            is_marked |= !rest.is_empty() && !rest.starts_with(' ');
            ids.push(id);
            rests.push(without_separators(rest));
        }
        Some(Self {
            ids,
            rests,
            is_marked,
        })
    }

    /// In any order. The numbers of `10 downing street` and `2020 election` belong to the queries.
    fn are_consecutive(&self) -> bool {
        let mut numbers = Vec::from_iter(self.ids.iter().filter_map(id_number));
        numbers.sort_unstable();
        let are_years = numbers.iter().all(|number| (1500..2100).contains(number));
        numbers.len() > 1 && !are_years && numbers.windows(2).all(|pair| pair[1] - pair[0] == 1)
    }
}

fn id_number(id: &str) -> Option<u64> {
    id.strip_prefix(['q', 'Q']).unwrap_or(id).parse().ok()
}

const SEPARATORS: [char; 8] = [' ', '\t', ':', '.', ')', ',', ';', '|'];

/// What follows an id, from its first word on. The dot of `.NET` belongs to the word.
fn without_separators(rest: &str) -> &str {
    let start = rest.len() - rest.trim_start_matches(SEPARATORS).len();
    let has_own_dot = rest[..start].ends_with(" .") || rest[..start].ends_with("\t.");
    &rest[start - usize::from(has_own_dot)..]
}

/// Whatever stands before a tab, or else a number such as `3` or `Q3`.
fn leading_id(text: &str) -> Option<(&str, &str)> {
    if let Some(end) = text.find('\t').filter(|&end| !text[..end].contains(' ')) {
        return Some((text[..end].trim_end_matches(SEPARATORS), &text[end..]));
    }
    let (id, rest) = text.split_at(text.find(SEPARATORS)?);
    // `3.5 inch disks` starts with no id.
    let is_decimal = !rest.starts_with(' ') && rest[1..].starts_with(|c: char| c.is_ascii_digit());
    (id_number(id).is_some() && !is_decimal).then_some((id, rest))
}
