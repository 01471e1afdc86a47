//! The rows of `effects`.

use crate::Result;
use crate::analysis::{Adjustment, Effect, Predictions, TopicEffects};
use crate::corpus::GridAxis;
use crate::formats::Cell;
use crate::models::topic::TopicModel;
use crate::tasks::Output;
use crate::tasks::options::{topic_cells, topic_headings};

/// The fields of [`effect_cells`].
const EFFECT_NAMES: [&str; 4] = ["estimate", "std_error", "low", "high"];

/// A row for each term of each of `topics`.
pub(super) fn write_coefficients(
    model: &TopicModel,
    topics: &[usize],
    effects: &TopicEffects,
    adjustment: Adjustment,
    output: &Output,
) -> Result<()> {
    let terms = effects.design.terms();
    let adjusted =
        Vec::from_iter((0..terms.len()).map(|term| effects.adjusted_p(term, adjustment)));
    let mut names = [
        topic_headings(model),
        &["term"],
        &EFFECT_NAMES,
        &["df", "p", "p_adjusted"],
    ]
    .concat();
    names.extend(effects.permutation_p.as_ref().map(|_| "p_permutation"));
    let chance = |p: Option<f64>| p.map_or(Cell::Missing, Cell::Chance);
    output.write_rows(&names, |rows| {
        for &topic in topics {
            for (term, name) in terms.iter().enumerate() {
                let effect = effects.coefficients[[term, topic]];
                let mut cells = topic_cells(model, topic);
                cells.push(Cell::Text(name));
                cells.extend(effect_cells(effect));
                cells.push(
                    effect
                        .uncertainty
                        .map(|known| known.degrees_of_freedom)
                        .into(),
                );
                cells.push(chance(effect.uncertainty.map(|known| known.p)));
                cells.push(chance(adjusted[term][topic]));
                cells.extend(
                    effects
                        .permutation_p
                        .as_ref()
                        .map(|p| chance(p[[term, topic]])),
                );
                rows.write(&cells)?;
            }
        }
        Ok(())
    })
}

/// A row for each combination of values, for each of `topics`.
pub(super) fn write_predictions(
    model: &TopicModel,
    topics: &[usize],
    predictions: &Predictions,
    output: &Output,
) -> Result<()> {
    let axes = &predictions.axes;
    let columns =
        Vec::from_iter(axes.iter().map(
            |axis| match EFFECT_NAMES.contains(&axis.column.as_str()) {
                true => format!("{}_original", axis.column),
                false => axis.column.clone(),
            },
        ));
    let columns = Vec::from_iter(columns.iter().map(String::as_str));
    let names = [topic_headings(model), &columns, &EFFECT_NAMES].concat();
    output.write_rows(&names, |rows| {
        for &topic in topics {
            for (point, &share) in predictions.shares.column(topic).iter().enumerate() {
                let values = axes.iter().zip(GridAxis::positions(axes, point));
                let mut cells = topic_cells(model, topic);
                cells.extend(values.map(|(axis, position)| value_cell(axis, position)));
                cells.extend(effect_cells(share));
                rows.write(&cells)?;
            }
        }
        Ok(())
    })
}

fn value_cell(axis: &GridAxis, position: usize) -> Cell<'_> {
    let is_whole = |place: &f64| *place as i64 as f64 == *place;
    match axis.places.as_ref().filter(|_| !axis.is_date) {
        Some(places) if places.iter().all(is_whole) => Cell::Integer(places[position] as i64),
        Some(places) => Cell::Number(places[position]),
        None => Cell::Text(&axis.labels[position]),
    }
}

fn effect_cells(effect: Effect) -> [Cell<'static>; 4] {
    let std_error = effect.uncertainty.map(|known| known.std_error);
    let (low, high) = effect.interval().unzip();
    [Some(effect.estimate), std_error, low, high].map(Cell::from)
}
