//! The fields of each message. Attachments are left out.

use encoding_rs::Encoding;
use mail_parser::decoders::html::html_to_text;
use mail_parser::{Address, Message, MessageParser, MessagePart, MimeHeaders};

use super::is_postmark;
use crate::input::format::Format;
use crate::input::limits::{MAX_NESTING, MAX_RECORD_BYTES, long_record};
use crate::input::lines::Lines;
use crate::input::options::ReadOptions;
use crate::input::record::Remark;
use crate::input::row::{Fields, Row};
use crate::input::stream::TextStream;
use crate::message::{field, field_is};
use crate::{Error, Result};

/// The parser holds a few hundred bytes for each header and each part, however short.
const MAX_LINES_OF_STRUCTURE: usize = 500_000;

pub(in crate::input) struct Messages {
    lines: Lines,
    is_mailbox: bool,
    /// Whether only its first lines say that the file is one message.
    is_guessed: bool,
    /// For bytes whose character set the message does not name.
    encoding: Option<&'static Encoding>,
    names: [String; 6],
    parser: MessageParser,
    has_ended: bool,
    /// How many messages had words that could not be decoded, and the line of the first.
    damaged: Option<(u64, u64)>,
}

impl Messages {
    pub fn new(
        stream: TextStream,
        format: Format,
        is_guessed: bool,
        options: &ReadOptions,
    ) -> Self {
        Self {
            lines: Lines::new(stream),
            is_mailbox: format == Format::Mbox,
            is_guessed: is_guessed && format == Format::Eml,
            encoding: options.encoding,
            names: ["subject", "body", "from", "to", "date", "message_id"].map(str::to_owned),
            parser: MessageParser::default(),
            has_ended: false,
            damaged: None,
        }
    }

    /// The next message's first line and its bytes.
    fn next_message(&mut self) -> Result<Option<(u64, Vec<u8>)>> {
        while self.is_mailbox && self.lines.number == 0 {
            match self.lines.next_bytes()? {
                Some(line) if line.starts_with(b"From ") => {}
                Some(_) => {
                    return Err(self.lines.fault(format!(
                        "an mbox starts with a `From ` line; for one message, give {}",
                        field_is("input_format", "eml")
                    )));
                }
                None => return Ok(None),
            }
        }
        if self.has_ended {
            return Ok(None);
        }
        let start = self.lines.number + 1;
        let mut message = Vec::new();
        let mut structure = 0;
        let mut enclosed = 0;
        while let Some(line) = self.lines.next_bytes()? {
            if is_postmark(&line) && self.is_mailbox {
                return Ok(Some((start, message)));
            } else if message.is_empty() && (line.is_empty() || is_postmark(&line)) {
                continue;
            }
            let quotes = line.iter().take_while(|&&byte| byte == b'>').count();
            let is_escaped = self.is_mailbox && quotes > 0 && line[quotes..].starts_with(b"From ");
            let name = &self.lines.origin.name;
            if message.len() + line.len() >= MAX_RECORD_BYTES {
                return Err(long_record(name, start, "message"));
            }
            structure += usize::from(
                line.starts_with(b"--")
                    || line
                        .iter()
                        .take(80)
                        .take_while(|&&byte| byte != b' ')
                        .any(|&byte| byte == b':'),
            );
            enclosed += usize::from(encloses(&line));
            if structure > MAX_LINES_OF_STRUCTURE || enclosed > 8 * MAX_NESTING {
                let problem = format!(
                    "this message is past the limits of {MAX_LINES_OF_STRUCTURE} headers and parts, and of {} enclosed messages",
                    8 * MAX_NESTING
                );
                return Err(Error::input_line(name, start, problem));
            }
            message.extend_from_slice(&line[usize::from(is_escaped)..]);
            message.push(b'\n');
        }
        self.has_ended = true;
        Ok(Some((start, message)))
    }

    fn cells(&mut self, line: u64, raw: &[u8]) -> Result<[String; 6]> {
        let Some(message) = self.parser.parse(raw) else {
            return Ok(Default::default());
        };
        let is_garbled = |text: &str| text.contains('\u{fffd}');
        let mut cells = cells(&message);
        if !cells[..2].iter().any(|text| is_garbled(text)) {
            return Ok(cells);
        }
        if let Err(fault) = str::from_utf8(raw) {
            let Some(encoding) = self.encoding else {
                let before = raw[..fault.valid_up_to()]
                    .iter()
                    .filter(|&&byte| byte == b'\n');
                return Err(self.lines.origin.invalid_text(line + before.count() as u64));
            };
            // A part that names another character set has been read rightly already.
            let decoded = encoding.decode_without_bom_handling(raw).0;
            let again = self
                .parser
                .parse(decoded.as_bytes())
                .map(|message| self::cells(&message));
            let pairs = cells.iter_mut().zip(again.unwrap_or_default());
            pairs
                .filter(|(cell, _)| is_garbled(cell))
                .for_each(|(cell, again)| *cell = again);
        }
        // No option can mend a part that is encoded wrongly, and one such must not stop a mailbox.
        if cells[..2].iter().any(|text| is_garbled(text)) {
            self.damaged.get_or_insert((0, line)).0 += 1;
            for text in &mut cells[..2] {
                let pieces =
                    text.split_inclusive(|c: char| !c.is_alphanumeric() && c != '\u{fffd}');
                *text = pieces
                    .map(|piece| if is_garbled(piece) { " " } else { piece })
                    .collect();
            }
        }
        Ok(cells)
    }
}

