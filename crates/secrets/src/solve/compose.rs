//! Values a graph of rounds, each after those that it leads to.
//!
//! On a cycle, each side's claims are raised until every round gives it strictly more than it claims there, if the
//! next rounds are worth their claims (Everett, 1957). Its claim then drifts its way at each round, so it holds, and the
//! other side cannot make play last for ever at a profit. A claim to no chance at all needs no proof.

use bestchance_lang::Diagnostic;
use bestchance_solver::{Budget, Fraction, Limit, Phase, Progress, Search, Side};

use super::equilibrium::{Aim, FINEST_IN_DOUBLES};
use super::scalar::{Field, Scalar};
use crate::{Ends, Stop};

const MOST_SWEEPS: usize = 10_000;
/// The least share of its value that a round must give above its claim.
const LEAST_MARGIN: f64 = 4.0 * FINEST_IN_DOUBLES;

/// The round that an exit leads to, and whether the players have changed seats.
pub(crate) type Edge = (usize, bool);

/// A value for each round, as far as it is known.
pub(crate) struct Values {
    pub edges: Vec<Vec<Edge>>,
    pub ends: Vec<Option<Ends>>,
    pub is_chance: bool,
}

/// Solves one round, if its exits have these values. It keeps the strategies of these sides.
pub(crate) type Evaluate<'a> = dyn FnMut(usize, &[Ends], Aim, &[Side]) -> Result<Ends, Stop> + 'a;

/// Rounds that can all lead to each other.
pub(crate) struct Component {
    pub members: Vec<usize>,
    pub is_cycle: bool,
    height: u32,
}

/// What `side` can count on at each of `exits`.
pub(crate) fn counted_on(exits: &[Ends], side: Side) -> Vec<Fraction> {
    exits.iter().map(|ends| ends[side as usize].clone()).collect()
}

pub(crate) fn midpoints(exits: &[Ends]) -> Vec<Fraction> {
    exits.iter().map(|[lower, upper]| (lower + upper) / Fraction::from(2u8)).collect()
}

impl Values {
    /// `ends`, as the player in the other seat has them.
    pub fn swapped(&self, [lower, upper]: &Ends) -> Ends {
        [upper, lower].map(|end| Fraction::from(u8::from(self.is_chance)) - end)
    }

    /// The values of the exits of `round`, which are known.
    pub fn exits(&self, round: usize) -> Vec<Ends> {
        let each = self.edges[round].iter().map(|&(next, is_swapped)| {
            let ends = self.ends[next].as_ref().expect("a round is solved after its exits");
            if is_swapped { self.swapped(ends) } else { ends.clone() }
        });
        each.collect()
    }

    /// Those that `roots` lead to, the last first.
    pub fn components(
        &self,
        roots: impl Iterator<Item = usize>,
        budget: &Budget,
    ) -> Result<Vec<Component>, Limit> {
        let (mut search, mut components) = (Search::new(budget), Vec::new());
        search.reset(self.edges.len())?;
        let edges = |round: u32, done: usize| {
            self.edges[round as usize][done..].iter().map(|it| Some(it.0 as u32))
        };
        search.for_each(roots.map(|it| it as u32), edges, |members, height| {
            let members = Vec::from_iter(members.iter().map(|it| *it as usize));
            let is_cycle =
                self.edges[members[0]].iter().any(|it| it.0 == members[0]) || members.len() > 1;
            components.push(Component { members, is_cycle, height });
            Ok(())
        })?;
        Ok(components)
    }

    /// Whether `secured` proves the `claim` of `side`, in a round that is on a cycle or is not.
    pub fn proves(&self, side: Side, secured: &Fraction, claim: &Fraction, is_cycle: bool) -> bool {
        let is_nothing = self.is_chance && *claim == Fraction::from(side as u8);
        is_nothing || side.prefers(secured, claim) || !is_cycle && secured == claim
    }

