//! The syntax tree: rules as written, before names and types are known.

use bestchance_solver::Fraction;

use crate::source::Span;
use crate::types::{Collection, Name};

#[derive(Clone, Debug)]
pub struct Ident {
    pub name: Name,
    pub span: Span,
}

#[derive(Debug, Default)]
pub struct File {
    pub players: Option<(usize, Span)>,
    pub sides: Option<[Ident; 2]>,
    pub side_labels: [Option<Template>; 2],
    pub goal: Option<Goal>,
    pub globals: Vec<Global>,
    pub requires: Vec<Require>,
    pub words: Vec<WordSet>,
    pub functions: Vec<Function>,
    pub positions: Vec<Position>,
    pub start: Option<Target>,
    pub input: Option<Input>,
    /// Whether it says `seen by`, `in secret` or `show`.
    pub has_secrets: bool,
    /// The last token, for what is missing from the file.
    pub end: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    Win,
    HighestScore,
    LowestScore,
}

#[derive(Debug)]
pub struct Global {
    pub name: Ident,
    pub definition: Definition,
}

#[derive(Debug)]
pub enum Definition {
    Parameter(Expr),
    Constant(Expr),
    Table(Table),
}

#[derive(Debug)]
pub struct Table {
    pub columns: Vec<Ident>,
    pub rows: Vec<(Ident, Vec<Expr>)>,
}

#[derive(Debug)]
pub struct Require {
    pub condition: Expr,
    pub message: String,
}

#[derive(Debug)]
pub struct Input {
    pub has_cases: bool,
    pub entries: Vec<Entry>,
}

#[derive(Debug)]
pub struct Entry {
    pub name: Ident,
    pub lengths: Vec<Length>,
    pub is_letters: bool,
}

/// A number, or an earlier entry plus a number.
#[derive(Debug)]
pub struct Length {
    pub name: Option<Ident>,
    pub offset: i64,
}

#[derive(Debug)]
pub struct WordSet {
    pub name: Ident,
    pub words: Vec<Ident>,
}

#[derive(Debug)]
pub struct Function {
    pub name: Ident,
    pub arguments: Vec<Ident>,
    pub body: Vec<Statement>,
}

#[derive(Debug)]
pub struct Position {
    pub name: Ident,
    pub fields: Vec<Field>,
    /// What follows `worth`.
    pub worth: Option<Expr>,
    pub label: Option<Template>,
    pub body: Vec<Statement>,
}

#[derive(Debug)]
pub struct Field {
    pub name: Ident,
    pub collection: Option<Collection>,
    /// A number or a range.
    pub length: Option<Expr>,
    /// A range, `bool`, or the name of a set of words.
    pub domain: Option<Expr>,
}

