//! The typed program: what front ends produce, and what the interpreter and the compiler run.
//!
//! Every conversion is explicit, only a function sets a local twice, and no function reaches itself.

use std::fmt;
use std::sync::Arc;

use bestchance_solver::{Account, Fraction, Objective, Owner, Side};

use crate::enclosure::Enclosed;
use crate::fault::FaultKind;
use crate::label::Label;
use crate::property::{Form, Property};
use crate::source::{Source, Span};
use crate::types::{Collection, Name, Type};
use crate::value::Value;

/// A game with its parameters fixed.
#[derive(Debug)]
pub struct Program {
    /// The text that spans refer to.
    pub source: Arc<Source>,
    /// Who plays.
    pub players: Players,
    /// What they play for.
    pub objective: Objective,
    /// The parameters, with the values in force.
    pub parameters: Vec<Parameter>,
    /// One function for each set of argument types that it is called with.
    pub functions: Vec<Function>,
    /// The kinds of position.
    pub rules: Vec<Rule>,
    /// Every `choose`, and the two halves of every `both choose`.
    pub decisions: Vec<Decision>,
    /// Where play may begin.
    pub starts: Vec<Position>,
    /// What is asked, if the source is a model and not the rules of a game.
    pub property: Option<Property>,
    /// Pays for the program and its constants.
    pub account: Account,
}

/// Who plays, and so whose value a value is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Players {
    /// One player against chance.
    One,
    /// Two players under the same rules. A value is that of the player to move.
    Two,
    /// Two named sides, each with the part that it plays. A value is the first side's.
    Sides([(Name, Owner); 2]),
}

/// An input of the rules.
#[derive(Debug)]
pub struct Parameter {
    /// Its name.
    pub name: Name,
    /// Its type.
    pub ty: Type,
    /// The value in force.
    pub value: Value,
}

/// A place in [`Program::functions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionId(pub usize);

/// A place in [`Program::rules`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RuleId(pub usize);

/// A place in [`Program::decisions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DecisionId(pub usize);

/// A place in the locals of a function or a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LocalId(pub usize);

/// An argument, a field, a `let`, a `var` or a loop's variable.
#[derive(Clone, Debug)]
pub struct Local {
    /// Its name, which is empty for a temporary.
    pub name: Name,
    /// Its type.
    pub ty: Type,
    /// Whether it names the result of a roll.
    pub rolled: bool,
    /// Set if it holds the value of a `seen by`, or of a `show`.
    pub sight: Option<Sight>,
}

/// Who learns a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sight {
    /// Whether the maximiser does, and whether the minimiser does. What a lone player learns is known to both.
    pub audience: [bool; 2],
    /// Whether nobody sees the rolls that it is worked out from.
    pub hides_rolls: bool,
}

impl Local {
    /// One that is neither rolled nor shown.
    pub fn plain(name: Name, ty: Type) -> Self {
        Self { name, ty, rolled: false, sight: None }
    }
}

/// A function. Its first locals are its arguments.
#[derive(Debug)]
pub struct Function {
    /// Where its name is written.
    pub span: Span,
    /// The number of arguments.
    pub arity: usize,
    /// Its locals.
    pub locals: Vec<Local>,
    /// Only `Let`, `Assign`, `If`, `For` and `Return`.
    pub body: Vec<Statement>,
    /// The type that it returns.
    pub result: Type,
    /// Whether it may roll.
    pub rolls: bool,
    /// Whether it stands for one roll, such as `4d6kh3`, of which players see only the result.
    pub is_one_roll: bool,
    /// Set if it throws a die that explodes without limit.
    pub explosion: Option<Explosion>,
}

/// How a function follows a die that explodes without limit. It does so for a number of times, and then its last
/// statement refuses to go on. The compiler may raise that number, and allows for what lies beyond.
#[derive(Clone, Copy, Debug)]
pub struct Explosion {
    /// The local that a statement of the function's own block sets to that number.
    pub times: LocalId,
    /// Minus the binary logarithm of the chance that a throw explodes.
    pub bits: f64,
    /// A face that does not explode.
    pub face: i64,
    /// The same logarithm of the chance of that face.
    pub face_bits: f64,
}

impl Explosion {
    /// So many explosions that a further one is over 2^`rarity` times less likely than the [`face`](Self::face).
    pub fn depth(self, rarity: u32) -> i64 {
        ((f64::from(rarity) + self.face_bits) / self.bits).ceil() as i64
    }
}

