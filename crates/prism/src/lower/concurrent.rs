//! A step of a `csg`. Each player picks an action, or idles if none is enabled. Then every module
//! takes the command that fits those actions, or stays as it is if none does.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::sync::Arc;

use bestchance_lang::program::{Choose, Clause, Move, Statement};
use bestchance_lang::{Name, Span, Type, Value, Words};
use bestchance_solver::Side;

use super::choices::place_of_only;
use super::step::Taken;
use super::writer::Writer;
use super::{members, side_name};
use crate::model::{Command, Module, Outcome};
use crate::term::Term;

/// For each action, whether it is played.
type Played = HashMap<Name, Term>;

fn are_played(actions: &[Name], played: &Played) -> Term {
    Term::all(actions.iter().map(|it| played.get(it).cloned().unwrap_or_else(|| false.into())))
}

/// The command of a module that takes no part in a step.
fn staying() -> Rc<Command> {
    let probability = Term::from(1i64).fraction();
    let outcomes = vec![Outcome { probability, is_rounded: false, updates: Vec::new() }];
    let span = Span::NOWHERE;
    Rc::new(Command {
        actions: Vec::new(),
        guard: true.into(),
        outcomes,
        span,
        outcomes_span: span,
        number: 0,
    })
}

impl Writer<'_> {
    pub(super) fn concurrent_step(&mut self) -> Vec<Statement> {
        let (model, query) = (self.model, self.query);
        let deadlock = self.deadlock();
        let mut block = vec![self.when(&model.is_deadlocked(), deadlock)];
        let enabled = model.modules.iter().map(|module| {
            module.commands.iter().map(|it| self.bind(&mut block, &it.guard)).collect::<Vec<_>>()
        });
        let (enabled, mut played): (Vec<_>, _) = (enabled.collect(), Played::new());
        let [mut row, mut column] = Side::BOTH.map(|side| {
            let mut own = Move {
                name: "play".into(),
                clauses: Vec::new(),
                arguments: Vec::new(),
                body: Vec::new(),
            };
            members(query, side)
                .for_each(|player| self.add_action(&mut own, player, &enabled, &mut played));
            own
        });
        let body = self.joint_step(&enabled, &played);
        block.push(match [&row, &column].map(|it| it.arguments.is_empty()) {
            [_, true] => self.choose(Side::Maximiser, vec![Move { body, ..row }], None),
            [true, _] => self.choose(Side::Minimiser, vec![Move { body, ..column }], None),
            _ => {
                let [outer, inner] =
                    Side::BOTH.map(|side| self.decision(side, Some(side_name(model, query, side))));
                column.body = body;
                row.body = vec![Statement::Choose(Choose {
                    decision: inner,
                    moves: vec![column],
                    otherwise: None,
                })];
                Statement::Choose(Choose { decision: outer, moves: vec![row], otherwise: None })
            }
        });
        block
    }

    /// Gives a coalition's move one more argument: the action of `player`.
    fn add_action(
        &mut self,
        own: &mut Move,
        player: usize,
        enabled: &[Vec<Term>],
        played: &mut Played,
    ) {
        let (mut words, mut guards) = (Vec::<Name>::new(), Vec::<Vec<Term>>::new());
        let mut places = HashMap::new();
        for (module, enabled) in
            self.model.modules.iter().zip(enabled).filter(|it| it.0.player == Some(player))
        {
            for (command, is_enabled) in module.commands.iter().zip(enabled) {
                let place = *places.entry(&command.actions[0]).or_insert(words.len());
                if place == words.len() {
                    words.push(command.actions[0].clone());
                    guards.push(Vec::new());
                }
                guards[place].push(is_enabled.clone());
            }
        }
        let mut guards: Vec<_> = guards.into_iter().map(Term::any).collect();
        guards.push(Term::any(guards.clone()).not());
        let place = self.for_each_below(&mut own.clauses, guards.len());
        own.clauses.push(Clause::If(self.expr(&place.select(&guards))));
        played.extend(
            words.iter().enumerate().map(|(index, it)| (it.clone(), place.equals(&index.into()))),
        );

        let idle = (0..).map(|marks| format!("idle{}", "_".repeat(marks)));
        words.extend(idle.map(Name::from).find(|idle| !words.contains(idle)));
        let name = &self.model.players[player];
        let ty = Type::Word(Arc::new(Words { name: name.clone(), words }));
        let action = Term::item((0..guards.len() as i64).map(Value::Int).collect(), &ty, &place);
        self.argument(&mut own.clauses, &mut own.arguments, name, &action);
    }

    fn joint_step(&mut self, enabled: &[Vec<Term>], played: &Played) -> Vec<Statement> {
        let (model, mut block) = (self.model, Vec::new());
        let mut answered = BTreeMap::<_, (Vec<_>, _)>::new();
        let mut places = Vec::new();
        for (module, enabled) in model.modules.iter().zip(enabled) {
            let fitting = self.fitting(&mut block, module, enabled, played);
            for (command, fits) in
                module.commands.iter().zip(&fitting).filter(|_| module.player.is_some())
            {
                answered
                    .entry(&command.actions[0])
                    .or_insert((Vec::new(), command.span))
                    .0
                    .push(fits.clone());
            }
            let with_staying: Vec<_> =
                [Term::any(fitting.clone()).not()].into_iter().chain(fitting).collect();
            places.push(self.bind(&mut block, &place_of_only(&with_staying)));
        }
        for (action, (fitting, span)) in answered {
            let message = format!(
                "`{action}` can be played here, but no command of it fits the other players' actions"
            );
            self.refuse(
                &mut block,
                &played[action].and(&Term::any(fitting).not()),
                &message,
                (&0i64.into(), span),
            );
        }
        let commands: Vec<_> =
            model.modules.iter().map(|it| [&[staying()], &it.commands[..]].concat()).collect();
        let taken: Vec<_> = commands
            .iter()
            .zip(places)
            .map(|(commands, place)| Taken { commands, place })
            .collect();
        block.extend(self.step(&taken, &|actions| are_played(actions, played)));
        block
    }

    /// For each command of `module`, whether it is the one to take. One gives way to a longer list of
    /// actions that begins alike, and one without actions to any other.
    fn fitting(
        &mut self,
        block: &mut Vec<Statement>,
        module: &Module,
        enabled: &[Term],
        played: &Played,
    ) -> Vec<Term> {
        let commands = || module.commands.iter();
        let matches = commands()
            .zip(enabled)
            .map(|(it, is_enabled)| is_enabled.and(&are_played(&it.actions, played)));
        let matches: Vec<_> = matches.map(|it| self.bind(block, &it)).collect();
        let mut outranked = HashMap::new();
        let fitting = commands().zip(&matches).map(|(own, is_match)| {
            let (first, length) = (own.actions.first(), own.actions.len());
            let is_outranked = outranked.entry((first, length)).or_insert_with(|| {
                let outranks = |it: &Command| {
                    it.actions.len() > length && first.is_none_or(|first| *first == it.actions[0])
                };
                let others = commands().zip(&matches).filter(|it| outranks(it.0));
                self.bind(block, &Term::any(others.map(|it| it.1.clone())))
            });
            let fits = is_match.and(&is_outranked.not());
            self.bind(block, &fits)
        });
        let fitting: Vec<_> = fitting.collect();
        let count = self.bind(block, &Term::sum(fitting.iter().map(Term::count), Span::NOWHERE));
        let (message, mut blaming) =
            (format!("{{}} commands of `{}` fit the actions played", module.name), Vec::new());
        commands()
            .zip(&fitting)
            .for_each(|(it, fits)| self.refuse(&mut blaming, fits, &message, (&count, it.span)));
        block.push(self.when(&Term::from(1i64).is_less(&count), blaming));
        fitting
    }
}
