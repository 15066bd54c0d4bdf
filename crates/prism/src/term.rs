//! Typed expressions that share their parts. Whatever can be worked out is, as they are built. What
//! fails is left in place, since play may never reach it.

mod build;
mod number;

use std::hash::BuildHasher;
use std::rc::Rc;

use bestchance_lang::program::{Expr, ExprKind, FunctionId, LocalId, Operation, Roll};
use bestchance_lang::{Fault, Span, Type, Value, apply};
use bestchance_solver::fraction_bytes;

/// The least and the greatest value that a whole number can have.
pub type Range = (i64, i64);
pub const ANY: Range = (i64::MIN, i64::MAX);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Head {
    Literal(Value),
    /// The first locals are the variables.
    Local(usize),
    /// The value that this variable is about to get.
    Next(usize),
    If,
    Apply(Operation),
    Roll(Roll),
    /// A call of a function that rolls.
    Call(FunctionId),
    /// The value of the [nested](crate::query::Nested) formula at this place.
    Nested(usize),
}

#[derive(Clone, Debug)]
pub struct Node {
    pub head: Head,
    pub operands: Vec<Term>,
    pub ty: Type,
    pub span: Span,
    /// It is [`ANY`] for what is no whole number.
    pub range: Range,
    /// Its parts and its levels, when it is written out.
    pub size: usize,
    pub depth: usize,
    /// Whether any of its parts is [`Head::Nested`].
    pub is_nested: bool,
    /// A hash of all but its spans.
    pub shape: u64,
}

#[derive(Clone, Debug)]
pub struct Term(Rc<Node>);

impl std::ops::Deref for Term {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.0
    }
}

impl PartialEq for Term {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
            || (self.shape == other.shape
                && self.head == other.head
                && self.operands == other.operands)
    }
}

impl Term {
    /// The term as it stands.
    pub fn new(head: Head, operands: Vec<Self>, ty: Type) -> Self {
        let shapes: Vec<_> = operands.iter().map(|operand| operand.shape).collect();
        Self(Rc::new(Node {
            range: range(&head, &operands).filter(|_| ty == Type::Int).unwrap_or(ANY),
            size: operands.iter().fold(1, |size, operand| operand.size.saturating_add(size)),
            depth: 1 + operands.iter().map(|operand| operand.depth).max().unwrap_or(0),
            shape: foldhash::quality::FixedState::default().hash_one((&head, shapes)),
            is_nested: matches!(head, Head::Nested(_)) || operands.iter().any(|it| it.is_nested),
            span: Span::NOWHERE,
            head,
            operands,
            ty,
        }))
    }

    /// As [`new`](Self::new), worked out if it can be.
    pub fn folded(head: Head, operands: Vec<Self>, ty: Type) -> Self {
        if head == Head::If {
            match (operands[0].truth(), operands[1].truth(), operands[2].truth()) {
                (Some(holds), ..) => return operands[if holds { 1 } else { 2 }].clone(),
                (_, Some(true), Some(false)) => return operands[0].clone(),
                _ => {}
            }
        }
        let term = Self::new(head, operands, ty);
        let is_known = |operand: &Self| match operand.head {
            Head::Apply(Operation::Gather) => {
                operand.operands.iter().all(|it| it.literal().is_some())
            }
            _ => operand.literal().is_some(),
        };
        let is_foldable = matches!(term.head, Head::Apply(operation) if !matches!(operation, Operation::Gather | Operation::Range | Operation::Warn));
        match (is_foldable && term.operands.iter().all(is_known)).then(|| term.value()) {
            Some(Ok(value)) => Self::new(Head::Literal(value), Vec::new(), term.ty.clone()),
            _ => term,
        }
    }

    /// The memory of its top part, unless that is shared.
    pub fn fresh_bytes(&self) -> usize {
        let digits = |value: &Value| match value {
            Value::Fraction(fraction) => size_of::<Value>() + fraction_bytes(fraction),
            _ => 0,
        };
        let literal = self.literal().into_iter().flat_map(|it| it.items().iter().chain([it]));
        match Rc::strong_count(&self.0) {
            1 => {
                size_of::<Node>()
                    + size_of_val(&self.operands[..])
                    + literal.map(digits).sum::<usize>()
            }
            _ => 0,
        }
    }

    fn changed(mut self, change: impl FnOnce(&mut Node)) -> Self {
        change(Rc::make_mut(&mut self.0));
        self
    }

    /// The same term, to be blamed on `span`.
    pub fn at(self, span: Span) -> Self {
        self.changed(|node| node.span = span)
    }

    /// The same term, known to lie in `range`.
    pub fn within(self, range: Range) -> Self {
        self.changed(|node| node.range = range)
    }

