//! Which transition is taken: by chance in a `dtmc`, and by a player in an `mdp` or an `smg`.

use bestchance_lang::program::{Clause, Move, Operation, Roll, Statement};
use bestchance_lang::{Span, Type};
use bestchance_solver::Side;

use super::members;
use super::step::Taken;
use super::writer::Writer;
use crate::exclusive::are_exclusive;
use crate::model::{Part, Transition};
use crate::term::{Head, Term};

/// Up to this many commands of a lone module each get code of their own, which is quicker to run.
/// More of them share theirs, which is quicker to compile.
const OWN_CODE: usize = 64;
/// Guards that are tried one after another, before a sum takes over to keep the code shallow.
const CHAINED: usize = 32;

/// The place of the one of `guards` that holds, or else -1.
pub fn place_of_only(guards: &[Term]) -> Term {
    let numbered: Vec<_> = guards.iter().zip(1i64..).collect();
    let chains = numbered.chunks(CHAINED).map(|chain| {
        chain
            .iter()
            .rfold(Term::from(0i64), |rest, (guard, number)| guard.pick(&(*number).into(), &rest))
    });
    Term::sum(chains.chain([(-1i64).into()]), Span::NOWHERE)
}

/// `transition`, as one for each command if those get code of their own.
fn divided(transition: &Transition) -> Vec<Transition> {
    match &transition.parts[..] {
        [part] if part.commands.len() <= OWN_CODE => {
            let alone = |it: &[_]| Part { commands: it.to_vec(), ..*part };
            let each = part.commands.chunks(1).map(alone);
            each.map(|part| Transition { action: transition.action.clone(), parts: vec![part] })
                .collect()
        }
        _ => vec![transition.clone()],
    }
}

/// A number from 0 up to, not with, `count`, each as likely.
fn uniform_below(count: &Term) -> Term {
    let last = count.arithmetic(Operation::Subtract, &1i64.into());
    Term::new(Head::Roll(Roll::Uniform), vec![0i64.into(), last], Type::Int)
}

