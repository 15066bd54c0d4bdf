//! The kinds of choice that a card speaks of, and what each move costs at a sample of their decisions.

use std::collections::{BTreeMap, BTreeSet};

use bestchance_lang::program::{Choose, Clause, LocalId, Position, RuleId, Statement};
use bestchance_lang::{Diagnostic, LegalMove, Name, Program, Type, Value, listing, suggest};
use bestchance_solver::{Halt, Owner};

use super::fit::Problem;
use super::term::{self, Given, Term};
use super::visits::Met;
use crate::question::attempt::Failure;
use crate::study::profile::InducedGame;

/// The most moves with fixed arguments that are tried.
const MOST_ACTIONS: usize = 24;
/// A move that ties but is not played may go nowhere, so it costs this share of the usual cost.
const TIE: f64 = 1e-9;
/// What an illegal move costs, as a multiple of the worst legal play.
const ILLEGAL: f64 = 1e3;
/// What an infinite cost counts as.
const MOST_COST: f64 = 1e12;

/// One decision of a sample.
struct Sampled {
    /// Those of the terms.
    values: Vec<i64>,
    visits: f64,
    /// Each legal move, with what it gives up and whether the best strategy plays it.
    moves: Vec<(LegalMove, f64, bool)>,
}

/// What a card may say to do.
#[derive(Clone)]
enum Action {
    Random,
    Move(Name, Vec<Value>),
    /// A move whose one argument is the term at this place.
    MoveBy(Name, usize),
}

/// The `choose`s of one kind of position that share names of moves. A strategy cannot tell them apart.
pub(super) struct Choice {
    pub rule: RuleId,
    pub decisions: Vec<usize>,
    /// The types of the arguments of each move.
    pub moves: BTreeMap<Name, Vec<Type>>,
    /// The rolls that all of them see.
    seen: BTreeSet<LocalId>,
    /// Whether it is left to the best strategy.
    pub is_left: bool,
    pub terms: Vec<Term>,
    /// These are only added to, so that a list keeps its meaning.
    actions: Vec<Action>,
    pub texts: Vec<String>,
    sample: Vec<Sampled>,
}

fn chooses<'a>(block: &'a [Statement], all: &mut Vec<&'a Choose>) {
    for statement in block {
        if let Statement::Choose(choose) = statement {
            all.push(choose);
        }
        statement.blocks().into_iter().for_each(|inner| chooses(inner, all));
    }
}

/// The choices of `program` that the `owner` makes, if one is given, and for each decision the place of its choice and the
/// number of its moves. Those with one of the `left` moves are left to the best strategy, as are those that no card can say.
pub(super) fn choices(
    program: &Program,
    owner: Option<Owner>,
    left: &[String],
) -> Result<(Vec<Choice>, Vec<Option<usize>>), Diagnostic> {
    let (mut all, mut counts) = (Vec::<Choice>::new(), vec![0; program.decisions.len()]);
    for (id, rule) in program.rules.iter().enumerate() {
        let mut own = Vec::new();
        chooses(&rule.body, &mut own);
        for Choose { decision, moves, .. } in own {
            let (stated, types) = (&program.decisions[decision.0], |ids: &[LocalId]| {
                Vec::from_iter(ids.iter().map(|it| rule.locals[it.0].ty.clone()))
            });
            if stated.chooser.is_none() && owner.is_some_and(|it| it != stated.owner) {
                continue;
            }
            let is_single =
                moves.iter().flat_map(|it| &it.clauses).all(|it| matches!(it, Clause::If(_)));
            counts[decision.0] = if is_single { moves.len() } else { 0 };
            let moves =
                BTreeMap::from_iter(moves.iter().map(|it| (it.name.clone(), types(&it.arguments))));
            let is_plain = moves
                .values()
                .flatten()
                .all(|ty| matches!(ty, Type::Int | Type::Bool | Type::Word(_)));
            let is_left = !is_plain
                || stated.chooser.is_some()
                || moves.keys().any(|it| left.iter().any(|name| **name == **it));
            let (terms, actions, texts, sample) = Default::default();
            let (decisions, seen) = (vec![decision.0], stated.seen.iter().copied().collect());
            let mut choice = Choice {
                rule: RuleId(id),
                decisions,
                moves,
                seen,
                is_left,
                terms,
                actions,
                texts,
                sample,
            };
            let shares_moves = |other: &mut Choice| {
                other.rule.0 == id && other.moves.keys().any(|it| choice.moves.contains_key(it))
            };
            for other in Vec::from_iter(all.extract_if(.., shares_moves)) {
                let is_alike = other
                    .moves
                    .iter()
                    .all(|(name, types)| choice.moves.get(name).is_none_or(|own| own == types));
                choice.is_left |= other.is_left || !is_alike;
                choice.seen.retain(|it| other.seen.contains(it));
                choice.decisions.extend(other.decisions);
                choice.moves.extend(other.moves);
            }
            all.push(choice);
        }
    }
    let names = BTreeSet::from_iter(all.iter().flat_map(|it| it.moves.keys()).map(|it| &**it));
    if let Some(name) = left.iter().find(|it| !names.contains(it.as_str())) {
        return Err(Diagnostic::new(format!("this player has no move `{name}`"))
            .note(format!("expected {}", listing(names.iter().copied(), "or")))
            .maybe_help(suggest(name, names.iter().copied())));
    } else if let Some(name) = ["best", "random"].into_iter().find(|it| names.contains(it)) {
        return Err(Diagnostic::new(format!(
            "a card needs the word `{name}`, which is a move in this game"
        ))
        .help("rename that move"));
    }
    let mut wanted = vec![None; counts.len()];
    all.iter()
        .filter(|it| !it.is_left)
        .flat_map(|it| &it.decisions)
        .for_each(|&it| wanted[it] = Some(counts[it]));
    Ok((all, wanted))
}

