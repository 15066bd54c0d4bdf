//! Values and best moves over one or two axes: the fields of a position, or parameters.

mod axis;
mod canvas;
mod chart;
mod histogram;
mod map;
mod palette;
mod svg;
mod sweep;

use std::collections::HashSet;

use bestchance_lang::{Diagnostic, Program};
use bestchance_solver::{Bounds, Fraction};

pub use self::axis::Axis;
pub use self::histogram::histogram;
pub use self::svg::Shown;
pub use self::sweep::{CellLimits, solve_cells};
pub use self::sweep::{Fastest, Goal, Grid, Reached, Sweep, first_to_reach};
use crate::question::answer::Answer;

const MOST_CELLS: usize = 250_000;

/// The answers over one or two axes.
#[derive(Clone, Debug)]
pub struct ValueTable {
    /// What a value is, such as "Chance to win".
    pub title: String,
    /// The game, and what is held fixed.
    pub subject: String,
    /// Whether values are chances.
    pub is_chance: bool,
    /// Whether they only stand for true and false.
    pub is_truth: bool,
    /// The first axis.
    pub x: Axis,
    /// The second, if there is one.
    pub y: Option<Axis>,
    /// A row along `x` for each value of `y`. Each cell is an answer, or why there is none.
    pub cells: Vec<Result<Cell, Box<Diagnostic>>>,
}

/// One answer.
#[derive(Clone, Debug)]
pub struct Cell {
    /// The value.
    pub bounds: Bounds,
    /// The value as a fraction, if that was asked for and it is finite.
    pub exact: Option<Fraction>,
    /// The move that the strategy plays most, unless a roll comes first or there is no choice.
    pub best: Option<String>,
    /// Where the cell stands for several positions: the other moves that are played at those, the commonest first.
    pub other_moves: Vec<String>,
    /// How often it plays that move.
    pub weight: f64,
    /// Whether there are several moves, and any of them will do.
    pub is_tie: bool,
    /// Whether the value meets the threshold of a model's property, if that has one.
    pub holds: Option<bool>,
    /// What the solve has found amiss in a model.
    pub warning: Option<Box<Diagnostic>>,
}

impl From<Answer> for Cell {
    fn from(Answer { bounds, exact, decision, holds, warning, cut_off, .. }: Answer) -> Self {
        let assumption = cut_off.filter(|it| it.is_assumed);
        let warning = warning.or(assumption.map(|it| Diagnostic::new(it.text).warning()));
        let played = decision.as_ref().map(|decision| decision.played());
        let is_tie = decision.as_ref().is_some_and(|it| {
            let is_plain = it.chooser.is_none() && !it.is_on_cycle;
            is_plain && it.moves.len() > 1 && it.moves.iter().all(|each| each.best)
        });
        let (best, weight) = (played.map(|it| it.name.clone()), played.map_or(0.0, |it| it.weight));
        Self {
            bounds,
            exact,
            best,
            other_moves: Vec::new(),
            weight,
            is_tie,
            holds,
            warning: warning.map(Box::new),
        }
    }
}

/// The number of cells over some `axes`, unless two are the same or it is too large.
fn count_cells<'a>(axes: impl Iterator<Item = &'a Axis>) -> Result<usize, Diagnostic> {
    let (mut names, mut count) = (HashSet::new(), 1usize);
    for Axis { name, values } in axes {
        if !names.insert(name) {
            return Err(Diagnostic::new(format!("`{name}` is on both axes")));
        }
        count = count.saturating_mul(values.len());
    }
    if count <= MOST_CELLS { Ok(count) } else { Err(too_many_cells()) }
}

/// For each of the `axes`, the place on it of the value that the cell at `place` has. The first is the fastest.
fn steps_along<'a>(
    axes: impl Iterator<Item = &'a Axis>,
    mut place: usize,
) -> impl Iterator<Item = usize> {
    axes.map(move |axis| {
        let step = place % axis.values.len();
        place /= axis.values.len();
        step
    })
}

fn too_many_cells() -> Diagnostic {
    let most = crate::question::growth::with_separators(MOST_CELLS as u64);
    Diagnostic::new(format!("a table may have {most} cells"))
        .help("take shorter ranges, or steps, as in `0..1000 by 10`")
}

/// The name and the value on each axis of the cell at `place`.
fn coordinates<'a>(x: &'a Axis, y: Option<&'a Axis>, place: usize) -> Vec<(&'a str, &'a str)> {
    let axes = [x].into_iter().chain(y);
    let each = axes.clone().zip(steps_along(axes, place));
    each.map(|(axis, step)| (&*axis.name, &*axis.values[step])).collect()
}

impl ValueTable {
    /// The name and the value on each axis of the cell at `place`.
    pub fn coordinates(&self, place: usize) -> Vec<(&str, &str)> {
        coordinates(&self.x, self.y.as_ref(), place)
    }
}

/// The name of the rules, without folders or an ending.
fn game_name(program: &Program) -> String {
    let name = program.source.name().trim_matches(['<', '>']);
    std::path::Path::new(name).file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
