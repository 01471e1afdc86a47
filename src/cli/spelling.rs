//! How the command line writes the fields and tasks that a message names.

use crate::{Message, Name};

pub fn spell(message: &Message) -> String {
    message.spell(&|name| match name {
        Name::Field(field, None) | Name::Switch(field) => flag(field),
        Name::Field(field, Some(value)) => format!("{} {value}", flag(field)),
        Name::Command(command) => format!("`semlat {command}`"),
    })
}

fn flag(field: &str) -> String {
    match field {
        "output" => "-o".to_owned(),
        _ => format!("--{}", field.replace('_', "-")),
    }
}
