//! Texts that are written beside the rules, in their names: a hand-written strategy, and an
//! expression about a position.
//!
//! Such a text is read as if it stood after the rules, so a span tells which of the two it is in.

use std::collections::BTreeSet;
use std::sync::Arc;

use bestchance_solver::{Budget, Fraction, Halt};
use foldhash::HashMap;

use crate::check::{BEST, RANDOM, Site, check_expression, check_strategy};
use crate::diagnostic::{Diagnostic, listing, suggest};
use crate::interpret::{Ending, LegalMove, Step, Unfolder};
use crate::program::{
    Chooser, DecisionId, ExprKind, Field, Local, Players, Position, Program, RuleId,
};
use crate::source::{Source, Span};
use crate::syntax::ast::{self, Definition, File, Global, Ident};
use crate::syntax::{Advice, parse, parse_expression, parse_strategy};
use crate::types::Type;
use crate::value::Value;

/// A text, and the rules that it stands beside.
struct Beside {
    rules: Arc<Source>,
    own: Arc<Source>,
    budget: Budget,
}

/// The text as it reads at one decision, or at one kind of position.
type Case = Result<(Arc<Program>, Unfolder), Diagnostic>;

/// What a text can come to, each with its chance.
type Results = Vec<(Fraction, Position)>;

impl Beside {
    fn new(game: &Program, own: &Arc<Source>, budget: &Budget) -> Self {
        Self { rules: game.source.clone(), own: own.clone(), budget: budget.clone() }
    }

    fn offset(&self) -> usize {
        self.rules.text().len() + 1
    }

    fn padded(&self) -> String {
        " ".repeat(self.offset()) + self.own.text()
    }

    fn located(&self, error: Diagnostic) -> Diagnostic {
        let offset = self.offset();
        match error.span() {
            // The end of a text without a word.
            Some(Span { end: 0, .. }) => error.within(&self.own),
            Some(Span { start, .. }) if start < offset => error.within(&self.rules),
            Some(Span { start, end }) => {
                error.placed(Span { start: start - offset, end: end - offset }).within(&self.own)
            }
            None => error,
        }
    }

    fn case(&self, checked: Result<Program, Diagnostic>) -> Case {
        let program = Arc::new(checked.map_err(|error| self.located(error))?);
        Ok((program.clone(), Unfolder::new(program, &self.budget)))
    }

    /// The results of `case` for the values `in_view`.
    fn run<'a>(
        &self,
        case: &'a mut Case,
        in_view: Vec<Value>,
    ) -> Result<(&'a Program, Results), Halt<Diagnostic>> {
        let (program, unfolder) = case.as_mut().map_err(|error| Halt::Fault(error.clone()))?;
        let start = Position { rule: RuleId(0), fields: in_view };
        let steps =
            unfolder.turn(&start, &mut self.budget.account()).map_err(|halt| match halt {
                Halt::Fault(fault) => Halt::Fault(self.located(fault.into())),
                Halt::Limit(limit) => Halt::Limit(limit),
            })?;
        // The chances of the branches that are still to come, the next one last.
        let (mut waiting, mut results) = (vec![Fraction::ONE], Vec::new());
        for step in steps {
            let chance = waiting.pop().expect("each step starts a branch");
            match step {
                Step::Die(faces) => waiting.extend(vec![chance / Fraction::from(faces); faces]),
                Step::Roll(weights) => waiting.extend(weights.iter().rev().map(|it| it * &chance)),
                Step::End(played) => match played.ending {
                    Ending::Goto(result) => results.push((chance, result)),
                    _ => unreachable!("every path goes to a result"),
                },
                Step::Decision { .. } => unreachable!("nothing here chooses"),
            }
        }
        Ok((program, results))
    }
}

/// The declarations of `game`. One in another language has only its parameters.
fn declarations(game: &Program) -> File {
    parse(game.source.text()).unwrap_or_else(|_| {
        let span = Span::default();
        let declared = game.parameters.iter().map(|parameter| {
            let unread = ast::Expr { kind: ast::ExprKind::List(Vec::new()), span, height: 1 };
            let name = Ident { name: parameter.name.clone(), span };
            Global { name, definition: Definition::Parameter(unread) }
        });
        File { globals: declared.collect(), ..File::default() }
    })
}

/// Where players swap seats, this name tells whether the fields are those of the player in question.
fn to_move_local() -> Local {
    Local::plain("to_move".into(), Type::Bool)
}

/// An expression in the fields of a position, and the parameters and functions of the rules.
pub struct Expression {
    text: Beside,
    /// By rule, and then by decision if it may read rolls.
    cases: Vec<Case>,
    rules: usize,
    has_seats: bool,
}

