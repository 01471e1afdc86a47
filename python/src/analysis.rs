//! What is done with models and vectors.

use std::collections::HashMap;

use pyo3::prelude::*;
use semlat::corpus::Exposure;
use semlat::evaluate::CoherenceOptions;

use crate::documents::{Documents, Reading};
use crate::model::{Model, NamedExposure, named};
use crate::work::Work;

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
        let missing = Vec::from_iter(found.topics.iter().flat_map(|topic| topic.missing.iter().map(String::as_str)));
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
