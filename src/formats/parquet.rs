//! Rows of results as Parquet, a row group at a time.

use std::io::{self, Write};
use std::sync::Arc;

use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::column::writer::ColumnWriter;
use parquet::data_type::ByteArray;
use parquet::errors::{ParquetError, Result};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type;

use super::Cell;

const GROUP_CELLS: usize = 1 << 21;

/// One flat cell.
#[derive(Debug, Clone, PartialEq)]
enum Scalar {
    Missing,
    MissingText,
    Flag(bool),
    Integer(i64),
    Single(f32),
    Double(f64),
    Text(String),
}

type Spell<'a> = &'a dyn Fn(&Cell, &mut Vec<String>);

/// Adds a cell's values to a row. `spell` gives the text of one that is no number or flag.
fn flatten(cell: &Cell, spell: Spell, row: &mut Vec<Scalar>) {
    let count = |count: u64| {
        count
            .try_into()
            .map_or_else(|_| Scalar::Text(count.to_string()), Scalar::Integer)
    };
    match *cell {
        Cell::Missing => row.push(Scalar::Missing),
        Cell::MissingText => row.push(Scalar::MissingText),
        Cell::Flag(flag) => row.push(Scalar::Flag(flag)),
        Cell::Count(value) => row.push(count(value)),
        Cell::Integer(value) => row.push(Scalar::Integer(value)),
        Cell::Number(value) | Cell::Chance(value) => row.push(Scalar::Double(value)),
        Cell::Single(value) => row.push(Scalar::Single(value)),
        Cell::Vector(values) => row.extend(values.iter().copied().map(Scalar::Single)),
        Cell::Named(_, values) => row.extend(values.iter().copied().map(Scalar::Double)),
        Cell::NamedCounts(_, values) => row.extend(values.iter().copied().map(count)),
        _ => {
            let mut texts = Vec::new();
            spell(cell, &mut texts);
            row.extend(texts.into_iter().map(Scalar::Text));
        }
    }
}

pub(super) struct ParquetRows {
    names: Vec<String>,
    /// The next row group, by column.
    columns: Vec<Vec<Scalar>>,
    /// It starts with the first group, whose values settle the types.
    file: Option<SerializedFileWriter<Vec<u8>>>,
}

impl ParquetRows {
    pub fn new(names: Vec<String>) -> Self {
        Self {
            columns: vec![Vec::new(); names.len()],
            names,
            file: None,
        }
    }

    pub fn write(&mut self, cells: &[Cell], spell: Spell, out: &mut dyn Write) -> io::Result<()> {
        let mut row = Vec::with_capacity(self.columns.len());
        cells.iter().for_each(|cell| flatten(cell, spell, &mut row));
        self.columns
            .iter_mut()
            .zip(row)
            .for_each(|(column, value)| column.push(value));
        if self.columns.len() * self.columns.first().map_or(0, Vec::len) >= GROUP_CELLS {
            let file = self.write_group()?;
            out.write_all(&std::mem::take(self.file.insert(file).inner_mut()))?;
        }
        Ok(())
    }

    pub fn finish(mut self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(&self.write_group()?.into_inner()?)
    }

    fn start(&self) -> Result<SerializedFileWriter<Vec<u8>>> {
        let field = |(name, values): (&String, &Vec<Scalar>)| {
            let physical = type_of(values);
            let logical = (physical == Physical::BYTE_ARRAY).then_some(LogicalType::String);
            let field = Type::primitive_type_builder(name, physical).with_logical_type(logical);
            field
                .with_repetition(Repetition::OPTIONAL)
                .build()
                .map(Arc::new)
        };
        let fields = self
            .names
            .iter()
            .zip(&self.columns)
            .map(field)
            .collect::<Result<_>>()?;
        let schema = Type::group_type_builder("schema")
            .with_fields(fields)
            .build()?;
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .build();
        SerializedFileWriter::new(Vec::new(), Arc::new(schema), Arc::new(properties))
    }

