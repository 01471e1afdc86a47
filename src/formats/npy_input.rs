//! NumPy matrices coming in.

use std::fmt::Display;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Take};
use std::path::Path;

use bytemuck::Pod;
use half::f16;
use ndarray::{Array2, ShapeBuilder};

use super::npy_header::{Header, MAGIC};
use crate::compute::cache::ask_for_huge_pages;
use crate::similarity::Rows;
use crate::store::WatchedFile;
use crate::{Error, Result};

const ZIP_MAGIC: &[u8] = b"PK\x03\x04";
/// A pickle starts with this byte, and then its protocol's number.
const PICKLE_MAGIC: u8 = 0x80;
const SAVE_ADVICE: &str =
    "Save the matrix alone, with `numpy.save(FILE, numpy.array(list(rows), \"float32\"))`.";

/// Sees a matrix's numbers of rows and columns before its values are read, and may refuse it.
type CheckShape<'a> = &'a dyn Fn(usize, usize) -> Result<()>;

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
    let rows = match read_file(path, &|_, _| Ok(()))? {
        Matrix::Single(values) => Rows::from(values),
        Matrix::Double(values) => Rows::from(values),
    };
    Ok(rows.named(path.display()))
}

/// As [`read_npy`], in single precision.
pub(crate) fn read_npy_singles(path: &Path, check: CheckShape) -> Result<Array2<f32>> {
    Ok(match read_file(path, check)? {
        Matrix::Single(values) => values,
        Matrix::Double(values) => values.mapv(|x| x as f32),
    })
}

/// A file's values, in single precision if that holds every value of their type.
enum Matrix {
    Single(Array2<f32>),
    Double(Array2<f64>),
}

fn read_file(path: &Path, check: CheckShape) -> Result<Matrix> {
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
        _ if metadata.is_file() => read_array(file, metadata.len(), name, check),
        // A pipe's length is known only at its end.
        _ => {
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes).map_err(failed)?;
            read_array(&bytes[..], bytes.len() as u64, name, check)
        }
    }
}

/// Unpickling runs whatever code the file names, so it is never tried.
fn pickled(name: &dyn Display) -> Error {
    let problem =
        format!("it holds pickled Python objects, which semlat does not load\n  {SAVE_ADVICE}");
    Error::input(name, problem)
}

/// `file` has `len` bytes.
fn read_array(file: impl Read, len: u64, name: &dyn Display, check: CheckShape) -> Result<Matrix> {
    let refusal = |problem: String| Error::input(name, problem);
    let mut file = file.take(len);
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
        check,
    };
    match dtype {
        "f2" => values.singles(f16::to_f32),
        "f4" => values.read().map(Matrix::Single),
        "f8" => values.read().map(Matrix::Double),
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
    check: CheckShape<'a>,
}

impl<R: Read> Values<'_, R> {
    fn read<T: Pod>(mut self) -> Result<Array2<T>> {
        let (rows, columns) = self.shape;
        let left = self.file.limit();
        if (rows as u128 * columns as u128).checked_mul(size_of::<T>() as u128) != Some(left.into())
        {
            let problem = format!(
                "it is cut short or damaged: {left} bytes are not {rows} x {columns} values"
            );
            return Err(Error::input(self.name, problem));
        }
        (self.check)(rows, columns)?;
        let mut values: Vec<T> = bytemuck::zeroed_vec(rows * columns);
        ask_for_huge_pages(&mut values);
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut values);
        let filled = self.file.read_exact(bytes);
        filled.map_err(|cause| Error::input(self.name, cause.to_string()))?;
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
        let shape = self.shape.set_f(self.header.is_column_major);
        Ok(Array2::from_shape_vec(shape, values).expect("the values fill the shape"))
    }

    fn singles<T: Pod>(self, convert: impl Fn(T) -> f32) -> Result<Matrix> {
        Ok(Matrix::Single(self.read()?.mapv(convert)))
    }

    fn doubles<T: Pod>(self, convert: impl Fn(T) -> f64) -> Result<Matrix> {
        Ok(Matrix::Double(self.read()?.mapv(convert)))
    }
}
