//! What mail and posts hold beside their writer's own words: headers, quoted replies and signatures.

/// A block of `Name: value` lines is a header if it has two of these.
const HEADER_NAMES: [&str; 26] = [
    "from",
    "to",
    "cc",
    "subject",
    "date",
    "sent",
    "received",
    "message-id",
    "newsgroups",
    "path",
    "organization",
    "mime-version",
    "content-type",
    "return-path",
    "delivered-to",
    "reply-to",
    "von",
    "an",
    "betreff",
    "gesendet",
    "de",
    "à",
    "objet",
    "envoyé",
    "asunto",
    "enviado",
];
const ATTRIBUTION_ENDS: [&str; 8] = [
    "wrote:",
    "writes:",
    "says:",
    "écrit :",
    "écrit:",
    "escribió:",
    "scritto:",
    "escreveu:",
];
const ATTRIBUTION_STARTS: [&str; 7] = ["On ", "In article ", "In <", "Le ", "El ", "Am ", "Op "];
/// A bare `--` may be a dash in the text, so it starts a signature only this near the end.
const MAX_SIGNATURE_LINES: usize = 12;

/// The text without those. What is forwarded is kept, less its headers.
pub fn without_quoted(text: &str) -> String {
    let mut lines = text
        .lines()
        .skip_while(|line| line.trim().is_empty())
        .peekable();
    lines.next_if(|line| line.starts_with("From ") && header_lines(text.lines().skip(1)) > 0);

    if header_lines(lines.clone()) > 0 {
        while lines
            .next_if(|line| {
                is_header_line(line) || line.starts_with([' ', '\t']) && !line.trim().is_empty()
            })
            .is_some()
        {}
    }
    let mut kept = String::new();
    let mut is_forwarded = false;
    // Where the last line with words starts in `kept`, if an attribution might, and the last bare
    // `--` with the lines since.
    let mut opening = None;
    let mut dashes = None;
    let opens = |line: &str| {
        line.len() < 300
            && ATTRIBUTION_STARTS
                .iter()
                .any(|start| line.trim_start().starts_with(start))
    };
    while let Some(line) = lines.next() {
        let trimmed = line.trim();
        let rest = || std::iter::once(line).chain(lines.clone());
        if is_quoted(line)
            || trimmed.starts_with("Sent from my ")
            || trimmed.starts_with("Get Outlook for ")
        {
            continue;
        } else if (line == "-- " && !kept.is_empty())
            || is_rule_with(
                trimmed,
                &[
                    "original message",
                    "ursprüngliche nachricht",
                    "message d'origine",
                ],
            )
        {
            break;
        } else if is_rule_with(trimmed, &["forwarded"]) || trimmed == "Begin forwarded message:" {
            is_forwarded = true;
            continue;
        } else if let count @ 1.. = header_lines(rest().map(str::trim_start).take(20)) {
            lines.by_ref().take(count - 1).for_each(drop);
            if std::mem::take(&mut is_forwarded)
                || kept.is_empty()
                || lines.clone().take(4).any(is_quoted)
            {
                continue;
            }
            break;
        } else if is_attribution(trimmed) {
            // It may have been wrapped over two lines.
            let before = opening.take().filter(|_| !opens(line));
            let start = before.map_or(line, |(_, start)| start);
            let is_followed = lines.clone().take(4).any(is_quoted);
            if is_followed || (opens(start) && start.contains(|c: char| c.is_ascii_digit())) {
                kept.truncate(before.map_or(kept.len(), |(at, _)| at));
                // Mail in HTML has lost the marks of its quotation, which runs to the end.
                let is_of_mail =
                    !start.starts_with("In ") && (start.contains('@') || line.contains('@'));
                if !is_followed && is_of_mail && !kept.is_empty() {
                    break;
                }
                continue;
            }
        }
        if trimmed.is_empty() {
            continue;
        }
        dashes = match trimmed {
            "--" if !kept.is_empty() => Some((kept.len(), 0)),
            _ => dashes.map(|(at, since)| (at, since + 1)),
        };
        opening = opens(line).then_some((kept.len(), line));
        kept.extend([line, "\n"]);
    }
    if let Some((at, ..=MAX_SIGNATURE_LINES)) = dashes {
        kept.truncate(at);
    }
    kept
}

/// How many of the first lines are a header, or 0.
pub(crate) fn header_lines<'a>(lines: impl Iterator<Item = &'a str>) -> usize {
    let mut count = 0;
    let mut known = Vec::new();
    let mut is_of_mail = false;
    for line in lines {
        let is_folded = count > 0 && line.starts_with([' ', '\t']) && !line.trim().is_empty();
        if !is_folded && !is_header_line(line) {
            break;
        }
        let name = header_name(line).unwrap_or_default().to_lowercase();
        if HEADER_NAMES.contains(&&*name) {
            // Documents of one line each may all start with `From:`.
            if known.contains(&name) && matches!(&*name, "from" | "subject") {
                return 0;
            }
            // `From: London` and `To: Paris` are no header.
            is_of_mail |= line.contains('@')
                || matches!(
                    &*name,
                    "subject"
                        | "betreff"
                        | "objet"
                        | "asunto"
                        | "message-id"
                        | "received"
                        | "sent"
                        | "date"
                );
            known.extend((!known.contains(&name)).then_some(name));
        }
        count += 1;
    }
    if known.len() >= 2 && is_of_mail {
        count
    } else {
        0
    }
}

fn header_name(line: &str) -> Option<&str> {
    let name = line[..line.floor_char_boundary(80)]
        .split_once(':')?
        .0
        .trim_end();
    let is_name = name.starts_with(char::is_alphabetic)
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || "-_.".contains(c));
    is_name.then_some(name)
}

fn is_header_line(line: &str) -> bool {
    header_name(line).is_some()
}

/// Newsreaders marked quotations with `|>`, `:`, or the writer's initials before the `>`.
fn is_quoted(line: &str) -> bool {
    let line = line.trim_start();
    let initials = line
        .bytes()
        .take(4)
        .take_while(u8::is_ascii_uppercase)
        .count();
    let is_table_row = line.trim_end().ends_with('|') && line.trim_end().len() > 1;
    line[initials..].starts_with('>')
        || (line.starts_with('|') && !is_table_row)
        || line == ":"
        || line.starts_with(": ")
        || line.starts_with(":>")
}

fn is_attribution(line: &str) -> bool {
    let has_verb_inside =
        line.ends_with(':') && (line.contains(" schrieb ") || line.contains(" schreef "));
    line.len() < 300 && (has_verb_inside || ATTRIBUTION_ENDS.iter().any(|end| line.ends_with(end)))
}

fn is_rule_with(line: &str, titles: &[&str]) -> bool {
    line.starts_with("---") && {
        let title = line.trim_start_matches(['-', ' ']).to_lowercase();
        titles.iter().any(|start| title.starts_with(start))
    }
}
