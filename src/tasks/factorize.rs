//! LSA and PCA of a weighted matrix in memory, which no command reads.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::train::describe_factors;
use super::wording::counted;
use super::{Context, ModelInput, Outcome};
use crate::Result;
use crate::models::Model;
use crate::models::lsa::{Lsa, LsaParams};
use crate::similarity::SparseRows;

/// Finds the components of a matrix as it is given, and saves the model if the context names an output.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Factorize {
    /// How many components to find. When unset, 100, or half of what a small matrix allows.
    pub dimensions: Option<usize>,
    /// Centres the columns first, which makes it PCA.
    pub centred: bool,
    /// How many iterations refine the components. When unset, they go on until the values settle,
    /// within a limit on the work.
    pub iterations: Option<u32>,
}

impl Factorize {
    /// Factorises `matrix`, whose columns are named by `columns`, and returns the model.
    pub fn run(
        &self,
        matrix: &SparseRows,
        columns: &[String],
        context: &Context,
    ) -> Result<Outcome<Lsa>> {
        context.run(|task| {
            let params = LsaParams {
                dimensions: self.dimensions,
                centred: self.centred,
                iterations: self.iterations,
                seed: task.options.seed,
                ..Default::default()
            };
            params.check()?;
            let path = task.stored_path("slm", &[])?;
            let rows = counted(matrix.len(), "row");
            let width = counted(matrix.width(), "column");
            task.say(
                "read",
                format!(
                    "{rows} and {width} of weights, which are neither filtered nor weighted again"
                ),
            );
            let model = params.fit_matrix(matrix, columns, &task.engine()?, task)?;
            task.end_progress();
            describe_factors(&model, task);
            if let Some(path) = path {
                model.save(path)?;
                task.say("wrote", path.display().to_string());
            }
            Ok(model)
        })
    }
}

/// Gives the coordinates of further rows on the components that [`Factorize`] found.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Project {}

impl Project {
    /// Projects `matrix` with an LSA or PCA model, and returns a row of coordinates for each of its
    /// rows.
    pub fn run(
        &self,
        model: &ModelInput,
        matrix: &SparseRows,
        context: &Context,
    ) -> Result<Outcome<Array2<f32>>> {
        context.run(|task| match &*model.open()? {
            Model::Lsa(model) => model.transform_matrix(matrix, &task.engine()?, task),
            other => Err(model.wrong_kind(other, "LSA or PCA")),
        })
    }
}
