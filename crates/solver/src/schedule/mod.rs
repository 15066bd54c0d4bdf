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
use crate::budget::{Budget, Limit};
use crate::model::game::{AnyGame, Erased, Game, GameCopy};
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
/// An order that another can stand in for gets only the first few.
const FEW_TRIES: usize = 3;
/// Shorter rows of a model would not repay a try.
const SHORTEST_MODEL_ROW: u64 = 4;

/// Whether a few plays from the `roots` leave any order possible.
pub fn may_have_order(
    game: &mut impl Game,
    roots: &[Vec<u64>],
    budget: &Budget,
) -> Result<bool, Limit> {
    let (mut sample, mut tape) =
        (Sample::new(game.key_words()), Tape::new(game.key_words(), budget));
    sample.play(&mut Erased(&mut *game), roots, &mut tape)?;
    Ok(!sample.order(&game.key_map(), Lines::Positions, (TERMS_AT_EACH_TRY[0], false)).is_trivial)
}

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
        let shortest =
            if game.is_model() && self.census.is_some() { SHORTEST_MODEL_ROW } else { 0 };
        let has_rows = map.kinds.iter().any(|kind| kind.row.is_some_and(|row| row.1 >= shortest));
        if lines == Lines::Rows && !has_rows {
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
        if lines == Lines::Positions {
            return self.single_positions(game, (&map, sample), &mut tape);
        } else if self.census.is_some()
            && sample.tabulation(game, (&map, false), &mut tape).is_some()
            && sample.has_short_runs(game, &mut tape)
        {
            return Err(Trouble::NotInRows);
        }
        self.first_that_holds(game, (&mut sample, &TERMS_AT_EACH_TRY), |sample, terms| {
            (sample.order(&map, lines, (terms, false)), false)
        })
    }

    /// A schedule of single positions. Orders that inline come first, and lexicographic ones serve only where a task
    /// proves large, as their frontiers are larger.
    fn single_positions(
        &mut self,
        game: &mut AnyGame,
        (map, mut sample): (&KeyMap, Sample),
        tape: &mut Tape,
    ) -> Result<Schedule, Trouble> {
        let order = |sample: &Sample, how, tabulation: &Option<Tabulation>| {
            sample.order(map, Lines::Positions, how).tabulated(tabulation.clone())
        };
        let inlining = self.may_inline.then(|| sample.tabulation(game, (map, true), tape));
        if let inlining @ Some(_) = inlining.flatten().filter(Tabulation::inlines) {
            let tries = (&mut sample.clone(), &TERMS_AT_EACH_TRY[..FEW_TRIES]);
            match self.first_that_holds(game, tries, |it, terms| {
                (order(it, (terms, false), &inlining), false)
            }) {
                // The play to a fault goes through positions that are in no stage.
                Err(
                    Trouble::NoValue(..)
                    | Trouble::NotInlined
                    | Trouble::ThinStages
                    | Trouble::NoOrder,
                ) => {}
                result => return result,
            }
        }
        let tabulation = &sample.tabulation(game, (map, false), tape);
        let plain = |sample: &Sample, terms| {
            let plain = order(sample, (terms, false), tabulation);
            let has_finer =
                !plain.is_flat && order(sample, (terms, true), &None).features != plain.features;
            (plain, has_finer)
        };
        match self.first_that_holds(game, (&mut sample, &TERMS_AT_EACH_TRY), plain) {
            Err(Trouble::Unfinished) => {}
            result => return result,
        }
        let tries = (&mut sample.clone(), &TERMS_AT_EACH_TRY[..FEW_TRIES]);
        match self.first_that_holds(game, tries, |it, terms| {
            (order(it, (terms, true), tabulation), false)
        }) {
            Err(Trouble::ThinStages | Trouble::NoOrder) => {}
            result => return result,
        }
        self.first_that_holds(game, (&mut sample, &TERMS_AT_EACH_TRY), |it, terms| {
            (order(it, (terms, false), tabulation), false)
        })
    }

    /// The schedule of the first order that holds. At each try, `infer` makes one of the sample, with sums of so many
    /// terms. If it says that there is a finer one, a large task leaves the pass unfinished.
    fn first_that_holds(
        &mut self,
        game: &mut AnyGame,
        (sample, tries): (&mut Sample, &[usize]),
        infer: impl Fn(&Sample, usize) -> (Order, bool),
    ) -> Result<Schedule, Trouble> {
        let mut tape = Tape::new(game.key_words(), self.budget);
        for &most_terms in tries {
            let (order, has_finer) = infer(sample, most_terms);
            match self.forward(game, (order.into(), has_finer), None) {
                Err(Trouble::Disorder(from, to)) => {
                    sample.add(&from, &to);
                    sample.play(game, &[from, to], &mut tape)?;
                }
                result => return result,
            }
        }
        Err(Trouble::NoOrder)
    }

    /// A schedule in this `order`, which stops short of the entries that are known.
    pub fn in_order(
        &mut self,
        game: &mut AnyGame,
        order: Arc<Order>,
        is_known: Option<&IsKnown>,
    ) -> Result<Schedule, Trouble> {
        self.forward(game, (order, false), is_known)
    }

    fn forward(
        &mut self,
        game: &mut AnyGame,
        (order, has_finer): (Arc<Order>, bool),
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
        let mut forward = Forward::new(&setting, roots, has_finer)?;
        let mut census = census.as_mut().filter(|_| order.lines == Lines::Rows);
        let result = forward.run(game, (pool, &setting), is_known, &mut census);
        if let Err(Trouble::NoValue(_, key)) = &result {
            let stages = forward.stages.iter().map(Stage::level_and_entries);
            self.play = way_back::play_to(game, (&order, stages), roots, key, budget)?;
        }
        result.map(|()| forward.finish(order.clone()))
    }
}
