//! [`TfIdfParams`] by the names of the options. A model's file holds one of them in another form,
//! and all other fields pass through under their own names.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::TfIdfParams;
use crate::models::estimator::{Options, options_of};

pub(crate) fn serialize<S: Serializer>(params: &TfIdfParams, to: S) -> Result<S::Ok, S::Error> {
    let mut options = options_of(params);
    options.shift_remove("unit_length");
    options.insert("no_normalize".to_owned(), (!params.unit_length).into());
    // It is no option: only a linear classifier's own terms have it.
    if !params.damp_ngrams {
        options.shift_remove("damp_ngrams");
    }
    options.serialize(to)
}

#[derive(Deserialize)]
struct Renamed {
    #[serde(default)]
    no_normalize: bool,
    #[serde(flatten)]
    others: Options,
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<TfIdfParams, D::Error> {
    let renamed = Renamed::deserialize(from)?;
    let mut fields = options_of(&TfIdfParams {
        unit_length: !renamed.no_normalize,
        ..Default::default()
    });
    fields.extend(renamed.others);
    TfIdfParams::deserialize(fields).map_err(D::Error::custom)
}