    /// Values `root`, and whatever it needs that has no value yet. While its ends miss `aim`, all that it has valued
    /// is valued again more finely, as far as that can help.
    pub fn solve(
        &mut self,
        root: usize,
        aim: Aim,
        evaluate: &mut Evaluate,
        budget: &Budget,
    ) -> Result<(), Stop> {
        const FINER: [f64; 3] = [1.0, 1e-3, 1e-9];
        let mut components = self.components([root].into_iter(), budget)?;
        let depth = components.last().map_or(1, |it| it.height + 1);
        components.retain(|it| self.ends[it.members[0]].is_none());
        let has_cycle = components.iter().any(|it| it.is_cycle);
        if has_cycle && aim.is_exact {
            return Err(Diagnostic::new(
                "the value may be irrational, so it has no sure fraction or residue",
            )
            .note("play can return to a position, with secrets on the way")
            .help("leave out `--exact` and `--mod` to get bounds, or put a limit on the rounds")
            .into());
        }
        for factor in FINER {
            let own = aim.times(factor / f64::from(depth));
            let mut has_settled = true;
            for (done, component) in components.iter().enumerate() {
                budget
                    .report(Progress::new(Phase::Solving, done as u64).of(components.len() as u64));
                let solved = match component.members[..] {
                    [round] if !component.is_cycle => {
                        evaluate(round, &self.exits(round), own, &Side::BOTH)
                            .map(|it| self.ends[round] = Some(it))
                    }
                    ref members => {
                        self.settle(members, own, evaluate).map(|is_close| has_settled &= is_close)
                    }
                };
                if solved.is_err() {
                    components[done..]
                        .iter()
                        .flat_map(|it| &it.members)
                        .for_each(|it| self.ends[*it] = None);
                    return solved;
                }
            }
            if !has_settled || own.needs_fractions() || self.meets(root, aim) {
                break;
            }
        }
        Ok(())
    }

    pub fn meets(&self, round: usize, aim: Aim) -> bool {
        self.ends[round].as_ref().is_some_and(|[lower, upper]| {
            let room = aim.room(f64::of_fraction(lower).abs().min(f64::of_fraction(upper).abs()));
            // Some room is left for rounding the ends to doubles.
            lower == upper || !aim.is_exact && upper - lower <= (0.9 * room).to_fraction()
        })
    }

    /// Values the `members` of a cycle. Tells whether their ends have come as close as `aim` asks.
    fn settle(
        &mut self,
        members: &[usize],
        aim: Aim,
        evaluate: &mut Evaluate,
    ) -> Result<bool, Stop> {
        let widest = [Fraction::ZERO, u8::from(self.is_chance).into()];
        members.iter().for_each(|round| self.ends[*round] = Some(widest.clone()));
        let mut share = aim.share() / 16.0;
        loop {
            share = share.max(LEAST_MARGIN);
            let margin = aim.times(share / aim.share());
            for _ in 0..MOST_SWEEPS {
                if !self.sweep(members, margin, evaluate)? {
                    break;
                }
            }
            for (&round, side) in members.iter().flat_map(|it| Side::BOTH.map(|side| (it, side))) {
                let secured = self.secured(round, side, margin, evaluate)?;
                if !self.proves(side, &secured, self.claim(round, side), true) {
                    return Err(Diagnostic::new(
                        "no bounds could be proved for the rounds on a cycle",
                    )
                    .note("they may go on for ever, or for thousands of rounds")
                    .help("put a limit on the rounds")
                    .limit()
                    .into());
                }
            }
            let excess = members.iter().map(|round| {
                let [lower, upper] =
                    Side::BOTH.map(|side| f64::of_fraction(self.claim(*round, side)));
                (upper - lower) / aim.room(lower)
            });
            match excess.fold(0.0, f64::max) {
                ..=0.9 => return Ok(true),
                _ if share == LEAST_MARGIN => return Ok(false),
                excess => share /= 4.0 * excess,
            }
        }
    }

    fn claim(&self, round: usize, side: Side) -> &Fraction {
        &self.ends[round].as_ref().expect("a member has claims")[side as usize]
    }

    /// What `side` secures in `round`, if the next rounds are worth its claims.
    fn secured(
        &self,
        round: usize,
        side: Side,
        margin: Aim,
        evaluate: &mut Evaluate,
    ) -> Result<Fraction, Stop> {
        let exits = Vec::from_iter(
            counted_on(&self.exits(round), side).into_iter().map(|it| [it.clone(), it]),
        );
        let [lower, upper] = evaluate(round, &exits, margin.times(0.3), &[side])?;
        Ok(if side == Side::Maximiser { lower } else { upper })
    }

    /// Sets each claim to what its round secures, less the `margin`. Tells whether any has moved much.
    fn sweep(
        &mut self,
        members: &[usize],
        margin: Aim,
        evaluate: &mut Evaluate,
    ) -> Result<bool, Stop> {
        let mut has_moved = false;
        for (&round, side) in members.iter().flat_map(|it| Side::BOTH.map(|side| (it, side))) {
            let secured = f64::of_fraction(&self.secured(round, side, margin, evaluate)?);
            let room = margin.room(secured).max(f64::MIN_POSITIVE);
            let claim = if side == Side::Maximiser { secured - room } else { secured + room };
            let claim = if self.is_chance { claim.clamp(0.0, 1.0) } else { claim };
            has_moved |= (claim - f64::of_fraction(self.claim(round, side))).abs() > room / 4.0;
            self.ends[round].as_mut().expect("a member has claims")[side as usize] =
                claim.to_fraction();
        }
        Ok(has_moved)
    }
}
