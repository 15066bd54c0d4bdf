//! The answers over some parameters. Each cell is a solve of its own.

mod goal;
mod grid;
mod schedule;

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use bestchance_lang::{Cause, Diagnostic, Form, Program, Question, Setting, Source, Type};
use bestchance_solver::{Budget, Limit, Measure};

pub use self::goal::{Goal, Reached, first_to_reach};
pub use self::grid::{Fastest, Grid};
use self::schedule::TICK;
pub use self::schedule::{CellLimits, solve_cells};
use super::{Axis, Cell, ValueTable, game_name};
use crate::game::files::{Family, Loaded};
use crate::question::answer::{Answer, Figure};
use crate::question::attempt::Failure;
use crate::question::growth::limit_message;
use crate::report::wording::title;
use crate::solution::Options;
use crate::supervisor::{Pending, Supervisor};

/// A game to be solved for each cell of a grid of parameters.
#[derive(Clone, Debug)]
pub struct Sweep {
    family: Family,
    grid: Grid,
    /// What messages call the source of a cell's settings.
    label: &'static str,
    at: Option<Arc<Source>>,
    options: Options,
}

/// What a sweep has found so far. Any thread may add to it, or read it.
struct Findings {
    cells: Vec<OnceLock<Result<Cell, Box<Diagnostic>>>>,
    /// The first cell that has loaded and shown no mistake, and the headings that its game gives.
    first: Mutex<Option<(usize, Headings)>>,
}

/// What a table says of its game.
struct Headings {
    title: String,
    subject: String,
    is_chance: bool,
    is_truth: bool,
}

impl Findings {
    fn new(cells: usize) -> Self {
        Self { cells: vec![OnceLock::new(); cells], first: Mutex::default() }
    }

    fn note_game(&self, place: usize, headings: impl FnOnce() -> Headings) {
        let mut first = self.first.lock().unwrap_or_else(PoisonError::into_inner);
        if first.as_ref().is_none_or(|(earlier, _)| place < *earlier) {
            *first = Some((place, headings()));
        }
    }
}

fn is_sound(cell: &Result<Cell, Box<Diagnostic>>) -> bool {
    !cell.as_ref().is_err_and(|error| error.cause == Cause::Mistake)
}

fn has_fractions(ty: &Type) -> bool {
    match ty {
        Type::Sequence(_, item) | Type::Table(_, item) => has_fractions(item),
        Type::Tuple(parts) => parts.iter().any(has_fractions),
        Type::Record(parts) => parts.iter().any(|(_, part)| has_fractions(part)),
        other => *other == Type::Fraction,
    }
}

/// Why a cell has no answer, when `limit` has ended the sweep before it.
fn unsolved_cell(limit: Limit) -> Diagnostic {
    limit_message(limit, "before this was solved")
}

impl Sweep {
    /// A sweep of `family` over the axes of a table. It asks about the position `at`, or else about each game's start.
    pub fn new(
        family: Family,
        (x, y): (Axis, Option<Axis>),
        at: Option<Arc<Source>>,
        options: Options,
    ) -> Result<Self, Diagnostic> {
        let grid = Grid::new([x].into_iter().chain(y).collect(), Fastest::First)?;
        Ok(Self::over(family, (grid, "--over"), at, options))
    }

    /// The same over any `grid`, whose settings have this `label` in messages.
    pub fn over(
        family: Family,
        (grid, label): (Grid, &'static str),
        at: Option<Arc<Source>>,
        options: Options,
    ) -> Self {
        Self { family, grid, label, at, options }
    }

    /// Fails if `text`, from which [`Axis::parse`] has read an axis, has what may be a decimal comma
    /// in the values of a fraction.
    pub fn check_decimals(
        &self,
        option: &str,
        text: &str,
        budget: &Budget,
    ) -> Result<(), Diagnostic> {
        let Err(error) = Axis::parse_as(option, text, true) else { return Ok(()) };
        let game = self
            .load(0, budget)
            .or_else(|_| self.load(self.cells() - 1, budget))
            .or_else(|_| self.family.load(&[], budget));
        let name = text.split('=').next().unwrap_or_default().trim();
        let is_whole = game.is_ok_and(|game| {
            let own = game
                .program
                .parameters
                .iter()
                .find(|it| name.split(['.', '[']).next() == Some(&*it.name));
            own.is_none_or(|it| !has_fractions(&it.ty))
        });
        if is_whole { Ok(()) } else { Err(error) }
    }

    /// The number of cells.
    pub fn cells(&self) -> usize {
        self.grid.cells()
    }

    /// Its axes and its cells.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    fn load(&self, place: usize, budget: &Budget) -> Result<Loaded, Diagnostic> {
        let each = self.grid.coordinates(place).into_iter();
        let settings =
            each.map(|(name, value)| Setting::parse(self.label, &format!("{name}={value}")));
        self.family.load(&settings.collect::<Result<Vec<_>, _>>()?, budget)
    }

