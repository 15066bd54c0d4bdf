//! The forms of the IR. Those without a comment mean what they do in the [typed program](program).

use std::sync::Arc;

use bestchance_lang::program::{
    self, DecisionId, Field, FunctionId, LocalId, Operation, Roll, RuleId,
};
use bestchance_lang::{Name, Span, Type, Value};
use bestchance_solver::{Account, Fraction};

use super::cut::CutOff;
use super::extent::Extent;

pub struct Program {
    pub source: Arc<program::Program>,
    /// The author's, and then those that passes have made.
    pub functions: Vec<Function>,
    /// The author's, and then the afterstates.
    pub rules: Vec<Rule>,
    /// If that has been inferred: the most copies of one item in any long bag.
    pub copies: Option<usize>,
    /// Where its play is cut off, if anywhere.
    pub cut_off: Option<CutOff>,
    /// Pays for the functions and the rules.
    pub(super) _account: Account,
}

#[derive(Clone)]
pub struct Local {
    pub ty: Type,
    pub rolled: bool,
    pub(super) extent: Extent,
}

pub struct Function {
    pub span: Span,
    pub locals: Vec<Local>,
    pub body: Vec<Statement>,
    pub result: Type,
    pub rolls: bool,
}

/// One way to write a turn. All have the same value, and the same faults.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    /// Each named roll has a branch for each of its results.
    Named,
    /// Results that no decision sees, and that make no difference, are one branch.
    Merged,
    /// The end of a turn may be left to afterstates. Where play can come back, the decisions stay the same.
    Shortened,
}

pub struct Rule {
    pub name: Name,
    pub span: Span,
    /// Their ranges may be narrower than the author's.
    pub fields: Vec<Field>,
    /// A number for each field, which it shares with the fields of other rules that mean the same.
    pub meanings: Vec<usize>,
    /// The field that rows run along.
    pub row_field: Option<usize>,
    /// Whether it is an afterstate that has all the fields of the one position which leads to it.
    pub is_private: bool,
    pub locals: Vec<Local>,
    /// That of [`View::Merged`], and those of the other two where they differ from it.
    pub body: Vec<Statement>,
    pub named: Option<Vec<Statement>>,
    pub shortened: Option<Vec<Statement>>,
}

#[derive(Clone)]
pub enum Statement {
    Let(LocalId, Expr),
    Assign(LocalId, Expr),
    For(Vec<Clause>, Vec<Statement>),
    If(Expr, Vec<Statement>, Vec<Statement>),
    Choose(Choose),
    Score(Expr),
    Goto(Goto),
    FinalFields(Vec<(LocalId, Expr)>),
    Finish(Fraction),
    Settle(Expr),
    /// Ends the game with a payoff that is only known to lie between two fractions, as play is [cut off](super::Cut).
    Unknown(Box<[Expr; 2]>),
    Return(Expr),
}

#[derive(Clone)]
pub struct Choose {
    pub decision: DecisionId,
    pub moves: Vec<Move>,
    pub otherwise: Option<Vec<Statement>>,
    /// Whether a pass has only guessed that it always has a move.
    pub is_guessed: bool,
}

#[derive(Clone)]
pub struct Move {
    pub name: Name,
    pub clauses: Vec<Clause>,
    pub arguments: Vec<LocalId>,
    pub body: Vec<Statement>,
}

#[derive(Clone)]
pub struct Goto {
    pub rule: RuleId,
    pub fields: Vec<Expr>,
    pub passes: bool,
}

#[derive(Clone)]
pub enum Clause {
    For(LocalId, Expr),
    Let(LocalId, Expr),
    If(Expr),
}

#[derive(Clone)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
    pub rolls: bool,
}

#[derive(Clone)]
pub enum ExprKind {
    Literal(Value),
    Local(LocalId),
    If(Box<[Expr; 3]>),
    Call(FunctionId, Vec<Expr>),
    Apply(Operation, Vec<Expr>),
    Roll(Roll, Vec<Expr>),
    Generate(Vec<Clause>, Box<Expr>),
    /// The distribution of an expression, with equal outcomes merged. It does not roll. Its type is that of an
    /// integer, but only `Outcome` and `Pool` may take it, and `Equal`, which holds only of equal ones.
    Distribution(Box<Expr>),
    /// A fresh draw from a distribution.
    Outcome(Box<Expr>),
    /// `(count, die, ranks)`: a tuple of totals over at least one die, each by its `Sum`, `Min` or `Max`.
    ///
    /// The die is the distribution of a tuple: a face, and then its part in each total. `ranks` lists the
    /// first and the last die that each total takes, counted from 0 at the highest face.
    Pool(Vec<Operation>, Box<[Expr; 3]>),
    /// Only in a turn: a roll by integers that cannot fail, and whose total is below 2^31 in size. A `Chance` takes a
    /// numerator and a denominator. `Weighted` takes the weights, and gives the place of one.
    Odds(Roll, Vec<Expr>),
    /// Only in a turn: `(base, low, high)`. The numbers that `base` plus or minus a uniform roll can give are cut into
    /// blocks, and one is drawn by its share. It is the tuple of its first number and its size, which is a power of 2
    /// that divides the first. The least number and the greatest are blocks of their own.
    Block(Operation, Box<[Expr; 3]>),
}

