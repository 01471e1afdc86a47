//! Mail: one message, or an mbox of them. Every build knows mail by its first lines, so that one
//! without the feature `mail` refuses it and does not read it as plain text.

#[cfg(feature = "mail")]
mod messages;

use crate::text::header_lines;
#[cfg(feature = "mail")]
pub(super) use messages::Messages;

/// `From sender Mon Jan  1 12:00:00 2024`. Not every program escapes a `From ` in the body.
fn is_postmark(line: &[u8]) -> bool {
    const DAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
    let Some(rest) = line.strip_prefix(b"From ").filter(|rest| rest.len() < 1000) else {
        return false;
    };
    let rest = String::from_utf8_lossy(rest);
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let words = || rest.split([' ', ',', '\t']);
    words().any(|word| DAYS.contains(&word))
        && words().any(|word| word.contains(':') && word.split(':').all(is_digits))
        && words().any(|word| word.len() == 4 && is_digits(word))
}

pub(super) fn starts_like_mailbox(head: &[u8]) -> bool {
    head.split(|&byte| byte == b'\n' || byte == b'\r')
        .next()
        .is_some_and(is_postmark)
}

pub(super) fn starts_like_message(head: &[u8]) -> bool {
    header_lines(String::from_utf8_lossy(head).lines()) > 0
}
