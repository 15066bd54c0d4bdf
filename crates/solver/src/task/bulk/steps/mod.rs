//! Solves a game that ends after a fixed number of steps, and writes each turn once for all of them.
//!
//! A *state* is a position without its step. A *stretch* is some steps at all of which a state has the same turn. Its
//! states are found breadth first, so that each step needs only a [window](windows) of their numbers. The
//! [stepper] then backs them up from its last step to its first. No position lies on a cycle, so rounding outward is all
//! the proof that the bounds need.

mod stepless;
mod stepper;
mod windows;

use self::stepless::Stepless;
use self::stepper::Stepper;
use self::windows::Windows;
use super::Tools;
use super::builder::GraphBuilder;
use crate::backup::Turn;
use crate::budget::list::List;
use crate::budget::progress::{Phase, Progress};
use crate::budget::{Limit, narrow};
use crate::model::game::{AnyGame, StepBound};
use crate::model::order::Order;
use crate::model::tape::NodeId;
use crate::model::trouble::Trouble;
use crate::number::Intervals;
use crate::number::unit::Ends;
use crate::scc::setting::Setting;
use crate::task::frontier::Frontier;
use crate::task::{Remains, Task};

/// A stretch is held against a fixed point once in so many steps.
const STEPS_PER_COMPARISON: u64 = 16;

/// What has been found of some positions.
pub(crate) struct Stepped<C> {
    pub cells: Vec<C>,
    /// The most states in any stretch.
    pub states: u64,
}

/// A position that is asked for within a stretch.
#[derive(Clone, Copy)]
struct Root {
    /// Counted from the start of the stretch.
    step: u64,
    /// Its place among those that are asked for, and the number of its state.
    place: u32,
    state: u32,
}

/// The values of the positions `keys`, whose steps the `bound` counts. It gives nothing if another schedule
/// should try: one that can tell the play to a fault, needs less memory, or skips more.
pub(super) fn solve(
    game: &mut AnyGame,
    setting: &Setting,
    bound: StepBound,
    keys: &[u64],
) -> Result<Option<Stepped<Ends>>, Limit> {
    let mut solver = StepSolver { setting, bound, states: 0 };
    match solver.values(game, keys) {
        Ok(cells) => {
            // A matrix game that is cut short leaves no number.
            setting.budget.check_time()?;
            let are_finite = cells.as_flattened().iter().all(|end| end.is_finite());
            Ok(are_finite.then(|| Stepped { cells: cells.to_vec(), states: solver.states }))
        }
        Err(Trouble::Limit(limit)) if limit != Limit::Memory => Err(limit),
        Err(_) => Ok(None),
    }
}

struct StepSolver<'a> {
    setting: &'a Setting<'a>,
    bound: StepBound,
    states: u64,
}

