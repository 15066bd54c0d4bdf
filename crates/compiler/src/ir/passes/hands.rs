//! Dice that are only added to a hand are thrown one at a time, each from an afterstate.
//!
//! Hands that are kept then share the rest of their throws. Five dice with any of them kept have 4,368 outcomes in all,
//! and 1,260 in this way.

use bestchance_lang::program::{LocalId, Operation, Roll, RuleId};
use bestchance_lang::{Collection, Type};

use super::afterstates::{self, Site};
use super::body::Body;
use crate::ir::extent::Extent;
use crate::ir::flow::{for_each_expr, inputs, live_before, search};
use crate::ir::tree::{Expr, ExprKind, Goto, Rule, Statement};

/// There should be so many hands to add to, and up to so many dice, of no more faces than these.
const FEWEST_HANDS: f64 = 32.0;
const MOST_DICE: std::ops::RangeInclusive<i64> = 3..=8;
const MOST_FACES: i64 = 20;

/// Rewrites `block`, which is in a turn of the rule at `id`.
pub(super) fn apply(body: &mut Body, rules: &mut Vec<Rule>, id: usize, block: &mut Vec<Statement>) {
    let mut site = Site { body, rules, id };
    if let Some(place) =
        block.iter().rposition(|it| matches!(it, Statement::Let(_, value) if value.rolls))
        && let Some(throw) = throw(&mut site, &block[place..])
    {
        block.splice(place..place, throw);
    } else {
        block
            .iter_mut()
            .flat_map(Statement::blocks_mut)
            .for_each(|inner| apply(body, rules, id, inner));
    }
}

/// The hand that `rest` adds the `dice` to, if it does nothing else with either.
fn hand_of(rest: &mut [Statement], dice: LocalId) -> Option<LocalId> {
    let (mut hands, mut other) = (Vec::new(), Vec::new());
    search(rest, true, &mut |expr, _| {
        let hand = added_to(expr, dice);
        hands.extend(hand);
        other.extend(expr.local());
        hand.is_some()
    });
    let hand = *hands.first()?;
    (hands.iter().all(|&it| it == hand) && !other.contains(&hand) && !other.contains(&dice))
        .then_some(hand)
}

/// The other bag, if `expr` joins the `dice` with one.
fn added_to(expr: &Expr, dice: LocalId) -> Option<LocalId> {
    let ExprKind::Apply(Operation::Join, parts) = &expr.kind else { return None };
    let [first, second] = [parts[0].local()?, parts[1].local()?];
    let other = if first == dice { second } else { first };
    (other != dice && [first, second].contains(&dice)).then_some(other)
}

/// What goes before `rest`, which begins with the throw, to leave all but a throw of no dice to an afterstate.
fn throw(site: &mut Site, rest: &[Statement]) -> Option<Vec<Statement>> {
    let Statement::Let(dice, Expr { kind: ExprKind::Roll(Roll::Dice, operands), span, ty, .. }) =
        &rest[0]
    else {
        return None;
    };
    let (span, mut end) = (*span, rest[1..].to_vec());
    afterstates::drop_final_fields(&mut end);
    let hand = hand_of(&mut end, *dice)?;
    let (most, (faces, most_faces)) =
        (site.body.extent(&operands[0]).ends().1, site.body.extent(&operands[1]).ends());
    let (kept, mut rolls) = (site.body.locals[hand.0].extent.clone(), false);
    for_each_expr(&end, &mut |expr| rolls |= expr.rolls);
    let suits =
        MOST_DICE.contains(&most) && faces == most_faces && (2..=MOST_FACES).contains(&faces);
    let hands = site.body.count([&hand]);
    let is_shared = live_before(&end).contains(&hand) && hands >= FEWEST_HANDS && hands.is_finite();
    let is_fixed = inputs(&operands[1]).is_empty() && site.body.is_harmless(&operands[1]);
    (suits && is_fixed && is_shared && !rolls && afterstates::may_begin(&end, site.rules))
        .then_some(())?;

    let (body, face) = (&mut *site.body, Extent::Ints(1, faces));
    let grown =
        |more: i64| Extent::items(0, kept.lengths().1 + more as usize, kept.item().or(&face));
    let (so_far, left) = (
        body.temporary(ty.clone(), grown(most - 1)),
        body.temporary(Type::Int, Extent::Ints(1, most)),
    );
    let (die, after) =
        (body.temporary(Type::Int, face.clone()), body.temporary(ty.clone(), grown(most)));
    search(&mut end, true, &mut |expr, _| {
        added_to(expr, *dice).map(|_| *expr = body.read(after, span)).is_some()
    });
    let mut live = live_before(&end);
    live.remove(&after);
    let live = Vec::from_iter(live.into_iter().chain([so_far, left]));

    let (one, read) = (|| Expr::int(1, span), |local| body.read(local, span));
    let roll = Expr {
        rolls: true,
        ..Expr::new(
            ExprKind::Roll(Roll::Uniform, vec![one(), Expr::int(faces, span)]),
            Type::Int,
            span,
        )
    };
    let list = Expr::apply(
        Operation::Gather,
        vec![read(die)],
        Type::sequence(Collection::List, Type::Int),
        span,
    );
    let single = Expr::apply(Operation::Convert, vec![list], ty.clone(), span);
    let joined = Expr::apply(Operation::Join, vec![read(so_far), single], ty.clone(), span);
    let mut fields = Vec::from_iter(live[..live.len() - 2].iter().map(|&it| read(it)));
    fields.extend([read(after), read(left).with(Operation::Subtract, one())]);
    let again = Statement::Goto(Goto { rule: RuleId(site.rules.len()), fields, passes: false });
    let mut turn = vec![
        Statement::Let(die, roll),
        Statement::Let(after, joined),
        Statement::If(read(left).exceeds(one()), vec![again], Vec::new()),
    ];
    turn.append(&mut end);
    let first = [Statement::Let(so_far, read(hand)), Statement::Let(left, operands[0].clone())];
    let step = site.step(live, turn, span, |_| {})?;
    let has_dice = operands[0].clone().exceeds(Expr::int(0, span));
    Some(vec![Statement::If(has_dice, first.into_iter().chain([step]).collect(), Vec::new())])
}