/// Adds the decisions that were `met` to the samples of their `choices`. Earlier ones keep this `share` of their visits.
pub(super) fn add_sample(
    choices: &mut [Choice],
    (induced, given): (&mut InducedGame, &mut [Given]),
    met: &[Met],
    share: f64,
) -> Result<(), Failure> {
    let program = induced.strategy.program().clone();
    choices.iter_mut().flat_map(|it| &mut it.sample).for_each(|it| it.visits *= share);
    for Met { key, at: (node, side), visits, .. } in met {
        induced.visit(key, |induced, visit| {
            induced.strategy.budget().check_time()?;
            induced.name(visit)?;
            let (turn, seat) = visit.seat(*node, *side);
            let id = turn.tape.tag(*node) as usize;
            let choice =
                choices.iter_mut().find(|it| it.decisions.contains(&id)).expect("it was wanted");
            let placed = |halt: Halt<Diagnostic>| match halt {
                Halt::Fault(mistake) => {
                    Failure::from(mistake.note(format!("at {}", program.show(&turn.position))))
                }
                Halt::Limit(limit) => limit.into(),
            };
            if choice.sample.is_empty() {
                choice.terms = choice.terms_at(&program, given, &turn.position).map_err(placed)?;
            }
            let values =
                term::values(&choice.terms, given, (&turn.position, &seat.seen)).map_err(placed)?;
            let valued = induced.strategy.decision(turn, *node, "")?.moves;
            let moves = turn.tape.each_branch(*node).zip(valued).map(|(branch, it)| {
                let cost = if it.best { 0.0 } else { it.cost.middle().min(MOST_COST) };
                (turn.legal_move(branch), cost, it.weight > 0.0)
            });
            choice.sample.push(Sampled { values, visits: *visits, moves: moves.collect() });
            Ok(())
        })?;
    }
    choices.iter_mut().for_each(Choice::add_actions);
    Ok(())
}

impl Choice {
    fn terms_at(
        &self,
        program: &Program,
        given: &mut [Given],
        position: &Position,
    ) -> Result<Vec<Term>, Halt<Diagnostic>> {
        let rule = program.rule(self.rule);
        let ids =
            Vec::from_iter((0..rule.fields.len()).map(LocalId).chain(self.seen.iter().copied()));
        let all_seen =
            BTreeSet::from_iter(self.decisions.iter().flat_map(|&it| &program.decisions[it].seen));
        let name = |id: &LocalId| &rule.locals[id.0].name;
        let is_hidden = |id: &LocalId| {
            name(id).is_empty()
                || all_seen.iter().any(|later| *later > id && name(later) == name(id))
        };
        let in_view = ids
            .iter()
            .filter(|id| !is_hidden(id))
            .map(|&id| (id, &rule.locals[id.0], rule.fields.get(id.0)));
        term::terms(in_view, given, position)
    }

