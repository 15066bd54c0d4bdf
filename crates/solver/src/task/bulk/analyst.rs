//! Solves the components of a task that sweeps cannot: those where value iteration proves nothing, and
//! those that read an infinite value.
//!
//! The analysis goes by keys. If those have been dropped, they are found again for the first such component.

use super::builder::GraphBuilder;
use super::cells::{self, Cell, INFINITE};
use super::leaves::Leaves;
use super::sweeps::{Component, Ground};
use super::{Tools, known_value};
use crate::budget::list::List;
use crate::model::game::AnyGame;
use crate::model::key_index::KeyIndex;
use crate::model::trouble::Trouble;
use crate::number::Intervals;
use crate::number::cell::Cell as _;
use crate::scc::setting::Setting;
use crate::task::Task;
use crate::task::positions::{Findings, PositionSolver, Scope};
use crate::task::table::Table;

pub(super) struct Analyst<'a, 'g> {
    game: &'a mut AnyGame<'g>,
    ground: Ground<'a>,
    task: &'a Task<'a, Intervals>,
    /// The cell of each position. Those before `first` are the exits'.
    places: &'a [u32],
    first: usize,
    /// The keys of the positions, and the position in each cell from `first` on.
    pub keys: Option<KeyIndex>,
    positions: List<u32>,
    solver: PositionSolver<Intervals>,
    /// The values and the plays that it has found. A cell holds such a value less closely, or not at all.
    pub solved: Table<Intervals>,
    pub findings: Findings,
    /// Whether any cell is [`INFINITE`].
    has_infinite: bool,
}

impl<'a, 'g> Analyst<'a, 'g> {
    /// It goes on from the positions that are `solved`, and have plays.
    pub fn new(
        game: &'a mut AnyGame<'g>,
        ground: Ground<'a>,
        task: &'a Task<'a, Intervals>,
        (places, exits): (&'a [u32], &[Cell]),
        (keys, solved): (Option<KeyIndex>, Table<Intervals>),
    ) -> Self {
        let (Ground { setting, budget, .. }, key_words) = (ground, game.key_words());
        Self {
            game,
            ground,
            task,
            places,
            first: exits.len(),
            keys,
            positions: List::new(budget),
            solver: PositionSolver::new(Intervals, setting.objective, key_words, budget),
            findings: Findings { is_analysed: !solved.cells.is_empty(), ..Findings::default() },
            solved,
            has_infinite: exits.contains(&INFINITE),
        }
    }

    /// Whether `component` reads an infinite value.
    #[inline]
    pub fn must_take(&self, component: &Component, leaves: &Leaves, cells: &[Cell]) -> bool {
        let read = |place| cells[leaves.get(place) as usize / 2];
        self.has_infinite && component.leaves.clone().any(|place| read(place) == INFINITE)
    }

    /// Gives each member's cell bounds that hold, if all other cells that they read have such.
    #[cold]
    pub fn solve(
        &mut self,
        component: &Component,
        leaves: &Leaves,
        cells: &mut [Cell],
    ) -> Result<(), Trouble> {
        let Self { game, ground, task, places, first, keys, positions, solver, solved, .. } = self;
        let Ground { setting, total, budget, .. } = *ground;
        let keys = match keys {
            Some(keys) => keys,
            none => {
                let tools = &mut Tools::new(setting, game.key_words());
                none.insert(GraphBuilder::run(*game, task, tools)?.positions)
            }
        };
        if positions.is_empty() {
            positions.resize(places.len(), 0)?;
            (0..).zip(*places).for_each(|(own, &cell)| positions[cell as usize - *first] = own);
        }
        let key_in = |cell: usize| keys.key(positions[cell - *first] as usize);
        solver.clear(usize::MAX);
        let read = component.leaves.clone().map(|place| leaves.get(place) as usize / 2);
        for cell in read.filter(|cell| (*first..component.cells.start).contains(cell)) {
            let found = solved.find(key_in(cell)).map(|found| *found.1);
            let value = found.unwrap_or_else(|| cells::bounds(cells, 2 * cell as u32, total));
            solver.learn(key_in(cell), (value, None))?;
        }
        let setting =
            &Setting { fewest_iterated: usize::MAX, idle: setting.idle.clone(), ..*setting };
        let known = &mut |key: &[u64]| Ok(known_value(task, key));
        let scope = &mut Scope {
            stage: Some((task.level, task.frontier)),
            known: Some(known),
            ..Scope::all(setting)
        };
        for cell in component.cells.clone() {
            let value = *solver.solve(*game, scope, key_in(cell))?;
            let plays =
                solver.table.find(key_in(cell)).and_then(|it| solver.table.strategy.plays(it.0));
            solved.insert(&Intervals, key_in(cell), (value, plays))?;
            cells[cell] = cells::of(value, total);
            self.has_infinite |= value.is_infinite();
        }
        self.findings.add(solver.findings);
        Ok(budget.check_time()?)
    }
}
