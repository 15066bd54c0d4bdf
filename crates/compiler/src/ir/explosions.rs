//! Cuts off the dice that explode without limit, and allows for what is lost.
//!
//! A die that would explode beyond its depth gives a fixed face instead. That makes the face likelier by a share of at
//! most d, and no other result likelier at all. So where a statement throws up to n such dice, each of its outcomes keeps
//! at least 1 - n d of its chance in the true game. The statement is therefore made to happen with just that chance, and
//! otherwise the game ends with an unknown payoff.

use bestchance_lang::program::{Explosion, Operation, Roll};
use bestchance_lang::{Diagnostic, Span, Type, Value, limits};
use bestchance_solver::{Fraction, Measure};

use super::extent::Extent;
use super::flow::for_each_statement;
use super::termination::are_acyclic;
use super::tree::{Clause, Expr, ExprKind, Function, Program, Statement};

/// The most binary digits of a bound on all the points of a play.
const MOST_SCORE_BITS: f64 = 600.0;

/// How the dice of a program have been cut off.
#[derive(Clone, Copy)]
pub(super) struct CutDice {
    /// The fewest explosions that are followed of any die.
    pub explosions: i64,
    /// The binary digits of the unknown payoff's ends.
    pub bits: u32,
    /// Whether the unknown payoff is bounded by what the author has stated.
    pub is_assumed: bool,
}

/// Counts the most exploding dice that code can throw.
struct Counter<'a> {
    functions: &'a [Function],
    /// For each function, once it is known.
    counts: Vec<Option<f64>>,
}

/// At least the number of ways through `clauses`.
fn most_rounds(clauses: &[Clause]) -> f64 {
    let rounds = |clause: &Clause| match (clause, &clause.expr().kind) {
        (Clause::Let(..) | Clause::If(_), _) => 1.0,
        (_, ExprKind::Literal(items)) => items.items().len() as f64,
        (_, ExprKind::Apply(Operation::Range, ends))
            if let [ExprKind::Literal(low), ExprKind::Literal(high)] =
                [&ends[0].kind, &ends[1].kind] =>
        {
            high.int().abs_diff(low.int()) as f64 + 1.0
        }
        _ => limits::ITEMS as f64,
    };
    clauses.iter().map(|clause| rounds(clause).max(1.0)).product()
}

/// `rounds` times `count`, which is 0 even for infinitely many rounds of none.
fn repeated(rounds: f64, count: f64) -> f64 {
    if count == 0.0 { 0.0 } else { rounds * count }
}

impl Counter<'_> {
    fn expr(&mut self, expr: &Expr) -> f64 {
        let within = expr.operands().filter(|it| it.rolls).map(|it| self.expr(it)).sum();
        match &expr.kind {
            ExprKind::Generate(clauses, _) => repeated(most_rounds(clauses), within),
            ExprKind::Call(id, _) if expr.rolls => {
                let count =
                    self.counts[id.0].unwrap_or_else(|| self.block(&self.functions[id.0].body));
                within + *self.counts[id.0].insert(count)
            }
            _ => within,
        }
    }

    /// Those of the expressions of `statement`, apart from its blocks.
    fn own(&mut self, statement: &Statement) -> f64 {
        statement.exprs().into_iter().map(|expr| self.expr(expr)).sum()
    }

    fn block(&mut self, block: &[Statement]) -> f64 {
        let each = |statement: &Statement| {
            let inner: f64 = statement.blocks().into_iter().map(|it| self.block(it)).sum();
            let rounds =
                if let Statement::For(clauses, _) = statement { most_rounds(clauses) } else { 1.0 };
            repeated(rounds, inner + self.own(statement))
        };
        block.iter().map(each).sum()
    }

    /// Puts `leak` before each statement of a turn's `block` that throws any. Gives the most that one does.
    fn guard(&mut self, block: &mut Vec<Statement>, leak: &Statement) -> f64 {
        let mut most = 0.0f64;
        for mut statement in std::mem::take(block) {
            let own = self.own(&statement);
            let inner = statement.blocks_mut().into_iter().map(|it| self.guard(it, leak));
            most = inner.fold(most.max(own), f64::max);
            block.extend((own > 0.0).then(|| leak.clone()).into_iter().chain([statement]));
        }
        most
    }
}

