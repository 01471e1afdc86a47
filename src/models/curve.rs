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
    /// The number of topics as training went on, if the model searched for it.
    pub(crate) fn size_curve(&self) -> Option<Curve> {
        let Self::Topics(model) = self else {
            return None;
        };
        // The number stays as it is until the next round.
        let steps = model.search()?.sizes.windows(2).flat_map(|pair| {
            let (sweep, topics) = pair[1];
            [pair[0], (sweep, pair[0].1), (sweep, topics)]
        });
        let mut points =
            Vec::from_iter(steps.map(|(sweep, topics)| (f64::from(sweep), topics as f64)));
        points.dedup();
        (!points.is_empty()).then_some(Curve {
            step: "Sweep",
            measure: "Topics",
            points,
            remark: "The number depends on the least gain asked of a topic, on beta and on the amount of text.",
        })
    }

    pub(crate) fn curve(&self) -> Option<Curve> {
        let ((step, measure), points): (_, Vec<(f64, f64)>) = match self {
            Self::Topics(model) => (
                match model.training().method {
                    Some(Method::Gibbs) => ("Sweep", "Log-likelihood for each token"),
                    None if model.periods().is_some() => {
                        ("Iteration", "Documents' bound for each token")
                    }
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
            "Sweep" if self.size_curve().is_some() => {
                "The training curve starts once the number of topics is found."
            }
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
