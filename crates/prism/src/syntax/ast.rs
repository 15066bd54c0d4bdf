//! Models and properties as they are written.

use std::cmp::Ordering;

use bestchance_lang::{Diagnostic, Name, Span, Type, Value};
use bestchance_solver::Side;

/// These are known only once the whole model is.
pub const BUILT_IN_LABELS: [&str; 2] = ["init", "deadlock"];

#[derive(Clone, Debug)]
pub struct Ident {
    pub name: Name,
    pub span: Span,
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum ExprKind {
    Literal(Value, Type),
    Name(Name),
    /// `x'`.
    Next(Name),
    /// `"done"`.
    Label(Name),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    /// Operands with operators of one precedence between them.
    Chain(Box<Expr>, Vec<(Operator, Expr)>),
    If(Box<[Expr; 3]>),
    Call(Ident, Vec<Expr>),
    /// These three stand only in properties.
    Quantitative(Box<Quantitative>),
    /// `E` if true, or else `A`.
    Quantified(bool, Box<Path>),
    Filter(Box<Filter>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Implies,
    Iff,
    Or,
    And,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ModelKind {
    Dtmc,
    #[default]
    Mdp,
    Smg,
    Csg,
}

impl ModelKind {
    pub fn is_game(self) -> bool {
        matches!(self, Self::Smg | Self::Csg)
    }
}

/// What both models and properties files can define.
#[derive(Debug, Default)]
pub struct Definitions {
    pub constants: Vec<Constant>,
    pub formulas: Vec<(Ident, Expr)>,
    pub labels: Vec<(Ident, Expr)>,
}

#[derive(Debug)]
pub struct Constant {
    pub name: Ident,
    pub ty: Type,
    pub value: Option<Expr>,
}

#[derive(Debug, Default)]
pub struct ModelFile {
    pub kind: ModelKind,
    pub definitions: Definitions,
    pub globals: Vec<Variable>,
    pub modules: Vec<Module>,
    pub players: Vec<Player>,
    pub rewards: Vec<Rewards>,
    pub init: Option<Expr>,
    pub system: Option<(System, Span)>,
    /// The first place that PRISM does not group in one way.
    pub ambiguity: Option<Diagnostic>,
}

impl ModelFile {
    /// Its expressions, apart from those of its definitions.
    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        let bodies = self.modules.iter().filter_map(|module| match &module.content {
            Content::Own(body) => Some(body),
            Content::Renamed(..) => None,
        });
        let variables = self.globals.iter().chain(bodies.clone().flat_map(|it| &it.variables));
        let commands = bodies.flat_map(|it| &it.commands);
        let outcomes = commands.clone().flat_map(|it| &it.outcomes);
        let rewards = self.rewards.iter().flat_map(|it| &it.items);
        variables
            .flat_map(|it| it.range.iter().flatten().chain(&it.init))
            .chain(commands.map(|it| &it.guard))
            .chain(
                outcomes
                    .flat_map(|it| it.probability.iter().chain(it.updates.iter().map(|it| &it.1))),
            )
            .chain(rewards.flat_map(|it| [&it.guard, &it.amount]))
            .chain(&self.init)
    }
}

#[derive(Debug)]
pub struct Variable {
    pub name: Ident,
    pub ty: Type,
    pub range: Option<[Expr; 2]>,
    pub init: Option<Expr>,
}

#[derive(Debug)]
pub struct Module {
    pub name: Ident,
    pub content: Content,
}

#[derive(Debug)]
pub enum Content {
    Own(Body),
    /// Another module, with each first name changed to the second.
    Renamed(Ident, Vec<[Ident; 2]>),
}

#[derive(Debug, Default)]
pub struct Body {
    pub variables: Vec<Variable>,
    pub commands: Vec<Command>,
}

#[derive(Debug)]
pub struct Command {
    pub actions: Vec<Ident>,
    pub guard: Expr,
    pub outcomes: Vec<Outcome>,
    pub span: Span,
    /// The place of all that follows the arrow.
    pub outcomes_span: Span,
}

#[derive(Debug)]
pub struct Outcome {
    pub probability: Option<Expr>,
    pub updates: Vec<(Ident, Expr)>,
}

#[derive(Debug)]
pub struct Player {
    pub name: Ident,
    pub modules: Vec<Ident>,
    pub actions: Vec<Ident>,
}

#[derive(Debug)]
pub struct Rewards {
    pub name: Option<Ident>,
    pub items: Vec<Reward>,
}

#[derive(Debug)]
pub struct Reward {
    /// A state reward has none, not even an empty list.
    pub actions: Option<Vec<Ident>>,
    pub guard: Expr,
    pub amount: Expr,
}

/// How modules are put together.
#[derive(Debug)]
pub enum System {
    Module(Ident),
    /// From left to right, each with the actions on which it meets those before. Without a list,
    /// they are all that both have.
    Parallel(Box<System>, Vec<(Option<Vec<Ident>>, System)>),
    /// Each step changes actions to others, or hides them.
    Relabelled(Box<System>, Vec<Vec<(Ident, Option<Ident>)>>),
}

impl System {
    /// This system, and all those within it.
    pub fn parts(&self) -> Vec<&Self> {
        let (mut parts, mut done) = (vec![self], 0);
        while let Some(&part) = parts.get(done) {
            match part {
                Self::Module(_) => {}
                Self::Parallel(first, rest) => {
                    parts.extend([&**first].into_iter().chain(rest.iter().map(|it| &it.1)));
                }
                Self::Relabelled(inner, _) => parts.push(inner),
            }
            done += 1;
        }
        parts
    }
}

#[derive(Debug, Default)]
pub struct PropertiesFile {
    pub definitions: Definitions,
    /// The name and the place of each. They are parsed only when they are asked for.
    pub properties: Vec<(Option<Ident>, Span)>,
    /// The first place that PRISM does not group in one way.
    pub ambiguity: Option<Diagnostic>,
}

#[derive(Debug)]
pub struct Property {
    pub formula: Expr,
    /// The first place that PRISM does not group in one way.
    pub ambiguity: Option<Diagnostic>,
}

/// `P`, `R` or `T`.
#[derive(Debug)]
pub struct Quantitative {
    pub coalition: Option<Coalition>,
    /// The place of the letter, and of what follows up to the bracket.
    pub head: Span,
    pub aim: Option<Side>,
    pub threshold: Option<Comparison>,
    pub quantity: Quantity,
}

/// How a value must compare with the expression, and whether it may also be equal.
pub type Comparison = (Ordering, bool, Expr);

#[derive(Debug)]
pub struct Filter {
    pub operator: Ident,
    pub operand: Expr,
    pub states: Option<Expr>,
}

#[derive(Debug)]
pub struct Coalition {
    /// Names, numbers from 1, or `*`.
    pub players: Vec<Ident>,
    /// Whether it is written `[[...]]`, and so is about all their strategies.
    pub is_universal: bool,
    pub span: Span,
}

#[derive(Debug)]
pub enum Quantity {
    Probability(Path),
    Reward(Cost, Accrual),
}

/// What is added up along a path.
#[derive(Debug)]
pub enum Cost {
    Steps,
    /// The structure's name as a label, or its number. With neither it is the first.
    Rewards(Option<Expr>),
}

#[derive(Debug)]
pub struct Path {
    pub operator: Temporal,
    pub bounds: Vec<Bound>,
    pub is_negated: bool,
}

#[derive(Debug)]
pub enum Temporal {
    Next(Expr),
    Eventually(Expr),
    Always(Expr),
    Until(Expr, Expr),
    WeakUntil(Expr, Expr),
    Release(Expr, Expr),
}

/// The part of a path that a formula is about. An end comes with whether it is left out.
#[derive(Debug)]
pub struct Bound {
    pub cost: Cost,
    pub first: Option<(Expr, bool)>,
    pub last: Option<(Expr, bool)>,
    /// Whether the first is also the last.
    pub is_single: bool,
    pub span: Span,
}

/// Which rewards count.
#[derive(Debug)]
pub enum Accrual {
    /// `F`.
    Reaching(Expr),
    /// `Fc`, or `C` without a target.
    Total(Option<Expr>),
    /// `F0`.
    Forfeited(Expr),
    /// `C<=k`.
    Within(Expr),
    /// `I=k`.
    At(Expr),
}
