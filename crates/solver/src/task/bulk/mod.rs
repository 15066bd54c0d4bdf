//! Solves a task that has a large SCC, in passes over all of its positions.
//!
//! Such an SCC is swept many times and fills most of the memory, so it repays an order and a layout of
//! its own. The passes find the [graph], [settle] what is certain in it, find its [components] and a [ranking] or
//! [cuts], make a [layout], and do the [sweeps] in [layers]. Each drops what the next does not need: unless they are to be kept, keys are
//! gone before there are values. A component on which sweeps prove nothing goes to the [analyst].

mod analyst;
mod attractor;
mod builder;
mod cells;
mod components;
mod cuts;
mod estimate;
mod exits;
mod graph;
mod layers;
mod layout;
mod leaves;
mod predecessors;
mod ranking;
mod settle;
mod steps;
mod sweeps;

use self::analyst::Analyst;
pub use self::attractor::Certainty;
use self::attractor::{Attractor, Standings};
use self::builder::GraphBuilder;
use self::components::Components;
pub(crate) use self::steps::Stepped;
use self::sweeps::Ground;
use super::expander::Expander;
use super::positions::{Findings, LARGE};
use super::{Keeping, Task};
use crate::backup::Backup;
use crate::backup::shapes::Shapes;
use crate::budget::list::List;
use crate::budget::progress::Progress;
use crate::budget::{Budget, Limit};
use crate::model::game::{AnyGame, Side, StepBound};
use crate::model::order::Lines;
use crate::model::trouble::Trouble;
use crate::number::unit::Ends;
use crate::number::{Arithmetic, Intervals};
use crate::scc::setting::Setting;

/// How a type of number solves a task that has a large SCC.
pub(crate) trait BulkKernel: Arithmetic {
    /// Its way with a game that ends after a fixed number of [steps], if it has one.
    const BY_STEPS: Option<BySteps<Self::Cell>> = None;

    /// Its way, if it has one that suits the setting.
    fn bulk(_: &Setting) -> Option<Bulk<Self>> {
        None
    }
}

/// Solves a task whose lines are single positions. Any that its remains have kept are solved already: they are taken as
/// exits, and stay there. The findings count the others.
pub(crate) type Bulk<A> = fn(&mut AnyGame, &Setting, &mut Task<A>) -> Result<Findings, Trouble>;

/// Values the positions whose keys it is given, unless it leaves them to another schedule.
pub(crate) type BySteps<C> =
    fn(&mut AnyGame, &Setting, StepBound, &[u64]) -> Result<Option<Stepped<C>>, Limit>;

impl BulkKernel for Intervals {
    const BY_STEPS: Option<BySteps<Ends>> = Some(steps::solve);

    fn bulk(setting: &Setting) -> Option<Bulk<Self>> {
        (setting.fewest_iterated <= LARGE && setting.order.lines == Lines::Positions)
            .then_some(solve)
    }
}

/// What the passes share.
struct Tools<'a> {
    setting: &'a Setting<'a>,
    expander: Expander,
    shapes: Shapes<f64>,
    backup: Backup<Intervals>,
    budget: &'a Budget,
}

impl<'a> Tools<'a> {
    fn new(setting: &'a Setting<'a>, key_words: usize) -> Self {
        let budget = setting.budget;
        let (expander, shapes) = (Expander::new(key_words, budget), Shapes::new(budget));
        let backup = Backup::new(Intervals, setting.objective, budget);
        Self { setting, expander, shapes, backup, budget }
    }

    /// The number of the shape of the turn that has just been written.
    #[inline]
    fn shape(&mut self, game: &AnyGame) -> Result<u32, Limit> {
        /// Longer turns can differ in too many ways by nodes that change nothing, and each way would be kept.
        const SHORT_WORDS: usize = 128;
        let Self { expander: Expander { tape, .. }, shapes, backup, .. } = self;
        if tape.end().0 > SHORT_WORDS {
            tape.drop_idle_nodes();
        }
        shapes.number(tape, |name| backup.weight(name, game.fractions()))
    }
}