fn cells(message: &Message) -> [String; 6] {
    let addresses = |list: Option<&Address>| {
        let all = list.into_iter().flat_map(Address::iter);
        Vec::from_iter(all.filter_map(|one| one.address().or(one.name()))).join(", ")
    };
    let is_inline = |part: &&MessagePart| {
        !part
            .content_disposition()
            .is_some_and(|disposition| disposition.is_attachment())
    };
    let forwarded = message
        .attachments()
        .filter(is_inline)
        .filter_map(MessagePart::message);
    let body = |message: &Message| {
        let text = |parts: &mut dyn Iterator<Item = &MessagePart>| {
            Vec::from_iter(parts.filter(is_inline).filter_map(text_of)).join("\n")
        };
        // Some programs leave the plain form of a message empty.
        Some(text(&mut message.text_bodies()))
            .filter(|plain| !plain.trim().is_empty())
            .unwrap_or_else(|| text(&mut message.html_bodies()))
    };
    [
        message.subject().unwrap_or_default().to_owned(),
        Vec::from_iter([message].into_iter().chain(forwarded).map(body)).join("\n"),
        addresses(message.from()),
        addresses(message.to()),
        message
            .date()
            .filter(|date| date.is_valid())
            .map(|date| date.to_rfc3339())
            .unwrap_or_default(),
        message.message_id().unwrap_or_default().to_owned(),
    ]
}

fn text_of(part: &MessagePart) -> Option<String> {
    const BLOCKS: [&str; 15] = [
        "div",
        "p",
        "li",
        "dt",
        "dd",
        "tr",
        "td",
        "th",
        "hr",
        "blockquote",
        "pre",
        "table",
        "section",
        "article",
        "h",
    ];
    let text = part.text_contents()?;
    if !part.is_text_html() {
        return Some(text.to_owned());
    }
    // The converter starts a new line at few tags, and would join the words on both sides of the others.
    let mut html = String::with_capacity(text.len());
    for (tag, number) in text.split('<').zip(0..) {
        let name = tag
            .trim_start_matches('/')
            .split(|c: char| !c.is_ascii_alphabetic())
            .next()
            .unwrap_or_default();
        let is_block = BLOCKS.iter().any(|block| block.eq_ignore_ascii_case(name));
        html.extend([
            if number == 0 {
                ""
            } else if is_block {
                "<br><"
            } else {
                "<"
            },
            tag,
        ]);
    }
    Some(html_to_text(&html))
}

/// Thunderbird keeps a deleted message in its mailbox until that is compacted.
fn is_deleted(message: &[u8]) -> bool {
    let mut lines = message
        .split(|&byte| byte == b'\n')
        .take_while(|line| !line.is_empty());
    let status =
        lines.find_map(|line| str::from_utf8(line.strip_prefix(b"X-Mozilla-Status:")?).ok());
    status
        .and_then(|status| u32::from_str_radix(status.trim(), 16).ok())
        .is_some_and(|flags| flags & 8 != 0)
}

impl Fields for Messages {
    fn next_row(&mut self) -> Result<Option<Row>> {
        while let Some((line, raw)) = self.next_message()? {
            if !(self.is_mailbox && is_deleted(&raw)) {
                return Ok(Some(Row::of_texts(Some(line), self.cells(line, &raw)?)));
            }
        }
        Ok(None)
    }

    fn names(&self) -> &[String] {
        &self.names
    }

    fn default_text(&self) -> &[&str] {
        &["subject", "body"]
    }

    fn is_single(&self) -> bool {
        !self.is_mailbox
    }

    fn remarks(&self, _: bool) -> Vec<Remark> {
        let warning = |(count, line)| {
            Remark::Warning(format!(
                "{}, line {line}: messages with words that are not in their stated character set, which were left out: {count}",
                self.lines.origin.name
            ))
        };
        let note = format!(
            "the whole file as one mail message ({} overrides it)",
            field("input_format")
        );
        let note = self.is_guessed.then_some(Remark::Note(note));
        note.into_iter().chain(self.damaged.map(warning)).collect()
    }
}

/// Whether a header may open a message within this one.
fn encloses(line: &[u8]) -> bool {
    let start = line[..line.len().min(200)].to_ascii_lowercase();
    [&b"message/"[..], b"multipart/digest"].iter().any(|kind| {
        let value = start.strip_prefix(b"content-type:").unwrap_or(&start);
        value.trim_ascii_start().starts_with(kind)
    })
}