    /// Adds the moves that are most often best, and those whose argument is a term.
    fn add_actions(&mut self) {
        let mut visits = BTreeMap::<_, f64>::new();
        for Sampled { moves, visits: own, .. } in &self.sample {
            for (LegalMove { name, arguments }, _, is_played) in moves {
                *visits.entry((name, arguments)).or_default() +=
                    if *is_played { *own } else { 0.0 };
            }
        }
        let mut fixed = Vec::from_iter(visits);
        fixed.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut all = Vec::from_iter(
            fixed.iter().take(MOST_ACTIONS).map(|it| Action::Move(it.0.0.clone(), it.0.1.clone())),
        );
        for (name, _) in self.moves.iter().filter(|it| it.1[..] == [Type::Int]) {
            let by = (0..self.terms.len())
                .filter(|&it| !self.terms[it].is_truth)
                .map(|it| Action::MoveBy(name.clone(), it));
            all.extend(by.filter(|action| {
                2 * self.sample.iter().filter_map(|it| it.find(action)).count() > self.sample.len()
            }));
        }
        for action in all.into_iter().chain([Action::Random]) {
            let text = self.text(&action);
            if !self.texts.contains(&text) {
                self.actions.push(action);
                self.texts.push(text);
            }
        }
    }

    fn text(&self, action: &Action) -> String {
        match action {
            Action::Random => "random".to_owned(),
            Action::Move(name, arguments) if arguments.is_empty() => name.to_string(),
            Action::Move(name, arguments) => {
                let shown =
                    arguments.iter().zip(&self.moves[name]).map(|(value, ty)| value.show(ty));
                format!("{name}({})", Vec::from_iter(shown).join(", "))
            }
            Action::MoveBy(name, term) => format!("{name}({})", self.terms[*term].text),
        }
    }

    /// Its sample, ready for fitting. A `random` would catch the other choices of its position, unless it `is_alone` there.
    pub fn problem(&self, is_alone: bool) -> Problem<'_> {
        let worst =
            |it: &Sampled| it.moves.iter().map(|each| each.1).fold(0.0, f64::max) * it.visits;
        let worst = self.sample.iter().map(worst).sum::<f64>().max(f64::MIN_POSITIVE / TIE);
        let tie = TIE * worst / self.sample.iter().map(|it| it.visits).sum::<f64>().max(1.0);
        let cost = |own: &(LegalMove, f64, bool)| own.1 + if own.2 { 0.0 } else { tie };
        let costs = self.actions.iter().map(|action| {
            let at = |it: &Sampled| match (action, it.find(action)) {
                (Action::Random, _) if is_alone => {
                    it.visits * it.moves.iter().map(cost).sum::<f64>() / it.moves.len() as f64
                }
                (_, Some(own)) => it.visits * cost(own),
                _ => ILLEGAL * worst,
            };
            self.sample.iter().map(at).collect()
        });
        let columns = (0..self.terms.len())
            .map(|term| self.sample.iter().map(|it| it.values[term]).collect());
        Problem {
            terms: &self.terms,
            columns: columns.collect(),
            actions: &self.texts,
            costs: costs.collect(),
        }
    }

    /// Whether play has come to it.
    pub fn is_met(&self) -> bool {
        !self.sample.is_empty()
    }
}

impl Sampled {
    /// The move that `action` plays here, if it is one that is legal.
    fn find(&self, action: &Action) -> Option<&(LegalMove, f64, bool)> {
        self.moves.iter().find(|(LegalMove { name, arguments }, ..)| match action {
            Action::Random => false,
            Action::Move(own, given) => own == name && given == arguments,
            Action::MoveBy(own, term) => {
                own == name && arguments[..] == [Value::Int(self.values[*term])]
            }
        })
    }
}