impl StepSolver<'_> {
    fn values(&mut self, game: &mut AnyGame, keys: &[u64]) -> Result<List<Ends>, Trouble> {
        let (StepBound { step: bits, due, last, .. }, budget) = (self.bound, self.setting.budget);
        let (words, tools) = (game.key_words(), &mut Tools::new(self.setting, game.key_words()));
        let steps = || keys.chunks_exact(words).map(|key| bits.read(key));
        let Some(first) = steps().min().filter(|&first| first < last) else {
            return final_values(game, keys, tools);
        };
        let end = if first < due { due } else { last };
        let (mut roots, mut later) = (List::new(budget), List::new(budget));
        for (place, step) in (0..narrow(keys.len() / words)?).zip(steps()) {
            match step < end {
                true => roots.push(Root { step: step - first, place, state: 0 })?,
                false => later.push(place as usize)?,
            }
        }
        roots.sort_unstable_by_key(|root| (root.step, root.place));

        let (stepless, length) = (&mut Stepless::new(game, bits, first), end - first);
        let (builder, ends, exits) = explore(stepless, (keys, &mut roots), length, tools)?;
        let GraphBuilder { graph, positions, .. } = builder;
        self.states = self.states.max(positions.len() as u64);
        let windows = Windows::find((&graph, positions.len()), (&ends, length), &roots, tools)?;
        if graph.has_passes || !exits.as_flattened().iter().all(|end| end.is_finite()) {
            return Err(Trouble::Unfinished);
        }

        // What lies past the stretch: the states that may come to its end, and then the later roots.
        let (reached, mut beyond) = (windows.at(length), List::new(budget));
        let states = &positions.keys()[reached.start * words..reached.end * words];
        beyond.resize(states.len(), 0)?;
        beyond.copy_from_slice(states);
        beyond.chunks_exact_mut(words).for_each(|key| bits.write(end, key));
        later.iter().try_for_each(|&place| beyond.extend(&keys[place * words..][..words]))?;
        let count = positions.len();
        drop(positions);
        let mut stepper = Stepper::new((graph, count), (&exits, windows.widest()), tools)?;
        let known = self.values(game, &beyond)?;
        drop(beyond);
        let mut values = List::filled([0.0; 2], keys.len() / words, budget)?;
        later.iter().zip(&known[reached.len()..]).for_each(|(&place, &it)| values[place] = it);
        reached.zip(&*known).for_each(|(state, &value)| stepper.set(state, value));
        drop(known);

        let (mut step, mut roots) = (length, roots.iter().rev().peekable());
        while step > 0 {
            step -= 1;
            budget.report(Progress::new(Phase::Solving, self.states));
            stepper.step(windows.at(step), tools)?;
            if step > windows.steady_from()
                && step.is_multiple_of(STEPS_PER_COMPARISON)
                && stepper.is_unchanged(windows.at(step))
            {
                step = windows.steady_from();
            }
            while let Some(root) = roots.next_if(|root| root.step == step) {
                values[root.place as usize] = stepper.get(root.state as usize);
            }
        }
        Ok(values)
    }
}

/// Finds the states that the `roots`, which have these `keys`, reach in a stretch of this `length`. Those that are
/// first reached at its end get no turn. It also gives how many are reached by each step while that grows, and the
/// values of the exits.
fn explore(
    game: &mut Stepless,
    (keys, roots): (&[u64], &mut [Root]),
    length: u64,
    tools: &mut Tools,
) -> Result<(GraphBuilder, List<u32>, List<Ends>), Trouble> {
    let (words, budget) = (tools.expander.key.len(), tools.budget);
    let frontier = &Frontier::<Intervals>::new(Order::trivial().into(), None, budget);
    let remains = &mut Remains::new();
    let task = &Task::whole(&[], frontier, remains);
    let (mut builder, mut ends) = (GraphBuilder::new(words, budget)?, List::new(budget));
    let mut roots = roots.iter_mut().peekable();
    for step in 0..length {
        while let Some(root) = roots.next_if(|root| root.step == step) {
            let key = game.state(&keys[root.place as usize * words..][..words]);
            root.state = builder.positions.number(key)?;
            tools.expander.clock.spend(8)?;
        }
        let reached = builder.positions.len();
        if reached == builder.graph.shapes.len() && roots.peek().is_none() {
            break;
        }
        ends.push(narrow(reached)?)?;
        tools.expander.clock.spend(64)?;
        builder.explore(game, (task, tools), reached)?;
    }
    builder.positions.drop_slots();
    let exits = builder.exits.map(task, tools, |value| value)?;
    Ok((builder, ends, exits))
}

/// The values of positions at the last step, whose turns lead nowhere.
fn final_values(
    game: &mut AnyGame,
    keys: &[u64],
    tools: &mut Tools,
) -> Result<List<Ends>, Trouble> {
    let mut values = List::new(tools.budget);
    for key in keys.chunks_exact(game.key_words()) {
        tools.expander.write(game, key)?;
        let turn =
            Turn { tape: &tools.expander.tape, fractions: game.fractions(), cell: &|_| None };
        let value = tools.backup.value(&turn, NodeId(0));
        if !value.iter().all(|end| end.is_finite()) {
            return Err(Trouble::Unfinished);
        }
        values.push(value)?;
    }
    Ok(values)
}
