//! Merges outcomes within a function, after each round of a loop and between its rolls.
//!
//! A function is run once for each way that its draws can fall, which a series of rolls multiplies. So a
//! series becomes a Markov chain: each step is a function from one distribution to the next. Its *state* is
//! the locals that are still live, or else the result of a `return`.

use std::mem::take;

use bestchance_lang::program::{LocalId, Operation};
use bestchance_lang::{Span, Type};

use super::body::Body;
use crate::ir::extent::Extent;
use crate::ir::flow::{
    Locals, Onward, after_blocks_of, assigned_in, bound_in, inputs, live_before, search, set_in,
};
use crate::ir::tree::{Expr, Statement};

/// `block` is of a function that gives a `result`.
pub(super) fn apply(body: &mut Body, block: &mut Vec<Statement>, result: &Type) {
    for mut statement in take(block) {
        statement.blocks_mut().into_iter().for_each(|inner| apply(body, inner, result));
        match statement {
            Statement::For(clauses, round) if round.iter().any(Statement::rolls) => {
                let chain = Chain::new(body, &round, (result, clauses[0].expr().span));
                if chain.variables.is_empty() {
                    block.push(Statement::For(clauses, chain.lone_round(body, round)));
                    continue;
                }
                chain.begin(body, block);
                let step = chain.step(body, &chain.variables, round, &chain.variables);
                block.push(Statement::For(clauses, vec![chain.unless_all_returned(body, step)]));
                chain.end(body, &chain.variables, block);
            }
            other => block.push(other),
        }
    }
    let Some(first) = block.iter().position(Statement::rolls) else { return };
    let mut rest = block.split_off(first);
    let steps = cut(body, &mut rest);
    if let Some(span) = steps.first().and_then(|(step, _)| Some(step[0].exprs().first()?.span)) {
        let all = Vec::from_iter(steps.iter().flat_map(|(step, _)| step.iter().cloned()));
        let chain = Chain::new(body, &all, (result, span));
        chain.begin(body, block);
        let mut state = chain.variables.clone();
        for (step, live) in steps {
            let next = &live | &chain.variables;
            block.push(chain.step(body, &state, step, &next));
            state = next;
        }
        chain.end(body, &state, block);
    }
    block.append(&mut rest);
}

/// Takes steps off the front of `rest`, each up to a roll before which outcomes can merge. Gives each with
/// the locals of the steps so far that are live after it.
fn cut(body: &mut Body, rest: &mut Vec<Statement>) -> Vec<(Vec<Statement>, Locals)> {
    let (mut steps, mut step, mut bound) = (Vec::new(), Vec::new(), Locals::new());
    while let Some(next) = (1..rest.len()).find(|&place| rest[place].rolls()) {
        step.extend(rest.drain(..next));
        bound.extend(bound_in(&step));
        anticipate(body, (&mut step, &mut bound), rest);
        let live = &live_before(rest) & &bound;
        let merges = |statement: &Statement| match statement {
            Statement::Let(local, value) => value.rolls && !live.contains(local),
            other => after_blocks_of(other) == Onward::Branched,
        };
        if step.iter().any(merges) {
            steps.push((take(&mut step), live));
        }
    }
    rest.splice(..0, step);
    steps
}

/// Has `step` work out the numbers that `rest` makes of the `bound` locals, as those may then be dead.
fn anticipate(
    body: &mut Body,
    (step, bound): (&mut Vec<Statement>, &mut Locals),
    rest: &mut [Statement],
) {
    let late = set_in(rest);
    search(rest, true, &mut |expr, is_sure| {
        let read = inputs(expr);
        let is_number = expr.local().is_none() && !expr.rolls && !expr.ty.is_compound();
        if read.is_disjoint(bound) {
            return true;
        } else if !is_number || !read.is_disjoint(&late) || !(is_sure || body.is_harmless(expr)) {
            return false;
        }
        *expr = body.bind(expr.take(), step);
        bound.extend(expr.local());
        true
    });
}

struct Chain<'t> {
    /// Holds the distribution of the state.
    distribution: LocalId,
    /// The variables from before the chain that it changes.
    variables: Locals,
    /// The type of the function's result, if a step may return. A state then begins with whether one has,
    /// and with what.
    result: Option<&'t Type>,
    span: Span,
}

