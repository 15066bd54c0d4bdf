//! Bounds what is lost when dice that explode without limit are cut off.
//!
//! Let M be the most explosions of any one die. Abstract interpretation of the roll gives two
//! polynomials in m: while M <= m, at most N(m) such dice are thrown, and the result is at most B(m)
//! in size. If a throw explodes with a chance of at most p, the union bound gives
//! P(M >= m) <= N(m) p^m. The roll that is cut off after D explosions differs from the true one only
//! where M > D. There, the j-th moment of either is at most the sum of N(m) B(m)^j p^m over m > D.

use std::collections::HashMap;

use super::dice::ExplodingDie;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::ast::{Clause, Dice, Expr, ExprKind, Faces, Operator};
use crate::syntax::dice_named;
use crate::types::Name;

/// The most explosions that are followed.
const DEEPEST: i64 = 10_000;
/// Far more than the rounding of all the doubles here.
const MARGIN: f64 = 1.001;
/// How much finer than the precision chances are, so that small ones have digits too.
const CHANCE_PER_PRECISION: f64 = 1e-4;
/// However coarse the precision, the likely outcomes are told apart.
const LIKELIEST_CUT: f64 = 1e-8;

/// How a roll whose dice stop exploding differs from the true one.
#[derive(Clone, Copy, Debug)]
pub struct CutOff {
    /// The explosions of one die that are followed.
    pub depth: i64,
    /// At least the chance that some die is cut off.
    pub chance: f64,
    /// At least the expected size of either result in that event, counting 0 outside it, and the same
    /// of its square. There are none if the result may grow faster than a polynomial.
    pub moments: Option<[f64; 2]>,
    /// Whether the true result is never the lower of the two.
    pub only_lowers: bool,
}

/// The bound `factor * (m + 1)^degree`, which is at least 1. An infinite factor bounds nothing.
#[derive(Clone, Copy)]
struct Polynomial {
    factor: f64,
    degree: f64,
}

impl Polynomial {
    const ONE: Self = Self { factor: 1.0, degree: 0.0 };
    const UNBOUNDED: Self = Self { factor: f64::INFINITY, degree: 0.0 };

    fn constant(size: f64) -> Self {
        Self { factor: size.abs().max(1.0), degree: 0.0 }
    }

    fn plus(self, other: Self) -> Self {
        Self { factor: self.factor + other.factor, degree: self.degree.max(other.degree) }
    }

    fn times(self, other: Self) -> Self {
        Self { factor: self.factor * other.factor, degree: self.degree + other.degree }
    }

    fn max(self, other: Self) -> Self {
        Self { factor: self.factor.max(other.factor), degree: self.degree.max(other.degree) }
    }

    fn power(self, exponent: Self) -> Self {
        match exponent.degree == 0.0 && exponent.factor.is_finite() {
            true => Self {
                factor: self.factor.powf(exponent.factor),
                degree: self.degree * exponent.factor,
            },
            false => Self::UNBOUNDED,
        }
    }

    /// At least the sum of this times `chance^m` over all m above `depth`, by a geometric series: the
    /// ratio of a term to the one before only falls.
    fn tail(self, chance: f64, depth: i64) -> f64 {
        let m = depth as f64 + 1.0;
        let ratio = chance * ((m + 2.0) / (m + 1.0)).powf(self.degree);
        let first = (self.factor.ln() + self.degree * (m + 1.0).ln() + m * chance.ln()).exp();
        match ratio < 1.0 - 1e-9 {
            true => (MARGIN * first / (1.0 - ratio)).max(f64::MIN_POSITIVE),
            false => f64::INFINITY,
        }
    }
}

/// How a value changes when a die explodes further. The order is that of less being known.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Trend {
    Steady,
    /// No number in it falls, and no sequence changes its length.
    Rising,
    Unknown,
}

impl Trend {
    /// That of something which depends on such a value in any way.
    fn scrambled(self) -> Self {
        if self == Self::Steady { self } else { Self::Unknown }
    }
}

/// Only numbers and plain sequences of them are known to rise: among other values, one that rises
/// could change places with another, or merge with it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Shape {
    Number,
    /// A list or a bag of numbers.
    Numbers,
    Other,
}

