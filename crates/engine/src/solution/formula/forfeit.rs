//! The expected total score of a turn-based game in which a play that never ends scores nothing: PRISM-games' `F0`.
//!
//! The best move depends on the score `x` so far, as more is then at stake. For large `x` the value is `w + x p`: `p` is
//! the value of the chance to end, and `w` that of the game in which only moves that keep `p` are allowed, and each score
//! counts `p` times. Below that, `x` is part of the position. docs/guarantees.md has the proof. All is in fractions.

use std::collections::HashMap;

use bestchance_compiler::Compiled;
use bestchance_lang::Diagnostic;
use bestchance_solver::{
    Account, Budget, Enclosing, Endless, Factored, Fraction, FractionPool, Game, Halt, Kind, Limit,
    Measure, NodeId, Objective, Policy, Ratio, Side, Solver, Stop, Tape, Worth,
};

use super::backend::stopped;

/// About the memory of an outcome, in all the games that are made of it.
const OUTCOME_BYTES: usize = 400;

/// What a move may lead to.
#[derive(Clone)]
struct Outcome {
    chance: Fraction,
    score: Fraction,
    /// The number of the next position, unless the game ends.
    next: Option<usize>,
}

/// Who moves at a position, and the outcomes of each move.
#[derive(Clone)]
struct Turn {
    side: Side,
    moves: Vec<Vec<Outcome>>,
}

/// The value at each of the `roots` of `game`, whose turns have at most one choice, before any roll. No score is negative.
pub(super) fn forfeited(
    game: &mut Compiled,
    roots: &[Vec<u64>],
    budget: &Budget,
) -> Result<Vec<Worth<Fraction>>, Diagnostic> {
    let mut account = budget.account();
    let (mut turns, roots) = read(game, roots, &mut account)?;
    let chances = |turns: &[Turn]| {
        let leaf = |it: &Outcome, _: &_| {
            (Fraction::ZERO, it.next.map_or(Leaf::End(Fraction::ONE), Leaf::at))
        };
        solve((turns, &leaf), (Measure::Chance, Endless::Zero), 0..turns.len(), budget)
            .and_then(all_finite)
    };
    let ending = chances(&turns)?;
    // Where the minimiser can keep the game from ever ending, all is forfeited.
    let while_hopeful = |it: &Outcome, _: &_| match it.next.filter(|&next| !ending[next].is_zero())
    {
        Some(next) => (it.score.clone(), Leaf::at(next)),
        None => (Fraction::ZERO, Leaf::End(Fraction::ZERO)),
    };
    let totals =
        solve((&turns, &while_hopeful), (Measure::Score, Endless::Total), 0..turns.len(), budget)?;
    let is_infinite =
        |number: usize| totals[number].finite().is_none() && !ending[number].is_zero();
    for (number, turn) in turns.iter_mut().enumerate() {
        if is_infinite(number) || ending[number].is_zero() {
            let stay = Outcome { chance: Fraction::ONE, score: Fraction::ZERO, next: Some(number) };
            turn.moves = vec![vec![stay]];
        } else {
            turn.moves.retain(|outcomes| !outcomes.iter().flat_map(|it| it.next).any(is_infinite));
        }
    }
    let slopes = chances(&turns)?;
    let slope = |it: &Outcome| it.next.map_or(Fraction::ONE, |next| slopes[next].clone());
    let mean = |outcomes: &[Outcome], of: &dyn Fn(&Outcome) -> Fraction| {
        outcomes.iter().fold(Fraction::ZERO, |sum, it| sum + &it.chance * of(it))
    };
    let mut cautious = turns.clone();
    for (turn, own) in cautious.iter_mut().zip(&slopes) {
        turn.moves.retain(|outcomes| mean(outcomes, &slope) == *own);
    }
    let weighed = |it: &Outcome, _: &_| {
        (&it.score * slope(it), it.next.map_or(Leaf::End(Fraction::ZERO), Leaf::at))
    };
    let bases =
        solve((&cautious, &weighed), (Measure::Score, Endless::Total), 0..turns.len(), budget);
    let bases = all_finite(bases?)?;
    let base = |it: &Outcome| {
        &it.score * slope(it) + it.next.map_or(Fraction::ZERO, |next| bases[next].clone())
    };

    // Above this score, every move that gives up some of the chance is strictly worse for the one who plays it.
    let mut last_switch = -Fraction::ONE;
    for ((turn, own_slope), own_base) in turns.iter().zip(&slopes).zip(&bases) {
        for outcomes in &turn.moves {
            let lost = own_slope - mean(outcomes, &slope);
            if !lost.is_zero() {
                last_switch = last_switch.max((mean(outcomes, &base) - own_base) / lost);
            }
        }
    }
    let remembering = |it: &Outcome, so_far: &Fraction| {
        let score = so_far + &it.score;
        let leaf = match it.next {
            Some(next) if score <= last_switch => Leaf::Position(next, score),
            _ => Leaf::End(base(it) + so_far * slope(it)),
        };
        (Fraction::ZERO, leaf)
    };
    let values = solve(
        (&turns, &remembering),
        (Measure::Score, Endless::Total),
        roots.iter().copied(),
        budget,
    )?;
    let each = roots.iter().zip(values);
    Ok(each
        .map(
            |(&root, value)| {
                if is_infinite(root) { Worth::Infinite(Side::Maximiser) } else { value }
            },
        )
        .collect())
}

