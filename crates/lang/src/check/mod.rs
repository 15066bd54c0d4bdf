//! From a syntax tree to a typed program, with the parameters fixed.
//!
//! Parameters, constants and tables are worked out on first use, so they may come in any order.
//! Functions have no declared types: each is checked anew for each set of argument types.

mod auxiliary;
mod builtin;
mod contest;
mod counts;
mod decision;
mod dice;
mod draw;
mod expression;
mod function;
mod global;
mod growth;
mod label;
mod names;
mod operator;
mod outline;
mod position;
mod roll;
mod scope;
mod secret;
mod selection;
mod statement;
mod table;
mod variable;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use bestchance_solver::{Budget, Endless, Measure, Objective, Owner};

pub(crate) use self::auxiliary::{BEST, RANDOM, Site, check_expression, check_strategy};
pub use self::contest::{Contest, Entry, InputFormat, Length, Role};
use self::dice::Explosions;
use self::function::Instances;
use self::global::Resolution;
pub use self::growth::CutOff;
pub(crate) use self::label::captions;
use self::names::Names;
pub use self::roll::{CheckedRoll, check_roll};
use self::scope::Scope;
use crate::diagnostic::Diagnostic;
use crate::input::Setting;
use crate::limits;
use crate::loading::{Ledger, afford, stopped};
use crate::program::{Decision, Field, Parameter, Players, Position, Program, Rule};
use crate::source::{Source, Span};
use crate::syntax::ast::{File, Goal};
use crate::syntax::parse;

type Checked<T> = Result<T, Diagnostic>;

/// Reads the rules in `source`, with `settings` made in order. The program and its constants draw
/// on `budget` for as long as they live.
///
/// Checking recurses once for each level of nesting, and may need 16 MiB of stack.
pub fn check(
    source: &Arc<Source>,
    settings: &[Setting],
    budget: &Budget,
) -> Result<Program, Diagnostic> {
    with_checker(source, settings, budget, |mut checker| {
        let game = checker.game()?;
        Ok(checker.finish(game, source))
    })
}

/// Parses `source`, and lets `work` check it.
fn with_checker<T>(
    source: &Arc<Source>,
    settings: &[Setting],
    budget: &Budget,
    work: impl FnOnce(Checker) -> Checked<T>,
) -> Checked<T> {
    /// About what a word or a sign takes, as a token and in the syntax tree.
    const TOKEN_BYTES: usize = 96;
    let tokens = source.text().split(|letter: char| !letter.is_alphanumeric());
    let tokens = tokens.filter(|word| !word.is_empty()).count()
        + source.text().bytes().filter(u8::is_ascii_punctuation).count();
    let mut syntax = budget.account();
    afford(&mut syntax, tokens * TOKEN_BYTES, Span::NOWHERE)?;
    let program =
        parse(source.text()).and_then(|file| work(Checker::new(&file, settings, budget)?));
    program.map_err(|error| error.within(source))
}

/// The parts of a program that the checker does not hold itself.
struct Game {
    parameters: Vec<Parameter>,
    rules: Vec<Rule>,
    start: Position,
    format: Option<InputFormat>,
}

struct Checker<'a> {
    file: &'a File,
    settings: &'a [Setting],
    /// The settings of each parameter, in their order.
    settings_of: HashMap<&'a str, Vec<&'a Setting>>,
    names: Names,
    goal: Goal,
    players: Players,
    /// The state of each global that has been asked for, by its place in the file.
    globals: HashMap<usize, Resolution>,
    /// The globals that anything but the `start` and the `require`s has read.
    read_by_game: HashSet<usize>,
    instances: Instances,
    /// The fields of each position, by its place in the file.
    fields: Vec<Vec<Field>>,
    decisions: Vec<Decision>,
    scope: Scope,
    /// The present level of nesting, and the deepest that the present function reaches.
    depth: usize,
    deepest: usize,
    expressions: usize,
    /// How many locals the decisions so far see, added up.
    seen: usize,
    steps_left: u64,
    ledger: Ledger,
    /// Set where a roll is checked on its own, and its exploding dice stop at a given depth.
    explosions: Option<Explosions>,
    is_in_label: bool,
}

