//! Chats and timed transcripts, as distinct from logs and from sentences that mention a time.

use foldhash::HashSet;

use super::evidence::Evidence;

const MAX_HEADING_BYTES: usize = 100;

/// Whether messages are headed by a time stamp and a speaker.
pub(super) fn evidence(lines: &[&str]) -> Option<Evidence> {
    if lines.first().and_then(|line| Dated::of(line)).is_some() {
        return by_dated_messages(lines);
    }
    let inline = lines.iter().filter_map(|line| timed_speaker(line));
    let above = lines
        .windows(2)
        .filter_map(|pair| heading_speaker(pair[0]).filter(|_| heading_speaker(pair[1]).is_none()));
    let mut by_inline = by_speakers(&Vec::from_iter(inline), lines.len());
    // The parts of a program recur in a dated log as speakers do.
    if has_date(lines.first()?.split(char::is_alphabetic).next()?) {
        by_inline = by_inline.min(Some(Evidence::Thin));
    }
    by_inline.max(by_speakers(&Vec::from_iter(above), lines.len()))
}

/// Who a message is from.
struct Speaker<'a> {
    name: &'a str,
    /// Whether only a chat program heads a line so, as with IRC's `<ann>` or Telegram's `Ann, [date time]`.
    is_unmistakable: bool,
}

impl<'a> Speaker<'a> {
    /// For a heading that an agenda or a timetable might have too.
    fn possible(name: &'a str) -> Option<Self> {
        is_name(name.trim_end_matches(':')).then_some(Self {
            name,
            is_unmistakable: false,
        })
    }
}

/// `speakers` has one for each message.
fn by_speakers(speakers: &[Speaker], lines: usize) -> Option<Evidence> {
    const MIN_CONVINCING_MESSAGES: usize = 6;
    let messages = speakers.len();
    let people = HashSet::from_iter(speakers.iter().map(|speaker| speaker.name)).len();
    let is_long = messages >= MIN_CONVINCING_MESSAGES && 2 * people <= messages;
    // A few messages convince only if they make up the file, and someone speaks twice.
    let is_short = messages < MIN_CONVINCING_MESSAGES && people < messages && 2 * messages >= lines;
    let is_unmistakable = speakers.iter().all(|speaker| speaker.is_unmistakable);
    let is_strong = is_long || is_short || is_unmistakable;
    (people > 1 && 4 * messages >= lines).then_some(Evidence::strong_if(is_strong))
}

/// A message may have any number of lines, and the first line may be a notice with no speaker.
fn by_dated_messages(lines: &[&str]) -> Option<Evidence> {
    let messages = lines.iter().filter_map(|line| Dated::of(line)?.evidence());
    let messages = Vec::from_iter(messages);
    let sure = messages
        .iter()
        .filter(|&&message| message == Evidence::Strong);
    (messages.len() > 1).then_some(Evidence::strong_if(sure.count() > 1))
}

/// A line that starts with `[date, time] ` or `date, time - `, as in WhatsApp and in some logs.
struct Dated<'a> {
    stamp: &'a str,
    rest: &'a str,
}

impl<'a> Dated<'a> {
    fn of(line: &'a str) -> Option<Self> {
        let line = heading(line);
        let (stamp, rest) = match line.strip_prefix('[') {
            Some(line) => line.split_once("] ")?,
            None => line.split_once(" - ")?,
        };
        (stamp.starts_with(char::is_numeric) && has_date(stamp)).then_some(Self { stamp, rest })
    }

    /// Of being a message.
    fn evidence(&self) -> Option<Evidence> {
        let name = label(self.rest).filter(|label| !is_of_log(label))?;
        // Most phones put a comma after the date, and logs do not. Far more logs than phones write ISO dates.
        let is_iso = self.stamp.find('-') == Some(4);
        Some(Evidence::strong_if(
            self.stamp.contains(", ") || (is_name(name) && !is_iso),
        ))
    }
}

