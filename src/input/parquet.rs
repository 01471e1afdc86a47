//! Parquet, a row at a time.

use std::fs::File;

use chrono::DateTime;
use parquet::basic::{LogicalType, TimeUnit};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::record::reader::RowIter;
use parquet::schema::types::TypePtr;

use super::guard::{guarded, unreadable};
use super::limits::{MAX_RECORD_BYTES, check_expansion, long_record};
use super::row::{Fields, Row, Value};
use crate::store::WatchedFile;
use crate::{Error, Result};

const WHAT: &str = "Parquet file";
/// What a row and a cell are taken to unpack to beside their text, so that empty ones count too.
const ROW_BYTES: usize = 16;

pub(super) struct Rows {
    name: String,
    file: WatchedFile,
    rows: RowIter<'static>,
    names: Vec<String>,
    /// The row reader gives these times as plain numbers.
    in_nanoseconds: Vec<bool>,
    count: u64,
    packed: u64,
    unpacked: u64,
}

impl Rows {
    pub fn new(file: File, name: String) -> Result<Self> {
        let packed = file
            .metadata()
            .map_err(|cause| Error::read(&name, cause))?
            .len();
        let watched = file.try_clone().and_then(WatchedFile::new);
        let watched = watched.map_err(|cause| Error::read(&name, cause))?;
        guarded(&name, WHAT, || {
            let reader =
                SerializedFileReader::new(file).map_err(|cause| unreadable(&name, WHAT, cause))?;
            let chunks = reader
                .metadata()
                .row_groups()
                .iter()
                .flat_map(|group| group.columns());
            let stated = chunks.fold(0u64, |sum, chunk| {
                sum.saturating_add(chunk.uncompressed_size() as u64)
            });
            check_expansion(packed, stated).map_err(|problem| Error::input(&name, problem))?;
            let columns = reader
                .metadata()
                .file_metadata()
                .schema()
                .get_fields()
                .to_vec();
            let is_in_nanoseconds = |column: &TypePtr| matches!(column.get_basic_info().logical_type_ref(), Some(LogicalType::Timestamp(time)) if time.unit == TimeUnit::NANOS);
            Ok(Self {
                name: name.clone(),
                file: watched,
                rows: RowIter::from_file_into(Box::new(reader)),
                names: columns
                    .iter()
                    .map(|column| column.name().to_owned())
                    .collect(),
                in_nanoseconds: columns.iter().map(is_in_nanoseconds).collect(),
                count: 0,
                packed,
                unpacked: 0,
            })
        })
    }
}

impl Fields for Rows {
    fn next_row(&mut self) -> Result<Option<Row>> {
        let cells = guarded(&self.name, WHAT, || {
            let row = self
                .rows
                .next()
                .transpose()
                .map_err(|cause| unreadable(&self.name, WHAT, cause))?;
            Ok(row.map(|row| {
                let fields = row.into_columns().into_iter().zip(&self.in_nanoseconds);
                Vec::from_iter(
                    fields
                        .map(|((_, field), &is_time)| value(field, is_time))
                        .enumerate(),
                )
            }))
        })?;
        let Some(cells) = cells else {
            let unchanged = self.file.check_unchanged();
            unchanged.map_err(|cause| Error::read(&self.name, cause))?;
            return Ok(None);
        };
        let bytes: usize = cells.iter().map(|(_, value)| value.as_str().len()).sum();
        self.count += 1;
        if bytes > MAX_RECORD_BYTES {
            return Err(long_record(&self.name, self.count, "row"));
        }
        self.unpacked += (bytes + ROW_BYTES) as u64;
        check_expansion(self.packed, self.unpacked)
            .map_err(|problem| Error::input(&self.name, problem))?;
        Ok(Some(Row { line: None, cells }))
    }

    fn names(&self) -> &[String] {
        &self.names
    }
}

/// As the same cell of a CSV file would be spelt.
fn value(field: Field, is_in_nanoseconds: bool) -> Value {
    let time = |time: Option<DateTime<_>>| {
        time.map(|time| super::dates::spelt(time.naive_utc()))
            .unwrap_or_default()
    };
    Value::Text(match field {
        Field::Str(text) => text,
        // Older writers do not mark strings. Other bytes, such as an image's, are left out.
        Field::Bytes(bytes) => bytes.as_utf8().unwrap_or_default().to_owned(),
        Field::Null => String::new(),
        Field::Double(number) if number.is_nan() => String::new(),
        Field::Double(number) => number.to_string(),
        Field::Float(number) => number.to_string(),
        Field::Long(since) if is_in_nanoseconds => {
            time(Some(DateTime::from_timestamp_nanos(since)))
        }
        Field::TimestampMicros(since) => time(DateTime::from_timestamp_micros(since)),
        Field::TimestampMillis(since) => time(DateTime::from_timestamp_millis(since)),
        Field::Group(_) | Field::ListInternal(_) | Field::MapInternal(_) => {
            return Value::Json(field.to_json_value().to_string());
        }
        other => other.to_string(),
    })
}
