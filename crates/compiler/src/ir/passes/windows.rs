//! Windows: a wide uniform roll that only shifts a number is a roll among a few aligned blocks of that number.
//!
//! Each block is an afterstate, whose turn is a toss between its halves. Together they are a segment tree,
//! which all positions share. So a turn has about as many leaves as its roll's width has binary digits, and
//! nothing is ever subtracted.

use bestchance_lang::Type;
use bestchance_lang::program::{LocalId, Operation, Roll, RuleId};

use super::afterstates::{self, drop_final_fields};
use super::body::Body;
use crate::ir::extent::Extent;
use crate::ir::flow::{Locals, bound_in, for_each_statement, inputs, is_same, live_before, search};
use crate::ir::tree::{Expr, ExprKind, Goto, Rule, Statement};

/// The fewest outcomes that repay blocks. Where more than the number is live, rows are likely to take many
/// positions at a time, and it takes more.
const FEWEST_OUTCOMES: f64 = 128.0;
const FEWEST_IN_ROWS: f64 = 2048.0;
/// A roll that might have more is one of which nothing is known.
const MOST_OUTCOMES: f64 = 1e12;

/// Rewrites such rolls of `block`, which is a turn of the rule at `id`.
pub(super) fn apply(body: &mut Body, rules: &mut Vec<Rule>, id: usize, block: &mut Vec<Statement>) {
    for place in 0..block.len() {
        if let Some(rest) = split(body, rules, id, &block[place..]) {
            block.splice(place.., rest);
            return;
        }
        block[place].blocks_mut().into_iter().for_each(|inner| apply(body, rules, id, inner));
    }
}

/// What takes the place of `block`, if that begins with such a roll.
fn split(
    body: &mut Body,
    rules: &mut Vec<Rule>,
    id: usize,
    block: &[Statement],
) -> Option<Vec<Statement>> {
    let (Statement::Let(face, roll), rest) = block.split_first()? else { return None };
    let (ExprKind::Roll(Roll::Uniform, ends), span) = (&roll.kind, roll.span) else { return None };
    let outcomes = body.count([face]);
    ((FEWEST_OUTCOMES..MOST_OUTCOMES).contains(&outcomes) && afterstates::may_begin(rest, rules))
        .then_some(())?;
    let (mut rest, number) = (rest.to_vec(), body.temporary(Type::Int, Extent::Any));
    drop_final_fields(&mut rest);
    let (operation, base) = take_shift(body, &mut rest, *face, number)?;
    let shifted = base.clone().with(operation, body.read(*face, span));
    (body.is_harmless(&shifted) && lands_on(&rest, number)).then_some(())?;
    let numbers = body.extent(&shifted);
    body.locals[number.0].extent = numbers.clone();
    let others = Vec::from_iter(live_before(&rest).into_iter().filter(|&local| local != number));
    let positions = afterstates::positions(body, &rules[id]);
    let states = body.count(others.iter().chain([&number]));
    let is_wide = others.is_empty() || outcomes >= FEWEST_IN_ROWS;
    (is_wide && afterstates::pays(states, positions, outcomes)).then_some(())?;

    let sizes = Extent::Ints(1, outcomes as i64);
    let [first, size] =
        [numbers.clone(), sizes.clone()].map(|extent| body.temporary(Type::Int, extent));
    let own = [&others[..], &[first, size]].concat();
    let fields =
        own.iter().map(|&it| afterstates::field(body, &rules[id], it)).collect::<Option<_>>()?;
    // What follows once a block of this `size` is known to begin at the number.
    let onward = |body: &Body, size: Expr| {
        let fields = others.iter().chain([&number]).map(|&local| body.read(local, span));
        let goto = Goto {
            rule: RuleId(rules.len()),
            fields: fields.chain([size.clone()]).collect(),
            passes: false,
        };
        Statement::If(size.exceeds(Expr::int(1, span)), vec![Statement::Goto(goto)], rest.clone())
    };

    let (mut halves, int) = (Vec::new(), |value| Expr::int(value, span));
    let half = body.bind(body.read(size, span).with(Operation::FloorDivide, int(2)), &mut halves);
    let toss = Expr { kind: ExprKind::Roll(Roll::Uniform, vec![int(0), int(1)]), ..roll.clone() };
    let skipped = body.bind(toss, &mut halves).with(Operation::Multiply, half.clone());
    halves.push(Statement::Let(number, body.read(first, span).with(Operation::Add, skipped)));
    halves.push(onward(body, half));

    let operands = Box::new([base, ends[0].clone(), ends[1].clone()]);
    let ty = Type::Tuple([Type::Int, Type::Int].into_iter().collect());
    let drawn = body.temporary(ty.clone(), Extent::Parts([numbers, sizes].into()));
    let turn = vec![
        Statement::Let(
            drawn,
            Expr { kind: ExprKind::Block(operation, operands), ty, span, rolls: true },
        ),
        Statement::Let(number, body.read(drawn, span).part(0)),
        onward(body, body.read(drawn, span).part(1)),
    ];
    let mut locals = body.detach(&own, &mut halves);
    // Rows also hold blocks that no roll gives, and those reach further.
    Body::new(body.functions, body.analysis, &mut locals, &[]).annotate(&halves);
    rules.push(Rule { locals, body: halves, ..Rule::new(rules[id].name.clone(), span, fields) });
    Some(turn)
}