fn all_finite(values: Vec<Worth<Fraction>>) -> Result<Vec<Fraction>, Diagnostic> {
    values.iter().map(|it| it.finite().cloned()).collect::<Option<_>>().ok_or_else(no_method)
}

fn no_method() -> Diagnostic {
    Diagnostic::new("there is no method for `F0` in this game").note(
        "the moves that make the target least likely let the other side gather rewards for ever",
    )
}

/// The turns of all that the `roots` lead to, and the numbers of the roots.
fn read(
    game: &mut Compiled,
    roots: &[Vec<u64>],
    account: &mut Account,
) -> Result<(Vec<Turn>, Vec<usize>), Diagnostic> {
    let (mut numbers, mut keys, mut turns) = (HashMap::new(), Vec::new(), Vec::new());
    let mut number = |key: &[u64], keys: &mut Vec<Vec<u64>>| {
        *numbers.entry(key.to_vec()).or_insert_with(|| (keys.push(key.to_vec()), keys.len() - 1).1)
    };
    let roots = Vec::from_iter(roots.iter().map(|key| number(key, &mut keys)));
    let mut tape = Tape::new(game.key_words(), account.budget());
    while let Some(key) = keys.get(turns.len()) {
        tape.set_end(NodeId(0));
        game.expand(key, &mut tape).map_err(|halt| match halt {
            Halt::Fault(fault) => Diagnostic::from(fault).within(&game.program().source),
            Halt::Limit(limit) => stopped(limit),
        })?;
        let paid = account
            .budget()
            .check_time()
            .and_then(|()| account.charge(tape.nodes().count() * OUTCOME_BYTES));
        paid.map_err(stopped)?;
        let mut turn = Turn { side: Side::Maximiser, moves: vec![Vec::new()] };
        // Each tree that is still to be read, with its move, its chance and the score before it.
        let mut trees = vec![(NodeId(0), 0, Fraction::ONE, Fraction::ZERO)];
        while let Some((node, own, chance, score)) = trees.pop() {
            let fraction = |name| game.fractions().get(name);
            match tape.kind(node) {
                Kind::Score => {
                    trees.push((tape.next(node), own, chance, score + fraction(tape.amount(node))))
                }
                Kind::Roll => trees.extend(tape.each_branch(node).map(|branch| {
                    (branch, own, &chance * fraction(tape.weight(branch)), score.clone())
                })),
                kind @ (Kind::Maximise | Kind::Minimise)
                    if chance.is_one() && turn.moves.len() == 1 =>
                {
                    turn.side =
                        if kind == Kind::Maximise { Side::Maximiser } else { Side::Minimiser };
                    turn.moves = tape.each_branch(node).map(|_| Vec::new()).collect();
                    let each = tape.each_branch(node).enumerate();
                    trees.extend(
                        each.map(|(own, branch)| (branch, own, Fraction::ONE, score.clone())),
                    );
                }
                Kind::Goto => {
                    let next = Some(number(tape.key(node), &mut keys));
                    turn.moves[own].push(Outcome { chance, score, next });
                }
                Kind::End => {
                    let score = score + fraction(tape.amount(node));
                    turn.moves[own].push(Outcome { chance, score, next: None });
                }
                _ => {
                    return Err(Diagnostic::new(
                        "`F0` needs a game in which one player moves at a time",
                    ));
                }
            }
        }
        turns.push(turn);
    }
    Ok((turns, roots))
}

