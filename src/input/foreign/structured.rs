//! Text files with a structure that semlat does not read, whose markup would pass for words and
//! whose lines would pass for documents.
//!
//! The tables give the common kinds a name and advice. Kinds that clean text can resemble are refused
//! only on strong evidence.

use super::chats::{self, has_time};
use super::conll;
use super::evidence::{Evidence, count};
use super::kind::Kind;
use super::records::{self, is_lone_tag};

/// Of a file in a folder, where there may be a million files to look at.
const FOLDER_SAMPLE_BYTES: usize = 1 << 9;
const FOLDER_SAMPLE_LINES: usize = 5;

const fn kind(name: &'static str, advice: &'static str) -> Kind {
    Kind::Structured { name, advice }
}

const WITHOUT_TAGS: &str = "Save its text or its table without the tags.";
const AS_RIS: &str = "Export the references as RIS.";
const AS_TABLE: &str = "Convert it to CSV or JSON, with a row for each document.";
const AS_SPREADSHEET: &str =
    "Export the articles as a spreadsheet, or save each as a file in one folder.";

const HTML: Kind = kind("an HTML page", WITHOUT_TAGS);
const XML: Kind = kind("an XML file", WITHOUT_TAGS);
const SGML: Kind = kind("an XML or SGML file, such as TREC's", AS_TABLE);
const WEB_OF_SCIENCE: Kind = kind("Web of Science's plain list of references", AS_RIS);
const SUBTITLES: Kind = kind(
    "a subtitle file",
    "Save the spoken text without numbers and times, with a file for each recording.",
);
const CHAT: Kind = kind(
    "a chat export or a timed transcript",
    "Convert it to CSV or JSON, with a row for each message.",
);
const UNNAMED: Kind = kind("a file of records or markup", AS_TABLE);

/// How files start, in any case.
const STARTS: [(&str, Kind); 19] = [
    ("<!doctype html", HTML),
    ("<html", HTML),
    ("<?xml", XML),
    ("<doc>", SGML),
    ("<!doctype ", SGML),
    ("FN Clarivate", WEB_OF_SCIENCE),
    ("FN Thomson", WEB_OF_SCIENCE),
    ("FN ISI", WEB_OF_SCIENCE),
    ("PT J\n", WEB_OF_SCIENCE),
    ("PT J\r", WEB_OF_SCIENCE),
    ("%0 ", kind("EndNote's tagged list of references", AS_RIS)),
    ("@relation ", kind("an ARFF file", AS_TABLE)),
    ("@UTF8", kind("a transcript in the CHAT format", AS_TABLE)),
    ("-DOCSTART-", Kind::Conll),
    ("WEBVTT", SUBTITLES),
    ("[Script Info]", SUBTITLES),
    (
        "WARC/",
        kind(
            "a WARC web archive",
            "Extract the pages' text to JSON Lines, as warcio can.",
        ),
    ),
    (
        "\\documentclass",
        kind("a LaTeX file", "Convert it to plain text, as pandoc does."),
    ),
    (
        "window.YTD.",
        kind(
            "a script from a Twitter archive",
            "Delete all before its first `[`, and save it as JSON.",
        ),
    ),
];

/// A kind of file that is known by some of its lines.
struct Mark {
    kind: Kind,
    fits: fn(&str) -> bool,
    /// The share of the lines that must fit. One line always must.
    min_share: f32,
}

const MARKS: [Mark; 8] = [
    Mark {
        kind: SUBTITLES,
        fits: is_timed_lyric,
        min_share: 0.5,
    },
    Mark {
        kind: kind("an SQL dump", AS_TABLE),
        fits: |line| line.starts_with("INSERT INTO "),
        min_share: 0.01,
    },
    Mark {
        kind: SUBTITLES,
        fits: is_cue_timing,
        min_share: 0.1,
    },
    Mark {
        kind: kind("a BibTeX list of references", AS_RIS),
        fits: is_bibtex_entry,
        min_share: 0.01,
    },
    Mark {
        kind: kind("a Nexis export", AS_SPREADSHEET),
        fits: is_nexis_divider,
        min_share: 0.0,
    },
    Mark {
        kind: kind("a Factiva export", AS_SPREADSHEET),
        fits: is_factiva_number,
        min_share: 0.0,
    },
    Mark {
        kind: kind("a ProQuest export", AS_SPREADSHEET),
        fits: is_proquest_divider,
        min_share: 0.0,
    },
    Mark {
        kind: kind("a SMART test collection", AS_TABLE),
        fits: |line| line == ".W",
        min_share: 0.0,
    },
];

/// What a file is by its very start, whatever its extension says.
pub fn by_start(head: &[u8]) -> Option<Kind> {
    let head = head.trim_ascii_start();
    let starts = |start: &str| {
        head.get(..start.len())
            .is_some_and(|head| head.eq_ignore_ascii_case(start.as_bytes()))
    };
    let found = STARTS.iter().find(|(start, _)| starts(start));
    found.map(|(_, kind)| *kind)
}

/// What a file is that would otherwise be read with a document a line.
pub fn by_lines(head: &[u8]) -> Option<Kind> {
    let text = String::from_utf8_lossy(head);
    let lines = filled_lines(&text);
    named(&lines).or_else(|| resembled(&lines, Evidence::Strong))
}