impl<'a> Checker<'a> {
    fn new(file: &'a File, settings: &'a [Setting], budget: &Budget) -> Checked<Self> {
        let mut settings_of = HashMap::<_, Vec<_>>::new();
        for setting in settings {
            settings_of.entry(setting.parameter()).or_default().push(setting);
        }
        let goal = file.goal.unwrap_or(Goal::Win);
        Ok(Self {
            file,
            settings,
            settings_of,
            names: Names::declare(file)?,
            goal,
            players: players(file, goal)?,
            globals: HashMap::new(),
            read_by_game: HashSet::new(),
            instances: Instances::default(),
            fields: Vec::new(),
            decisions: Vec::new(),
            scope: Scope::default(),
            depth: 0,
            deepest: 0,
            expressions: 0,
            seen: 0,
            steps_left: limits::SETUP_STEPS
                + limits::STEPS_PER_GIVEN * settings.iter().map(|it| it.value.size()).sum::<u64>(),
            ledger: Ledger::new(budget),
            explosions: None,
            is_in_label: false,
        })
    }

    fn game(&mut self) -> Checked<Game> {
        let file = self.file;
        let parameters = self.parameters()?;
        for position in &file.positions {
            let fields = self.declare_fields(position)?;
            self.fields.push(fields);
        }
        let rules = (0..file.positions.len()).map(|index| self.rule(index));
        let mut rules = rules.collect::<Checked<Vec<_>>>()?;
        let start = self.start(&mut rules)?;
        self.captions()?;
        self.check_unused_functions()?;
        let rolls = rules.len() > file.positions.len();
        let format = file.input.as_ref().map(|input| self.input_format(input, &parameters, rolls));
        Ok(Game { format: format.transpose()?, parameters, rules, start })
    }

    fn finish(
        mut self,
        Game { parameters, rules, start, .. }: Game,
        source: &Arc<Source>,
    ) -> Program {
        self.globals.clear();
        Program {
            source: source.clone(),
            objective: objective(self.goal, &self.players),
            players: self.players,
            parameters,
            functions: self.instances.functions,
            rules,
            decisions: self.decisions,
            starts: vec![start],
            property: None,
            account: self.ledger.close(),
        }
    }

    /// Pays for `bytes` of the program that are written at `span`, and looks at the clock.
    fn afford(&mut self, bytes: usize, span: Span) -> Checked<()> {
        let paid = self.ledger.check_time().and_then(|()| self.ledger.charge(bytes));
        paid.map_err(|limit| stopped(limit, span))
    }

    /// Runs `work` this many `levels` deeper.
    fn nested<T>(
        &mut self,
        levels: usize,
        span: Span,
        work: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<T> {
        if self.depth + levels > limits::NESTING {
            return Err(Diagnostic::too_deep(span));
        }
        self.depth += levels;
        self.deepest = self.deepest.max(self.depth);
        let result = work(self);
        self.depth -= levels;
        result
    }
}

/// The parts of the player whose value is asked for, and of the other.
fn owners(goal: Goal) -> [Owner; 2] {
    match goal {
        Goal::LowestScore => [Owner::Minimiser, Owner::Maximiser],
        Goal::Win | Goal::HighestScore => [Owner::Maximiser, Owner::Minimiser],
    }
}

fn players(file: &File, goal: Goal) -> Checked<Players> {
    match (&file.sides, file.players) {
        (Some(_), Some((1, span))) => {
            Err(Diagnostic::at(span, "a game with `sides` has 2 players"))
        }
        (Some([first, second]), _) => {
            names::all_differ([first, second], "side")?;
            let [own, other] = owners(goal);
            Ok(Players::Sides([(first.name.clone(), own), (second.name.clone(), other)]))
        }
        (None, Some((2, _))) => Ok(Players::Two),
        (None, _) => Ok(Players::One),
    }
}

fn objective(goal: Goal, players: &Players) -> Objective {
    let measure = if goal == Goal::Win { Measure::Chance } else { Measure::Score };
    let endless = match (goal, players) {
        (Goal::Win, Players::One) => Endless::Zero,
        (Goal::Win, _) => Endless::Half,
        (Goal::HighestScore, Players::One) => Endless::MinusInfinite,
        (Goal::LowestScore, Players::One) => Endless::Infinite,
        _ => Endless::Zero,
    };
    Objective { measure, endless }
}
