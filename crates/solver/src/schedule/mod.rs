//! The schedule of a solve: its stages and their tasks.
//!
//! An [order](crate::model::order) is [inferred](infer) from a few plays. The [forward] pass finds the
//! stages, and checks the order on every step. Tasks depend on the game alone, so results do not depend
//! on the number of threads.

pub(crate) mod anchor;
pub(crate) mod census;
mod entries;
mod explorer;
pub(crate) mod forward;
mod infer;
mod positions;
pub(crate) mod probe;
pub(crate) mod search;
pub(crate) mod void;
pub(crate) mod way_back;

use std::sync::Arc;

use self::census::Census;
use self::forward::{Forward, IsKnown, Schedule, Stage};
use self::infer::Sample;
use crate::budget::Budget;
use crate::model::game::{AnyGame, GameCopy};
use crate::model::key_map::KeyMap;
use crate::model::order::{Lines, Order};
use crate::model::tabulation::Tabulation;
use crate::model::tape::Tape;
use crate::model::trouble::Trouble;
use crate::number::unit::Instructions;
use crate::pool::Pool;
use crate::scc::setting::Setting;

/// The most features in one sum, at each try for an order. A sample lets long sums through by luck,
/// and the last order cannot fail.
const TERMS_AT_EACH_TRY: [usize; 8] = [4, 4, 4, 4, 2, 2, 1, 0];

/// Makes schedules for all that play can reach from some roots.
pub(crate) struct Scheduler<'a> {
    /// There is at least one.
    pub roots: &'a [Vec<u64>],
    /// Plays from the roots, once they have been needed.
    sample: Option<Sample>,
    pub pool: Pool<GameCopy>,
    /// If rows have to prove their worth: the count of the positions that play reaches.
    pub census: Option<Census>,
    /// After a fault in a schedule of single positions: the keys along a play to it.
    pub play: Vec<Vec<u64>>,
    /// Whether an order may leave out the positions that templates [inline](Order::inlines).
    pub may_inline: bool,
    budget: &'a Budget,
}

impl<'a> Scheduler<'a> {
    pub fn new(game: &AnyGame, roots: &'a [Vec<u64>], budget: &'a Budget) -> Self {
        let pool = Pool::new(game.copier(), budget);
        Self {
            roots,
            sample: None,
            pool,
            census: None,
            play: Vec::new(),
            may_inline: false,
            budget,
        }
    }

    /// A schedule of these `lines`, in the finest order that is found to hold.
    pub fn schedule(&mut self, game: &mut AnyGame, lines: Lines) -> Result<Schedule, Trouble> {
        let (map, key_words) = (game.key_map(), game.key_words());
        if lines == Lines::Rows && map.kinds.iter().all(|kind| kind.row.is_none()) {
            return Err(Trouble::NotInRows);
        }
        let mut tape = Tape::new(key_words, self.budget);
        let mut sample = match &self.sample {
            Some(sample) => sample.clone(),
            None => {
                let mut sample = Sample::new(key_words);
                sample.play(game, self.roots, &mut tape)?;
                // What rows add to it may be steps that play never takes.
                self.sample.insert(sample).clone()
            }
        };
        if lines == Lines::Rows && !sample.has_quick_rows(game, &map, &mut tape) {
            return Err(Trouble::NotInRows);
        }
        let mut tabulation = sample.tabulation(game, (&map, false), &mut tape);
        if lines == Lines::Rows {
            let may_yield = tabulation.take().is_some() && self.census.is_some();
            if may_yield && sample.has_short_runs(game, &mut tape) {
                return Err(Trouble::NotInRows);
            }
        } else if let Some(schedule) = self.inlining(game, (&map, sample.clone()), &mut tape)? {
            return Ok(schedule);
        }
        for most_terms in TERMS_AT_EACH_TRY {
            let order = sample.order(&map, lines, most_terms).tabulated(tabulation.clone());
            match self.in_order(game, order.into(), None) {
                Err(Trouble::Disorder(from, to)) => {
                    sample.add(&from, &to);
                    sample.play(game, &[from, to], &mut tape)?;
                }
                result => return result,
            }
        }
        Err(Trouble::NoOrder)
    }

    /// A schedule without the positions that templates can inline, if there are any, and the rest have a flat order.
    fn inlining(
        &mut self,
        game: &mut AnyGame,
        (map, mut sample): (&KeyMap, Sample),
        tape: &mut Tape,
    ) -> Result<Option<Schedule>, Trouble> {
        let tabulation = self.may_inline.then(|| sample.tabulation(game, (map, true), tape));
        let Some(tabulation) = tabulation.flatten().filter(Tabulation::inlines) else {
            return Ok(None);
        };
        for &most_terms in &TERMS_AT_EACH_TRY[..3] {
            let order = sample.order(map, Lines::Positions, most_terms);
            match self.in_order(game, order.tabulated(Some(tabulation.clone())).into(), None) {
                Err(Trouble::Disorder(from, to)) => {
                    sample.add(&from, &to);
                    sample.play(game, &[from, to], tape)?;
                }
                // The play to a fault goes through positions that are in no stage.
                Err(Trouble::NoValue(..) | Trouble::ThinStages) => break,
                result => return result.map(Some),
            }
        }
        Ok(None)
    }

    /// A schedule in this `order`, which stops short of the entries that are known.
    pub fn in_order(
        &mut self,
        game: &mut AnyGame,
        order: Arc<Order>,
        is_known: Option<&IsKnown>,
    ) -> Result<Schedule, Trouble> {
        if order.is_trivial && order.lines == Lines::Positions {
            return Err(Trouble::NoOrder);
        }
        let Self { roots, pool, census, budget, .. } = self;
        let setting = Setting {
            order: &order,
            objective: game.objective(),
            epsilon: 0.0,
            fewest_iterated: usize::MAX,
            instructions: Instructions::fastest(),
            idle: pool.idle.clone(),
            budget,
        };
        let mut forward = Forward::new(&setting, roots)?;
        let mut census = census.as_mut().filter(|_| order.lines == Lines::Rows);
        let result = forward.run(game, (pool, &setting), is_known, &mut census);
        if let Err(Trouble::NoValue(_, key)) = &result {
            let stages = forward.stages.iter().map(Stage::level_and_entries);
            self.play = way_back::play_to(game, (&order, stages), roots, key, budget)?;
        }
        result.map(|()| forward.finish(order.clone()))
    }
}