/// The binary digits of a bound on the expected points from any moment on, and whether that rests on a stated `worth`.
///
/// A score fits 64 bits, and so does a worth. Where play cannot come back, it has no more turns than there are positions.
fn score_bits(program: &Program) -> Option<(u32, bool)> {
    let (mut turns, mut scores, mut is_assumed) = (1.0, 1.0, false);
    let acyclic = are_acyclic(&program.rules, &program.functions);
    for ((rule, stated), is_acyclic) in program.rules.iter().zip(&program.source.rules).zip(acyclic)
    {
        for_each_statement(&rule.body, &mut |it| {
            scores += f64::from(matches!(it, Statement::Score(_)))
        });
        let values = rule.fields.iter().map(|field| Extent::of_field(field).count(&field.ty));
        match values.product::<f64>() {
            positions
                if is_acyclic
                    && (stated.worth.is_none() || positions.log2() < MOST_SCORE_BITS / 2.0) =>
            {
                turns += positions;
            }
            _ => is_assumed = stated.worth.as_ref().map(|_| true)?,
        }
    }
    let bits = 65.0 + (turns * scores).log2().ceil();
    (bits <= MOST_SCORE_BITS).then_some((bits as u32, is_assumed))
}

fn unbounded(die: Span) -> Diagnostic {
    Diagnostic::at(die, "nothing bounds the score that can follow this exploding die")
        .note("it has no largest result, and play may go on for any number of turns")
        .help(
            "say what a position can be worth, as in `position fight(hp) worth 0 to 1000`, \
             or give the die a limit, as in `explode(d6, 6, 20)`",
        )
}

fn power_of_two(exponent: u32) -> Fraction {
    Fraction::from(2).pow(exponent as _)
}

/// Makes `function` follow its die this deep.
fn follow(function: &mut Function, explosion: Explosion, depth: i64) {
    for statement in &mut function.body {
        match statement {
            Statement::Let(local, times) if *local == explosion.times => {
                times.kind = ExprKind::Literal(Value::Int(depth));
            }
            Statement::Return(beyond) => *beyond = Expr::int(explosion.face, beyond.span),
            _ => {}
        }
    }
}

/// Cuts off the dice of `program`, if it has any, so that no throw moves a bound by more than 2^-`rarity`.
pub(super) fn cut_off(program: &mut Program, rarity: u32) -> Result<Option<CutDice>, Diagnostic> {
    let source = program.source.clone();
    let Some(span) = source.functions.iter().find(|it| it.explosion.is_some()).map(|it| it.span)
    else {
        return Ok(None);
    };
    let refusal = || unbounded(span).within(&source.source);
    let (bits, is_assumed) = match source.objective.measure {
        Measure::Chance => (0, false),
        Measure::Score => score_bits(program).ok_or_else(refusal)?,
    };
    let most = power_of_two(bits);
    let ends =
        [if bits == 0 { Fraction::ZERO } else { -&most }, most].map(|it| Expr::fraction(it, span));
    let chance = Expr::fraction(Fraction::ONE / power_of_two(rarity + bits), span);
    let leaks = Expr {
        kind: ExprKind::Roll(Roll::Chance, vec![chance]),
        ty: Type::Bool,
        span,
        rolls: true,
    };
    let leak = Statement::If(leaks, vec![Statement::Unknown(ends.into())], Vec::new());
    let counts = source.functions.iter().map(|it| it.explosion.map(|_| 1.0)).collect();
    let mut counter = Counter { functions: &program.functions, counts };
    let each = program.rules.iter_mut().map(|rule| counter.guard(&mut rule.body, &leak));
    let thrown = each.fold(1.0, f64::max).log2().ceil();
    if thrown > f64::from(rarity) * 8.0 {
        return Err(Diagnostic::at(span, "too many of these dice may be thrown at once")
            .help("give the die a limit, as in `explode(d6, 6, 20)`")
            .within(&source.source));
    }
    let mut explosions = i64::MAX;
    for (function, stated) in program.functions.iter_mut().zip(&source.functions) {
        if let Some(explosion) = stated.explosion {
            let depth = explosion.depth(rarity + bits + thrown as u32);
            follow(function, explosion, depth);
            explosions = explosions.min(depth);
        }
    }
    Ok(Some(CutDice { explosions, bits, is_assumed }))
}
