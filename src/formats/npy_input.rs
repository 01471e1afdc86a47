//! NumPy matrices coming in.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Take};
use std::path::Path;

use bytemuck::Pod;
use half::f16;
use ndarray::Array2;

use super::npy_header::{Header, MAGIC};
use crate::compute::cache::ask_for_huge_pages;
use crate::similarity::{Rows, cut};
use crate::store::{Charge, FEWER_DOCUMENTS, WatchedFile, reserve_memory};
use crate::{Error, Result};

const ZIP_MAGIC: &[u8] = b"PK\x03\x04";
/// A pickle starts with this byte, and then its protocol's number.
const PICKLE_MAGIC: u8 = 0x80;
const SAVE_ADVICE: &str =
    "Save the matrix alone, with `numpy.save(FILE, numpy.array(list(rows), \"float32\"))`.";

/// The values that are read and converted at a time, so that no matrix is held twice.
const CHUNK_VALUES: usize = 1 << 15;

/// Whether a file is named or starts as a `.npy` is. A pipe is not looked into.
pub(crate) fn is_npy(path: &Path) -> bool {
    let mut start = [0; MAGIC.len()];
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("npy"))
        || (path.is_file()
            && File::open(path)
                .and_then(|mut file| file.read_exact(&mut start))
                .is_ok()
            && start == MAGIC)
}

/// A matrix of floats, integers or booleans, in either order. One with one dimension is one row.
pub fn read_npy(path: &Path) -> Result<Rows> {
    read_npy_charged(path).map(|(rows, _)| rows)
}

/// As [`read_npy`], with the matrix's part of the budget.
pub(crate) fn read_npy_charged(path: &Path) -> Result<(Rows, Charge)> {
    let (rows, memory) = read_file(path, true)?;
    Ok((rows.named(path.display()), memory))
}

/// As [`read_npy_charged`], in single precision.
pub(crate) fn read_npy_singles(path: &Path) -> Result<(Array2<f32>, Charge)> {
    let (rows, memory) = read_file(path, false)?;
    Ok((
        rows.into_dense().expect("it was read in single precision"),
        memory,
    ))
}

/// Reserves a matrix of `T`, which may yet be read.
pub(crate) fn reserve_matrix<T>((rows, columns): (usize, usize)) -> Result<Charge> {
    let bytes = rows.saturating_mul(columns).saturating_mul(size_of::<T>());
    reserve_memory(
        bytes,
        &format!("holding {rows} vectors of {columns} dimensions"),
        FEWER_DOCUMENTS,
    )
}

/// The values are in single precision, unless it `keeps_doubles` and their type needs those.
fn read_file(path: &Path, keeps_doubles: bool) -> Result<(Rows, Charge)> {
    let name = &path.display();
    let failed = |cause| Error::read(name, cause);
    let mut file = BufReader::new(WatchedFile::open(path).map_err(failed)?);
    let metadata = file.get_ref().file().metadata().map_err(failed)?;
    match file.fill_buf().map_err(failed)? {
        [PICKLE_MAGIC, 2..=5, ..] => Err(pickled(name)),
        start if start.starts_with(ZIP_MAGIC) => Err(Error::input(
            name,
            format!("it is an archive, as `numpy.savez` and `torch.save` write\n  {SAVE_ADVICE}"),
        )),
        // A pipe's length is known only at its end.
        _ => read_array(
            file,
            metadata.is_file().then_some(metadata.len()),
            name,
            keeps_doubles,
        ),
    }
}

/// Unpickling runs whatever code the file names, so it is never tried.
fn pickled(name: &dyn Display) -> Error {
    let problem =
        format!("it holds pickled Python objects, which semlat does not load\n  {SAVE_ADVICE}");
    Error::input(name, problem)
}

/// `file` has `len` bytes, if that is known.
fn read_array(
    file: impl Read,
    len: Option<u64>,
    name: &dyn Display,
    keeps_doubles: bool,
) -> Result<(Rows, Charge)> {
    let refusal = |problem: String| Error::input(name, problem);
    let mut file = file.take(len.unwrap_or(u64::MAX));
    let header = Header::read(&mut file).map_err(|cause| {
        refusal(format!(
            "this is not a .npy file as `numpy.save` writes it ({cause})"
        ))
    })?;
    let described = header.dtype.as_deref().unwrap_or("a record");
    let dtype = described.trim_start_matches(['<', '>', '|', '=']);
    if dtype == "O" {
        return Err(pickled(name));
    }
    let (rows, columns) = match header.shape[..] {
        // Stacking the results of single texts gives the second shape.
        [rows, columns] | [rows, 1, columns] => (rows, columns),
        [columns] => (1, columns),
        _ => {
            return Err(refusal(format!(
                "its shape is {:?}, and a matrix has rows and columns",
                header.shape
            )));
        }
    };
    if rows == 0 || columns == 0 {
        return Err(refusal("the matrix is empty".to_owned()));
    }
    let values = Values {
        file,
        name,
        header: &header,
        shape: (rows, columns),
        has_len: len.is_some(),
        keeps_doubles,
    };
    match dtype {
        "f2" => values.singles(f16::to_f32),
        "f4" => values.singles(|x: f32| x),
        "f8" => values.doubles(|x: f64| x),
        "b1" => values.singles(|flag: u8| f32::from(flag != 0)),
        "i1" => values.singles(|x: i8| x.into()),
        "u1" => values.singles(|x: u8| x.into()),
        "i2" => values.singles(|x: i16| x.into()),
        "u2" => values.singles(|x: u16| x.into()),
        "i4" => values.doubles(|x: i32| x.into()),
        "u4" => values.doubles(|x: u32| x.into()),
        "i8" => values.doubles(|x: i64| x as f64),
        "u8" => values.doubles(|x: u64| x as f64),
        _ => Err(refusal(format!(
            "its type is `{described}`, which semlat does not read; save it with `.astype(\"float32\")`"
        ))),
    }
}