impl Expression {
    /// Reads `source`, which must make sense at some kind of position of `game`.
    pub fn new(game: &Program, source: &Arc<Source>, budget: &Budget) -> Result<Self, Diagnostic> {
        Self::at_sites(game, source, Vec::new(), budget)
    }

    /// The same, where it may read the rolls that a decision sees too.
    pub fn with_rolls(
        game: &Program,
        source: &Arc<Source>,
        budget: &Budget,
    ) -> Result<Self, Diagnostic> {
        let mut sites = Site::all(game);
        sites.sort_by_key(|site| site.choose.decision.0);
        sites.dedup_by_key(|site| site.choose.decision.0);
        // A model may have a decision that is in none of its rules.
        let are_all = sites.len() == game.decisions.len();
        Self::at_sites(game, source, if are_all { sites } else { Vec::new() }, budget)
    }

    fn at_sites(
        game: &Program,
        source: &Arc<Source>,
        sites: Vec<Site>,
        budget: &Budget,
    ) -> Result<Self, Diagnostic> {
        let (text, file) = (Beside::new(game, source, budget), declarations(game));
        let expr = parse_expression(&text.padded()).map_err(|error| text.located(error))?;
        let has_seats = game.players == Players::Two;
        let seeing = sites
            .iter()
            .map(|site| (site.rule, game.decisions[site.choose.decision.0].seen_in_order()));
        let cases =
            game.rules.iter().map(|rule| (rule, Vec::new())).chain(seeing).map(|(rule, seen)| {
                let mut in_view = Vec::from_iter(has_seats.then(to_move_local));
                in_view.extend_from_slice(&rule.locals[..rule.fields.len()]);
                in_view.extend(seen.iter().map(|it| rule.locals[it.0].clone()));
                text.case(check_expression((game, &file), &in_view, &expr, budget))
            });
        let cases: Vec<_> = cases.collect();
        match cases.first() {
            Some(Err(error)) if cases.iter().all(Result::is_err) => Err(error.clone()),
            _ => Ok(Self { text, cases, rules: game.rules.len(), has_seats }),
        }
    }

    /// The value and its type at `position`, or at a decision of its turn that has seen some values. There is none if it
    /// makes no sense there.
    pub fn within_turn(
        &mut self,
        position: &Position,
        decision: Option<(DecisionId, &[Value])>,
    ) -> Result<Option<(Value, &Type)>, Halt<Diagnostic>> {
        let own = decision
            .map(|(id, seen)| (self.rules + id.0, seen))
            .filter(|it| it.0 < self.cases.len());
        let (case, seen) = own.unwrap_or((position.rule.0, &[]));
        self.cases[case].is_ok().then(|| self.run(case, (position, seen), true)).transpose()
    }

    /// The value at `position` for a player who is `to_move` there or is not, and its type.
    pub fn at(
        &mut self,
        position: &Position,
        to_move: bool,
    ) -> Result<(Value, &Type), Halt<Diagnostic>> {
        self.run(position.rule.0, (position, &[]), to_move)
    }

    fn run(
        &mut self,
        case: usize,
        (position, seen): (&Position, &[Value]),
        to_move: bool,
    ) -> Result<(Value, &Type), Halt<Diagnostic>> {
        let in_view = self.has_seats.then(|| to_move.into()).into_iter();
        let in_view = in_view.chain(position.fields.iter().chain(seen).cloned()).collect();
        let (program, mut results) = self.text.run(&mut self.cases[case], in_view)?;
        let (_, mut result) = results.swap_remove(0);
        Ok((result.fields.swap_remove(0), &program.rule(result.rule).fields[0].ty))
    }
}

/// What a hand-written strategy says to do.
#[derive(Clone, Debug)]
pub enum Pick {
    /// The legal move at this place.
    Move(usize),
    /// What the best strategy does.
    Best,
    /// Any legal move, each as often.
    Random,
}

/// A strategy that a person wrote.
pub struct HandWritten {
    text: Beside,
    /// By decision.
    cases: Vec<Option<Case>>,
    general: Vec<&'static str>,
    /// By decision, the value of `to_move` if the game has that name.
    to_move: Vec<Option<bool>>,
    /// By decision, what it gives for the values that it reads.
    memos: Vec<Memo>,
}

/// What a text has given at one decision.
#[derive(Default)]
struct Memo {
    /// The places in view that it reads.
    reads: Vec<usize>,
    /// Whether those have so few values together that all can be remembered.
    few_values: bool,
    /// By those values: the results, and for how many values of the row's field from there on they stay
    /// the same, once that has been asked.
    known: HashMap<Vec<Value>, (Arc<Results>, Option<u64>)>,
    key: Vec<Value>,
}

