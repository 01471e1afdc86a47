//! The files in which users list seed words for topics.

use indexmap::IndexMap;

use crate::input::{SideRow, SideTable, is_missing_mark};
use crate::models::topic::SeedTopic;
use crate::{Observer, Result};

const EXAMPLE: &str = "outer space: nasa orbit launch";
const NAME_HEADINGS: [&str; 11] = [
    "topicname",
    "name",
    "topiclabel",
    "label",
    "themename",
    "theme",
    "categoryname",
    "category",
    "categorie",
    "topic",
    "topicid",
];

/// A topic's name and some of its words, as one row or column gives them.
struct Entry<'a> {
    row: &'a SideRow,
    name: String,
    cells: Vec<String>,
}

impl SideTable {
    /// Reads seed words from lines such as `space: nasa orbit launch`, or from a table with a topic
    /// in each row or in each column. Rows with one name add up. It fails on a table that could be
    /// read either way.
    pub(crate) fn seed_topics(&self, observer: &dyn Observer) -> Result<Vec<SeedTopic>> {
        let (entries, layout) = match self.below_header(Columns::of) {
            Some((columns, rows)) => (columns.entries(&rows), "under a header"),
            None => without_header(self)?,
        };
        let mut topics = IndexMap::<String, SeedTopic>::new();
        for Entry { row, name, cells } in entries {
            let words = words_in(&cells);
            if name.is_empty() || words.is_empty() {
                return Err(
                    self.fault_in(row, advised("a topic needs a name and at least one word"))
                );
            }
            // `Sky` and `sky.` are the same name as `sky`.
            let bare = name.trim_end_matches('.');
            let key = crate::Tokenizer::Unicode
                .fold(bare)
                .unwrap_or_else(|| bare.to_lowercase());
            let topic = topics.entry(key).or_insert(SeedTopic {
                name,
                words: Vec::new(),
            });
            topic.words.extend(words);
        }
        if topics.is_empty() {
            return Err(self.fault(advised("it is empty, or has only a header")));
        }
        let shown = topics
            .values()
            .map(|SeedTopic { name, words }| format!("`{name:.40}` ({:.40})", words.join(", ")));
        self.echo(format_args!("seed words, {layout}"), shown, observer)?;
        Ok(topics.into_values().collect())
    }
}

fn advised(cause: &str) -> String {
    format!("{cause}\n  Write a topic on each line, such as `{EXAMPLE}`.")
}

fn words_in(cells: &[String]) -> Vec<String> {
    let parts = cells
        .iter()
        .flat_map(|cell| cell.split([',', ';', '\t', '\n', '，', '、']));
    let words = parts.map(|word| word.trim().trim_matches('"'));
    Vec::from_iter(words.filter(|word| !is_blank(word)).map(str::to_owned))
}

/// R fills short columns with `NA`, but `null` may be a seed.
fn is_blank(cell: &str) -> bool {
    cell.is_empty() || (is_missing_mark(cell) && cell.contains(char::is_uppercase))
}

/// What a header such as `topic,words,notes` says.
struct Columns {
    name: usize,
    /// Those with another heading than one for words.
    unused: Vec<usize>,
}

impl Columns {
    fn of(header: &SideRow) -> Option<Self> {
        let name = header.find(&NAME_HEADINGS)?;
        let places = 0..header.cells.len();
        let holds_words = |&at: &usize| is_word_heading(header.cell(at));
        let is_unused = |at: &usize| !holds_words(at) && (*at == 0 || !header.cell(*at).is_empty());
        places.clone().find(holds_words).map(|_| Self {
            name,
            unused: places.filter(is_unused).collect(),
        })
    }

    fn entries<'a>(&self, rows: &[&'a SideRow]) -> Vec<Entry<'a>> {
        let mut name = "";
        let entry = |&row: &&'a SideRow| {
            // A merged cell has its value in its first row alone.
            if !row.cell(self.name).is_empty() {
                name = row.cell(self.name);
            }
            let used = (0..row.cells.len()).filter(|at| !self.unused.contains(at));
            Entry {
                row,
                name: name.to_owned(),
                cells: used.map(|at| row.cells[at].clone()).collect(),
            }
        };
        rows.iter().map(entry).collect()
    }
}

fn is_word_heading(cell: &str) -> bool {
    let cell = cell.to_lowercase();
    let mut parts = cell.split(|c: char| !c.is_alphabetic());
    let names = ["word", "seed", "seedword", "keyword", "term"];
    parts.any(|part| names.contains(&part.strip_suffix('s').unwrap_or(part)))
}

