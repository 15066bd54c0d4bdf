//! What a solver needs to know of a game.

use std::ops::DerefMut;

use super::fraction::{FractionPool, Ratio};
use super::key_map::{Bits, KeyMap};
use super::tape::Tape;
use crate::budget::Limit;

/// Who makes a decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    /// The player who wants the value high.
    Maximiser,
    /// The player who wants the value low.
    Minimiser,
    /// Both choose at once, unseen.
    Both,
}

/// One of the two players. As a number, it is the place of that player's bound in a pair: the
/// maximiser secures the lower, and the minimiser the upper.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// The player who wants the value high.
    Maximiser,
    /// The player who wants the value low.
    Minimiser,
}

impl Side {
    /// Both, in order.
    pub const BOTH: [Self; 2] = [Self::Maximiser, Self::Minimiser];

    /// The opponent.
    pub fn other(self) -> Self {
        match self {
            Self::Maximiser => Self::Minimiser,
            Self::Minimiser => Self::Maximiser,
        }
    }

    /// Whether this side likes `value` strictly better than `other`.
    #[inline(always)]
    pub fn prefers<T: PartialOrd>(self, value: &T, other: &T) -> bool {
        match self {
            Self::Maximiser => value > other,
            Self::Minimiser => value < other,
        }
    }

    /// The first of `options`, of which there is at least one, with the value that it likes best.
    #[inline(always)]
    pub fn best<T, V: PartialOrd>(
        self,
        options: impl Iterator<Item = T>,
        value: impl Fn(&T) -> V,
    ) -> T {
        let better =
            |best, next| if self.prefers(&value(&next), &value(&best)) { next } else { best };
        options.reduce(better).expect("a decision has a move")
    }
}

/// What a value measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// A chance: final payoffs lie in 0..=1, and there are no rewards.
    Chance,
    /// An expected total of rewards and the final payoff.
    Score,
}

/// The payoff of a play that never ends.
///
/// Where it can be infinite, no turn may pass, and where turns pass it is the same for both seats.
/// With `MinusInfinite` the minimiser has no choice. With `Total` no reward or payoff is negative.
/// With `Infinite`, if the maximiser has choices, only a turn with a hidden one may score below 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Endless {
    /// 0. In a score game, the rewards gathered so far are kept, and no loop may add to them.
    Zero,
    /// The total of the rewards, which may be plus infinity.
    Total,
    /// 1/2.
    Half,
    /// 1.
    One,
    /// Plus infinity.
    Infinite,
    /// Minus infinity.
    MinusInfinite,
}

/// What the players play for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Objective {
    /// What a value measures.
    pub measure: Measure,
    /// The payoff of endless play.
    pub endless: Endless,
}

impl Objective {
    /// Whether small values are wanted to as many digits as large ones: a chance that is lost by
    /// never ending, as a lone player's is.
    pub fn is_relative(self) -> bool {
        self.measure == Measure::Chance && self.endless == Endless::Zero
    }

    /// The side that endless play can be infinitely good for, if any.
    pub fn endless_favours(self) -> Option<Side> {
        match self.endless {
            Endless::Infinite | Endless::Total => Some(Side::Maximiser),
            Endless::MinusInfinite => Some(Side::Minimiser),
            Endless::Zero | Endless::Half | Endless::One => None,
        }
    }

    /// The sum of the two players' values. A position that is worth `v` to one is worth this
    /// total minus `v` to the other.
    pub fn total(self) -> Ratio {
        match self.measure {
            Measure::Chance => Ratio::ONE,
            Measure::Score => Ratio::ZERO,
        }
    }
}

/// How a game ends after a fixed number of steps.
///
/// The [whole](Game::expand_whole) turn of a position of one kind leads only to that kind, and one step further. But for
/// that count, it is the same at all steps before `due`, and the same at all from there up to, not with, `last`. At
/// `last` it leads nowhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StepBound {
    /// The place of that kind in the [`KeyMap`].
    pub kind: usize,
    /// They hold the step.
    pub step: Bits,
    /// It is at most `last`.
    pub due: u64,
    /// The last step.
    pub last: u64,
}

/// Why a game could not write a turn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Halt<F> {
    /// The rules go wrong in this turn.
    Fault(F),
    /// The budget ran out.
    Limit(Limit),
}

impl<F> From<Limit> for Halt<F> {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

/// Places to try in a row of `length`, ever further apart, and its last. A turn can be slow in the
/// middle of a row, and fail at once at its end.
pub(crate) fn landmarks(length: u64) -> impl Iterator<Item = u64> {
    let next =
        move |&place: &u64| (place + 1 < length).then(|| (place + 1 + place / 4).min(length - 1));
    std::iter::successors(Some(0), next)
}

/// A zero-sum game of chance. A position is a key of [`key_words`](Self::key_words) words, and
/// equal positions have equal keys.
pub trait Game {
    /// A mistake in the rules.
    type Fault;

    /// What the players play for.
    fn objective(&self) -> Objective;