/// One kind of position, and its turn. Its first locals are its fields.
#[derive(Debug)]
pub struct Rule {
    /// Its name.
    pub name: Name,
    /// Where its name is written.
    pub span: Span,
    /// What it remembers.
    pub fields: Vec<Field>,
    /// Its locals.
    pub locals: Vec<Local>,
    /// Anything but `Assign`, `For` and `Return`.
    pub body: Vec<Statement>,
    /// The two fractions that the author says a position's value lies between. They read only the fields.
    pub worth: Option<[Expr; 2]>,
}

/// One thing that a position remembers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// Its name.
    pub name: Name,
    /// Where it is declared.
    pub span: Span,
    /// An integer, true/false, a word, or a sequence of integers.
    pub ty: Type,
    /// The most items in a list or a bag.
    pub length: Option<usize>,
    /// The fewest, if that is less. Such a field has a range, of fewer than 2^64 - 1 numbers.
    pub shortest: Option<usize>,
    /// The least and the greatest value of the field or of each item. The range may be empty.
    pub range: Option<(i64, i64)>,
}

/// A situation in the game.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    /// Its kind.
    pub rule: RuleId,
    /// Its fields, each within its range.
    pub fields: Vec<Value>,
}

/// A `choose`. With a position and the values of `seen`, it identifies one decision.
///
/// A `both choose` is two of them. The outer has the maximiser's moves, and [`Owner::Both`]. Its
/// body is the inner one alone, which has the minimiser's moves, and the rest of the block as its
/// body. The inner one neither sees nor reads the outer's arguments, so every row is alike.
#[derive(Debug)]
pub struct Decision {
    /// Where it is written: the keyword, or in a `both choose` the player's move.
    pub span: Span,
    /// Who decides.
    pub owner: Owner,
    /// The named rolls in scope, and the arguments of the moves around it.
    pub seen: Vec<LocalId>,
    /// In a `both choose`, whose moves these are.
    pub chooser: Option<Chooser>,
    /// Whether the other player is never told the move.
    pub is_secret: bool,
}

/// One of the two players of a `both choose`. `Display` gives a phrase for messages.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Chooser {
    /// The player to move.
    ToMove,
    /// The player who is not to move.
    Other,
    /// The side of this name.
    Side(Name),
}

/// A step of a turn or a function.
#[derive(Debug)]
pub enum Statement {
    /// Sets a local.
    Let(LocalId, Expr),
    /// Gives a local that is set already a new value, of the same type.
    Assign(LocalId, Expr),
    /// Runs the block once for each way through the clauses.
    For(Vec<Clause>, Vec<Statement>),
    /// Runs one of two blocks.
    If(Expr, Vec<Statement>, Vec<Statement>),
    /// A player picks a legal move.
    Choose(Choose),
    /// Adds a number to the value. Its size must fit a 64-bit integer.
    Score(Expr),
    /// Ends the turn at another position.
    Goto(Goto),
    /// Tells what these fields hold after the ending that follows. No value depends on them, so
    /// they are worked out only on request. None of them rolls.
    FinalFields(Vec<(LocalId, Expr)>),
    /// Ends the game with this payoff.
    Finish(Fraction),
    /// Ends the game with this fraction, which must lie from 0 to 1, as its payoff.
    Settle(Expr),
    /// Ends a function.
    Return(Expr),
}

/// A decision among moves.
#[derive(Debug)]
pub struct Choose {
    /// Which decision this is.
    pub decision: DecisionId,
    /// The moves.
    pub moves: Vec<Move>,
    /// What happens when no move is legal. Without it, that is a fault.
    pub otherwise: Option<Vec<Statement>>,
}

/// A family of moves: one for each way through `clauses`, whose sources count equal items once.
#[derive(Debug)]
pub struct Move {
    /// Its name.
    pub name: Name,
    /// Its arguments and its guard. None of them rolls.
    pub clauses: Vec<Clause>,
    /// The locals that tell the moves of the family apart.
    pub arguments: Vec<LocalId>,
    /// What the move does.
    pub body: Vec<Statement>,
}

/// The end of a turn.
#[derive(Debug)]
pub struct Goto {
    /// The kind of the next position.
    pub rule: RuleId,
    /// Its fields, which are all evaluated before any is held against its range.
    pub fields: Vec<Expr>,
    /// Whether the players change seats.
    pub passes: bool,
}

/// One level of a loop.
#[derive(Debug)]
pub enum Clause {
    /// Goes on once for each item of a sequence.
    For(LocalId, Expr),
    /// Sets a local.
    Let(LocalId, Expr),
    /// Goes on only if true.
    If(Expr),
}

/// An expression. Operands are evaluated from left to right.
#[derive(Debug)]
pub struct Expr {
    /// What it does.
    pub kind: ExprKind,
    /// The type of its value.
    pub ty: Type,
    /// Where it is written.
    pub span: Span,
    /// Whether evaluating it may roll.
    pub rolls: bool,
    /// What the rules say of it for people at a table.
    pub label: Option<Box<Label>>,
}