#[derive(Debug)]
pub struct Target {
    pub position: Ident,
    pub fields: Vec<Expr>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Statement {
    pub kind: StatementKind,
    /// The side named before the verb.
    pub side: Option<Ident>,
    /// The opening keyword, with its side.
    pub span: Span,
    /// What follows the `with` of a statement that ends the game: fields, and their last values.
    pub final_fields: Vec<(Ident, Expr)>,
}

#[derive(Debug)]
pub enum StatementKind {
    /// With whom it is `seen by`.
    Let(Pattern, Expr, Option<Ident>),
    /// With whom it is shown `to`.
    Show(Expr, Option<Ident>),
    Var(Ident, Expr),
    Assign(Assignment),
    For(Vec<Clause>, Vec<Statement>),
    If(Expr, Vec<Statement>, Vec<Statement>),
    Choose {
        moves: Vec<Move>,
        otherwise: Option<Vec<Statement>>,
        is_secret: bool,
    },
    BothChoose {
        moves: Box<[HiddenMove; 2]>,
        is_secret: bool,
    },
    Goto(Target),
    Pass(Target),
    Score(Expr),
    Return(Expr),
    Win,
    Lose,
    /// With its worth, unless that is a half.
    Draw(Option<Expr>),
    End,
}

/// `name[index]... = value`, or with an operator before the `=`.
#[derive(Debug)]
pub struct Assignment {
    pub name: Ident,
    pub indexes: Vec<Expr>,
    pub operator: Option<Operator>,
    pub value: Expr,
}

#[derive(Debug)]
pub struct Move {
    pub head: Head,
    pub body: Vec<Statement>,
}

/// One player's part of a `both choose`.
#[derive(Debug)]
pub struct HiddenMove {
    pub side: Option<Ident>,
    pub head: Head,
}

/// A move's name, arguments and guard.
#[derive(Debug)]
pub struct Head {
    pub name: Ident,
    pub clauses: Vec<Clause>,
    pub span: Span,
}

#[derive(Debug)]
pub enum Clause {
    For(Pattern, Expr),
    If(Expr),
}

#[derive(Debug)]
pub enum Pattern {
    Name(Ident),
    Tuple(Vec<Pattern>, Span),
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
    /// The levels of nesting in this expression.
    pub height: usize,
}

#[derive(Debug)]
pub enum ExprKind {
    /// A literal with no decimal point whose value is whole.
    Whole(Fraction),
    Decimal(Fraction),
    Text(Name),
    Dice(Dice),
    Name(Name),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    Binary(Operator, Box<[Expr; 2]>),
    If(Box<[Expr; 3]>),
    Call(Ident, Vec<Expr>),
    Index(Box<[Expr; 2]>),
    Part(Box<Expr>, Ident),
    List(Vec<Expr>),
    Tuple(Vec<Expr>),
    Record(Vec<(Ident, Expr)>),
    /// A bag, as each item and its number of copies.
    Counts(Vec<[Expr; 2]>),
    Generator(Vec<Clause>, Box<Expr>),
    /// A generator with a `by`, as a generator of the pairs of each item and its key.
    Keyed(Box<Expr>),
    Labelled(Box<Expr>, Box<Label>),
}

#[derive(Debug)]
pub enum Label {
    Roll { text: Template, names: Option<Expr>, is_at_end: bool },
    ShownAs(Expr),
}

/// A text with expressions in it. It has one more of `texts` than of `values`.
#[derive(Debug)]
pub struct Template {
    pub texts: Vec<String>,
    pub values: Vec<Expr>,
    pub span: Span,
}

/// The sum of some like dice, in players' notation.
#[derive(Clone, Copy, Debug)]
pub struct Dice {
    pub count: i64,
    pub faces: Faces,
    /// Whether a die that shows its highest face is thrown again, and added to.
    pub explodes: bool,
    /// The dice that are added, unless all are.
    pub keep: Option<Keep>,
}

#[derive(Clone, Copy, Debug)]
pub enum Faces {
    /// From 1 to this.
    Numbered(i64),
    /// -1, 0 and 1.
    Fudge,
}

#[derive(Clone, Copy, Debug)]
pub struct Keep {
    pub rank: Rank,
    pub count: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rank {
    Highest,
    Lowest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    NotIn,
    To,
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Remainder,
    Power,
}

impl Head {
    /// The names of the arguments, from left to right.
    pub fn arguments(&self) -> impl Iterator<Item = &Ident> {
        self.clauses.iter().flat_map(|clause| match clause {
            Clause::For(pattern, _) => pattern.names(),
            Clause::If(_) => Vec::new(),
        })
    }
}

impl Clause {
    pub fn expr(&self) -> &Expr {
        let (Self::For(_, expr) | Self::If(expr)) = self;
        expr
    }
}

impl Pattern {
    /// The names that the pattern sets, from left to right.
    pub fn names(&self) -> Vec<&Ident> {
        match self {
            Self::Name(name) => vec![name],
            Self::Tuple(parts, _) => parts.iter().flat_map(Self::names).collect(),
        }
    }
}

impl ExprKind {
    /// The expressions directly inside this one.
    pub fn operands(&self) -> Vec<&Expr> {
        match self {
            Self::Whole(_) | Self::Decimal(_) | Self::Text(_) | Self::Dice(..) | Self::Name(_) => {
                Vec::new()
            }
            Self::Negate(operand)
            | Self::Not(operand)
            | Self::Part(operand, _)
            | Self::Keyed(operand) => vec![operand],
            Self::Labelled(inner, label) => match &**label {
                Label::Roll { text, names, .. } => {
                    [&**inner].into_iter().chain(&text.values).chain(names).collect()
                }
                Label::ShownAs(other) => vec![inner, other],
            },
            Self::Counts(piles) => piles.iter().flatten().collect(),
            Self::Binary(_, pair) | Self::Index(pair) => pair.iter().collect(),
            Self::If(parts) => parts.iter().collect(),
            Self::Call(_, all) | Self::List(all) | Self::Tuple(all) => all.iter().collect(),
            Self::Record(parts) => parts.iter().map(|(_, part)| part).collect(),
            Self::Generator(clauses, body) => {
                clauses.iter().map(Clause::expr).chain([&**body]).collect()
            }
        }
    }
}
