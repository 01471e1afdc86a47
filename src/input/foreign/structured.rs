//! Text files with a structure that semlat does not read, whose markup would pass for words and
//! whose lines would pass for documents.
//!
//! [`has_structure`] is the general test. The tables only give the common kinds a name and advice.

use foldhash::HashMap;

use super::kind::Kind;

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
    "a chat export, a timed transcript or a log",
    "Convert it to CSV or JSON, with a row for each message.",
);
const UNNAMED: Kind = kind("a file of records or markup", AS_TABLE);

/// How files start, in any case.
const STARTS: [(&str, Kind); 18] = [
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

const MARKS: [Mark; 9] = [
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
        kind: CHAT,
        fits: is_chat_message,
        min_share: 0.25,
    },
    Mark {
        kind: kind(
            "a CoNLL file, with a token a line",
            "Join the tokens of each document on one line, and give --pretokenized.",
        ),
        fits: is_tagged_token,
        min_share: 0.6,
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
    named(&lines)
        .or_else(|| has_speaker_lines(&lines).then_some(CHAT))
        .or_else(|| has_structure(&lines).then_some(UNNAMED))
}

/// What a file in a folder is. A document may well hold a list or a form, so only a known kind counts.
pub fn in_folder(head: &[u8]) -> Option<Kind> {
    let text = String::from_utf8_lossy(&head[..head.len().min(FOLDER_SAMPLE_BYTES)]);
    let mut lines = filled_lines(&text);
    lines.truncate(FOLDER_SAMPLE_LINES);
    named(&lines)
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

fn count(lines: &[&str], fits: impl Fn(&str) -> bool) -> usize {
    lines.iter().filter(|line| fits(line)).count()
}

fn named(lines: &[&str]) -> Option<Kind> {
    let first = lines.first()?;
    let is_unbroken = lines.len() == 1 && first.starts_with('<') && first.contains("><");
    if (is_lone_tag(first) || is_unbroken) && lines.iter().any(|line| line.contains("</")) {
        return Some(SGML);
    }
    // CoNLL's comments may outnumber a short sentence's tokens.
    let total = count(lines, |line| !line.starts_with("# ")) as f32;
    let is_met = |mark: &&Mark| count(lines, mark.fits) as f32 > mark.min_share * total;
    MARKS.iter().find(is_met).map(|mark| mark.kind)
}

/// Whether most lines are markup, or fields come again and again in one order.
fn has_structure(lines: &[&str]) -> bool {
    const MIN_MARKUP_LINES: usize = 2;
    let markup = count(lines, is_markup);
    (markup >= MIN_MARKUP_LINES && 5 * markup > 2 * lines.len()) || has_records(lines)
}

/// Whether three fields keep following each other, and are seldom met otherwise. The speakers of a
/// dialogue are named like fields, but keep no such order.
fn has_records(lines: &[&str]) -> bool {
    /// With fewer records, their fields must also be a good part of the file.
    const CONVINCING_RECORDS: usize = 4;
    let fields = Vec::from_iter(lines.iter().map(|line| field_name(line)));
    let mut totals = HashMap::<&str, usize>::default();
    for name in fields.iter().flatten() {
        *totals.entry(name).or_default() += 1;
    }
    let mut runs = HashMap::<[&str; 3], usize>::default();
    for run in fields.windows(3) {
        if let [Some(a), Some(b), Some(c)] = *run
            && a != b
            && b != c
            && a != c
        {
            *runs.entry([a, b, c]).or_default() += 1;
        }
    }
    runs.into_iter().any(|(names, records)| {
        (records >= CONVINCING_RECORDS || (records > 1 && 15 * records >= lines.len()))
            && names.iter().all(|name| 5 * records >= 4 * totals[name])
    })
}

/// The name in `Title: ...`, `"title": ...`, `title = ...`, `<title>...` or `TI ...`.
fn field_name(line: &str) -> Option<&str> {
    const MAX_NAME_BYTES: usize = 30;
    let start = &line[..line.floor_char_boundary(MAX_NAME_BYTES)];
    let is_code = |word: &&str| {
        (2..=3).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_uppercase())
    };
    let name = match start.split_once([':', '=', '>']) {
        Some((name, rest)) if !rest.starts_with("//") && name.split(' ').count() <= 3 => name,
        _ => start.split_whitespace().next().filter(is_code)?,
    };
    name.contains(char::is_alphabetic).then_some(name)
}

/// Whether a line is a tag, a bracket, a whole record or tree, a rule or a row of figures.
fn is_markup(line: &str) -> bool {
    let is_bracket =
        line.ends_with(['{', '[']) || line.trim_matches(['}', ']', ',', ';']).is_empty();
    let is_nested = (line.starts_with('{') && line.trim_end_matches(',').ends_with('}'))
        || (line.starts_with('(') && line.ends_with("))"));
    // Whole numbers may be tokens, and a short run of marks is how people decline to answer.
    let is_wordless = line.len() > 3
        && line.is_ascii()
        && !line.contains(char::is_alphabetic)
        && line.contains(|c: char| c.is_ascii_punctuation());
    is_bracket || is_nested || is_wordless || is_lone_tag(line)
}

fn is_lone_tag(line: &str) -> bool {
    let inside = line
        .strip_prefix('<')
        .and_then(|rest| rest.strip_suffix('>'));
    inside.is_some_and(|inside| {
        inside.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/') && !inside.contains('>')
    })
}

/// Whether the text holds a time such as `9:15`.
fn has_time(text: &str) -> bool {
    let is_time = |bytes: &[u8]| matches!(bytes, [b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9']);
    text.as_bytes().windows(4).any(is_time)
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

/// A time, perhaps with a date, and then `Name: ` or `<name> `.
fn is_chat_message(line: &str) -> bool {
    const MAX_HEADING_BYTES: usize = 100;
    /// Zoom writes `09:15:00 From Ann Example to Everyone:`. A numbered verse has more words before a colon.
    const MAX_WORDS_WITHOUT_DATE: usize = 7;
    if line.starts_with(char::is_alphabetic) {
        return false;
    }
    let start = &line[..line.floor_char_boundary(MAX_HEADING_BYTES)];
    let heading = start
        .split_once(": ")
        .or_else(|| start.split_once("> "))
        .map(|parts| parts.0);
    let Some(heading) = heading.or_else(|| start.strip_suffix(':')) else {
        return false;
    };
    // WhatsApp spells dates and times in the phone's own way, but always with five numbers or more.
    let numbers = heading
        .split(|c: char| !c.is_numeric())
        .filter(|number| !number.is_empty());
    let first_word = heading.split_whitespace().next().unwrap_or_default();
    (numbers.count() >= 5 && heading.contains([' ', '\u{a0}']))
        || (has_time(first_word) && heading.split_whitespace().count() <= MAX_WORDS_WITHOUT_DATE)
}

/// Whether many lines are only a name and a time, as in text copied from Slack, Telegram or a meeting.
fn has_speaker_lines(lines: &[&str]) -> bool {
    const MAX_BYTES: usize = 60;
    let is_speaker = |line: &str| {
        line.len() <= MAX_BYTES
            && has_time(line)
            && line
                .split_whitespace()
                .filter(|word| word.starts_with(char::is_lowercase))
                .count()
                <= 1
            && !line.contains('\t')
    };
    let speakers = count(lines, is_speaker);
    speakers > 1 && speakers < lines.len() && 4 * speakers >= lines.len()
}

/// CoNLL-U's ten columns, or a token with tags such as `NNP` and `B-ORG`.
fn is_tagged_token(line: &str) -> bool {
    const MAX_BYTES: usize = 300;
    if line.len() > MAX_BYTES {
        return false;
    }
    if line.starts_with("# sent_id") || line.starts_with("# newdoc") {
        return true;
    }
    let is_entity_tag = |tag: &str| {
        tag == "O" || matches!(tag.as_bytes(), [b'B' | b'I' | b'E' | b'S', b'-', _, ..])
    };
    let is_word_class = |tag: &str| {
        tag.len() <= 5
            && tag
                .bytes()
                .all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_punctuation())
    };
    let is_numbered = line.starts_with(char::is_numeric);
    let fields = || line.split_ascii_whitespace();
    match (fields().count(), fields().next_back()) {
        (10.., _) => is_numbered && fields().any(|field| field == "_"),
        (2, Some(tag)) if line.contains('\t') => is_entity_tag(tag) || is_word_class(tag),
        (2..=5, Some(tag)) if is_entity_tag(tag) => true,
        (4.., _) if is_numbered && line.split('\t').count() == fields().count() => {
            fields().skip(2).any(is_word_class)
        }
        _ => false,
    }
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
