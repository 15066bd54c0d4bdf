//! Solves a game that ends after a fixed number of steps, where only its roots are wanted.

use super::knowledge::Knowledge;
use super::policy::{Method, Plan, Staging};
use crate::budget::Limit;
use crate::budget::list::List;
use crate::model::game::AnyGame;
use crate::model::order::Feature;
use crate::sink::roots::Roots;
use crate::task::bulk::Stepped;
use crate::task::number::Number;

impl<A: Number> Knowledge<A> {
    /// Solves the `roots` if their game and these numbers allow, and tells whether it has.
    pub fn solve_by_steps(&mut self, game: &mut AnyGame, roots: &Roots) -> Result<bool, Limit> {
        let (common, policy) = (&self.common, self.common.policy);
        let wants_roots =
            !policy.keeps_frontier && roots.anchors.is_empty() && self.source.is_none();
        let is_free = wants_roots && policy.method == Method::Automatic;
        let (Some(bound), Some(by_steps), true) = (game.step_bound(), A::BY_STEPS, is_free) else {
            return Ok(false);
        };
        let (map, mut keys) = (game.key_map(), List::new(&common.budget));
        let is_counted = |key: &&Vec<u64>| map.kind.read(key) as usize == bound.kind;
        if roots.valued.is_empty() || !roots.valued.iter().all(|key| is_counted(&key)) {
            return Ok(false);
        }
        let all = roots.valued.iter().chain(&roots.origins);
        all.filter(is_counted).try_for_each(|key| keys.extend(key))?;
        let setting = common.setting(Plan::Unordered, &common.trivial, &common.idle);
        let Some(Stepped { cells, states }) = by_steps(game, &setting, bound, &keys)? else {
            return Ok(false);
        };
        self.forget();
        (self.handover, self.inherited) = (None, None);
        for (key, cell) in keys.chunks_exact(game.key_words()).zip(cells) {
            self.local.learn(key, (cell, None))?;
            self.local.expander.clock.spend(16)?;
        }
        self.scheduled = states;
        let counter = map.kinds[bound.kind].fields.iter().find(|it| it.slots == [bound.step]);
        self.staging = Some(Staging {
            stages: usize::try_from(bound.last).map_or(usize::MAX, |last| last.saturating_add(1)),
            level: Vec::from_iter(counter.map(|field| (Feature::Sum(field.name), 1))),
            share_in_rows: 0.0,
            is_tabulated: false,
            inlines: false,
        });
        self.note_asked(roots).map(|()| true)
    }
}
