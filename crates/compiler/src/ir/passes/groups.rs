//! Groups of moves: where the moves of one name need fewer fields than their position has, the choice among them
//! becomes an afterstate. The position then has one move that leads there.
//!
//! It is the one pass that changes a decision. The solver proves moves only on cycles, and finds all others from
//! values, so this is done only where play cannot come back. It also guesses that the group always has a move. If it
//! has none, the fault is that of an inferred range, and the game is compiled again.

use bestchance_lang::Type;
use bestchance_lang::program::LocalId;
use bestchance_solver::Owner;

use super::afterstates::{self, Site};
use super::body::Body;
use crate::ir::flow::{
    Locals, Onward, after_block, bound_in, for_each_expr, for_each_statement, inputs, live_before,
    search,
};
use crate::ir::tree::{Choose, Clause, Move, Rule, Statement};

/// A rule with fewer positions is quick as it is.
const FEWEST_POSITIONS: f64 = 4096.0;
/// A group should have up to this many moves, and that many positions should share it. The end of its moves is an
/// afterstate too, if as many plays come to that.
const FEWEST_MOVES: usize = 4;
const FEWEST_ARRIVALS: f64 = 2.0;

/// Rewrites the open choice that the turn `block` of the rule at `id` comes to before any roll, if there is one.
pub(super) fn apply(body: &mut Body, rules: &mut Vec<Rule>, id: usize, block: &mut [Statement]) {
    let positions = afterstates::positions(body, &rules[id]);
    let first = block.iter_mut().find(|it| matches!(it, Statement::Choose(_)) || it.rolls());
    let Some(Statement::Choose(Choose { decision, moves, .. })) = first else { return };
    if moves.len() < 2
        || positions < FEWEST_POSITIONS
        || body.decision(*decision).owner == Owner::Both
    {
        return;
    }
    for group in moves {
        let [Clause::For(argument, source)] = &group.clauses[..] else { continue };
        let (argument, span) = (*argument, source.span);
        let mut own = group.clone();
        afterstates::drop_final_fields(&mut own.body);
        let choice = |own: &Move| {
            let (decision, moves) = (*decision, vec![own.clone()]);
            vec![Statement::Choose(Choose { decision, moves, otherwise: None, is_guessed: true })]
        };
        let live = Vec::from_iter(live_before(&choice(&own)));
        let states = body.count(&live);
        let pays = states.is_finite() && states * FEWEST_ARRIVALS <= positions;
        if !pays
            || body.extent(source).lengths().1 < FEWEST_MOVES
            || !afterstates::may_begin(&own.body, rules)
        {
            continue;
        }
        let plays = states * body.count([&argument]);
        cut_end(&mut Site { body, rules, id }, &mut own.body, plays);
        if let Some(step) = (Site { body, rules, id }).step(live, choice(&own), span, |_| {}) {
            *group = Move {
                name: own.name,
                clauses: Vec::new(),
                arguments: Vec::new(),
                body: vec![step],
            };
        }
    }
}

/// Makes an afterstate of the end of a `block` that does not roll, where few of its so many `plays` differ. Its
/// comparisons then cut no runs of the choice, which has far more moves.
fn cut_end(site: &mut Site, block: &mut Vec<Statement>, plays: f64) -> Option<()> {
    let lets = block.iter().take_while(|it| matches!(it, Statement::Let(..))).count();
    let (mut rest, row) = (block[lets..].to_vec(), LocalId(site.rules[site.id].row_field?));
    let (tests, rest) = (take_tests(site.body, &mut rest, row), &rest[..]);
    let (live, mut span) = (Vec::from_iter(live_before(rest)), None);
    for_each_expr(rest, &mut |expr| {
        span =
            span.or((expr.local().is_none() && inputs(expr).contains(&row)).then_some(expr.span));
    });
    let pays = site.body.count(&live) * FEWEST_ARRIVALS <= plays;
    (pays && !block.iter().any(Statement::rolls) && after_block(rest) == Onward::Never)
        .then_some(())?;
    let step = site.step(live, rest.to_vec(), span?, |_| {})?;
    block.splice(lets.., tests.into_iter().chain([step]));
    Some(())
}

/// Takes the tests out of `rest` that read what its steps do not, but not the `row`'s field. Gives their `let`s.
fn take_tests(body: &mut Body, rest: &mut [Statement], row: LocalId) -> Vec<Statement> {
    let (late, mut carried, mut lets) = (bound_in(rest), Locals::new(), Vec::new());
    for_each_statement(rest, &mut |statement| {
        if let Statement::Goto(goto) = statement {
            carried.extend(goto.fields.iter().flat_map(inputs));
        }
    });
    search(rest, true, &mut |expr, is_sure| {
        let read = inputs(expr);
        let is_early = is_sure && read.is_disjoint(&late) && !read.contains(&row);
        let takes = is_early
            && expr.ty == Type::Bool
            && expr.local().is_none()
            && !read.is_subset(&carried);
        if takes {
            *expr = body.bind(expr.take(), &mut lets);
        }
        takes
    });
    lets
}