/// Dates and times are spelt in many ways, but together they have five numbers or more.
fn has_date(stamp: &str) -> bool {
    let numbers = stamp.split(|c: char| !c.is_numeric());
    numbers.filter(|number| !number.is_empty()).count() >= 5
}

/// The name in `09:15 Ann: ...` or `[09:15] <ann> ...`, or between tabs. A date may stand before the time.
fn timed_speaker(line: &str) -> Option<Speaker<'_>> {
    let line = heading(line);
    let (stamp, rest) = line.split_at(line.find(|c: char| c.is_alphabetic() || c == '<')?);
    has_time(stamp).then_some(())?;
    match rest.strip_prefix('<') {
        Some(rest) => {
            let (name, _) = rest.split_once("> ")?;
            (!is_log_level(name)).then_some(Speaker {
                name,
                is_unmistakable: true,
            })
        }
        None if stamp.ends_with('\t')
            && let Some((name, _)) = rest.split_once('\t') =>
        {
            Speaker::possible(name)
        }
        None => {
            let rest = rest.trim_start_matches("AM").trim_start_matches("PM");
            Speaker::possible(label(rest.trim_start_matches([']', ' ', '-']))?)
        }
    }
}

/// The name in a line that is only a name and a time, as in text copied from Slack, Telegram or a meeting.
fn heading_speaker(line: &str) -> Option<Speaker<'_>> {
    if line.len() > MAX_HEADING_BYTES || line.contains('\t') {
        return None;
    }
    let line = line.trim_end_matches(']');
    let line = line.trim_end_matches("AM").trim_end_matches("PM");
    let start = line.trim_end_matches(|c: char| !c.is_alphabetic());
    let stamp = &line[start.len()..];
    let is_stamp = stamp.starts_with([' ', ',']) && has_time(stamp);
    // Otter and Teams number the speakers whom they cannot name.
    let number = stamp
        .split_whitespace()
        .next()
        .filter(|word| word.parse::<u8>().is_ok());
    let name = line.get(..start.len() + number.map_or(0, |number| 1 + number.len()))?;
    (is_stamp && is_name(name)).then(|| Speaker {
        name,
        is_unmistakable: stamp.starts_with(", [") && has_date(stamp),
    })
}

/// The start of a line, without the direction mark that WhatsApp may put first.
fn heading(line: &str) -> &str {
    line[..line.floor_char_boundary(MAX_HEADING_BYTES)].trim_start_matches('\u{200e}')
}

/// The name in `Ann: ...`.
fn label(text: &str) -> Option<&str> {
    let (name, rest) = text.split_once(':')?;
    (rest.is_empty() || rest.starts_with(' ')).then_some(name)
}

/// A name, a phone number, or Zoom's `From Ann Example to Everyone`.
fn is_name(text: &str) -> bool {
    const MAX_WORDS: usize = 6;
    const MAX_PARTICLE_BYTES: usize = 3;
    let words = || text.split_whitespace();
    let is_lower = |word: &str| word.starts_with(char::is_lowercase);
    (1..=MAX_WORDS).contains(&words().count())
        && !is_lower(text)
        && !words().next_back().is_some_and(is_lower)
        && words().all(|word| word.len() <= MAX_PARTICLE_BYTES || !is_lower(word))
        && !is_of_log(text)
}

/// Such as `sshd[12]` and `app - INFO`.
fn is_of_log(label: &str) -> bool {
    label.contains(['[', '=', '_', '/'])
        || label.split(|c: char| !c.is_alphabetic()).any(is_log_level)
}

fn is_log_level(word: &str) -> bool {
    const LEVELS: [&str; 10] = [
        "trace", "debug", "info", "notice", "warn", "warning", "error", "critical", "fatal", "log",
    ];
    LEVELS.iter().any(|level| word.eq_ignore_ascii_case(level))
}

/// Whether the text holds a time such as `9:15`.
pub(super) fn has_time(text: &str) -> bool {
    let is_time = |bytes: &[u8]| matches!(bytes, [b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9']);
    text.as_bytes().windows(4).any(is_time)
}