    /// Solves the cell at `place`.
    pub fn solve(&self, place: usize, budget: &Budget) -> Result<Answer, Failure> {
        self.solve_with(place, self.options, budget)
    }

    /// The value of the cell at `place`, from a solve in fractions.
    pub fn solve_exactly(&self, place: usize, budget: &Budget) -> Result<Figure, Failure> {
        let Answer { bounds, exact, .. } =
            self.solve_with(place, Options { exact: true, ..self.options }, budget)?;
        Ok(Figure { bounds, exact })
    }

    fn solve_with(
        &self,
        place: usize,
        options: Options,
        budget: &Budget,
    ) -> Result<Answer, Failure> {
        budget.check_time().map_err(unsolved_cell)?;
        self.ask(&mut self.load(place, budget)?, options, budget)
    }

    fn ask(&self, game: &mut Loaded, options: Options, budget: &Budget) -> Result<Answer, Failure> {
        let question = Question::parse_or_start(&game.program, self.at.clone())?;
        game.ask(&question, options, budget)
    }

    /// Solves every cell, on all of the budget's threads, and calls `count_one` as each is done.
    /// It fails only if no cell has a game without a mistake.
    pub fn run(
        &self,
        budget: &Budget,
        count_one: &(dyn Fn() + Sync),
    ) -> Result<ValueTable, Diagnostic> {
        let findings = Arc::new(Findings::new(self.cells()));
        self.solve_all(&findings, budget, count_one);
        self.table_so_far(&findings, budget)
    }

    /// As [`run`](Self::run), but it waits only for the grace period once the budget has ended. A
    /// cell that cannot look at the clock is left running, and costs none of the others.
    pub fn run_promptly(
        &self,
        budget: &Budget,
        count_one: impl Fn() + Send + Sync + 'static,
    ) -> Result<ValueTable, Diagnostic> {
        let findings = Arc::new(Findings::new(self.cells()));
        let (sweep, shared, own) = (self.clone(), findings.clone(), budget.clone());
        let job = Pending::spawn(move || {
            sweep.solve_all(&shared, &own, &count_one);
            Ok(())
        })?;
        // If the job is overdue or has panicked, each missing cell of the table says so.
        let _ = Supervisor::new(budget, TICK).wait(job, || {});
        self.table_so_far(&findings, budget)
    }

    /// Adds every cell to `findings`, or as many as there is time for.
    fn solve_all(&self, findings: &Arc<Findings>, budget: &Budget, count_one: &(dyn Fn() + Sync)) {
        let (sweep, shared) = (self.clone(), findings.clone());
        let solve = move |place: usize, budget: &Budget| {
            let mut game = sweep.load(place, budget)?;
            let answer = sweep.ask(&mut game, sweep.options, budget);
            if !answer.as_ref().is_err_and(|it| it.diagnostic.cause == Cause::Mistake) {
                shared.note_game(place, || sweep.headings(&game.program));
            }
            answer.map(Cell::from)
        };
        solve_cells(self.cells(), budget, CellLimits::Shared, solve, |place, cell| {
            findings.cells[place].get_or_init(|| cell.map_err(|it| it.diagnostic));
            count_one();
        });
    }

