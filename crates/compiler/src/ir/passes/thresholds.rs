//! A wide uniform roll that is only compared with a few numbers has one outcome for each span between them.
//!
//! The least number of a span stands for all of it. The sizes of the spans are [odds](ExprKind::Odds), so
//! `uniform(1, n) <= k` costs what `chance(k / n)` does.

use bestchance_lang::program::{LocalId, Operation, Roll};
use bestchance_lang::{Type, limits};

use super::body::Body;
use crate::ir::extent::Extent;
use crate::ir::flow::{Locals, bound_in, inputs, is_same, search};
use crate::ir::tree::{Expr, ExprKind, Statement};

const FEWEST_OUTCOMES: f64 = 32.0;
const MOST_THRESHOLDS: usize = 6;

/// Rewrites such rolls of `block`, which is a turn whose rolls are flat.
pub(super) fn apply(body: &mut Body, block: &mut Vec<Statement>) {
    for place in (0..block.len()).rev() {
        block[place].blocks_mut().into_iter().for_each(|inner| apply(body, inner));
        if let Some(lets) = by_spans(body, &mut block[place..]) {
            block.splice(place..=place, lets);
        }
    }
}

/// What takes the place of the first statement of `block`, if that is such a roll.
fn by_spans(body: &mut Body, block: &mut [Statement]) -> Option<Vec<Statement>> {
    let (&mut Statement::Let(face, ref roll), rest) = block.split_first_mut()? else { return None };
    let (ExprKind::Roll(Roll::Uniform, ends), span) = (&roll.kind, roll.span) else { return None };
    (body.count([&face]) >= FEWEST_OUTCOMES && !body.observed_in(rest).contains(&face))
        .then_some(())?;
    let (thresholds, int) = (thresholds(body, rest, face)?, |value| Expr::int(value, span));
    let (low, end) = (ends[0].clone(), ends[1].clone().with(Operation::Add, int(1)));
    let faces = end.clone().with(Operation::Subtract, low.clone());
    body.is_harmless(&faces).then_some(())?;

    let mut lets = Vec::new();
    // A roll without faces, or with too many, still has its fault.
    let allowed = vec![faces, int(1), int(limits::ITEMS as i64)];
    let is_allowed = Expr::apply(Operation::Within, allowed, Type::Bool, span);
    body.bind(is_allowed.picks(int(0), roll.clone().distribution()), &mut lets);
    // They are sorted by insertion, and kept within the roll.
    let mut cuts: Vec<Expr> = Vec::new();
    for threshold in thresholds {
        let within = extreme(
            Operation::Min,
            [extreme(Operation::Max, [threshold, low.clone()]), end.clone()],
        );
        let mut later = body.bind(within, &mut lets);
        for cut in &mut cuts {
            let pair = [cut.clone(), later];
            *cut = body.bind(extreme(Operation::Min, pair.clone()), &mut lets);
            later = body.bind(extreme(Operation::Max, pair), &mut lets);
        }
        cuts.push(later);
    }
    let firsts = Vec::from_iter([low].into_iter().chain(cuts.clone()));
    let sizes = cuts.into_iter().chain([end]).zip(&firsts);
    let sizes = sizes.map(|(end, first)| end.with(Operation::Subtract, first.clone())).collect();
    let drawn = body.temporary(Type::Int, Extent::Ints(0, firsts.len() as i64 - 1));
    lets.push(Statement::Let(
        drawn,
        Expr { kind: ExprKind::Odds(Roll::Weighted, sizes), ..roll.clone() },
    ));
    let first = (-1..).zip(firsts).reduce(|(_, earlier), (before, own)| {
        (before, body.read(drawn, span).exceeds(int(before)).picks(own, earlier))
    });
    lets.push(Statement::Let(face, first?.1));
    body.has_dropped_name |= body.locals[face.0].rolled;
    Some(lets)
}

/// The `Min` or the `Max` of two integers.
fn extreme(operation: Operation, pair: [Expr; 2]) -> Expr {
    let span = pair[0].span;
    let list = Expr::apply(Operation::Gather, pair.into(), Expr::integers(), span);
    Expr::apply(operation, vec![list], Type::Int, span)
}

/// The numbers from which on some comparison of `face` in `rest` comes out otherwise, if those are few and
/// known before `rest`, and it is read in no other way.
fn thresholds(body: &mut Body, rest: &mut [Statement], face: LocalId) -> Option<Vec<Expr>> {
    use Operation::{Add, Equal, Greater, Less, Within};
    let late = &bound_in(rest) | &Locals::from([face]);
    let (mut found, mut is_only_compared) = (Vec::<Expr>::new(), true);
    search(rest, false, &mut |expr, _| {
        is_only_compared &= expr.local() != Some(face);
        let ExprKind::Apply(operation, operands) = &expr.kind else { return false };
        let is_face = |expr: &Expr| expr.local() == Some(face);
        // No face is the greatest integer, so this cap changes nothing but that the sum cannot overflow.
        let after = |expr: &Expr| {
            let capped =
                extreme(Operation::Min, [expr.clone(), Expr::int(i64::MAX - 1, expr.span)]);
            capped.with(Add, Expr::int(1, expr.span))
        };
        let own = match (operation, &operands[..]) {
            (Less, [x, bound]) | (Greater, [bound, x]) if is_face(x) => vec![bound.clone()],
            (Greater, [x, bound]) | (Less, [bound, x]) if is_face(x) => vec![after(bound)],
            (Equal, [x, only] | [only, x]) if is_face(x) => vec![only.clone(), after(only)],
            (Within, [x, low, high]) if is_face(x) => vec![low.clone(), after(high)],
            _ => return false,
        };
        for threshold in own {
            is_only_compared &=
                inputs(&threshold).is_disjoint(&late) && body.is_harmless(&threshold);
            if is_only_compared && !found.iter().any(|it| is_same(it, &threshold)) {
                is_only_compared = found.len() < MOST_THRESHOLDS;
                found.push(threshold);
            }
        }
        true
    });
    is_only_compared.then_some(found)
}
