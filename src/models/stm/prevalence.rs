//! The covariates of the topics' shares, in the standardised form that training works with.

use ndarray::{Array1, Array2, s};
use rayon::prelude::*;

use crate::corpus::{Design, DesignRows, Formula};
use crate::store::Spill;
use crate::{Corpus, Error, Result};

#[derive(Clone)]
pub(super) struct Prevalence {
    /// Without one, the only term is the intercept.
    pub design: Option<Design>,
    /// Each term's mean and standard deviation. The intercept has 0 and 1.
    means: Array1<f64>,
    deviations: Array1<f64>,
}

impl Prevalence {
    /// With the documents' [`rows`](Self::rows).
    pub fn fit(formula: Option<&Formula>, corpus: &Corpus) -> Result<(Self, Spill<f32>)> {
        let fitted = formula.map(|formula| Design::fit_with_rows(formula, corpus));
        let (design, given) = fitted.transpose()?.unzip();
        let (mut means, scatter) = match &given {
            Some(given) => given.moments(),
            None => (Array1::zeros(1), Array2::zeros((1, 1))),
        };
        let documents = corpus.document_count() as f64;
        let mut deviations = scatter.diag().mapv(|squares| (squares / documents).sqrt());
        means[0] = 0.0;
        deviations[0] = 1.0;
        // The squares of very small numbers underflow.
        let flat = deviations.iter().position(|&deviation| deviation == 0.0);
        if let Some((design, term)) = design.as_ref().zip(flat) {
            let name = &design.terms()[term];
            let problem =
                format!("`{name:.60}` is too small to compute with\n  Give it in other units.");
            return Err(Error::input(corpus.name(), problem));
        }
        let prevalence = Self {
            design,
            means,
            deviations,
        };
        let rows = prevalence.standardised(given, corpus.document_count())?;
        Ok((prevalence, rows))
    }

    pub fn term_count(&self) -> usize {
        self.means.len()
    }

    /// Documents x terms, standardised.
    pub fn rows(&self, corpus: &Corpus) -> Result<Spill<f32>> {
        let given = self.design.as_ref().map(|design| design.rows(corpus));
        self.standardised(given.transpose()?, corpus.document_count())
    }

    fn standardised(&self, given: Option<DesignRows>, documents: usize) -> Result<Spill<f32>> {
        let terms = self.term_count();
        let mut cells = Spill::zeroed(documents * terms)?;
        let Some(given) = given else {
            cells.fill(1.0);
            return Ok(cells);
        };
        let rows = cells.par_chunks_mut(terms).enumerate();
        rows.for_each(|(document, row)| {
            for (term, (cell, value)) in row.iter_mut().zip(given.row(document)).enumerate() {
                *cell = ((value - self.means[term]) / self.deviations[term]) as f32;
            }
        });
        Ok(cells)
    }

    /// Turns coefficients of the standardised terms into those of the terms as they were given.
    pub fn unstandardised(&self, mut coefficients: Array2<f64>) -> Array2<f64> {
        for (mut row, &deviation) in coefficients.rows_mut().into_iter().zip(&self.deviations) {
            row /= deviation;
        }
        let at_means = self.means.dot(&coefficients);
        coefficients
            .slice_mut(s![0, ..])
            .scaled_add(-1.0, &at_means);
        coefficients
    }
}