impl Program {
    /// Whether `rule` is none of the author's.
    pub fn is_afterstate(&self, rule: RuleId) -> bool {
        rule.0 >= self.source.rules.len()
    }
}

impl Rule {
    /// A rule with just one body, whose layout is yet to be settled.
    pub(super) fn new(name: Name, span: Span, fields: Vec<Field>) -> Self {
        let (meanings, locals, body) = Default::default();
        Self {
            name,
            span,
            fields,
            meanings,
            row_field: None,
            is_private: false,
            locals,
            body,
            named: None,
            shortened: None,
        }
    }

    /// Its body in the solver's view.
    pub fn shortest(&self) -> &[Statement] {
        self.shortened.as_ref().unwrap_or(&self.body)
    }

    /// Its body in `view`, if that is not [`body`](Self::body).
    pub fn variant(&self, view: View) -> Option<&[Statement]> {
        match view {
            View::Named => self.named.as_deref(),
            View::Merged => None,
            View::Shortened => self.shortened.as_deref(),
        }
    }
}

/// Defines the methods that give the parts of a form, for one kind of reference.
macro_rules! parts {
    ($expr:ident, $operands:ident, $exprs:ident, $blocks:ident, $iter:ident $(, $mut:tt)?) => {
        impl Clause {
            pub fn $expr(&$($mut)? self) -> &$($mut)? Expr {
                let (Self::For(_, expr) | Self::Let(_, expr) | Self::If(expr)) = self;
                expr
            }
        }

        impl Expr {
            /// The expressions directly inside this one.
            pub fn $operands(&$($mut)? self) -> impl Iterator<Item = &$($mut)? Self> {
                let (mut clauses, mut list, mut last) = (None, None, None);
                match &$($mut)? self.kind {
                    ExprKind::Literal(_) | ExprKind::Local(_) => {}
                    ExprKind::If(parts) | ExprKind::Pool(_, parts) | ExprKind::Block(_, parts) => {
                        list = Some(parts.$iter());
                    }
                    ExprKind::Call(_, all)
                    | ExprKind::Apply(_, all)
                    | ExprKind::Roll(_, all)
                    | ExprKind::Odds(_, all) => list = Some(all.$iter()),
                    ExprKind::Generate(own, body) => {
                        (clauses, last) = (Some(own.$iter()), Some(&$($mut)? **body));
                    }
                    ExprKind::Distribution(inner) | ExprKind::Outcome(inner) => {
                        last = Some(&$($mut)? **inner);
                    }
                }
                let clauses = clauses.into_iter().flatten().map(Clause::$expr);
                clauses.chain(list.into_iter().flatten()).chain(last)
            }
        }

        impl Statement {
            /// Its expressions, apart from those in its blocks.
            pub fn $exprs(&$($mut)? self) -> Vec<&$($mut)? Expr> {
                match self {
                    Self::Let(_, expr) | Self::Assign(_, expr) | Self::If(expr, ..) => vec![expr],
                    Self::Score(expr) | Self::Settle(expr) | Self::Return(expr) => vec![expr],
                    Self::For(clauses, _) => clauses.$iter().map(Clause::$expr).collect(),
                    Self::Choose(Choose { moves, .. }) => {
                        moves.$iter().flat_map(|it| it.clauses.$iter()).map(Clause::$expr).collect()
                    }
                    Self::Goto(goto) => goto.fields.$iter().collect(),
                    Self::FinalFields(fields) => fields.$iter().map(|(_, value)| value).collect(),
                    Self::Unknown(ends) => ends.$iter().collect(),
                    Self::Finish(_) => Vec::new(),
                }
            }

            /// The blocks of which it runs one, or the block that it repeats.
            pub fn $blocks(&$($mut)? self) -> Vec<&$($mut)? Vec<Self>> {
                match self {
                    Self::If(_, then, otherwise) => vec![then, otherwise],
                    Self::For(_, body) => vec![body],
                    Self::Choose(Choose { moves, otherwise, .. }) => {
                        moves.$iter().map(|it| &$($mut)? it.body).chain(otherwise).collect()
                    }
                    _ => Vec::new(),
                }
            }
        }
    };
}

parts!(expr, operands, exprs, blocks, iter);
parts!(expr_mut, operands_mut, exprs_mut, blocks_mut, iter_mut, mut);

impl Expr {
    /// The local that it is, if it is just that.
    pub fn local(&self) -> Option<LocalId> {
        if let ExprKind::Local(id) = self.kind { Some(id) } else { None }
    }

    /// Whether it is a generator that rolls anywhere but in its first source.
    pub fn rolls_per_item(&self) -> bool {
        matches!(self.kind, ExprKind::Generate(..)) && self.operands().skip(1).any(|it| it.rolls)
    }
}

impl Statement {
    /// Whether this statement, or one within it, passes `test`.
    pub fn holds(&self, test: fn(&Self) -> bool) -> bool {
        test(self) || self.blocks().into_iter().flatten().any(|inner| inner.holds(test))
    }

    /// Whether anything in it may roll.
    pub fn rolls(&self) -> bool {
        self.holds(|statement| statement.exprs().iter().any(|expr| expr.rolls))
    }
}
