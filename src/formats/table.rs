//! Rows of results that are held in memory, a column at a time, as a data frame holds them.

use super::cell::Cell;

/// A task's rows, with the fields that JSON Lines would have.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Table {
    /// One column for each field, in the order of the fields.
    pub columns: Vec<TableColumn>,
    /// How many rows there are.
    pub len: usize,
}

/// One field of every row.
#[derive(Debug, Clone, PartialEq)]
pub struct TableColumn {
    /// The field's name.
    pub name: String,
    /// Its value in each row.
    pub values: Values,
}

/// The values of a [`TableColumn`].
#[derive(Debug, Clone, PartialEq)]
pub enum Values {
    /// A value for each row.
    Single(Vec<Value>),
    /// The names of a vector's places, as in CSV, and each row's vector in turn.
    Vectors(Vec<String>, Vec<f32>),
    /// The names of the places and each row's values in double precision, as for each class's
    /// score.
    Scores(Vec<String>, Vec<f64>),
}

/// One cell of a [`Table`].
#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    /// A value that does not apply.
    Missing,
    /// True or false.
    Flag(bool),
    /// A whole number.
    Integer(i64),
    /// Any other number.
    Number(f64),
    /// A string exactly as it was given, with nothing escaped.
    Text(Box<str>),
    /// A list or a mapping.
    Nested(Box<serde_json::Value>),
}

impl Table {
    /// The values of the field with this name.
    pub fn column(&self, name: &str) -> Option<&Values> {
        let column = self.columns.iter().find(|column| column.name == name);
        column.map(|column| &column.values)
    }

    /// Adds a field whose cells are like `first`. `places` has the names of a vector's.
    pub(super) fn add_column(&mut self, name: String, first: &Cell, places: Vec<String>) {
        let values = match first {
            Cell::Vector(_) => Values::Vectors(places, Vec::new()),
            Cell::Named(..) => Values::Scores(places, Vec::new()),
            _ => Values::Single(Vec::new()),
        };
        self.columns.push(TableColumn { name, values });
    }

    pub(super) fn push(&mut self, cells: &[Cell]) {
        for (column, cell) in self.columns.iter_mut().zip(cells) {
            match (&mut column.values, cell) {
                (Values::Single(values), cell) => values.push(Value::of(cell)),
                (Values::Vectors(_, values), Cell::Vector(row)) => values.extend(*row),
                (Values::Scores(_, values), Cell::Named(_, row)) => values.extend(*row),
                (Values::Vectors(places, values), _) => {
                    values.extend(places.iter().map(|_| f32::NAN))
                }
                (Values::Scores(places, values), _) => {
                    values.extend(places.iter().map(|_| f64::NAN))
                }
            }
        }
        self.len += 1;
    }
}

impl Value {
    fn of(cell: &Cell) -> Self {
        match *cell {
            Cell::Missing | Cell::MissingText => Self::Missing,
            Cell::Flag(flag) => Self::Flag(flag),
            Cell::Count(count) if count <= i64::MAX as u64 => Self::Integer(count as i64),
            Cell::Integer(integer) => Self::Integer(integer),
            Cell::Number(number) | Cell::Chance(number) => Self::Number(number),
            Cell::Single(number) => Self::Number(number.into()),
            Cell::Text(text) => Self::Text(text.into()),
            _ => Self::Nested(serde_json::json!(cell).into()),
        }
    }
}