/// The most results that are remembered for one decision.
const MOST_REMEMBERED: usize = 1 << 16;

/// The fields of the first rule of `program` that it reads.
fn fields_read(program: &Program) -> Vec<usize> {
    let rule = program.rule(RuleId(0));
    let (mut statements, mut exprs, mut read) =
        (Vec::from_iter(&rule.body), Vec::new(), BTreeSet::new());
    while let Some(statement) = statements.pop() {
        exprs.extend(statement.exprs());
        statements.extend(statement.blocks().into_iter().flatten());
    }
    while let Some(expr) = exprs.pop() {
        exprs.extend(expr.operands());
        if let ExprKind::Local(local) = expr.kind {
            read.extend((local.0 < rule.fields.len()).then_some(local.0));
        }
    }
    Vec::from_iter(read)
}

impl HandWritten {
    /// Reads `source` as a strategy for `game`. A mistake that concerns only some decisions shows
    /// when the strategy meets one of them.
    pub fn new(game: &Program, source: &Arc<Source>, budget: &Budget) -> Result<Self, Diagnostic> {
        let (text, mut file) = (Beside::new(game, source, budget), declarations(game));
        let steps = parse_strategy(&text.padded(), &mut file).map_err(|it| text.located(it))?;
        let sites = Site::all(game);
        let mut moves: Vec<_> =
            sites.iter().flat_map(|site| &site.choose.moves).map(|each| &*each.name).collect();
        moves.sort_unstable();
        moves.dedup();
        let general: Vec<_> = [BEST, RANDOM].into_iter().filter(|it| !moves.contains(it)).collect();
        check_names(game, &[&moves[..], &general].concat(), &steps)
            .map_err(|it| text.located(it))?;
        let is_to_move = |chooser: &Option<Chooser>| *chooser != Some(Chooser::Other);
        let to_move = game.decisions.iter().map(|decision| is_to_move(&decision.chooser));
        let to_move = to_move.map(|truth| (game.players == Players::Two).then_some(truth));
        let to_move: Vec<_> = to_move.collect();
        let mut cases: Vec<_> = game.decisions.iter().map(|_| None).collect();
        let mut memos: Vec<_> = game.decisions.iter().map(|_| Memo::default()).collect();
        for site in sites {
            let (DecisionId(id), locals) = (site.choose.decision, &site.rule.locals);
            let mut in_view = Vec::from_iter(to_move[id].map(|_| to_move_local()));
            in_view.extend_from_slice(&locals[..site.rule.fields.len()]);
            in_view
                .extend(game.decisions[id].seen_in_order().iter().map(|it| locals[it.0].clone()));
            let checked = check_strategy((game, &file), (site, &in_view), &general, &steps, budget);
            let reads = checked.as_ref().map(fields_read).unwrap_or_default();
            let values = |place: &usize| match place.checked_sub(usize::from(to_move[id].is_some()))
            {
                None => Some(1),
                Some(place) => match site.rule.fields.get(place)? {
                    Field { range: Some((low, high)), ty, .. } if !ty.is_compound() => {
                        high.abs_diff(*low).checked_add(1)
                    }
                    _ => None,
                },
            };
            let count =
                reads.iter().try_fold(1, |count: u64, place| count.checked_mul(values(place)?));
            let few_values = count.is_some_and(|count| count <= MOST_REMEMBERED as u64);
            memos[id] = Memo { reads, few_values, ..Memo::default() };
            cases[id] = Some(text.case(checked));
        }
        let mut all = cases.iter().flatten();
        match all.next() {
            Some(Err(error)) if all.all(Result::is_err) => Err(error.clone()),
            _ => Ok(Self { text, cases, general, to_move, memos }),
        }
    }

    /// Whether it leaves any decision to the best strategy.
    pub fn may_pick_best(&self) -> bool {
        let mut results = self.cases.iter().flatten().flatten().flat_map(|case| &case.0.rules);
        self.general.contains(&BEST) && results.any(|result| &*result.name == BEST)
    }