    pub fn literal(&self) -> Option<&Value> {
        if let Head::Literal(value) = &self.head { Some(value) } else { None }
    }

    pub fn truth(&self) -> Option<bool> {
        self.literal().filter(|_| self.ty == Type::Bool).map(|value| value.int() != 0)
    }

    /// Its value, or else its fault. It has neither if it reads a variable.
    pub fn value(&self) -> Result<Value, Option<Fault>> {
        self.value_in(&[])
    }

    /// The same, where the first variables have the values of `state`.
    pub fn value_in(&self, state: &[Value]) -> Result<Value, Option<Fault>> {
        match &self.head {
            Head::Literal(value) => Ok(value.clone()),
            Head::Local(variable) => state.get(*variable).cloned().ok_or(None),
            Head::If => {
                let holds = self.operands[0].value_in(state)?.int() != 0;
                self.operands[if holds { 1 } else { 2 }].value_in(state)
            }
            Head::Apply(operation) => {
                let values = self.operands.iter().map(|it| it.value_in(state));
                apply(*operation, values.collect::<Result<_, _>>()?, &self.ty)
                    .map_err(|kind| Some(kind.at(self.span)))
            }
            _ => Err(None),
        }
    }

    /// The term with each leaf replaced by what `change` gives for it, if anything.
    pub fn substituted(&self, change: &impl Fn(&Head) -> Option<Self>) -> Self {
        if self.operands.is_empty() {
            return change(&self.head).unwrap_or_else(|| self.clone());
        }
        let operands: Vec<_> = self.operands.iter().map(|it| it.substituted(change)).collect();
        if operands.iter().zip(&self.operands).all(|(new, old)| Rc::ptr_eq(&new.0, &old.0)) {
            return self.clone();
        }
        let term = Self::folded(self.head.clone(), operands, self.ty.clone());
        if self.head == Head::If { term } else { term.at(self.span) }
    }

    /// Calls `visit` on the head of every part.
    pub fn for_each_head(&self, visit: &mut impl FnMut(&Head)) {
        visit(&self.head);
        self.operands.iter().for_each(|operand| operand.for_each_head(visit));
    }

    /// The term written out. It reads no next values, and nothing is nested in it.
    pub fn expr(&self) -> Expr {
        let operands: Vec<_> = self.operands.iter().map(Self::expr).collect();
        let rolls = matches!(self.head, Head::Roll(_) | Head::Call(_))
            || operands.iter().any(|it| it.rolls);
        let kind = match &self.head {
            Head::Literal(value) => ExprKind::Literal(value.clone()),
            Head::Local(local) => ExprKind::Local(LocalId(*local)),
            Head::Next(_) => unreachable!("a step has put the next values in"),
            Head::Nested(_) => unreachable!("nested formulas have been settled"),
            Head::If => ExprKind::If(operands.try_into().expect("an `if` has three parts")),
            Head::Apply(operation) => ExprKind::Apply(*operation, operands),
            Head::Roll(roll) => ExprKind::Roll(*roll, operands),
            Head::Call(function) => ExprKind::Call(*function, operands),
        };
        Expr { kind, ty: self.ty.clone(), span: self.span, rolls, label: None }
    }
}

fn range(head: &Head, operands: &[Term]) -> Option<Range> {
    let corners = |combine: fn(i64, i64) -> Option<i64>, [a, b]: [Range; 2]| {
        let all = [(a.0, b.0), (a.0, b.1), (a.1, b.0), (a.1, b.1)].map(|(a, b)| combine(a, b));
        all.into_iter()
            .try_fold((i64::MAX, i64::MIN), |(low, high), it| Some((low.min(it?), high.max(it?))))
    };
    let pair = |terms: &[Term]| [terms[0].range, terms[1].range];
    match head {
        Head::Literal(Value::Int(int)) => Some((*int, *int)),
        Head::If => pair(&operands[1..]).into_iter().reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))),
        Head::Apply(Operation::Add) => corners(i64::checked_add, pair(operands)),
        Head::Apply(Operation::Subtract) => corners(i64::checked_sub, pair(operands)),
        Head::Apply(Operation::Multiply) => corners(i64::checked_mul, pair(operands)),
        Head::Apply(Operation::Min) => corners(|a, b| Some(a.min(b)), pair(&operands[0].operands)),
        Head::Apply(Operation::Max) => corners(|a, b| Some(a.max(b)), pair(&operands[0].operands)),
        // A divisor is checked to be above 0.
        Head::Apply(Operation::Remainder) => Some((0, operands[1].range.1.max(1) - 1)),
        _ => None,
    }
}