/// What is known of a value, and of every value within it.
#[derive(Clone, Copy)]
struct Growth {
    /// Bounds the size of each number.
    size: Polynomial,
    /// Bounds the length of each sequence.
    length: Polynomial,
    /// Whether each number is of the integer type.
    is_whole: bool,
    shape: Shape,
    trend: Trend,
}

impl Growth {
    const SMALL: Self = Self {
        size: Polynomial::ONE,
        length: Polynomial::ONE,
        is_whole: true,
        shape: Shape::Number,
        trend: Trend::Steady,
    };

    fn sized(size: f64) -> Self {
        Self { size: Polynomial::constant(size), ..Self::SMALL }
    }

    /// That of a value which is either.
    fn or(self, other: Self) -> Self {
        Self {
            size: self.size.max(other.size),
            length: self.length.max(other.length),
            is_whole: self.is_whole && other.is_whole,
            shape: self.shape.max(other.shape),
            trend: self.trend.max(other.trend),
        }
    }

    fn scrambled(self) -> Self {
        Self { trend: self.trend.scrambled(), ..self }
    }

    fn opaque(self) -> Self {
        Self { shape: Shape::Other, ..self.scrambled() }
    }

    /// That of a list of such items.
    fn listed(self, length: Polynomial) -> Self {
        let list = Self { length: self.length.max(length), ..self };
        if self.shape == Shape::Number {
            Self { shape: Shape::Numbers, ..list }
        } else {
            list.opaque()
        }
    }

    /// That of an item of such a sequence.
    fn item(self) -> Self {
        if self.shape == Shape::Numbers {
            Self { shape: Shape::Number, ..self }
        } else {
            self.opaque()
        }
    }

    /// The same, where `other` has a say in which value it is.
    fn picked_by(self, other: Self) -> Self {
        Self { trend: self.trend.max(other.trend.scrambled()), ..self }
    }
}

struct Analysis<'a> {
    dice: &'a HashMap<Span, ExplodingDie>,
    /// The names of generators, the innermost last.
    names: Vec<(&'a Name, Growth)>,
    /// Bounds how often the present expression is evaluated.
    repeats: Polynomial,
    /// Bounds the dice that explode without limit, once there is one.
    thrown: Option<Polynomial>,
}

/// Where to cut off the `dice` of `roll`, which has been checked, so that its mean is known to
/// `precision`. There is no need if none of them can explode.
pub(super) fn cut_off(
    roll: &Expr,
    dice: &HashMap<Span, ExplodingDie>,
    precision: f64,
) -> Result<Option<CutOff>, Diagnostic> {
    let Some(chance) = dice.values().map(|die| &die.chance).max().filter(|it| !it.is_zero()) else {
        return Ok(None);
    };
    let chance = chance.to_f64().value().next_up();
    let mut analysis = Analysis { dice, names: Vec::new(), repeats: Polynomial::ONE, thrown: None };
    let Growth { size, trend, .. } = analysis.expr(roll);
    let thrown = analysis.thrown.unwrap_or(Polynomial::UNBOUNDED);
    let moments = [thrown.times(size), thrown.times(size).times(size)];
    let at = |depth| CutOff {
        depth,
        chance: thrown.tail(chance, depth),
        moments: moments[1].factor.is_finite().then(|| moments.map(|it| it.tail(chance, depth))),
        only_lowers: trend != Trend::Unknown,
    };
    let is_fine = |cut: &CutOff| {
        cut.chance <= LIKELIEST_CUT.min(precision * CHANCE_PER_PRECISION)
            && cut
                .moments
                .is_none_or(|[first, second]| 5.0 * first <= precision && second.is_finite())
    };
    (1..=DEEPEST).map(at).find(is_fine).map(Some).ok_or_else(|| {
        Diagnostic::at(roll.span, "these dice explode too often for a cut-off with known bounds")
            .help("give each a limit, as in `explode(d6, 6, 10)`")
            .limit()
    })
}

impl<'a> Analysis<'a> {
    fn all(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) -> Growth {
        exprs.into_iter().fold(Growth::SMALL, |so_far, expr| so_far.or(self.expr(expr)))
    }