    /// The table of `findings`. It loads no game, so it is quick whatever the rules.
    fn table_so_far(&self, findings: &Findings, budget: &Budget) -> Result<ValueTable, Diagnostic> {
        // Short of a limit, only a panic leaves a cell out.
        let missing = budget.check_time().map_err(unsolved_cell).err();
        let missing = missing.map_or_else(|| Failure::bug().diagnostic, Box::new);
        let cells = findings.cells.iter().map(|cell| cell.get().cloned());
        let cells = cells.map(|cell| cell.unwrap_or_else(|| Err(missing.clone()))).collect();
        let first = findings.first.lock().unwrap_or_else(PoisonError::into_inner).take();
        self.headed(first.map(|(_, headings)| headings), cells)
    }

    /// The table of `cells`, which are in order.
    pub fn table(
        &self,
        cells: Vec<Result<Cell, Box<Diagnostic>>>,
        budget: &Budget,
    ) -> Result<ValueTable, Diagnostic> {
        let mut sound = (0..cells.len()).filter(|&place| is_sound(&cells[place]));
        // Cells that are solved get their table even after the deadline.
        let budget = Budget::new(None, budget.max_bytes());
        let first = sound.find_map(|place| self.load(place, &budget).ok());
        self.headed(first.map(|game| self.headings(&game.program)), cells)
    }

    /// The table of `cells` under `headings`. With none, it is the first error.
    fn headed(
        &self,
        headings: Option<Headings>,
        cells: Vec<Result<Cell, Box<Diagnostic>>>,
    ) -> Result<ValueTable, Diagnostic> {
        let Some(Headings { title, subject, is_chance, is_truth }) = headings else {
            let first = cells.into_iter().find_map(Result::err);
            return Err(first.map_or_else(|| Diagnostic::new("the sweep has no cells"), |it| *it));
        };
        let (x, y) = match self.grid.axes() {
            [x] => (x.clone(), None),
            [x, y] => (x.clone(), Some(y.clone())),
            _ => return Err(Diagnostic::new("a plot has one axis or two")),
        };
        Ok(ValueTable {
            title,
            subject,
            is_chance,
            is_truth,
            x,
            y,
            cells: self.grid.in_table_order(cells),
        })
    }

    fn headings(&self, program: &Program) -> Headings {
        let is_chance = program.objective.measure == Measure::Chance;
        let is_truth = program.form() == Some(Form::Truth);
        Headings { title: title(program), subject: self.subject(program), is_chance, is_truth }
    }

    /// The game, with those of its other parameters that are short.
    fn subject(&self, program: &Program) -> String {
        const MOST_LETTERS: usize = 24;
        let is_swept = |name: &str| {
            let mut axes = self.grid.axes().iter();
            axes.any(|axis| axis.name.split(['.', '[']).next() == Some(name))
        };
        let fixed = program.parameters.iter().filter(|it| !is_swept(&it.name));
        let fixed = fixed.map(|it| format!("{}={}", it.name, it.value.show(&it.ty)));
        let mut parts: Vec<_> = fixed.filter(|it| it.len() <= MOST_LETTERS).collect();
        parts.extend(self.at.iter().map(|at| format!("at {}", at.text())));
        format!(
            "{}{}{}",
            game_name(program),
            if parts.is_empty() { "" } else { ": " },
            parts.join(", ")
        )
    }

    /// For each row of `table`, which this has given with its first axis the fastest: where it [first reaches](first_to_reach)
    /// `goal`. A cell that cannot be decided is passed over.
    pub fn first_to_reach(&self, table: &ValueTable, goal: &Goal, budget: &Budget) -> Vec<Reached> {
        let known = |place: usize| {
            let Cell { bounds, exact, .. } = table.cells[place].clone().map_err(drop)?;
            Ok(Some(Figure { bounds, exact }))
        };
        let exactly = |place| self.solve_exactly(place, budget).map_err(drop);
        let width = table.x.values.len();
        let rows = (0..self.cells()).step_by(width).map(|first| {
            let mut next = first;
            loop {
                match first_to_reach(
                    next..first + width,
                    std::slice::from_ref(goal),
                    known,
                    exactly,
                ) {
                    Ok(cell) => return Reached { cell, is_sure: next == first },
                    Err((undecided, ())) => next = undecided + 1,
                }
            }
        });
        rows.collect()
    }
}
