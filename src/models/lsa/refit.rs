//! The components as they would be had some documents been left out of training, or put in.

use super::{Lsa, coordinates};
use crate::linalg::{Projection, Svd};
use crate::similarity::Rows;
use crate::{Corpus, Engine, Result, Silent};

impl Lsa {
    /// The vectors and known tokens of `corpus`, once `fold` has left the training documents
    /// (`leaves`) or has joined them. Terms keep their weights.
    pub(crate) fn place_after_refit(
        &self,
        corpus: &Corpus,
        trained: &Corpus,
        (fold, leaves): (&Corpus, bool),
        engine: &Engine,
    ) -> Result<(Rows, Vec<usize>)> {
        let all = self.terms.transform(trained)?;
        let in_fold = trained.places_in(fold)?;
        let stays = |&row: &usize| all.tokens[row] > 0 && in_fold[row].is_none();
        let mut matrix = all.vectors.select((0..in_fold.len()).filter(stays));
        if !leaves {
            matrix.append(&self.terms.transform(fold)?.vectors);
        }
        let centred = !self.offsets.is_empty();
        let rank = matrix.len().saturating_sub(centred.into());
        let placed = self.terms.transform(corpus)?;
        let svd = Svd {
            dimensions: self.dimensions().min(rank),
            centred,
            iterations: Some(self.training.iterations).filter(|&done| done > 0),
            seed: self.training.seed,
        };
        let factors = (rank > 0).then(|| svd.of(&matrix, engine, &Silent));
        let vectors = match factors.transpose()?.filter(|f| !f.values.is_empty()) {
            Some(factors) => {
                let offsets = factors.vectors.weighted_sum(&factors.means);
                let offsets = if centred { &offsets[..] } else { &[] };
                let projection = Projection {
                    rows: &placed.vectors,
                    onto: &factors.vectors,
                };
                coordinates(
                    &projection.run(engine, &Silent)?,
                    factors.values.len(),
                    offsets,
                )
            }
            // Too few documents are left to factorise.
            None => self.transform(corpus, engine, &Silent)?.vectors,
        };
        Ok((vectors.into(), placed.tokens))
    }
}