    /// That of `expr`, which is evaluated up to `times` as often as what stands around it.
    fn repeated(&mut self, times: Polynomial, expr: &'a Expr) -> Growth {
        let outer = self.repeats;
        self.repeats = outer.times(times);
        let growth = self.expr(expr);
        self.repeats = outer;
        growth
    }

    fn expr(&mut self, expr: &'a Expr) -> Growth {
        let operands = expr.kind.operands();
        match &expr.kind {
            ExprKind::Whole(value) => Growth::sized(value.to_f64().value()),
            ExprKind::Decimal(value) => {
                Growth { is_whole: false, ..Growth::sized(value.to_f64().value()) }
            }
            ExprKind::Text(_) => Growth::SMALL,
            ExprKind::Labelled(inner, _) => self.expr(inner),
            ExprKind::Dice(dice) => self.notation(dice, expr.span),
            ExprKind::Name(name) => {
                match (self.names.iter().rfind(|it| it.0 == name), dice_named(name)) {
                    (Some((_, growth)), _) => *growth,
                    (_, Some(Ok(dice))) => self.notation(&dice, expr.span),
                    _ => Growth::SMALL,
                }
            }
            ExprKind::Negate(_) | ExprKind::Not(_) => self.all(operands).scrambled(),
            ExprKind::Part(..) | ExprKind::Tuple(_) | ExprKind::Record(_) | ExprKind::Keyed(_) => {
                self.all(operands).opaque()
            }
            ExprKind::Binary(operator, pair) => self.binary(*operator, pair),
            ExprKind::If(parts) => self.all(&parts[1..]).picked_by(self.expr(&parts[0])),
            ExprKind::Index(pair) => match (self.expr(&pair[0]), self.expr(&pair[1])) {
                (whole, place) if place.shape == Shape::Number => whole.item().picked_by(place),
                (whole, places) => whole.picked_by(places),
            },
            ExprKind::List(items) => {
                self.all(items).listed(Polynomial::constant(items.len() as f64))
            }
            ExprKind::Counts(piles) => {
                let (items, counts) = (
                    self.all(piles.iter().map(|it| &it[0])),
                    self.all(piles.iter().map(|it| &it[1])),
                );
                let length = counts.size.times(Polynomial::constant(piles.len() as f64));
                items.listed(length).picked_by(counts)
            }
            ExprKind::Call(ident, arguments) => self.call(&ident.name, arguments, expr.span),
            ExprKind::Generator(clauses, body) => self.generator(clauses, body),
        }
    }

    /// That of the sum of `count` of the die at `span`, if it is one that explodes without limit.
    fn exploding(&mut self, count: Polynomial, span: Span) -> Option<Growth> {
        let ((low, high), more) = (self.dice.get(&span)?.ends, self.repeats.times(count));
        self.thrown = Some(self.thrown.map_or(more, |thrown| thrown.plus(more)));
        let throw = Polynomial::constant(low as f64).max(Polynomial::constant(high as f64));
        let size = count.times(Polynomial { degree: 1.0, ..throw });
        Some(Growth {
            size,
            trend: if low < 0 { Trend::Unknown } else { Trend::Rising },
            ..Growth::SMALL
        })
    }

    fn notation(&mut self, dice: &Dice, span: Span) -> Growth {
        let sides = if let Faces::Numbered(sides) = dice.faces { sides } else { 1 };
        self.exploding(Polynomial::constant(dice.count as f64), span)
            .unwrap_or(Growth::sized(dice.count as f64 * sides as f64))
    }

