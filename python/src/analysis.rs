//! What is done with models and vectors.

use std::collections::HashMap;

use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyArray2, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use semlat::Error;
use semlat::analysis::{CrossFit, Index, Pairing, Space, SpaceOptions, Threshold};
use semlat::corpus::Exposure;
use semlat::evaluate::CoherenceOptions;
use semlat::input::Dates;
use semlat::report::{Report, ReportOptions};
use semlat::similarity::{Rows, SparseRows};
use semlat::store::require_table;

use crate::documents::{Documents, Reading};
use crate::errors::{choice, exception};
use crate::files::Access;
use crate::model::{Model, NamedExposure, named};
use crate::work::Work;

#[derive(FromPyObject)]
pub enum Matrix<'py> {
    Single(PyReadonlyArray2<'py, f32>),
    Double(PyReadonlyArray2<'py, f64>),
    /// Compressed rows, and the width.
    Sparse(
        Vec<usize>,
        PyReadonlyArray1<'py, u32>,
        PyReadonlyArray1<'py, f32>,
        usize,
    ),
}

impl Matrix<'_> {
    fn rows(&self, name: &str) -> semlat::Result<Rows> {
        let rows = match self {
            Self::Single(values) => Rows::from(copied(values)?),
            Self::Double(values) => Rows::from(copied(values)?),
            Self::Sparse(offsets, columns, values, width) => {
                let mut rows = SparseRows::new(*width);
                let columns = columns.as_array();
                let values = values.as_array();
                offsets.windows(2).for_each(|ends| {
                    rows.push((ends[0]..ends[1]).map(|at| (columns[at], values[at])))
                });
                rows.into()
            }
        };
        Ok(rows.named(name))
    }
}

/// A view that NumPy has broadcast or mapped may be far larger than memory.
fn copied<T: numpy::Element + Clone>(values: &PyReadonlyArray2<T>) -> semlat::Result<Array2<T>> {
    let values = values.as_array();
    require_table::<T>(values.nrows(), values.ncols(), "Give fewer rows at a time.")?;
    Ok(values.as_standard_layout().into_owned())
}

type Nearest<'py> = (Bound<'py, PyArray2<f32>>, Option<Bound<'py, PyArray2<i64>>>);

/// The values, and with `top` whose they are. Without `b`, a row is not among its own nearest.
#[pyfunction]
pub fn pairwise<'py>(
    py: Python<'py>,
    a: Matrix,
    b: Option<Matrix>,
    metric: &str,
    top: Option<usize>,
    work: Work,
) -> PyResult<Nearest<'py>> {
    let a = a.rows("a").map_err(exception)?;
    let b = b.map(|b| b.rows("b")).transpose().map_err(exception)?;
    let (values, others) = work.run(py, |engine, observer| {
        let is_alone = b.is_none();
        let pairing = Pairing::of_rows(a, b, choice("metric", metric)?)?;
        let Some(top) = top else {
            return Ok((pairing.matrix(engine, observer)?, None));
        };
        let others = pairing.other_tokens().len() - usize::from(is_alone);
        let shape = (pairing.tokens().len(), top.min(others));
        // Each entry is a float32 value and an int64 place.
        require_table::<[u8; 12]>(shape.0, shape.1, "Lower --top.")?;
        let mut values = Array2::from_elem(shape, f32::NAN);
        let mut places = Array2::from_elem(shape, -1);
        let own = |row| is_alone.then_some(row);
        pairing.nearest(shape.1, own, engine, observer, |row, found| {
            for (rank, found) in found.iter().enumerate() {
                (values[[row, rank]], places[[row, rank]]) = (found.value, found.other as i64);
            }
            Ok(())
        })?;
        Ok((values, Some(places)))
    })?;
    Ok((
        values.into_pyarray(py),
        others.map(|others| others.into_pyarray(py)),
    ))
}

#[derive(FromPyObject)]
pub enum Topics {
    Model(Py<Model>),
    Words(Vec<Vec<String>>),
}