impl<'t> Chain<'t> {
    fn new(body: &mut Body, steps: &[Statement], (result, span): (&'t Type, Span)) -> Self {
        let returns = steps.iter().any(|it| it.holds(|it| matches!(it, Statement::Return(_))));
        Self {
            distribution: body.temporary(Type::Int, Extent::Any),
            variables: &assigned_in(steps) - &bound_in(steps),
            result: returns.then_some(result),
            span,
        }
    }

    fn begin(&self, body: &Body, out: &mut Vec<Statement>) {
        let first = self.state(body, &self.variables, None).distribution();
        out.push(Statement::Let(self.distribution, first));
    }

    /// The `round` of a loop that changes no variable. Play goes on from it in just one way, so the results
    /// that it returns need not be carried through later rounds.
    fn lone_round(&self, body: &mut Body, mut round: Vec<Statement>) -> Vec<Statement> {
        self.wrap_returns(body, &mut round, &self.variables);
        let (_, call) = body.outline(round, self.state(body, &self.variables, None));
        let mut out = vec![Statement::Let(self.distribution, call.distribution())];
        self.end(body, &self.variables, &mut out);
        out
    }

    /// Skips `step` where it could change nothing.
    fn unless_all_returned(&self, body: &Body, step: Statement) -> Statement {
        if self.result.is_none() {
            return step;
        }
        let ty = self.state(body, &self.variables, None).ty;
        let has_returned = body.read(self.distribution, self.span).outcome(ty).part(0);
        let both = [has_returned, Expr::truth(true, self.span)].map(Expr::distribution);
        let is_over = Expr::apply(Operation::Equal, both.into(), Type::Bool, self.span);
        Statement::If(is_over, Vec::new(), vec![step])
    }

    /// The state with these `live` locals, or that of having `returned`.
    fn state(&self, body: &Body, live: &Locals, returned: Option<Expr>) -> Expr {
        let (span, has_returned) = (self.span, returned.is_some());
        let head = self.result.map(|ty| {
            [Expr::truth(has_returned, span), returned.unwrap_or_else(|| Expr::blank(ty, span))]
        });
        let part = |&local: &LocalId| match has_returned {
            true => Expr::blank(&body.locals[local.0].ty, span),
            false => body.read(local, span),
        };
        Expr::tuple(head.into_iter().flatten().chain(live.iter().map(part)).collect(), span)
    }

    /// Draws a state with these `live` locals, and sets them. Those that `are_set` already are assigned.
    fn resume(&self, body: &mut Body, live: &Locals, are_set: &Locals, out: &mut Vec<Statement>) {
        let ty = self.state(body, live, None).ty;
        let state = body.bind(body.read(self.distribution, self.span).outcome(ty), out);
        if self.result.is_some() {
            out.push(Statement::If(
                state.part(0),
                vec![Statement::Return(state.part(1))],
                Vec::new(),
            ));
        }
        for (place, local) in (2 * usize::from(self.result.is_some())..).zip(live) {
            let set = if are_set.contains(local) { Statement::Assign } else { Statement::Let };
            out.push(set(*local, state.part(place)));
        }
    }

    /// The statement that takes the distribution through `step`, from one set of live locals to another.
    fn step(
        &self,
        body: &mut Body,
        from: &Locals,
        mut step: Vec<Statement>,
        to: &Locals,
    ) -> Statement {
        let mut block = Vec::new();
        self.resume(body, from, &Locals::new(), &mut block);
        block.append(&mut step);
        self.wrap_returns(body, &mut block, to);
        let (_, call) = body.outline(block, self.state(body, to, None));
        Statement::Assign(self.distribution, call.distribution())
    }

    fn wrap_returns(&self, body: &Body, block: &mut [Statement], live: &Locals) {
        for statement in block {
            if let Statement::Return(value) = statement {
                *value = self.state(body, live, Some(value.take()));
            }
            statement
                .blocks_mut()
                .into_iter()
                .for_each(|inner| self.wrap_returns(body, inner, live));
        }
    }

    fn end(&self, body: &mut Body, live: &Locals, out: &mut Vec<Statement>) {
        self.resume(body, live, &self.variables, out);
    }
}
