//! The `.npy` reader and writer, against another crate's and against headers that NumPy may write.

use ndarray::{Array2, ShapeBuilder, array};
use ndarray_npy::{WritableElement, write_npy};
use semlat::Silent;
use semlat::similarity::{Comparison, Metric, Rows};
use semlat::testing::{NpyWriter, read_npy};

use crate::support::*;

/// Each row's distance from each of three points, which settles its two values.
fn positions(rows: &Rows) -> Array2<f32> {
    let points = Rows::from(array![[0.0f64, 0.0], [1.0, 0.0], [0.0, 1.0]]);
    let comparison = Comparison::new(rows, &points, Metric::Euclidean).unwrap();
    comparison.matrix(&cpu(), &Silent).unwrap()
}

fn file_with(version: u8, header: &str, values: &[u8]) -> Vec<u8> {
    let len = (header.len() as u32 + 1).to_le_bytes();
    let len = if version == 1 { &len[..2] } else { &len[..] };
    [
        b"\x93NUMPY",
        &[version, 0][..],
        len,
        header.as_bytes(),
        b"\n",
        values,
    ]
    .concat()
}

fn reads_back<T: WritableElement + Copy>(cast: fn(u8) -> T) {
    let desk = Desk::new();
    let path = desk.path("m.npy");
    let matrix = array![[1, 0], [1, 1], [0, 0]];
    let expected = positions(&matrix.mapv(f64::from).into());
    let by_columns = array![[1, 1, 0], [0, 1, 0]].reversed_axes();
    for matrix in [matrix, by_columns] {
        write_npy(&path, &matrix.mapv(cast)).unwrap();
        assert_eq!(positions(&read_npy(&path).unwrap()), expected);
    }
}

#[test]
fn every_type_of_number_is_read_in_either_order() {
    reads_back(f32::from);
    reads_back(f64::from);
    reads_back(|value| value == 1);
    reads_back(|value| value as i8);
    reads_back(u8::from);
    reads_back(i16::from);
    reads_back(u16::from);
    reads_back(i32::from);
    reads_back(u32::from);
    reads_back(i64::from);
    reads_back(u64::from);
}

#[test]
fn a_large_column_major_file_is_read_a_few_columns_at_a_time() {
    let desk = Desk::new();
    let path = desk.path("m.npy");
    for shape in [(20_000, 37), (40_000, 3), (7, 9_000)] {
        let value = |(row, column): (usize, usize)| (row * shape.1 + column) as f32;
        write_npy(&path, &Array2::from_shape_fn(shape.f(), value)).unwrap();
        let expected = Array2::from_shape_fn(shape, value);
        let read = read_npy(&path).unwrap().into_dense();
        assert!(read == Some(expected), "{shape:?}");
    }
}

#[test]
fn a_header_may_have_any_version_key_order_and_byte_order() {
    let desk = Desk::new();
    let expected = positions(&array![[3.0f64, -4.0]].into());
    let big_endian = [3i16.to_be_bytes(), (-4i16).to_be_bytes()].concat();
    for (version, header) in [
        (
            1,
            "{'descr': '>i2', 'fortran_order': False, 'shape': (1, 2), }   ",
        ),
        (2, "{'shape':(2,),'descr':'>i2','fortran_order':True}"),
        (
            3,
            r#"{"descr" : ">i2", "fortran_order" : False, "shape" : ( 1 , 2 , )}"#,
        ),
    ] {
        let path = desk.write("m.npy", file_with(version, header, &big_endian));
        assert_eq!(positions(&read_npy(&path).unwrap()), expected, "{header}");
    }
}

#[test]
fn what_is_no_matrix_of_numbers_is_refused() {
    let desk = Desk::new();
    for (dtype, shape, cause) in [
        ("[('shape', '<f4')]", "(1,)", "a record"),
        ("'<c8'", "(1,)", "`<c8`"),
        ("'<f4'", "()", "its shape is []"),
        ("'<f4'", "(-1,)", "damaged"),
        ("'<f4'", "(4294967296, 4294967296)", "cut short"),
    ] {
        let header = format!("{{'descr': {dtype}, 'fortran_order': False, 'shape': {shape}, }}");
        let path = desk.write("m.npy", file_with(1, &header, &[0; 4]));
        assert_mentions(&read_npy(&path).err().unwrap().to_string(), &[cause]);
    }
}

#[test]
fn a_written_matrix_has_the_bytes_that_another_writer_gives() {
    let desk = Desk::new();
    let matrix = array![[0.5f32, 2.0, -1.0], [3.0, 0.0, 7.0]];
    write_npy(desk.path("m.npy"), &matrix).unwrap();
    let mut bytes = Vec::new();
    let mut writer = NpyWriter::new(&mut bytes, 2, 3).unwrap();
    writer.write(matrix.as_slice().unwrap()).unwrap();
    assert_eq!(bytes, desk.read("m.npy"));
}

#[test]
fn a_matrix_of_many_chunks_is_the_same_in_either_order_and_from_a_pipe() {
    let desk = Desk::new();
    let by_columns =
        Array2::from_shape_fn((7, 10_001), |(i, j)| (i * 10_001 + j) as f32).reversed_axes();
    write_npy(desk.path("m.npy"), &by_columns).unwrap();
    assert_eq!(
        read_npy(&desk.path("m.npy")).unwrap().as_dense(),
        Some(&by_columns)
    );

    if cfg!(target_os = "linux") {
        write_npy(
            desk.path("m.npy"),
            &array![[1.0, 0.0], [0.0, 1.0], [0.0, 2.0]],
        )
        .unwrap();
        desk.write("d.txt", "ant\nbee\ncow\n");
        let piped = |bytes: &[u8], status| {
            let mut command = desk.command("search --vectors /dev/stdin d.txt --like 2 --top 1");
            expect_status(command.write_stdin(bytes).output().unwrap(), status)
        };
        let bytes = desk.read("m.npy");
        assert_mentions(&piped(&bytes, 0).0, &["cow"]);
        assert_mentions(
            &piped(&bytes[..bytes.len() - 1], 1).1,
            &["47 bytes are not 3 x 2"],
        );
        assert_mentions(
            &piped(&[&bytes[..], &[0]].concat(), 1).1,
            &["49 bytes are not 3 x 2"],
        );
    }
}

#[test]
fn an_empty_file_and_one_of_several_arrays_are_called_that() {
    let desk = Desk::new();
    write_npy(desk.path("m.npy"), &array![[1.0f32, 2.0]]).unwrap();
    for (copies, cause) in [(0, "it is empty"), (2, "several arrays")] {
        let path = desk.write("copies.npy", desk.read("m.npy").repeat(copies));
        assert_mentions(&read_npy(&path).err().unwrap().to_string(), &[cause]);
    }
}