/// Each topic's scores by their names, and whether the model was trained on the documents.
#[pyfunction]
pub fn coherence(
    py: Python,
    topics: Topics,
    documents: &Documents,
    sizes: (usize, usize, usize),
    work: Work,
) -> PyResult<(HashMap<&'static str, Vec<f64>>, NamedExposure)> {
    let options = CoherenceOptions {
        top: sizes.0,
        window: sizes.1,
        c_v_window: sizes.2,
    };
    work.run(py, |_, observer| {
        let mut exposure = Exposure::Unknown;
        let found = match &topics {
            Topics::Model(model) => {
                let corpus = documents.corpus(Reading::of(&model.get().0), observer)?;
                exposure = model.get().0.exposure(&corpus)?;
                options.of_model(model.get().topics()?, &corpus)
            }
            Topics::Words(lists) => {
                let lists = Vec::from_iter(lists.iter().map(|words| Vec::from_iter(words.iter().map(String::as_str))));
                options.of_words(&lists, &documents.corpus(Reading::new(false), observer)?)
            }
        }?;
        let missing = Vec::from_iter(found.topics.iter().flat_map(|topic| topic.missing.iter().copied()));
        if !missing.is_empty() {
            let shown = missing[..missing.len().min(10)].join(", ");
            let warning = format!("the documents lack {} of the topics' words, such as {shown}; each counts as occurring once, alone", missing.len());
            let _ = observer.observe(semlat::Event::Notice(&semlat::Notice { kind: semlat::NoticeKind::Warning, message: warning.into() }));
        }
        let mut scores = HashMap::<_, Vec<f64>>::new();
        for topic in &found.topics {
            let by_windows = topic.scores.by_windows.into_iter().flat_map(|by| [("uci", by.uci), ("npmi", by.npmi), ("c_v", by.c_v)]);
            by_windows.chain([("umass", topic.scores.umass)]).for_each(|(name, score)| scores.entry(name).or_default().push(score));
        }
        Ok((scores, named(exposure)))
    })
}

/// The scores, the threshold, and either the recall to expect of it or why there is none.
type Filtered = (Vec<Option<f64>>, f64, f64, Option<String>);

#[pyfunction]
pub fn relevance(
    py: Python,
    model: &Model,
    sets: (Py<Documents>, Py<Documents>),
    how: (Option<String>, Option<String>, usize),
    recall: f64,
    work: Work,
) -> PyResult<Filtered> {
    let (model, (metric, index, nearest)) = (&model.0, how);
    work.run(py, |engine, observer| {
        Threshold::check_recall(recall)?;
        let index = match index.as_deref() {
            None => None,
            Some("median") => Some(Index::Median),
            Some("mean") => Some(Index::Mean),
            Some("nearest") => Some(Index::Nearest(nearest)),
            Some(other) => {
                return Err(Error::setting(format!(
                    "index must be 'median', 'mean' or 'nearest', not '{other}'"
                )));
            }
        };
        let metric = metric.map(|name| choice("metric", &name)).transpose()?;
        let options = SpaceOptions {
            metric,
            min_tokens: 1,
            ..Default::default()
        };
        let space = Space::new(model, options)?;
        let read = |set: &Py<Documents>| set.get().corpus(Reading::of(model), observer);
        let documents = &read(&sets.0)?;
        let reference = &read(&sets.1)?;
        let pairing = space.pair(documents, reference, engine, observer)?;
        let index = index.unwrap_or_else(|| pairing.default_index());
        let mut scores =
            pairing.relevance(index, &documents.places_in(reference)?, engine, observer)?;
        let cross_fit = CrossFit {
            model,
            options,
            index,
            documents,
            reference,
            source: reference,
        };
        let calibration = cross_fit.calibrate(&pairing, &mut scores, recall, engine, observer)?;
        let expected = calibration
            .promise()
            .map_or(f64::NAN, |t| t.expected_recall);
        let doubt = calibration.doubt.map(|doubt| doubt.to_string());
        Ok((scores, calibration.threshold.score, expected, doubt))
    })
}

/// Twin: `_Page` in semlat/_report.py.
#[derive(FromPyObject)]
pub struct Page {
    title: String,
    ids: Option<Vec<String>>,
    by: Option<String>,
    date_column: Option<String>,
    columns: Vec<(String, Vec<String>)>,
    period: String,
    date_order: Option<String>,
    text: bool,
    seed: u64,
}

/// The page, and how many documents it quotes.
#[pyfunction]
pub fn report(
    py: Python,
    model: &Model,
    documents: Option<&Documents>,
    page: Page,
    work: Work,
) -> PyResult<(String, usize)> {
    work.run(py, |engine, observer| {
        let mut reading = Reading::of(&model.0);
        reading.options.keep_text = page.text;
        let mut corpus = documents
            .map(|documents| documents.corpus(reading, observer))
            .transpose()?;
        if let Some(corpus) = &mut corpus {
            page.ids
                .map(|ids| corpus.set_ids(ids.iter().collect()))
                .transpose()?;
            page.columns
                .iter()
                .try_for_each(|(name, values)| corpus.put_column(name, values.iter().collect()))?;
            if let Some(column) = page.date_column {
                let order = page
                    .date_order
                    .map(|name| choice("date_order", &name))
                    .transpose()?;
                corpus.add_periods(
                    &Dates {
                        column,
                        period: choice("period", &page.period)?,
                        order,
                    },
                    observer,
                )?;
            }
        }
        let options = ReportOptions {
            title: page.title,
            by: page.by,
            quotes: page.text,
            seed: page.seed,
        };
        Report::new(&model.0, corpus.as_ref(), &options, engine, observer)
            .map(|report| (report.html, report.quoted))
    })
}

#[pyfunction]
pub fn save_page(html: String, path: std::path::PathBuf, access: &Access) -> PyResult<()> {
    let report = Report { html, quoted: 0 };
    access.save(&path, || report.save(&path)).map_err(exception)
}
