//! The program as it is being written, and its small pieces.

use bestchance_lang::program::{
    Choose, Chooser, Clause, Decision, DecisionId, Expr, Field, Function, Local, LocalId, Move,
    Operation, Statement,
};
use bestchance_lang::{Collection, Diagnostic, Name, Span, Type, afford};
use bestchance_solver::{Account, Budget, Owner, Side};

use crate::model::Model;
use crate::query::Query;
use crate::term::{Head, Term};
use crate::{Checked, PARTS};

pub struct Writer<'a> {
    pub model: &'a Model,
    pub query: &'a Query,
    /// Those of the rule or the function at hand.
    pub locals: Vec<Local>,
    pub functions: Vec<Function>,
    /// Whether a probability or a reward may have been rounded.
    pub is_rounded: bool,
    decisions: Vec<Decision>,
    /// The size of all expressions so far. Beyond the limit, they are no longer written.
    parts: usize,
    account: Account,
    /// The limit of the budget that was reached, after which nothing is written either.
    stopped: Option<Diagnostic>,
}

pub fn owner(side: Side) -> Owner {
    if side == Side::Maximiser { Owner::Maximiser } else { Owner::Minimiser }
}

impl<'a> Writer<'a> {
    pub fn new(model: &'a Model, query: &'a Query, fields: &[Field], budget: &Budget) -> Self {
        let local = |it: &Field| Local::plain(it.name.clone(), it.ty.clone());
        let (functions, decisions) = Default::default();
        let commands = model.modules.iter().flat_map(|module| &module.commands);
        let outcomes =
            commands.filter(|it| it.guard.truth() != Some(false)).flat_map(|it| &it.outcomes);
        let rewards = query.rewards.iter().filter(|it| it.guard.truth() != Some(false));
        let mut are_rounded =
            outcomes.map(|it| it.is_rounded).chain(rewards.map(|it| it.is_rounded));
        Self {
            model,
            query,
            locals: fields.iter().map(local).collect(),
            functions,
            is_rounded: are_rounded.any(|it| it),
            decisions,
            parts: 0,
            account: budget.account(),
            stopped: None,
        }
    }

    pub fn finish(self) -> Checked<(Vec<Function>, Vec<Decision>, Account)> {
        match self.stopped {
            Some(report) => Err(report),
            None if self.is_full() => Err(crate::too_large()),
            None => Ok((self.functions, self.decisions, self.account)),
        }
    }

    pub fn is_full(&self) -> bool {
        self.parts > PARTS || self.stopped.is_some()
    }

    /// The steps taken, if they are counted.
    pub fn counter(&self) -> Option<Term> {
        let steps = self.query.goal.counted_steps()?;
        Some(Term::local(self.model.variables.len(), Type::Int).within((0, steps)))
    }

    /// Counts work that is not in proportion to any expression.
    pub fn spend(&mut self, parts: usize) {
        self.parts = self.parts.saturating_add(parts);
    }

    pub fn expr(&mut self, term: &Term) -> Expr {
        self.spend(term.size);
        if !self.is_full() {
            self.stopped =
                afford(&mut self.account, term.size * size_of::<Expr>(), term.span).err();
        }
        if self.is_full() { Term::from(false).expr() } else { term.expr() }
    }

    /// A new local, and the term that reads it.
    pub fn local(&mut self, name: &str, ty: &Type) -> (LocalId, Term) {
        let place = self.locals.len();
        self.locals.push(Local::plain(name.into(), ty.clone()));
        (LocalId(place), Term::local(place, ty.clone()))
    }

    /// Evaluates `term` at the end of `block`, and gives a term that reads the result.
    pub fn bind(&mut self, block: &mut Vec<Statement>, term: &Term) -> Term {
        if term.operands.is_empty() && !matches!(term.head, Head::Call(_)) {
            return term.clone();
        }
        let (id, read) = self.local("", &term.ty);
        block.push(Statement::Let(id, self.expr(term)));
        read.within(term.range)
    }

    /// Fails at the end of `block` if `is_wrong`, with `message`. There `{}` stands for `number`.
    pub fn refuse(
        &mut self,
        block: &mut Vec<Statement>,
        is_wrong: &Term,
        message: &str,
        (number, span): (&Term, Span),
    ) {
        self.bind(
            block,
            &is_wrong.pick(&Term::refusal(message, number, span, Type::Int), &0i64.into()),
        );
    }

    pub fn when(&mut self, condition: &Term, block: Vec<Statement>) -> Statement {
        Statement::If(self.expr(condition), block, Vec::new())
    }

    /// Adds a loop from 0 up to, not with, `count`, and gives its index.
    pub fn for_each_below(&mut self, clauses: &mut Vec<Clause>, count: usize) -> Term {
        let (id, index) = self.local("", &Type::Int);
        let ends = [0, count - 1].map(Term::from);
        let all = Term::apply(
            Operation::Range,
            ends.each_ref(),
            Type::sequence(Collection::List, Type::Int),
        );
        clauses.push(Clause::For(id, self.expr(&all)));
        index
    }

    /// Gives a move an argument, and gives a term that reads it.
    pub fn argument(
        &mut self,
        clauses: &mut Vec<Clause>,
        arguments: &mut Vec<LocalId>,
        name: &str,
        value: &Term,
    ) -> Term {
        let (id, read) = self.local(name, &value.ty);
        clauses.push(Clause::Let(id, self.expr(value)));
        arguments.push(id);
        read
    }

    /// A turn has at most one decision of each side, and a saved solution tells them apart by where
    /// they are written. So those of the maximiser stand at byte 0, and the others at byte 1.
    pub fn decision(&mut self, side: Side, hidden_from_other: Option<Name>) -> DecisionId {
        let is_outer = hidden_from_other.is_some() && side == Side::Maximiser;
        self.decisions.push(Decision {
            span: Span::from(side as usize..side as usize),
            owner: if is_outer { Owner::Both } else { owner(side) },
            seen: Vec::new(),
            chooser: hidden_from_other.map(Chooser::Side),
            is_secret: false,
        });
        DecisionId(self.decisions.len() - 1)
    }

    pub fn choose(
        &mut self,
        side: Side,
        moves: Vec<Move>,
        otherwise: Option<Vec<Statement>>,
    ) -> Statement {
        Statement::Choose(Choose { decision: self.decision(side, None), moves, otherwise })
    }
}