/// Where an outcome leads in a game that is made of turns.
enum Leaf {
    End(Fraction),
    /// The number of a turn, and a score that is remembered.
    Position(usize, Fraction),
}

impl Leaf {
    fn at(turn: usize) -> Self {
        Self::Position(turn, Fraction::ZERO)
    }
}

/// Gives what an outcome scores and where it leads, from the score that is remembered.
type Reading<'a> = &'a dyn Fn(&Outcome, &Fraction) -> (Fraction, Leaf);

/// A key is the number of a turn, and the name of the score that is remembered.
struct Derived<'a> {
    turns: &'a [Turn],
    reading: Reading<'a>,
    objective: Objective,
    fractions: FractionPool,
}

/// The values of the game that `reading` makes of the `turns`, at the `roots`, with nothing remembered.
fn solve(
    (turns, reading): (&[Turn], Reading),
    (measure, endless): (Measure, Endless),
    roots: impl Iterator<Item = usize>,
    budget: &Budget,
) -> Result<Vec<Worth<Fraction>>, Diagnostic> {
    let (objective, fractions) = (Objective { measure, endless }, FractionPool::new(budget));
    let mut game = Derived { turns, reading, objective, fractions };
    let mut solver = Solver::new(&game, Factored, Policy::ONE_TASK, budget);
    let each = roots.map(|root| match solver.settled(&mut game, &[root as u64, Ratio::ZERO.0]) {
        Ok(worth) => Ok(worth.map(|it| Factored.exactly(&it).expect("fractions are exact"))),
        Err(Stop::Limit(limit)) => Err(stopped(limit)),
        Err(_) => Err(Diagnostic::new("the rewards under `F0` are too large")),
    });
    each.collect()
}

impl Derived<'_> {
    /// Writes a node with `amount`, which must be one that the solver can take.
    fn push(&mut self, tape: &mut Tape, kind: Kind, amount: &Fraction) -> Result<(), Halt<()>> {
        if *amount > Fraction::from(u64::MAX) {
            return Err(Halt::Fault(()));
        }
        Ok(tape.push(kind, 0, &[self.fractions.name(amount)?.0])?)
    }
}

impl Game for Derived<'_> {
    type Fault = ();

    fn objective(&self) -> Objective {
        self.objective
    }

    fn key_words(&self) -> usize {
        2
    }

    fn starts(&self) -> Vec<Vec<u64>> {
        vec![vec![0, Ratio::ZERO.0]]
    }

    fn fractions(&self) -> &FractionPool {
        &self.fractions
    }

    fn expand(&mut self, key: &[u64], tape: &mut Tape) -> Result<u64, Halt<()>> {
        let (Turn { side, moves }, so_far) =
            (&self.turns[key[0] as usize], self.fractions.get(Ratio(key[1])));
        let close = |tape: &mut Tape| -> Result<(), Limit> { tape.push(Kind::Close, 0, &[]) };
        tape.push(if *side == Side::Maximiser { Kind::Maximise } else { Kind::Minimise }, 0, &[])?;
        for outcomes in moves {
            tape.push(Kind::Roll, 0, &[])?;
            for outcome in outcomes {
                let (score, leaf) = (self.reading)(outcome, &so_far);
                tape.weigh_next(self.fractions.name(&outcome.chance)?)?;
                if !score.is_zero() {
                    self.push(tape, Kind::Score, &score)?;
                }
                match leaf {
                    Leaf::End(payoff) => self.push(tape, Kind::End, &payoff)?,
                    Leaf::Position(turn, score) => {
                        tape.push(Kind::Goto, 0, &[turn as u64, self.fractions.name(&score)?.0])?;
                    }
                }
            }
            close(tape)?;
        }
        Ok(close(tape).map(|()| 1)?)
    }
}