    fn binary(&mut self, operator: Operator, [left, right]: &'a [Expr; 2]) -> Growth {
        let (a, b) = (self.expr(left), self.expr(right));
        let either = a.or(b);
        // Bounds the size of 1 over an operand that is not 0.
        let inverse = |operand: &Expr, growth: Growth| match &operand.kind {
            _ if growth.is_whole => Polynomial::ONE,
            ExprKind::Decimal(value) => Polynomial::constant(1.0 / value.to_f64().value()),
            _ => Polynomial::UNBOUNDED,
        };
        let (size, length) = (a.size.plus(b.size), a.length.plus(b.length));
        match operator {
            Operator::Add if either.shape == Shape::Number => Growth { size, length, ..either },
            Operator::Add => Growth { size, length, ..either.scrambled() },
            Operator::Subtract if either.shape == Shape::Number => {
                Growth { size, ..either.picked_by(b) }
            }
            Operator::Subtract => Growth { size, ..either.scrambled() },
            Operator::Multiply => Growth { size: a.size.times(b.size), ..either.scrambled() },
            Operator::Divide | Operator::FloorDivide => {
                let size = a.size.times(inverse(right, b));
                match operator {
                    Operator::Divide => Growth { size, is_whole: false, ..either.scrambled() },
                    _ => Growth {
                        size: size.plus(Polynomial::ONE),
                        is_whole: true,
                        ..either.scrambled()
                    },
                }
            }
            Operator::Remainder => Growth { size: b.size, ..either.scrambled() },
            Operator::Power => {
                let base = match right.kind {
                    ExprKind::Whole(_) => a.size,
                    _ => a.size.max(inverse(left, a)),
                };
                Growth { size: base.power(b.size), ..either.scrambled() }
            }
            Operator::To => either.scrambled().listed(size.plus(Polynomial::ONE)),
            Operator::Or
            | Operator::And
            | Operator::Equal
            | Operator::NotEqual
            | Operator::Less
            | Operator::LessOrEqual
            | Operator::Greater
            | Operator::GreaterOrEqual
            | Operator::In
            | Operator::NotIn => Growth::SMALL.picked_by(either),
        }
    }

    fn call(&mut self, name: &str, arguments: &'a [Expr], span: Span) -> Growth {
        if let Some(growth) = self.exploding(Polynomial::ONE, span) {
            return growth;
        }
        if let ("explode" | "reroll", [roll, others @ ..]) = (name, arguments) {
            let (results, times) = (self.all(others.first()), self.all(others.get(1)));
            let throws = times.size.plus(Polynomial::ONE);
            let each = self.repeated(throws, roll);
            let size = if name == "explode" { each.size.times(throws) } else { each.size };
            return Growth { size, ..each.scrambled() }.picked_by(results.or(times));
        }
        let each = Vec::from_iter(arguments.iter().map(|argument| self.expr(argument)));
        let all = each.iter().fold(Growth::SMALL, |so_far, own| so_far.or(*own));
        match (name, &each[..]) {
            ("sum", _) => Growth { size: all.size.times(all.length), ..all.item() },
            ("highest" | "lowest", [count, items]) => items.picked_by(*count),
            ("bag" | "list" | "reverse" | "transpose", _) => all,
            ("min" | "max", [items]) => items.item(),
            ("min" | "max", _) if all.shape == Shape::Number => all,
            ("len" | "count", _) => Growth { size: all.length, ..Growth::SMALL.picked_by(all) },
            ("floor" | "ceil", _) => {
                Growth { size: all.size.plus(Polynomial::ONE), is_whole: true, ..all }
            }
            ("dice", [count, _]) => all.scrambled().listed(count.size),
            ("binomial", [trials, _]) => trials.scrambled().picked_by(all),
            ("subsets", _) => {
                Growth { length: Polynomial::constant(2.0).power(all.length), ..all.opaque() }
            }
            ("uniform" | "chance" | "abs", _) => all.scrambled(),
            ("min" | "max" | "any" | "all" | "replace" | "set" | "draw" | "deal", _) => {
                all.opaque()
            }
            _ => Growth {
                size: Polynomial::UNBOUNDED,
                length: Polynomial::UNBOUNDED,
                is_whole: false,
                shape: Shape::Other,
                trend: Trend::Unknown,
            },
        }
    }

    fn generator(&mut self, clauses: &'a [Clause], body: &'a Expr) -> Growth {
        let (outer, mut rounds, mut trend) = (self.names.len(), Polynomial::ONE, Trend::Steady);
        for clause in clauses {
            let source = self.repeated(rounds, clause.expr());
            // Items that change could also change places, and so meet other rolls of the body.
            trend = trend.max(source.trend.scrambled());
            if let Clause::For(pattern, _) = clause {
                rounds = rounds.times(source.length);
                self.names
                    .extend(pattern.names().into_iter().map(|ident| (&ident.name, source.item())));
            }
        }
        let item = self.repeated(rounds, body);
        self.names.truncate(outer);
        Growth { trend: trend.max(item.trend), ..item }.listed(rounds)
    }
}
