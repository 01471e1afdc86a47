//! Shares by period as the lines of a chart.

use std::collections::BTreeMap;

use super::Prevalence;
use crate::input::Period;

pub(crate) struct Trends<'a> {
    pub period: Period,
    /// Those of all lines, rising.
    pub places: Vec<i64>,
    /// One, or one for each group.
    pub lines: Vec<Trend<'a>>,
    /// On the dates that are left out.
    pub remark: String,
}

pub(crate) struct Trend<'a> {
    /// None for the line of all documents.
    pub name: Option<&'a str>,
    /// Places in [`Prevalence::groups`], in the order of time.
    pub groups: Vec<usize>,
    /// Each one's place in time.
    pub places: Vec<i64>,
}

impl Prevalence {
    /// None if there are no periods. A few wrong dates, such as 1970, are left out, since they would
    /// squeeze all real ones into a corner.
    pub(crate) fn trends(&self) -> Option<Trends<'_>> {
        let (period, place_of) = self.timeline()?;
        let mut sizes = BTreeMap::<i64, usize>::new();
        for (group, &place) in self.groups.iter().zip(&place_of) {
            *sizes.entry(place).or_default() += group.documents;
        }
        let (places, sizes): (Vec<i64>, Vec<usize>) = sizes.into_iter().unzip();
        let shown = Period::without_strays(&places, &sizes);
        let strays = sizes.iter().sum::<usize>() - sizes[shown.clone()].iter().sum::<usize>();
        let dates = places[shown.start]..=places[shown.end - 1];
        let remark = match strays {
            0 => String::new(),
            _ => format!(
                "The axis leaves out dates far from {} to {}, which {strays} of the documents have.",
                period.name_of(*dates.start()),
                period.name_of(*dates.end())
            ),
        };
        let name_of = |group: usize| {
            let group = &self.groups[group];
            group.period.as_ref().map(|_| group.name.as_str())
        };
        let charted = (0..place_of.len()).filter(|&group| dates.contains(&place_of[group]));
        let lines = Vec::from_iter(charted)
            .chunk_by(|&a, &b| name_of(a) == name_of(b))
            .map(|groups| Trend {
                name: name_of(groups[0]),
                groups: groups.to_vec(),
                places: groups.iter().map(|&group| place_of[group]).collect(),
            })
            .collect();
        Some(Trends {
            period,
            places: places[shown].to_vec(),
            lines,
            remark,
        })
    }
}