/// What an expression does.
#[derive(Debug)]
pub enum ExprKind {
    /// A value known when the rules are loaded.
    Literal(Value),
    /// The value of a local.
    Local(LocalId),
    /// The condition, and the two expressions of which one is evaluated.
    If(Box<[Expr; 3]>),
    /// A call of the author's function.
    Call(FunctionId, Vec<Expr>),
    /// A built-in operation.
    Apply(Operation, Vec<Expr>),
    /// A fresh draw.
    Roll(Roll, Vec<Expr>),
    /// The list of an expression's values, one for each way through the clauses.
    Generate(Vec<Clause>, Box<Expr>),
}

/// A source of chance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Roll {
    /// `(low, high)`: an integer from one to the other.
    Uniform,
    /// `(fraction)`: true with this chance.
    Chance,
    /// `(count, sides)`: a bag of dice.
    Dice,
    /// `(count, sides)`: the sum of dice.
    Total,
    /// `(sequence)`: one of its items, each as likely.
    Item,
    /// `(list, list of fractions)`: one of the items, as likely as its share of the weights.
    Weighted,
    /// `(count, bag)`: a bag of that many of its items, drawn without replacement.
    Deal,
}

/// A built-in operation. The two operands of arithmetic or of a comparison have one type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// `a + b` on numbers.
    Add,
    /// `a - b` on numbers.
    Subtract,
    /// `a * b`.
    Multiply,
    /// `a / b`, a fraction.
    Divide,
    /// `a // b`, an integer.
    FloorDivide,
    /// `a % b`, with the sign of `b`.
    Remainder,
    /// `-a`.
    Negate,
    /// `abs(a)`.
    Abs,
    /// A fraction rounded down to an integer.
    Floor,
    /// A fraction rounded up to an integer.
    Ceil,
    /// One number to the power of another, which is whole. For integers it must not be negative.
    Power,
    /// An operation on [enclosures](crate::enclosure).
    Enclosed(Enclosed),
    /// `(fraction, text)`: a fault with that [message](FaultKind::refusal). It is of any simple type.
    Refuse,
    /// `(text)`: 0. Compiled code can be asked to stop here instead, with that warning.
    Warn,
    /// `a == b`.
    Equal,
    /// `a < b` on numbers.
    Less,
    /// `a > b` on numbers.
    Greater,
    /// `not a`.
    Not,
    /// `(item, sequence)`: whether the sequence holds the item.
    In,
    /// `(x, low, high)`: whether the integer `x` lies from one to the other.
    Within,
    /// `(low, high)`: the list of integers from one to the other.
    Range,
    /// `(compound, index)`: one item or part.
    Index,
    /// A list, tuple or record of the operands.
    Gather,
    /// The operand, as a value of the expression's type. A sequence may become a tuple, if it has
    /// the right length.
    Convert,
    /// The number of items.
    Len,
    /// The sum of the items, from the first on. True counts 1.
    Sum,
    /// The least item.
    Min,
    /// The greatest item.
    Max,
    /// `(bag, old, new)`: the bag with one `old` changed to `new`.
    Replace,
    /// The distinct parts of a set or a bag, in the order of counting: each distinct item is a
    /// digit, which says how many copies are taken, and the first item's changes fastest.
    Subsets,
    /// `(list, index, item)`: the list with that item at that index.
    Store,
    /// A list, last item first.
    Reverse,
    /// The columns of a list of lists, which must all be as long.
    Transpose,
    /// The items of two sequences together.
    Join,
    /// The items of one bag or set, less one copy for each item of another.
    Without,
}

impl Program {
    /// The rule for `id`.
    pub fn rule(&self, id: RuleId) -> &Rule {
        &self.rules[id.0]
    }

    /// What its property gives, if that is a [formula](Property::formula).
    pub fn form(&self) -> Option<Form> {
        Some(self.property.as_ref()?.formula.as_ref()?.form)
    }

    /// Which way the player in the first seat wants the value.
    pub fn first_side(&self) -> Side {
        let mut own = self.decisions.iter().filter(|it| it.chooser != Some(Chooser::Other));
        let owner = match &self.players {
            Players::Sides([(_, owner), _]) => Some(*owner),
            _ => own.next().map(|decision| decision.owner),
        };
        match owner {
            Some(Owner::Minimiser) => Side::Minimiser,
            Some(_) => Side::Maximiser,
            None => self.objective.endless_favours().map_or(Side::Maximiser, Side::other),
        }
    }