fn without_header(table: &SideTable) -> Result<(Vec<Entry<'_>>, &'static str)> {
    let mut rows = table.filled_rows();
    let is_grid = table.is_table() || rows.iter().all(|row| row.text.contains('\t'));
    if table.is_table() && !table.has_header() {
        let titles = rows.iter().take_while(|row| is_title(row)).count();
        if rows.get(titles).is_some_and(|row| row.width() > 1) {
            rows.drain(..titles);
        }
    }
    let Some((&first, below)) = rows.split_first() else {
        return Ok((Vec::new(), ""));
    };
    let has_index = first.heads_an_index();
    let has_row_numbers = has_index && (below.iter()).all(|row| row.cell(0).parse::<u64>().is_ok());
    let is_marked = first.cells.iter().all(|cell| cell.ends_with(':'));
    let is_by_column = table.has_header()
        || has_row_numbers
        || (is_marked && !below.is_empty())
        || (is_grid && !has_index && has_topic_columns(table, first, below)?);
    if is_by_column {
        let entry = |at: usize| Entry {
            row: first,
            name: first.cell(at).trim_end_matches(':').to_owned(),
            cells: below.iter().map(|row| row.cell(at).to_owned()).collect(),
        };
        let columns = usize::from(has_index)..first.cells.len();
        return Ok((columns.map(entry).collect(), "a topic in each column"));
    }
    let entry = |&row| {
        let problem = || table.fault_in(row, advised("it is not clear where the name ends"));
        Entry::of_row(row, is_grid).ok_or_else(problem)
    };
    let entries = rows[usize::from(has_index)..].iter().map(entry);
    let mut entries = entries.collect::<Result<Vec<_>>>()?;
    let is_heading = |entry: &Entry| {
        NAME_HEADINGS.contains(&&*entry.name.to_lowercase())
            && matches!(&entry.cells[..], [cell] if is_word_heading(cell))
    };
    entries.drain(..usize::from(entries.first().is_some_and(is_heading)));
    Ok((entries, "a topic in each row"))
}

fn is_title(row: &SideRow) -> bool {
    row.width() == 1 && !row.text.contains([':', '=', '：'])
}

/// Whether a grid's first row holds the names, and not its first column. Fails if either might.
fn has_topic_columns(table: &SideTable, first: &SideRow, below: &[&SideRow]) -> Result<bool> {
    let width = first.cells.len();
    let column = |at: usize| below.iter().map(move |row| row.cell(at));
    let fits_columns = below.len() > 1
        && width > 1
        && below.iter().all(|row| row.cells.len() <= width)
        && (0..width)
            .all(|at| !is_blank(below[0].cell(at)) && column(at).is_sorted_by_key(is_blank));
    let is_list = |cell: &str| cell.contains([',', ';']) || cell.split_whitespace().count() > 2;
    let names = foldhash::HashSet::from_iter(column(0).chain([first.cell(0)]));
    let fits_rows = (below.iter()).all(|row| !is_blank(row.cell(0)) && !is_blank(row.cell(1)));
    let shows_rows = first.cell(0).contains([':', '=', '：'])
        || (fits_rows && names.len() <= below.len())
        || (fits_rows && width == 2 && column(1).any(is_list))
        || (fits_rows && first.text.contains(", "));
    if !fits_columns || shows_rows {
        return Ok(false);
    }
    // Names often have a capital or a number, which words lack.
    let is_name =
        |cell: &str| cell.starts_with(char::is_uppercase) || cell.ends_with(char::is_numeric);
    let has_names_across = first.cells[1..].iter().all(|cell| is_name(cell));
    let has_names_down = column(0).all(is_name);
    if !fits_rows || has_names_across != has_names_down {
        return Ok(!fits_rows || has_names_across);
    }
    let [corner, across, down] = [first.cell(0), first.cell(1), below[0].cell(0)];
    Err(table.fault(format!(
        "the topics may be its rows (`{corner:.40}`, `{down:.40}`, ...) or its columns (`{corner:.40}`, `{across:.40}`, ...)\n  \
         For rows, put the header `topic,words` above them. For columns, end each name with a colon, as in `{corner:.40}:`."
    )))
}

impl<'a> Entry<'a> {
    /// None where `outer space, nasa` could as well be `space nasa, orbit`.
    fn of_row(row: &'a SideRow, is_grid: bool) -> Option<Self> {
        // As a Chinese or Japanese keyboard types them.
        let line = row
            .text
            .replace('：', ":")
            .replace(['，', '、'], ",")
            .replace('\u{3000}', " ");
        let after_quotes = (line.strip_prefix('"'))
            .and_then(|rest| rest.find('"'))
            .map_or(0, |at| at + 2);
        let find = |marks: &[char]| line[after_quotes..].find(marks).map(|at| after_quotes + at);
        let has_bars = is_grid && row.width() > 1;
        let mark = find(&['\t']).or_else(|| find(&[':', '=']));
        let end = match (mark, find(&[',', ';'])) {
            (Some(end), _) => end,
            // A spreadsheet writes no space after its delimiter.
            (None, Some(end))
                if after_quotes == 0
                    && line[..end].contains(' ')
                    && line[end + 1..].starts_with(' ') =>
            {
                return None;
            }
            (None, end) => (find(&['|']).filter(|_| has_bars).or(end))
                .or_else(|| find(&[' ']))
                .unwrap_or(line.len()),
        };
        let words = line.get(end + 1..).unwrap_or_default();
        let name = line[..end].trim_matches([' ', '"']);
        let is_cell = row.width() > 1 && row.cell(0) == name;
        Some(Self {
            row,
            name: name.trim_end_matches(':').to_owned(),
            cells: match is_cell {
                true => row.cells[1..].to_vec(),
                false => vec![words.to_owned()],
            },
        })
    }
}