struct Values<'a, R> {
    /// At the first value, and limited to the bytes that are left.
    file: Take<R>,
    name: &'a dyn Display,
    header: &'a Header,
    shape: (usize, usize),
    has_len: bool,
    keeps_doubles: bool,
}

/// How many columns of a column-major file are read at once: enough to fill a cache line of each
/// row, unless that is over an eighth of the matrix.
fn columns_together((rows, columns): (usize, usize)) -> usize {
    let of_large_matrix = (columns / 8).clamp(1, 16);
    of_large_matrix.max(CHUNK_VALUES / rows.max(1)).min(columns)
}

fn convert_into<'a, T: Pod, Held>(
    held: &mut [Held],
    values: impl Iterator<Item = &'a T>,
    convert: impl Fn(T) -> Held,
) {
    for (held, &value) in held.iter_mut().zip(values) {
        *held = convert(value);
    }
}

impl<R: Read> Values<'_, R> {
    /// The matrix in row-major order, whichever the file has.
    fn read<T: Pod, Held: Pod>(mut self, convert: impl Fn(T) -> Held) -> Result<(Rows, Charge)>
    where
        Rows: From<Array2<Held>>,
    {
        let (rows, columns) = self.shape;
        let left = self.file.limit();
        let wanted = (rows as u128 * columns as u128).checked_mul(size_of::<T>() as u128);
        if self.has_len && wanted != Some(left.into()) {
            return Err(self.wrong_length::<T>(left));
        }
        let memory = reserve_matrix::<Held>(self.shape)?;
        let mut values: Vec<Held> = bytemuck::zeroed_vec(rows * columns);
        ask_for_huge_pages(&mut values);
        let together = (self.header.is_column_major).then(|| columns_together(self.shape));
        let _buffer_memory = reserve_matrix::<T>((rows, together.unwrap_or(0)))?;
        let chunk_len = together.map_or(CHUNK_VALUES, |columns| (rows * columns).max(1));
        let mut buffer = vec![T::zeroed(); chunk_len.min(values.len())];
        for part in cut(0..values.len(), chunk_len) {
            let chunk = &mut buffer[..part.len()];
            match self.fill(chunk) {
                Err(cause) if cause.kind() == ErrorKind::UnexpectedEof => {
                    return Err(self.wrong_length::<T>(left - self.file.limit()));
                }
                filled => filled.map_err(|cause| Error::input(self.name, cause.to_string()))?,
            }
            if self.header.is_column_major {
                let these_columns = part.start / rows..part.end / rows;
                for (row, held) in values.chunks_exact_mut(columns).enumerate() {
                    let of_row = chunk[row..].iter().step_by(rows);
                    convert_into(&mut held[these_columns.clone()], of_row, &convert);
                }
            } else {
                convert_into(&mut values[part], chunk.iter(), &convert);
            }
        }
        if io::copy(&mut self.file, &mut io::sink()).is_ok_and(|surplus| surplus > 0) {
            return Err(self.wrong_length::<T>(left - self.file.limit()));
        }
        let matrix = Array2::from_shape_vec(self.shape, values).expect("the values fill the shape");
        Ok((matrix.into(), memory))
    }

    /// Reads the next values, and puts their bytes in this machine's order.
    fn fill<T: Pod>(&mut self, values: &mut [T]) -> io::Result<()> {
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(values);
        self.file.read_exact(bytes)?;
        let foreign_order = if cfg!(target_endian = "big") {
            '<'
        } else {
            '>'
        };
        let dtype = self.header.dtype.as_deref().unwrap_or_default();
        if dtype.starts_with(foreign_order) {
            bytes
                .chunks_exact_mut(size_of::<T>())
                .for_each(<[u8]>::reverse);
        }
        Ok(())
    }

    fn wrong_length<T>(&self, bytes: u64) -> Error {
        let (rows, columns) = self.shape;
        let mut problem =
            format!("it is cut short or damaged: {bytes} bytes are not {rows} x {columns} values");
        if bytes > (rows.saturating_mul(columns).saturating_mul(size_of::<T>())) as u64 {
            problem += "\n  If several arrays were saved into it, join them with `numpy.concatenate` and save that.";
        }
        Error::input(self.name, problem)
    }

    fn singles<T: Pod>(self, convert: impl Fn(T) -> f32) -> Result<(Rows, Charge)> {
        self.read(convert)
    }

    fn doubles<T: Pod>(self, convert: impl Fn(T) -> f64) -> Result<(Rows, Charge)> {
        match self.keeps_doubles {
            true => self.read(convert),
            false => self.read(|value| convert(value) as f32),
        }
    }
}
