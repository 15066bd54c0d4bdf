//! Rolls that are made of simpler ones: players' notation, `explode`, `reroll` and `binomial`.

use std::collections::HashMap;

use bestchance_solver::Fraction;

use super::builtin::{arity, take};
use super::expression::{
    apply, convert, expect, generate, index, int, list, literal, number, refuse, require_count,
};
use super::operator::binary;
use super::{Checked, Checker};
use crate::diagnostic::Diagnostic;
use crate::program::{Clause, Explosion, Expr, ExprKind, LocalId, Operation, Roll, Statement};
use crate::source::Span;
use crate::syntax::ast::{self, Dice, Faces, Keep, Operator};
use crate::types::{Collection, Type};
use crate::value::Value;

/// The [rarity](Explosion::depth) of the explosions that the interpreter refuses.
const RARITY: u32 = 40;

/// How dice that explode without limit are checked in a roll on its own.
#[derive(Default)]
pub(super) struct Explosions {
    /// Each is cut off after this many explosions.
    pub depth: i64,
    /// Each such die, by the place of the expression that explodes it.
    pub dice: HashMap<Span, ExplodingDie>,
}

/// A die that explodes without limit.
pub(super) struct ExplodingDie {
    /// The chance that one throw explodes, which is below 1.
    pub chance: Fraction,
    /// Its lowest face and its highest.
    pub ends: (i64, i64),
}

/// What becomes of a roll that is made again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Again {
    /// The results are added.
    Explode,
    /// The last result stands.
    Reroll,
}

impl Faces {
    fn ends(self) -> (i64, i64) {
        match self {
            Self::Numbered(sides) => (1, sides),
            Self::Fudge => (-1, 1),
        }
    }
}

/// Whether `expr` reads no local, and does not roll.
pub(super) fn is_constant(expr: &Expr) -> bool {
    !expr.rolls && !matches!(expr.kind, ExprKind::Local(_)) && expr.operands().all(is_constant)
}

/// The faces of a die, each as likely.
enum Sides {
    Range(i64, i64),
    Listed(Value),
}

impl Sides {
    fn ends(&self) -> Option<(i64, i64)> {
        match self {
            Self::Range(low, high) => (low <= high).then_some((*low, *high)),
            Self::Listed(faces) => {
                Some((faces.items().iter().min()?.int(), faces.items().iter().max()?.int()))
            }
        }
    }

    /// A face that is not in the set `faces`, if there is one.
    fn outside(&self, faces: &[Value]) -> Option<i64> {
        let is_outside = |face: &i64| faces.binary_search(&Value::Int(*face)).is_err();
        match self {
            Self::Range(low, high) => (*low..=*high).find(is_outside),
            Self::Listed(own) => own.items().iter().map(Value::int).find(is_outside),
        }
    }

    /// The chance of a face in the set `faces`. There must be at least one side.
    fn chance_of(&self, faces: &[Value]) -> Fraction {
        let (some, all) = match self {
            Self::Range(low, high) => (
                faces.iter().filter(|face| (*low..=*high).contains(&face.int())).count(),
                Fraction::from(high.abs_diff(*low)) + Fraction::ONE,
            ),
            Self::Listed(own) => (
                own.items().iter().filter(|face| faces.binary_search(face).is_ok()).count(),
                Fraction::from(own.items().len()),
            ),
        };
        Fraction::from(some) / all
    }
}