impl Writer<'_> {
    /// Every way to take a step is as likely.
    pub(super) fn chance_step(&mut self) -> Vec<Statement> {
        let all: Vec<_> = self.model.transitions.iter().flat_map(divided).collect();
        let is_single = |it: &Part| it.is_exclusive || it.commands.len() == 1;
        let guards: Vec<_> = all.iter().map(Transition::is_enabled).collect();
        let mut block = Vec::new();
        if all.iter().flat_map(|it| &it.parts).all(is_single) && are_exclusive(&guards) {
            for (transition, guard) in all.iter().zip(&guards) {
                let taking = self.take_by_chance(transition);
                block.push(self.when(guard, taking));
            }
        } else {
            let total =
                self.bind(&mut block, &Term::sum(all.iter().map(Transition::count), Span::NOWHERE));
            // With none to take, the number drawn is never used up.
            let draw = uniform_below(&Term::extreme(Operation::Max, &[total, 1i64.into()]));
            let mut left = self.bind(&mut block, &draw);
            for transition in &all {
                left = self
                    .bind(&mut block, &left.arithmetic(Operation::Subtract, &transition.count()));
                let taking = self.take_by_chance(transition);
                block.push(self.when(&left.is_less(&0i64.into()), taking));
            }
        }
        block.extend(self.deadlock());
        block
    }

    fn take_by_chance(&mut self, transition: &Transition) -> Vec<Statement> {
        let (mut block, mut taken) = (Vec::new(), Vec::new());
        for part in &transition.parts {
            let place = match part.commands.len() {
                1 => 0i64.into(),
                _ if part.is_exclusive => place_of_only(&part.guards()),
                _ => {
                    let mut left = self.bind(&mut block, &uniform_below(&part.count()));
                    let passed = part.guards().into_iter().map(|guard| {
                        left = self.bind(
                            &mut block,
                            &left.arithmetic(Operation::Subtract, &guard.count()),
                        );
                        left.is_less(&0i64.into()).not().count()
                    });
                    Term::sum(passed, Span::NOWHERE)
                }
            };
            taken.push(Taken { commands: &part.commands, place: self.bind(&mut block, &place) });
        }
        block.extend(
            self.step(&taken, &|actions| (actions.first() == transition.action.as_ref()).into()),
        );
        block
    }

    pub(super) fn open_step(&mut self) -> Vec<Statement> {
        let (moves, deadlock) =
            (self.moves(self.model.transitions.iter(), &true.into()), self.deadlock());
        vec![self.choose(self.query.aim, moves, Some(deadlock))]
    }

    /// A state is the player's whose transitions are enabled there, and so are any that are nobody's.
    pub(super) fn turn_based_step(&mut self) -> Vec<Statement> {
        let (model, query, mut block) = (self.model, self.query, Vec::new());
        let of = |player| model.transitions.iter().filter(move |it| model.owner(it) == player);
        let can_move = |player| Term::any(of(Some(player)).map(Transition::is_enabled));
        let can_move: Vec<_> = (0..model.players.len()).map(can_move).collect();
        if !are_exclusive(&can_move) {
            let players =
                self.bind(&mut block, &Term::sum(can_move.iter().map(Term::count), Span::NOWHERE));
            // Blame goes to the first player's transition that is enabled.
            let mut blaming = Vec::new();
            for transition in
                model.transitions.iter().filter(|it| model.owner(it).is_some()).flat_map(divided)
            {
                let message = "{} players have moves here, but a state of an `smg` is one player's";
                let span = transition.parts[0].commands[0].span;
                self.refuse(&mut blaming, &transition.is_enabled(), message, (&players, span));
            }
            block.push(self.when(&Term::from(1i64).is_less(&players), blaming));
        }
        let mut rest = self.deadlock();
        if let Some(first) = of(None).next() {
            let (mut own, message) =
                (Vec::new(), "there are {} moves here, and none belongs to a player");
            let count =
                self.bind(&mut own, &Term::sum(of(None).map(Transition::count), Span::NOWHERE));
            self.refuse(
                &mut own,
                &Term::from(1i64).is_less(&count),
                message,
                (&count, first.parts[0].commands[0].span),
            );
            let moves = self.moves(of(None), &true.into());
            own.push(self.choose(query.aim, moves, Some(rest)));
            rest = own;
        }
        for side in Side::BOTH {
            let is_own = |it: &&Transition| {
                members(query, side).any(|player| model.owner(it) == Some(player))
            };
            let mut moves = self.moves(model.transitions.iter().filter(is_own), &true.into());
            if !moves.is_empty() {
                let has_state =
                    Term::any(members(query, side).map(|player| can_move[player].clone()));
                moves.extend(self.moves(of(None), &has_state));
                rest = vec![self.choose(side, moves, Some(rest))];
            }
        }
        block.extend(rest);
        block
    }

    /// The moves that take `transitions`, where `condition` holds.
    fn moves<'t>(
        &mut self,
        transitions: impl Iterator<Item = &'t Transition>,
        condition: &Term,
    ) -> Vec<Move> {
        transitions
            .flat_map(divided)
            .map(|transition| self.one_move(&transition, condition))
            .collect()
    }

    /// It is named after its action, or else its module. Where that may not tell it from another, its
    /// arguments give the commands.
    fn one_move(&mut self, Transition { action, parts }: &Transition, condition: &Term) -> Move {
        let (mut clauses, mut arguments, mut taken) =
            (vec![self.guard(condition)], Vec::new(), Vec::new());
        let mut parts: Vec<_> = parts.iter().collect();
        let (name, is_lone) = (
            action.as_ref().unwrap_or(&self.model.modules[parts[0].module].name),
            parts.len() == 1,
        );
        // Those that need no loop go first, as they are then tested only once.
        parts.sort_by_key(|part| !part.is_exclusive);
        for part in parts {
            let guards = part.guards();
            let (place, is_enabled) = match &guards[..] {
                [only] => (0i64.into(), only.clone()),
                _ if part.is_exclusive => {
                    let (id, place) = self.local("", &Type::Int);
                    clauses.push(Clause::Let(id, self.expr(&place_of_only(&guards))));
                    (place.clone(), place.is_less(&0i64.into()).not())
                }
                _ => {
                    let place = self.for_each_below(&mut clauses, guards.len());
                    (place.clone(), place.select(&guards))
                }
            };
            clauses.push(self.guard(&is_enabled));
            if !part.is_exclusive || action.is_none() {
                let numbers: Vec<_> =
                    part.commands.iter().map(|it| Term::from(it.number)).collect();
                let called = if is_lone { "line" } else { &self.model.modules[part.module].name };
                self.argument(&mut clauses, &mut arguments, called, &place.select(&numbers));
            }
            taken.push(Taken { commands: &part.commands, place });
        }
        let body = self.step(&taken, &|actions| (actions.first() == action.as_ref()).into());
        Move { name: name.clone(), clauses, arguments, body }
    }
}