    /// The length of every key, at least 1.
    fn key_words(&self) -> usize;

    /// How keys are made of fields. It only guides the order of work, apart from its rows, which
    /// are those that runs follow. By default a key has no fields, and each position is a row.
    fn key_map(&self) -> KeyMap {
        KeyMap::opaque()
    }

    /// Whether writing the turn at `key` takes only a moment, which is all that this takes. Rows
    /// ask before they go where play may not. What is on `tape` stays.
    fn is_quick(&mut self, _key: &[u64], _tape: &mut Tape) -> bool {
        true
    }

    /// The keys of the positions where play may begin.
    fn starts(&self) -> Vec<Vec<u64>>;

    /// The pool that explains the fractions named on the tape.
    fn fractions(&self) -> &FractionPool;

    /// Appends the turn that starts at `key` to `tape`, the same one every time.
    ///
    /// The weights of a roll are above 0 and add up to exactly 1. A roll or a decision has at
    /// least one branch. No reward or payoff exceeds 2^64 in size, though the ends of an
    /// [unknown](FractionPool::unknown) one may reach 2^640.
    ///
    /// Returns a run: for how many positions of the row, from this one on, the turn is the same,
    /// except that each successor that [slides](Tape::slides) moves along its own row in step,
    /// each that [crosses](Tape::crosses) rows does so, and each roll that [drifts](Tape::drifts) does.
    /// The run may be understated, and may pass the end of the row.
    fn expand(&mut self, key: &[u64], tape: &mut Tape) -> Result<u64, Halt<Self::Fault>>;

    /// As [`expand`](Self::expand), for a position that play may not reach. A game whose faults are costly to
    /// put into words can leave that out here.
    #[inline]
    fn expand_unexplained(&mut self, key: &[u64], tape: &mut Tape) -> Result<u64, Halt<()>> {
        self.expand(key, tape).map_err(Halt::unexplained)
    }

    /// As [`expand_unexplained`](Self::expand_unexplained), with no afterstate among the successors.
    fn expand_whole(&mut self, key: &[u64], tape: &mut Tape) -> Result<u64, Halt<()>> {
        self.expand_unexplained(key, tape)
    }

    /// How it counts its steps, if it ends after a fixed number.
    fn step_bound(&self) -> Option<StepBound> {
        None
    }

    /// Whether it is a model of a system. Those mostly have narrow turns and short runs, so that a schedule
    /// costs about as much as it saves.
    fn is_model(&self) -> bool {
        false
    }

    /// After a fault: for how many positions of the row, from that one on, the rules go wrong. It may be
    /// understated, and may pass the end of the row.
    fn faulty_run(&self) -> u64 {
        1
    }

    /// What makes a copy of the game for another thread. Without one, the game is solved on one thread.
    fn copier(&self) -> Option<Copier> {
        None
    }
}

/// A game of any type, so that the solver is compiled once for them all. Its faults say nothing:
/// whoever wants one writes that turn again.
pub type AnyGame<'a> = dyn Game<Fault = ()> + 'a;

/// Makes a copy of a game, with the same keys and turns, if it can.
pub type Copier = std::sync::Arc<dyn Fn() -> Option<GameCopy> + Send + Sync>;

/// A game that another thread may take.
pub type GameCopy = Box<dyn Game<Fault = ()> + Send>;

/// The game behind a pointer, as an [`AnyGame`].
pub struct Erased<P>(pub P);

impl<P: DerefMut<Target: Game>> Game for Erased<P> {
    type Fault = ();

    fn objective(&self) -> Objective {
        self.0.objective()
    }

    fn key_words(&self) -> usize {
        self.0.key_words()
    }

    fn key_map(&self) -> KeyMap {
        self.0.key_map()
    }

    fn is_quick(&mut self, key: &[u64], tape: &mut Tape) -> bool {
        self.0.is_quick(key, tape)
    }

    fn starts(&self) -> Vec<Vec<u64>> {
        self.0.starts()
    }

    fn fractions(&self) -> &FractionPool {
        self.0.fractions()
    }

    fn expand(&mut self, key: &[u64], tape: &mut Tape) -> Result<u64, Halt<()>> {
        self.0.expand_unexplained(key, tape)
    }

    fn expand_whole(&mut self, key: &[u64], tape: &mut Tape) -> Result<u64, Halt<()>> {
        self.0.expand_whole(key, tape)
    }

    fn step_bound(&self) -> Option<StepBound> {
        self.0.step_bound()
    }

    fn is_model(&self) -> bool {
        self.0.is_model()
    }

    fn faulty_run(&self) -> u64 {
        self.0.faulty_run()
    }

    fn copier(&self) -> Option<Copier> {
        self.0.copier()
    }
}

impl<F> Halt<F> {
    /// The same, without what the fault was.
    pub fn unexplained(self) -> Halt<()> {
        match self {
            Self::Fault(_) => Halt::Fault(()),
            Self::Limit(limit) => Halt::Limit(limit),
        }
    }
}
