//! The checks that many requests make of their fields.

use std::fmt::Display;
use std::ops::{Bound, RangeBounds};

use crate::message::field;
use crate::{Error, Result};

/// Fails if the field `name` is set, and outside a range such as `1..` or `0.0..=4.0`.
pub(crate) fn within<T: PartialOrd + Display>(
    name: &str,
    value: impl Into<Option<T>>,
    range: impl RangeBounds<T>,
) -> Result<()> {
    if value.into().is_none_or(|value| range.contains(&value)) {
        return Ok(());
    }
    let allowed = match (range.start_bound(), range.end_bound()) {
        (Bound::Included(low), Bound::Included(high)) => format!("from {low} to {high}"),
        (Bound::Included(low), Bound::Excluded(high)) => format!("at least {low} and under {high}"),
        (Bound::Included(low), Bound::Unbounded) => format!("at least {low}"),
        (_, Bound::Included(high)) => format!("at most {high}"),
        _ => unreachable!("no field has a range of another form"),
    };
    Err(Error::setting(format!("{} must be {allowed}", field(name))))
}

/// Fails if two of these fields are given. Each comes with whether it is.
pub(crate) fn exclusive(fields: &[(&str, bool)]) -> Result<()> {
    let mut given = fields
        .iter()
        .filter(|(_, is_given)| *is_given)
        .map(|(name, _)| field(name));
    match (given.next(), given.next()) {
        (Some(first), Some(second)) => Err(Error::setting(format!(
            "{first} cannot be used with {second}"
        ))),
        _ => Ok(()),
    }
}
