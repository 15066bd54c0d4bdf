//! Templates in the forward pass: a step to an entry that has been noted need not be followed again.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::memo::{Memo, Place};
use super::{Library, Reader};
use crate::budget::list::List;
use crate::budget::{Budget, Limit};
use crate::model::game::AnyGame;
use crate::model::order::Viewpoint;
use crate::model::trouble::Trouble;
use crate::task::expander::Expander;

pub(crate) struct Noted {
    reader: Reader,
    /// Knows the entries that have been noted, and whose stages have not begun.
    memo: Memo<()>,
    /// Their places, by their levels.
    places: BTreeMap<i64, List<Place>>,
    budget: Budget,
}

impl Noted {
    pub fn new(library: Arc<Library>, key_words: usize, budget: &Budget) -> Self {
        Self {
            reader: Reader::new(library, false, key_words, budget),
            memo: Memo::new((), key_words, budget),
            places: BTreeMap::new(),
            budget: budget.clone(),
        }
    }

    /// Begins a task of `level`, which is no lower than the one before.
    pub fn begin(&mut self, level: i64) {
        while let Some(first) = self.places.first_entry().filter(|it| *it.key() <= level) {
            first.remove().iter().for_each(|&place| self.memo.forget(place));
        }
    }

    /// Shows `follow` the key and the level of each successor of the position in `view`, apart from some that it
    /// has seen to lie in later stages. Tells whether there is a template, without which it does nothing.
    #[inline]
    pub fn each_step(
        &mut self,
        game: &mut AnyGame,
        (view, expander): (Viewpoint, &mut Expander),
        mut follow: impl FnMut(&[u64], i64) -> Result<(), Trouble>,
    ) -> Result<bool, Trouble> {
        let Some(reading) = self.reader.read(game, view.order, view.line)? else {
            // The positions that it would have inlined would be in stages, and in other templates too.
            let inlining = view.order.tabulation.as_ref().filter(|it| it.inlines());
            return match inlining.and_then(|it| it.of(view.line)) {
                Some(_) => Err(Trouble::NotInlined),
                None => Ok(false),
            };
        };
        let (template, to) = (reading.template, &mut expander.key);
        expander.clock.spend(template.work)?;
        let (places, budget) = (&mut self.places, &self.budget);
        let mut note = |level, place| -> Result<(), Limit> {
            places.entry(level).or_insert_with(|| List::new(budget)).push(place)
        };
        self.memo.read(
            (reading.passengers, &template.columns),
            &mut [(); usize::MAX],
            |input, place| {
                template.successor(view.order, (view.line, input), to);
                let (_, level) = view.locate(to);
                // A cycle through positions that are in no stage would leave them without proved moves.
                if level <= view.level && view.order.inlines() {
                    return Err(Trouble::Disorder(view.line.to_vec(), to.to_vec()));
                }
                follow(to, level)?;
                Ok(place.filter(|_| level > view.level).map(|it| note(level, it)).transpose()?)
            },
        )?;
        Ok(true)
    }
}