/// What a file that is read with a document a line may be instead.
pub fn suspected(head: &[u8]) -> Option<Kind> {
    resembled(
        &filled_lines(&String::from_utf8_lossy(head)),
        Evidence::Thin,
    )
}

fn resembled(lines: &[&str], needed: Evidence) -> Option<Kind> {
    known(lines, needed).or_else(|| (records::evidence(lines) >= Some(needed)).then_some(UNNAMED))
}

fn known(lines: &[&str], needed: Evidence) -> Option<Kind> {
    if chats::evidence(lines) >= Some(needed) {
        return Some(CHAT);
    }
    (conll::evidence(lines) >= Some(needed)).then_some(Kind::Conll)
}

/// What a file in a folder is. A document may well hold a list or a form, so only a known kind counts.
pub fn in_folder(head: &[u8]) -> Option<Kind> {
    let text = String::from_utf8_lossy(&head[..head.len().min(FOLDER_SAMPLE_BYTES)]);
    let lines = filled_lines(&text);
    named(&lines[..lines.len().min(FOLDER_SAMPLE_LINES)])
        .or_else(|| known(&lines, Evidence::Strong))
}

/// Whether the lines are those of a page, which break sentences wherever they reach a set width.
pub fn is_wrapped(head: &[u8]) -> bool {
    const MIN_LINES: usize = 10;
    const WIDTHS: std::ops::RangeInclusive<usize> = 50..=100;
    let text = String::from_utf8_lossy(head);
    let lines = filled_lines(&text);
    let runs_on = |pair: &&[&str]| {
        WIDTHS.contains(&pair[0].chars().count())
            && !pair[0].ends_with(['.', '!', '?'])
            && pair[1].starts_with(char::is_lowercase)
    };
    // Lists of tokens run on too, but have no sentences.
    let sentence_starts = text.split(". ").skip(1);
    let sentences =
        sentence_starts.filter(|rest| rest.trim_start().starts_with(char::is_uppercase));
    lines.len() >= MIN_LINES
        && 3 * lines.windows(2).filter(runs_on).count() > lines.len()
        && 10 * sentences.count() > lines.len()
}

fn filled_lines(text: &str) -> Vec<&str> {
    let lines = text.split(['\n', '\r']).map(str::trim);
    lines.filter(|line| !line.is_empty()).collect()
}

fn named(lines: &[&str]) -> Option<Kind> {
    let first = lines.first()?;
    let is_unbroken = lines.len() == 1 && first.starts_with('<') && first.contains("><");
    if (is_lone_tag(first) || is_unbroken) && lines.iter().any(|line| line.contains("</")) {
        return Some(SGML);
    }
    let total = lines.len() as f32;
    let is_met = |mark: &&Mark| count(lines, mark.fits) as f32 > mark.min_share * total;
    MARKS.iter().find(is_met).map(|mark| mark.kind)
}

/// A line of an LRC file, which starts as in `[01:07.50]`. A log's time has its hour too.
fn is_timed_lyric(line: &str) -> bool {
    let stamp = line.strip_prefix('[').and_then(|rest| rest.split_once(']'));
    let parts = stamp.and_then(|(stamp, _)| stamp.split_once('.'));
    parts.is_some_and(|(time, fraction)| {
        time.len() == "01:07".len()
            && super::chats::has_time(time)
            && fraction.parse::<u16>().is_ok()
    })
}

/// SubRip's and WebVTT's `00:00:01,000 --> 00:00:03,000`, or YouTube's with a comma between the times.
fn is_cue_timing(line: &str) -> bool {
    let is_time = |text: &str| {
        has_time(text) && text.contains(['.', ',']) && text.starts_with(char::is_numeric)
    };
    line.starts_with(char::is_numeric)
        && (line.split_once(" --> ").or_else(|| line.split_once(',')))
            .is_some_and(|(start, end)| is_time(start) && !start.contains(' ') && is_time(end))
}

/// Such as `@article{key,`.
fn is_bibtex_entry(line: &str) -> bool {
    let entry = line.strip_prefix('@').and_then(|rest| rest.split_once('{'));
    entry.is_some_and(|(kind, rest)| {
        kind.len() > 3
            && kind
                .trim_end()
                .bytes()
                .all(|byte| byte.is_ascii_alphabetic())
            && rest.contains(',')
    })
}

/// `1 of 500 DOCUMENTS` before an article, or the lines that end one.
fn is_nexis_divider(line: &str) -> bool {
    let is_count =
        line.starts_with(char::is_numeric) && line.contains(" of ") && line.ends_with(" DOCUMENTS");
    is_count || line == "End of Document" || line.starts_with("LOAD-DATE:")
}

/// `Document 1 of 100` before an article, or its id after it.
fn is_proquest_divider(line: &str) -> bool {
    let count = line
        .strip_prefix("Document ")
        .and_then(|rest| rest.split_once(" of "));
    count.is_some_and(|(place, total)| place.parse::<u32>().is_ok() && total.parse::<u32>().is_ok())
        || line.starts_with("ProQuest document ID:")
}

/// The accession number that ends an article.
fn is_factiva_number(line: &str) -> bool {
    line.strip_prefix("Document ").is_some_and(|number| {
        number.len() == 25 && number.bytes().all(|byte| byte.is_ascii_alphanumeric())
    })
}