/// Has `rest` read `number` in place of one sum or difference, if it reads `face` in no other way. Gives that
/// operation, and what the face is added to or taken from.
fn take_shift(
    body: &Body,
    rest: &mut [Statement],
    face: LocalId,
    number: LocalId,
) -> Option<(Operation, Expr)> {
    let late = &bound_in(rest) | &Locals::from([face]);
    let is_early = |expr: &Expr| !expr.rolls && inputs(expr).is_disjoint(&late);
    let is_face = |expr: &Expr| expr.local() == Some(face);
    let mut shifts = Vec::new();
    search(rest, false, &mut |expr, _| {
        shifts.push(match &expr.kind {
            ExprKind::Apply(operation @ (Operation::Add | Operation::Subtract), terms)
                if is_face(&terms[1]) && is_early(&terms[0]) =>
            {
                (*operation, terms[0].clone())
            }
            ExprKind::Apply(Operation::Add, terms) if is_face(&terms[0]) && is_early(&terms[1]) => {
                (Operation::Add, terms[1].clone())
            }
            _ if is_face(expr) => (Operation::Add, Expr::int(0, expr.span)),
            _ => return false,
        });
        *expr = body.read(number, expr.span);
        true
    });
    let last = shifts.pop()?;
    shifts.iter().all(|own| own.0 == last.0 && is_same(&own.1, &last.1)).then_some(last)
}

/// Whether play may go on from `number` itself, shifted or capped. Neighbouring numbers then give neighbouring
/// positions, which share their blocks. Where it is rounded or scaled, each position might need a tree of its own.
fn lands_on(rest: &[Statement], number: LocalId) -> bool {
    fn follows(expr: &Expr, numbers: &Locals) -> bool {
        use Operation::{Abs, Add, Gather, Max, Min, Remainder, Subtract};
        match &expr.kind {
            ExprKind::Local(local) => numbers.contains(local),
            ExprKind::If(parts) => parts[1..].iter().any(|branch| follows(branch, numbers)),
            // `n - n % 100` rounds.
            ExprKind::Apply(Abs | Add | Gather | Max | Min | Subtract, operands) => {
                let mut readers = operands.iter().filter(|it| !inputs(it).is_disjoint(numbers));
                readers.next().is_some_and(|only| follows(only, numbers))
                    && readers.next().is_none()
            }
            ExprKind::Apply(Remainder, operands) => follows(&operands[0], numbers),
            _ => false,
        }
    }
    let (mut numbers, mut lands) = (Locals::from([number]), false);
    for_each_statement(rest, &mut |statement| match statement {
        Statement::Let(local, value) if follows(value, &numbers) => _ = numbers.insert(*local),
        Statement::Goto(goto) => lands |= goto.fields.iter().any(|field| follows(field, &numbers)),
        _ => {}
    });
    lands
}