impl Checker<'_> {
    /// The sum of the `dice` that are kept.
    pub(super) fn notation(&mut self, dice: Dice, span: Span) -> Checked<Expr> {
        let Dice { count, faces, explodes, keep } = dice;
        match (keep, faces) {
            (Some(Keep { rank, count: kept }), _) if kept < count => self
                .call_new(Vec::new(), span, |checker, out| {
                    let pool = checker.pool(dice, span)?;
                    let pool = checker
                        .keep(convert(pool, &Type::sequence(Collection::Bag, Type::Int)), out);
                    let kept = checker.outermost(pool, rank, int(kept, span), span)?;
                    Ok(apply(Operation::Sum, vec![kept], Type::Int, span))
                })
                .map(|call| self.one_roll(call)),
            _ if count == 1 => self.one_die(dice, span),
            (_, Faces::Numbered(sides)) if !explodes => Ok(self.roll(
                Roll::Total,
                vec![int(count, span), int(sides, span)],
                Type::Int,
                span,
            )),
            _ => Ok(apply(Operation::Sum, vec![self.pool(dice, span)?], Type::Int, span)),
        }
    }

    /// The sequence of all the `dice`.
    fn pool(&mut self, dice: Dice, span: Span) -> Checked<Expr> {
        if let (Faces::Numbered(sides), false) = (dice.faces, dice.explodes) {
            let ty = Type::sequence(Collection::Bag, Type::Int);
            return Ok(self.roll(
                Roll::Dice,
                vec![int(dice.count, span), int(sides, span)],
                ty,
                span,
            ));
        }
        let rounds = binary(Operator::To, int(1, span), int(dice.count, span), span)?;
        let rounds = Clause::For(self.temporary(Type::Int), rounds);
        Ok(generate(vec![rounds], self.one_die(dice, span)?, span))
    }

    fn one_die(&mut self, dice: Dice, span: Span) -> Checked<Expr> {
        let (low, high) = dice.faces.ends();
        let throw = |checker: &mut Self| {
            checker.roll(Roll::Uniform, vec![int(low, span), int(high, span)], Type::Int, span)
        };
        if !dice.explodes {
            return Ok(throw(self));
        }
        self.call_new(Vec::new(), span, |checker, out| {
            let die = throw(checker);
            checker.repeat_roll(Again::Explode, die, [None, None], span, out)
        })
        .map(|call| self.one_roll(call))
    }

    /// `explode(die, faces, times)` or `reroll(roll, results, times)`.
    pub(super) fn roll_again(
        &mut self,
        again: Again,
        written: &[ast::Expr],
        span: Span,
    ) -> Checked<Expr> {
        let (fewest, usage) = match again {
            Again::Explode => (1, "explode(d6)`, `explode(d6, 5 to 6)` or `explode(d6, 6, times)"),
            Again::Reroll => (2, "reroll(d6, 1)` or `reroll(d6, [1, 2], times)"),
        };
        if !(fewest..=3).contains(&written.len()) {
            return Err(arity(usage, written.len().clamp(fewest, 3), written.len(), span));
        }
        self.outline(written, span, |checker, out| {
            let mut operands = checker.exprs(written)?.into_iter();
            let roll = operands.next().expect("there is an argument");
            if !roll.rolls {
                return Err(Diagnostic::at(
                    roll.span,
                    "this does not roll, so it cannot be rolled again",
                )
                .help(format!("put the roll itself in the call: `{usage}`")));
            }
            checker.repeat_roll(again, roll, [operands.next(), operands.next()], span, out)
        })
        .map(|call| self.one_roll(call))
    }

    /// Adds a loop to `out` that makes `roll` again while its result is among `results`, up to so
    /// many `times`. Gives what the function returns if no round of the loop does.
    fn repeat_roll(
        &mut self,
        again: Again,
        roll: Expr,
        [results, times]: [Option<Expr>; 2],
        span: Span,
        out: &mut Vec<Statement>,
    ) -> Checked<Expr> {
        let roll = match again {
            Again::Explode => expect(roll, &Type::Int, "an exploding die")?,
            Again::Reroll => roll,
        };
        let results = match results {
            Some(one) if one.ty.join(&roll.ty).is_some() => list(vec![one], "", span)?,
            Some(several) => several.into_sequence("a list of results")?.0,
            None => list(vec![int(self.sides_of(&roll)?.1.1, span)], "", span)?,
        };
        let (results, times) = match (times, again) {
            (Some(times), _) => (results, expect(times, &Type::Int, "a number of times")?),
            (None, Again::Reroll) => (results, int(1, span)),
            (None, Again::Explode) => self.cut_off(&roll, results, span)?,
        };
        let [results, times] = [results, times].map(|operand| self.keep(operand, out));
        self.scope.explosion.iter_mut().for_each(|explosion| explosion.times = times);
        let last = require_count(|| self.read(times, span), "cannot roll again {} times", span)?;
        let rounds = binary(Operator::To, int(0, span), last, span)?;
        let [round, result] = [Type::Int, roll.ty.clone()].map(|ty| self.temporary(ty));
        let mut body = vec![Statement::Let(result, roll)];
        let mut returned = result;
        if again == Again::Explode {
            returned = self.keep(int(0, span), out);
            let sum =
                binary(Operator::Add, self.read(returned, span), self.read(result, span), span)?;
            body.push(Statement::Assign(returned, sum));
        }
        let stands =
            binary(Operator::NotIn, self.read(result, span), self.read(results, span), span)?;
        let is_last =
            binary(Operator::Equal, self.read(round, span), self.read(times, span), span)?;
        let is_open = self.scope.explosion.is_some();
        let ends = if is_open { stands } else { binary(Operator::Or, stands, is_last, span)? };
        body.push(Statement::If(
            ends,
            vec![Statement::Return(self.read(returned, span))],
            Vec::new(),
        ));
        out.push(Statement::For(vec![Clause::For(round, rounds)], body));
        if is_open {
            let message = "this die has exploded over {} times, and is followed no further";
            return Ok(refuse(self.read(times, span), message, span));
        }
        // The last round returns, so this is never evaluated. It only has the function's type.
        let ty = Type::sequence(Collection::List, self.scope.locals[returned.0].ty.clone());
        index(literal(Value::Items([].into()), ty, span), int(0, span), span)
    }

    /// The sides of `die`, with the lowest and the highest, if the rules state them outright.
    fn sides_of(&mut self, die: &Expr) -> Checked<(Sides, (i64, i64))> {
        let sides = match &die.kind {
            ExprKind::Roll(roll @ (Roll::Uniform | Roll::Item), operands)
                if operands.iter().all(is_constant) =>
            {
                let locals = self.scope.locals.len();
                let values = operands.iter().map(|operand| self.evaluate(operand, locals));
                match (roll, &values.collect::<Checked<Vec<_>>>()?[..]) {
                    (Roll::Uniform, [low, high]) => Some(Sides::Range(low.int(), high.int())),
                    (_, faces) => faces.first().cloned().map(Sides::Listed),
                }
            }
            _ => None,
        };
        let known = sides.and_then(|sides| sides.ends().map(|ends| (sides, ends)));
        known.ok_or_else(|| {
            Diagnostic::at(die.span, "only a single, fixed die can explode without a limit")
                .note("such as `d6`, `uniform(0, 9)` or `draw([0, 0, 1, 2])`")
                .help("say on what and how often, as in `explode(2d6, 12, 5)`")
        })
    }

    /// For a `die` that explodes without limit on `faces`: those, and the times after which it is
    /// cut off.
    fn cut_off(&mut self, die: &Expr, faces: Expr, span: Span) -> Checked<(Expr, Expr)> {
        let (sides, ends) = self.sides_of(die)?;
        if !is_constant(&faces) {
            return Err(Diagnostic::at(
                faces.span,
                "without a limit, the faces that explode must be fixed",
            )
            .help("add the most times that the die explodes: `explode(d6, faces, 10)`"));
        }
        let ty = Type::sequence(Collection::Set, Type::Int);
        let faces = match faces.ty.part(0) {
            Type::Int => self.evaluate(&convert(faces, &ty), self.scope.locals.len())?,
            _ => {
                return Err(Diagnostic::at(
                    faces.span,
                    "the faces that explode must be whole numbers",
                ));
            }
        };
        let Some(face) = sides.outside(faces.items()) else {
            return Err(Diagnostic::at(span, "this die always explodes, so it never has a result")
                .help(
                    "give it a face that does not explode, or a limit: `explode(d6, 1 to 6, 3)`",
                ));
        };
        let chance = sides.chance_of(faces.items());
        let depth = match &mut self.explosions {
            Some(explosions) => {
                explosions.dice.insert(span, ExplodingDie { chance, ends });
                explosions.depth
            }
            None if chance.is_zero() => 0,
            None => {
                let [bits, face_bits] = [chance, sides.chance_of(&[Value::Int(face)])]
                    .map(|chance| -chance.to_f64().value().log2());
                let explosion = Explosion { times: LocalId(0), bits, face, face_bits };
                self.scope.explosion.insert(explosion).depth(RARITY)
            }
        };
        Ok((literal(faces, ty, span), int(depth, span)))
    }

    /// `binomial(trials, chance)`, as a draw from 0 to `trials` by the terms of the binomial theorem.
    pub(super) fn binomial(&mut self, arguments: Vec<Expr>, span: Span) -> Checked<Expr> {
        let [trials, chance] = take(arguments, "binomial(trials, chance)", span)?;
        let trials = expect(trials, &Type::Int, "a number of trials")?;
        let chance = convert(number(chance, "a chance")?, &Type::Fraction);
        self.call_new_on(vec![trials, chance], span, |checker, out| {
            use Operator::{Equal, Greater, Less, Or, To};
            let of = |operator, left, right| binary(operator, left, right, span);
            let [n, p] = [0, 1].map(LocalId);
            let (read, whole) = (|id| checker.read(id, span), |value| int(value, span));
            let mut return_if = |condition, value| {
                out.push(Statement::If(condition, vec![Statement::Return(value)], Vec::new()));
            };
            let is_wrong = of(Or, of(Less, read(p), whole(0))?, of(Greater, read(p), whole(1))?)?;
            return_if(
                is_wrong,
                refuse(read(p), "the chance {} is outside 0..1\nwrite 70 % as `0.7`", span),
            );
            return_if(of(Less, read(n), whole(0))?, refuse(read(n), "cannot make {} trials", span));
            return_if(of(Equal, read(p), whole(1))?, read(n));
            let (successes, arguments) = (of(To, whole(0), read(n))?, vec![read(n), read(p)]);
            let operands = vec![successes, checker.binomial_terms(arguments, span)?];
            Ok(checker.roll(Roll::Weighted, operands, Type::Int, span))
        })
        .map(|call| self.one_roll(call))
    }

    /// Says of the new function of `call` that it [is one roll](crate::program::Function::is_one_roll).
    fn one_roll(&mut self, call: Expr) -> Expr {
        if let ExprKind::Call(id, _) = call.kind {
            self.instances.functions[id.0].is_one_roll = true;
        }
        call
    }

    /// The chance of each number of successes, for the `arguments` n and p, where p is below 1. A
    /// function that rolls is run once for each outcome, but one that does not is remembered.
    fn binomial_terms(&mut self, arguments: Vec<Expr>, span: Span) -> Checked<Expr> {
        self.call_new_on(arguments, span, |checker, out| {
            use Operator::{Add, Divide, Multiply, Power, Subtract, To};
            let of = |operator, left, right| binary(operator, left, right, span);
            let [n, p] = [0, 1].map(LocalId);
            let types =
                [Type::Int, Type::Fraction, Type::sequence(Collection::List, Type::Fraction)];
            let [k, term, terms] = types.map(|ty| checker.temporary(ty));
            let (read, one) = (|id| checker.read(id, span), || int(1, span));
            let against = || of(Subtract, one(), read(p));
            out.push(Statement::Let(term, of(Power, against()?, read(n))?));
            out.push(Statement::Let(terms, list(vec![read(term)], "", span)?));
            // Each term is the one before, times (n - k + 1) / k, times the odds of a success.
            let ways = of(Divide, of(Add, of(Subtract, read(n), read(k))?, one())?, read(k))?;
            let factor = of(Multiply, ways, of(Divide, read(p), against()?)?)?;
            let round = vec![
                Statement::Assign(term, of(Multiply, read(term), factor)?),
                Statement::Assign(terms, of(Add, read(terms), list(vec![read(term)], "", span)?)?),
            ];
            out.push(Statement::For(vec![Clause::For(k, of(To, one(), read(n))?)], round));
            Ok(read(terms))
        })
    }
}