/// The value of the position `key`, if it was solved before `task` came to be solved in bulk.
#[inline]
fn known_value(task: &Task<Intervals>, key: &[u64]) -> Option<Ends> {
    Some(*task.remains.kept.as_ref()?.find(key)?.1)
}

/// Reports on a task that is the whole game. A schedule reports on its own tasks.
fn report(setting: &Setting, progress: Progress) {
    if setting.order.is_trivial {
        setting.budget.report(progress);
    }
}

/// The certainty of each position of `task`, the entries first, if the edges tell it.
pub(crate) fn certainties(
    game: &mut AnyGame,
    setting: &Setting,
    task: &Task<Intervals>,
    roller: Option<Side>,
) -> Result<Option<List<Certainty>>, Trouble> {
    let tools = &mut Tools::new(setting, game.key_words());
    let GraphBuilder { graph, exits, .. } = GraphBuilder::run(game, task, tools)?;
    let (exits, whole) = (exits.map(task, tools, Certainty::of)?, (&graph, &tools.shapes));
    let rules = Standings::of(setting.objective, whole, roller);
    let Some(rules) = rules.filter(|_| !exits.contains(&Certainty::Between)) else {
        return Ok(None);
    };
    Ok(Some(Attractor::new(whole, rules, setting.budget)?.run(&exits, usize::MAX)?.certainties))
}

fn solve(
    game: &mut AnyGame,
    setting: &Setting,
    task: &mut Task<Intervals>,
) -> Result<Findings, Trouble> {
    let (tools, budget) = (&mut Tools::new(setting, game.key_words()), setting.budget);
    let GraphBuilder { mut graph, positions, exits, known, .. } =
        GraphBuilder::run(game, task, tools)?;
    let proved = settle::settle(game, (task, tools), (&mut graph, &positions, &exits))?;
    let (count, steps) = (positions.len() - known, ranking::sample_steps(&graph, &tools.shapes));
    let mut ranks = ranking::ranks(&game.key_map(), &positions, &steps, budget)?;
    let keys = Some(positions).filter(|_| task.keeping >= Keeping::Cuts);

    let mut components = Components::find(&graph, tools)?;
    components.sort(&graph, &mut ranks, &steps, tools)?;
    let first = exits.index.len() as u32;
    let batches = layout::batches(&graph, &components, &ranks, tools)?;
    drop(ranks);
    let places = components.cells(first, tools)?;
    drop(components);

    let total = if graph.has_passes { setting.total()[1] } else { 0.0 };
    let leaves = layout::arrange(graph, (&places, first), &batches, tools)?;
    let mut cells = exits.map(task, tools, |value| cells::of(value, total))?;
    drop(exits);
    let ground = Ground { setting, shapes: &tools.shapes, total, budget };
    let mut analyst = Analyst::new(game, ground, task, (&places, &cells), (keys, proved));
    layers::solve(ground, &batches, leaves, &mut cells, &mut analyst)?;
    let Analyst { solved, keys, findings, .. } = analyst;

    let words = solved.index.key_words();
    let solution = |key: &[u64], cell: u32| match solved.find(key) {
        Some((number, _)) => solved.copy(number),
        None => (cells::bounds(&cells, 2 * cell, total), None),
    };
    for (place, (key, &cell)) in task.entries.chunks_exact(words).zip(&*places).enumerate() {
        task.cells[place] = known_value(task, key).unwrap_or_else(|| solution(key, cell).0);
    }
    if let Some(keys) = keys.filter(|_| task.keeping >= Keeping::Cuts) {
        let kept = task.remains.kept(words, budget);
        for (key, &cell) in keys.keys().chunks_exact(words).zip(&*places) {
            kept.insert(&Intervals, key, solution(key, cell))?;
            tools.expander.clock.spend(8)?;
        }
    } else if task.keeping == Keeping::Plays {
        for number in (0..solved.cells.len()).filter(|&it| solved.strategy.covers(it)) {
            let key = solved.index.key(number);
            task.remains.kept(words, budget).insert(&Intervals, key, solved.copy(number))?;
        }
    }
    Ok(Findings { is_iterated: true, positions: count as u64, ..findings })
}