    /// Whether any rule ends the game half way between a loss and a win.
    pub fn can_draw(&self) -> bool {
        self.has(|statement| matches!(statement, Statement::Finish(payoff) if !payoff.is_int()))
    }

    /// Whether any rule ends the game in a draw with a worth of its own.
    pub fn grades_draws(&self) -> bool {
        self.has(|statement| matches!(statement, Statement::Settle(_)))
    }

    fn has(&self, test: fn(&Statement) -> bool) -> bool {
        self.rules.iter().flat_map(|rule| &rule.body).any(|statement| statement.holds(test))
    }

    /// A position as users write it, such as `turn(me=41, you=49, pot=22)`.
    pub fn show(&self, position: &Position) -> String {
        let rule = self.rule(position.rule);
        let fields = rule.fields.iter().zip(&position.fields);
        let shown = fields
            .map(|(field, value)| format!("{}={}", field.name, value.show_briefly(&field.ty)));
        format!("{}({})", rule.name, shown.collect::<Vec<_>>().join(", "))
    }
}

impl Decision {
    /// The locals of `seen`, in the order in which the rules declare them.
    pub fn seen_in_order(&self) -> Vec<LocalId> {
        let mut seen = self.seen.clone();
        seen.sort_unstable();
        seen
    }

    /// What goes wrong when no move is legal and there is no `else`.
    pub fn no_legal_move(&self) -> FaultKind {
        self.chooser.clone().map_or(FaultKind::NoLegalMove, FaultKind::NoHiddenMove)
    }
}

impl fmt::Display for Chooser {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::ToMove => out.write_str("the player to move"),
            Self::Other => out.write_str("the other player"),
            Self::Side(name) => write!(out, "`{name}`"),
        }
    }
}

impl Field {
    /// The kind of sequence that the field is, if it is one.
    pub fn collection(&self) -> Option<Collection> {
        self.ty.collection()
    }

    /// Whether the field, which is a sequence, can hold this many items.
    pub fn admits_length(&self, items: usize) -> bool {
        self.length.is_none_or(|most| (self.shortest.unwrap_or(most)..=most).contains(&items))
    }
}

impl Clause {
    /// The clause's expression.
    pub fn expr(&self) -> &Expr {
        let (Self::For(_, expr) | Self::Let(_, expr) | Self::If(expr)) = self;
        expr
    }
}

impl Expr {
    /// The expressions directly inside this one.
    pub fn operands(&self) -> impl Iterator<Item = &Self> {
        let (clauses, operands): (&[Clause], &[Self]) = match &self.kind {
            ExprKind::Literal(_) | ExprKind::Local(_) => (&[], &[]),
            ExprKind::If(parts) => (&[], &parts[..]),
            ExprKind::Call(_, all) | ExprKind::Apply(_, all) | ExprKind::Roll(_, all) => (&[], all),
            ExprKind::Generate(clauses, body) => (clauses, std::slice::from_ref(body)),
        };
        clauses.iter().map(Clause::expr).chain(operands)
    }
}

impl Statement {
    /// The expressions of this statement, apart from those in its blocks.
    pub fn exprs(&self) -> Vec<&Expr> {
        match self {
            Self::Let(_, expr) | Self::Assign(_, expr) | Self::If(expr, ..) => vec![expr],
            Self::Score(expr) | Self::Settle(expr) | Self::Return(expr) => vec![expr],
            Self::For(clauses, _) => clauses.iter().map(Clause::expr).collect(),
            Self::Choose(choose) => {
                choose.moves.iter().flat_map(|each| &each.clauses).map(Clause::expr).collect()
            }
            Self::Goto(goto) => goto.fields.iter().collect(),
            Self::FinalFields(fields) => fields.iter().map(|(_, value)| value).collect(),
            Self::Finish(_) => Vec::new(),
        }
    }

    /// The blocks of which this statement runs one, or the block that it repeats.
    pub fn blocks(&self) -> Vec<&[Self]> {
        match self {
            Self::If(_, then, otherwise) => vec![then, otherwise],
            Self::For(_, body) => vec![body],
            Self::Choose(choose) => {
                let bodies = choose.moves.iter().map(|each| &each.body);
                bodies.chain(&choose.otherwise).map(Vec::as_slice).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Whether this statement, or one within it, passes `test`.
    pub fn holds(&self, test: fn(&Self) -> bool) -> bool {
        test(self) || self.blocks().into_iter().flatten().any(|inner| inner.holds(test))
    }

    /// Whether nothing runs after this statement, whatever its operands are.
    pub fn is_ending(&self) -> bool {
        matches!(self, Self::Goto(_) | Self::Finish(_) | Self::Settle(_) | Self::Return(_))
    }
}