    /// What it comes to at a decision, which is worked out once for each set of values that it reads.
    fn results(
        &mut self,
        id: usize,
        fields: &[Value],
        seen: &[Value],
    ) -> Result<&mut (Arc<Results>, Option<u64>), Halt<Diagnostic>> {
        let (to_move, memo) = (self.to_move[id].map(Value::from), &mut self.memos[id]);
        let in_view = || to_move.iter().chain(fields).chain(seen);
        memo.key.clear();
        memo.key.extend(memo.reads.iter().filter_map(|&place| in_view().nth(place)).cloned());
        if !memo.known.contains_key(&memo.key) {
            let case = self.cases[id].as_mut().expect("a decision that is met is in some rule");
            let (_, results) = self.text.run(case, in_view().cloned().collect())?;
            if !memo.few_values && memo.known.len() >= MOST_REMEMBERED / 64 {
                memo.known.clear();
            }
            memo.known.insert(memo.key.clone(), (results.into(), None));
        }
        Ok(memo.known.get_mut(&memo.key).expect("it has just been found"))
    }

    /// For how many values of the integer `field`, from that of `position` up to at most `highest`, it
    /// comes to the same at a decision that sees nothing. That may be understated.
    pub fn run(
        &mut self,
        position: &Position,
        DecisionId(id): DecisionId,
        (field, highest): (usize, i64),
    ) -> u64 {
        let memo = &self.memos[id];
        if !memo.reads.contains(&(field + usize::from(self.to_move[id].is_some()))) {
            return u64::MAX;
        } else if !memo.few_values {
            return 1;
        }
        let first = match self.results(id, &position.fields, &[]) {
            Ok((_, Some(run))) => return *run,
            Ok((results, None)) => results.clone(),
            Err(_) => return 1,
        };
        let (mut fields, lowest) = (position.fields.clone(), position.fields[field].int());
        let mut at = |this: &mut Self, number: i64, run: Option<u64>| {
            fields[field] = Value::Int(number);
            this.results(id, &fields, &[]).is_ok_and(|(results, own)| {
                *own = own.or(run);
                *results == first
            })
        };
        let run = (lowest..=highest).take_while(|&number| at(self, number, None)).count() as u64;
        (0..run).for_each(|steps| _ = at(self, lowest + steps as i64, Some(run - steps)));
        run.max(1)
    }

    /// What to do among the `legal` moves of a decision at `position` that has `seen` these values,
    /// in the order in which the rules declare them. The chances add up to 1.
    pub fn picks(
        &mut self,
        position: &Position,
        (DecisionId(id), seen): (DecisionId, &[Value]),
        legal: &[LegalMove],
    ) -> Result<Vec<(Fraction, Pick)>, Halt<Diagnostic>> {
        let results = self.results(id, &position.fields, seen)?.0.clone();
        let Some(Ok((program, _))) = &self.cases[id] else { unreachable!("it has given results") };
        let pick = |result: &Position| {
            let rule = program.rule(result.rule);
            let is_it = |it: &LegalMove| it.name == rule.name && it.arguments == result.fields;
            match (legal.iter().position(is_it), &*rule.name) {
                (Some(place), _) => Ok(Pick::Move(place)),
                (None, "") if legal.len() == 1 => Ok(Pick::Move(0)),
                (None, "") => Err(Diagnostic::new("the strategy picks no move")
                    .help("end it with a move for all other cases, or with `random` or `best`")),
                (None, BEST) if self.general.contains(&BEST) => Ok(Pick::Best),
                (None, RANDOM) if self.general.contains(&RANDOM) => Ok(Pick::Random),
                (None, _) => {
                    let shown = program.show(result);
                    let shown = shown.strip_suffix("()").unwrap_or(&shown);
                    let message = format!("the strategy plays `{shown}`, which is not legal");
                    Err(self.text.located(Diagnostic::at(rule.span, message)))
                }
            }
        };
        let each = results.iter().map(|(chance, result)| Ok((chance.clone(), pick(result)?)));
        each.collect::<Result<_, _>>().map_err(Halt::Fault)
    }
}

/// Fails at the first move or position that the game does not have.
fn check_names(game: &Program, moves: &[&str], steps: &[Advice]) -> Result<(), Diagnostic> {
    let known = |Ident { name, span }: &Ident, what: &str, names: &[&str]| {
        if names.contains(&&**name) {
            return Ok(());
        }
        Err(Diagnostic::at(*span, format!("this game has no {what} `{name}`"))
            .note(format!("expected {}", listing(names.iter().copied(), "or")))
            .maybe_help(suggest(name, names.iter().copied())))
    };
    steps.iter().try_for_each(|step| match step {
        Advice::Let(..) => Ok(()),
        Advice::If(_, then, otherwise) => {
            check_names(game, moves, then).and_then(|()| check_names(game, moves, otherwise))
        }
        Advice::At(position, steps) => {
            known(position, "position", &Vec::from_iter(game.rules.iter().map(|it| &*it.name)))?;
            check_names(game, moves, steps)
        }
        Advice::Play(name, ..) => known(name, "move", moves),
    })
}
