//! The one precision ladder: which numbers to solve in, and which to try when those fall short.

use super::policy::Policy;
use super::solver::Solver;
use crate::budget::Budget;
use crate::model::game::Game;
use crate::number::residue::Prime;
use crate::number::{Factored, FixedIntervals, Intervals, Modular, PairIntervals, WideIntervals};
use crate::task::positions::Findings;

/// The digits of the first long floats. Each further rung doubles them.
const FIRST_LONG_DIGITS: usize = 240;
/// The length of the fixed-point numbers that tell near ties apart: down to about 1e-96.
const NEAR_TIE_WORDS: usize = 6;
/// The digits of the last bounds that are tried for a residue.
const LAST_RESIDUE_DIGITS: usize = 2048;

/// A type of number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rung {
    /// Intervals of doubles.
    Doubles,
    /// Intervals with 100 binary digits and a wide exponent.
    Pairs,
    /// Intervals of floats with this many binary digits, and any exponent.
    Long(usize),
    /// Residues, whose moves are chosen by doubles.
    Residues(Prime),
    /// The same, by fixed-point numbers.
    FineResidues(Prime),
    /// The same, by long floats.
    FinestResidues(Prime),
    /// Fractions.
    Exact,
}

impl Rung {
    /// The rung to try when this one, in which a solve had these `findings`, leaves bounds too far apart
    /// or a residue in doubt.
    pub fn next(self, findings: Findings) -> Self {
        match self {
            Self::Doubles => Self::Pairs,
            Self::Pairs => Self::Long(FIRST_LONG_DIGITS),
            Self::Long(digits) => Self::Long(2 * digits),
            Self::Residues(prime) => Self::FineResidues(prime),
            // A choice on a cycle that is still open is most likely a true tie, which no digits settle.
            Self::FineResidues(prime) if !findings.is_analysed => Self::FinestResidues(prime),
            Self::FineResidues(_) | Self::FinestResidues(_) | Self::Exact => Self::Exact,
        }
    }
}

/// A solver on some rung. [`with_solver`](crate::with_solver) gets at it.
#[expect(missing_docs, reason = "each variant is that of a rung")]
pub enum Ladder {
    Doubles(Box<Solver<Intervals>>),
    Pairs(Box<Solver<PairIntervals>>),
    Long(Box<Solver<WideIntervals>>, usize),
    Residues(Box<Solver<Modular<Intervals>>>),
    FineResidues(Box<Solver<Modular<FixedIntervals<NEAR_TIE_WORDS>>>>),
    FinestResidues(Box<Solver<Modular<WideIntervals>>>),
    Exact(Box<Solver<Factored>>),
}

/// Does `work` with the solver of a [`Ladder`].
#[macro_export]
macro_rules! with_solver {
    ($ladder:expr, $solver:ident => $work:expr) => {
        match $ladder {
            $crate::Ladder::Doubles($solver) => $work,
            $crate::Ladder::Pairs($solver) => $work,
            $crate::Ladder::Long($solver, _) => $work,
            $crate::Ladder::Residues($solver) => $work,
            $crate::Ladder::FineResidues($solver) => $work,
            $crate::Ladder::FinestResidues($solver) => $work,
            $crate::Ladder::Exact($solver) => $work,
        }
    };
}

impl Ladder {
    /// A solver on `rung` that knows no values yet.
    pub fn new(game: &impl Game, rung: Rung, policy: Policy, budget: &Budget) -> Self {
        macro_rules! solver {
            ($arithmetic:expr) => {
                Solver::new(game, $arithmetic, policy, budget).into()
            };
        }
        match rung {
            Rung::Doubles => Self::Doubles(solver!(Intervals)),
            Rung::Pairs => Self::Pairs(solver!(PairIntervals)),
            Rung::Long(digits) => Self::Long(solver!(WideIntervals::new(digits)), digits),
            Rung::Residues(prime) => Self::Residues(solver!(Modular { bounds: Intervals, prime })),
            Rung::FineResidues(prime) => {
                Self::FineResidues(solver!(Modular { bounds: FixedIntervals::default(), prime }))
            }
            Rung::FinestResidues(prime) => {
                let bounds = WideIntervals::new(LAST_RESIDUE_DIGITS);
                Self::FinestResidues(solver!(Modular { bounds, prime }))
            }
            Rung::Exact => Self::Exact(solver!(Factored)),
        }
    }

    /// The rung that it is on.
    pub fn rung(&self) -> Rung {
        match self {
            Self::Doubles(_) => Rung::Doubles,
            Self::Pairs(_) => Rung::Pairs,
            Self::Long(_, digits) => Rung::Long(*digits),
            Self::Residues(solver) => Rung::Residues(solver.arithmetic().prime),
            Self::FineResidues(solver) => Rung::FineResidues(solver.arithmetic().prime),
            Self::FinestResidues(solver) => Rung::FinestResidues(solver.arithmetic().prime),
            Self::Exact(_) => Rung::Exact,
        }
    }

    /// The rung to try when this one falls short.
    pub fn next_rung(&self) -> Rung {
        self.rung().next(with_solver!(self, solver => solver.findings()))
    }

    /// Drops all values, and goes on to the [next rung](Self::next_rung). If the latest question is then asked again, its
    /// schedule is used again, or its order if the schedule was too large to keep.
    pub fn climb(&mut self, game: &impl Game) {
        let rung = self.next_rung();
        let (policy, budget, handover) = with_solver!(self, solver => solver.hand_over());
        *self = Self::new(game, rung, policy, &budget);
        with_solver!(self, solver => solver.inherit(handover));
    }

    /// What `attempt` gives on the first rung, from this one up, on which it gives anything.
    pub fn refine<G: Game, T, E>(
        &mut self,
        game: &mut G,
        mut attempt: impl FnMut(&mut G, &mut Self) -> Result<Option<T>, E>,
    ) -> Result<T, E> {
        loop {
            match attempt(game, self)? {
                Some(found) => return Ok(found),
                None => self.climb(game),
            }
        }
    }

    /// As [`Solver::fork`]. There is none for residues.
    pub fn fork(&self) -> Option<Self> {
        Some(match self {
            Self::Doubles(solver) => Self::Doubles(solver.fork()?.into()),
            Self::Pairs(solver) => Self::Pairs(solver.fork()?.into()),
            Self::Long(solver, digits) => Self::Long(solver.fork()?.into(), *digits),
            Self::Exact(solver) => Self::Exact(solver.fork()?.into()),
            _ => return None,
        })
    }
}