    fn write_group(&mut self) -> Result<SerializedFileWriter<Vec<u8>>> {
        let mut file = self.file.take().map_or_else(|| self.start(), Ok)?;
        if self.columns.iter().all(Vec::is_empty) {
            return Ok(file);
        }
        let mut group = file.next_row_group()?;
        for values in self.columns.iter_mut().map(std::mem::take) {
            if let Some(mut column) = group.next_column()? {
                write_column(values, column.untyped())?;
                column.close()?;
            }
        }
        group.close()?;
        Ok(file)
    }
}

/// The narrowest that holds them all.
fn type_of(values: &[Scalar]) -> Physical {
    let mut types = values.iter().filter_map(|value| match value {
        Scalar::Missing => None,
        Scalar::Flag(_) => Some(Physical::BOOLEAN),
        Scalar::Integer(_) => Some(Physical::INT64),
        Scalar::Single(_) => Some(Physical::FLOAT),
        Scalar::Double(_) => Some(Physical::DOUBLE),
        Scalar::Text(_) | Scalar::MissingText => Some(Physical::BYTE_ARRAY),
    });
    let first = types.next().unwrap_or(if values.is_empty() {
        Physical::BYTE_ARRAY
    } else {
        Physical::DOUBLE
    });
    types.fold(first, |common, other| match [common, other] {
        _ if common == other => common,
        both if both.contains(&Physical::BYTE_ARRAY) || both.contains(&Physical::BOOLEAN) => {
            Physical::BYTE_ARRAY
        }
        _ => Physical::DOUBLE,
    })
}

fn write_column(mut values: Vec<Scalar>, writer: &mut ColumnWriter) -> Result<usize> {
    fn all<T>(values: Vec<Scalar>, convert: fn(Scalar) -> Option<T>) -> Result<Vec<T>> {
        let converted: Option<Vec<T>> = values.into_iter().map(convert).collect();
        converted
            .ok_or_else(|| ParquetError::General("a column's values change their type".to_owned()))
    }
    let is_present = |value: &Scalar| !matches!(value, Scalar::Missing | Scalar::MissingText);
    let levels = Vec::from_iter(values.iter().map(|value| i16::from(is_present(value))));
    let levels = Some(&levels[..]);
    values.retain(is_present);
    match writer {
        ColumnWriter::BoolColumnWriter(writer) => {
            writer.write_batch(&all(values, Scalar::flag)?, levels, None)
        }
        ColumnWriter::Int64ColumnWriter(writer) => {
            writer.write_batch(&all(values, Scalar::integer)?, levels, None)
        }
        ColumnWriter::FloatColumnWriter(writer) => writer.write_batch(
            &all(values, |value| Some(value.number()? as f32))?,
            levels,
            None,
        ),
        ColumnWriter::DoubleColumnWriter(writer) => {
            writer.write_batch(&all(values, Scalar::number)?, levels, None)
        }
        ColumnWriter::ByteArrayColumnWriter(writer) => {
            writer.write_batch(&all(values, Scalar::text)?, levels, None)
        }
        _ => unreachable!("the schema has no other type"),
    }
}

impl Scalar {
    fn flag(self) -> Option<bool> {
        if let Self::Flag(flag) = self {
            Some(flag)
        } else {
            None
        }
    }

    fn integer(self) -> Option<i64> {
        if let Self::Integer(integer) = self {
            Some(integer)
        } else {
            None
        }
    }

    fn number(self) -> Option<f64> {
        match self {
            Self::Integer(integer) => Some(integer as f64),
            Self::Single(number) => Some(number.into()),
            Self::Double(number) => Some(number),
            _ => None,
        }
    }

    fn text(self) -> Option<ByteArray> {
        let text = match self {
            Self::Text(text) => text,
            Self::Flag(flag) => flag.to_string(),
            other => other.number()?.to_string(),
        };
        Some(text.into_bytes().into())
    }
}
