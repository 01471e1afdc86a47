//! The library's messages name fields, which each front end spells, and never flags.

use std::path::{Path, PathBuf};

use crate::help::helps;
use crate::support::*;

/// Fields that only Rust and Python can give, so that no message on the command line names them.
const WITHOUT_FLAG: [&str; 1] = ["checkpoint"];

/// Each file of the library but for the command line and the spellings themselves, with its code
/// less comments and unit tests.
fn library() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let entries = walkdir::WalkDir::new(&root).into_iter();
    entries
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "rs"))
        .filter(|path| !path.starts_with(root.join("cli")) && *path != root.join("message.rs"))
        .map(|path| {
            let text = std::fs::read_to_string(&path).unwrap();
            let lines = text.lines().take_while(|line| *line != "mod tests {");
            let code = lines.filter(|line| !line.trim_start().starts_with("//"));
            (path, Vec::from_iter(code).join("\n"))
        })
        .collect()
}

fn names_a_flag(line: &str) -> bool {
    let has_long_flag = line.match_indices("--").any(|(at, _)| {
        line[at + 2..].starts_with(|c: char| c.is_ascii_lowercase())
            && !line[..at].ends_with(char::is_alphanumeric)
    });
    let others = ["\"-o", "`-o", " -o ", "`semlat "];
    has_long_flag || others.iter().any(|text| line.contains(text))
}

/// The literals that follow `call`, which ends with its opening bracket.
fn first_arguments<'a>(code: &'a str, call: &'a str) -> impl Iterator<Item = &'a str> {
    code.match_indices(call).filter_map(|(at, _)| {
        let is_another_function =
            code[..at].ends_with(|c: char| c.is_alphanumeric() || matches!(c, '_' | '.'));
        let literal = code[at + call.len()..].trim_start().strip_prefix('"')?;
        literal.split('"').next().filter(|_| !is_another_function)
    })
}

#[test]
fn no_string_outside_the_command_line_names_a_flag() {
    assert!(names_a_flag("\"lower --min-df\"") && !names_a_flag("[\"--\", \"a--b\"]"));
    let mut found = Vec::new();
    for (path, code) in library() {
        // A choice's `help` is the command line's own text, which clap takes from beside the enum.
        let lines = code
            .lines()
            .filter(|line| names_a_flag(line) && !line.contains("help = "));
        found.extend(lines.map(|line| format!("{}: {}", path.display(), line.trim())));
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn every_field_and_task_in_a_message_is_on_the_command_line() {
    let helps = helps(&Desk::new(), "");
    let words = helps.iter().flat_map(|(_, help)| {
        help.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '-' | '_'))
    });
    let words = std::collections::HashSet::<&str>::from_iter(words);
    let mut checked = 0;
    for (path, code) in library() {
        for call in ["field(", "field_is(", "switch(", "within("] {
            for field in first_arguments(&code, call) {
                let flag = format!("--{}", field.replace('_', "-"));
                let is_positional = words.contains(field.to_uppercase().as_str());
                assert!(
                    words.contains(flag.as_str()) || is_positional || WITHOUT_FLAG.contains(&field),
                    "{} names `{field}`, which no command takes",
                    path.display()
                );
                checked += 1;
            }
        }
        for task in first_arguments(&code, "command(").chain(first_arguments(&code, "help(")) {
            assert!(
                helps.iter().any(|(command, _)| command == task),
                "{} names the task `{task}`, which is no command",
                path.display()
            );
        }
    }
    assert!(checked > 200, "only {checked} fields were found");
}
