//! How a model's training went, for any kind that records it.

use serde::Serialize;

use super::Model;
use super::topic::Method;

#[derive(Serialize)]
pub(crate) struct Curve {
    pub step: &'static str,
    pub measure: &'static str,
    pub points: Vec<(f64, f64)>,
    pub remark: &'static str,
}

impl Model {
    pub(crate) fn curve(&self) -> Option<Curve> {
        let ((step, measure), points): (_, Vec<(f64, f64)>) = match self {
            Self::Topics(model) => (
                match model.training().method {
                    Some(Method::Gibbs) => ("Sweep", "Log-likelihood for each token"),
                    None => ("Iteration", "Log-likelihood for each token"),
                    Some(Method::Variational) => ("Iteration", "Lower bound for each token"),
                    Some(Method::Online) => ("Pass", "Documents' bound for each token"),
                },
                model
                    .training()
                    .curve
                    .iter()
                    .map(|&(step, value)| (step.into(), value))
                    .collect(),
            ),
            Self::Vectors(model) => {
                let losses = model.training()?.epochs.iter().map(|epoch| epoch.loss);
                (
                    ("Epoch", "Loss for each token"),
                    (1..).map(f64::from).zip(losses).collect(),
                )
            }
            _ => return None,
        };
        let remark = match step {
            "Sweep" => {
                "The training curve starts once any spare topics are merged, and may dip when the priors are first learned."
            }
            _ => "",
        };
        (!points.is_empty()).then_some(Curve {
            remark,
            step,
            measure,
            points,
        })
    }
}
