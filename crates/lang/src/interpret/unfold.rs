//! Lists all that can happen in a turn, with each handful of throws merged into one roll.
//!
//! The results of a function that rolls are found once for each set of arguments, by running it
//! for every way that its throws can fall. Nothing here is shared with the compiler's tables.

pub(super) mod watch;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use bestchance_solver::{Account, Budget, Fraction, Halt, Limit, fraction_bytes};

use super::evaluate::Machine;
use super::{Chosen, Ending, Handful, Interrupt, LegalMove, Oracle, Played, Throw, play_turn};
use crate::fault::Fault;
use crate::label::Formula;
use crate::program::{DecisionId, Position, Program, Roll};
use crate::source::Span;
use crate::types::Collection;
use crate::value::Value;

/// One node of a turn. A turn lists its nodes in prefix order: each fork, and then its branches.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// Chance picks one of this many branches, each as likely as the others.
    Die(usize),
    /// Chance picks a branch by these weights, which add up to 1.
    Roll(Arc<[Fraction]>),
    /// A player picks a branch. A `both choose` is two levels of these.
    Decision {
        /// The `choose`.
        id: DecisionId,
        /// The values that it sees, in the order in which the rules declare them.
        seen: Vec<Value>,
        /// The number of legal moves.
        moves: usize,
    },
    /// The turn is over.
    End(Played),
}

/// The distinct results of a handful, and their chances.
struct Distribution {
    results: Vec<Value>,
    chances: Arc<[Fraction]>,
}

/// Unfolds the turns of one program.
pub struct Unfolder {
    program: Arc<Program>,
    /// The label whose functions are called, in place of the program's.
    formula: Option<Arc<Formula>>,
    /// How many more runs of functions it may make.
    runs_left: u64,
    known: HashMap<Handful, Arc<Distribution>>,
    account: Account,
}

/// Counts through the plays of a tree like an odometer, which takes one run for each leaf.
struct Odometer<'a> {
    unfolder: &'a mut Unfolder,
    /// For each fork of the present play: the branch taken, and the number of branches.
    way: Vec<(usize, usize)>,
    /// The moves that are taken at some of those forks, with their places there.
    moves: Vec<(usize, Chosen)>,
    /// How many of those forks this run has passed.
    passed: usize,
    /// The forks that no earlier run has met.
    new: Vec<Step>,
    seen: Vec<Value>,
    /// Why a run was interrupted, if not by a fault.
    limit: Option<Limit>,
}

impl Unfolder {
    /// An unfolder that remembers nothing yet.
    pub fn new(program: Arc<Program>, budget: &Budget) -> Self {
        let (known, account) = (HashMap::new(), budget.account());
        Self { program, formula: None, runs_left: u64::MAX, known, account }
    }

    /// The results of `formula` for `arguments`, in order and with their chances. There are none if it can go
    /// wrong, or takes more than `most_runs` or than `budget` allows.
    pub fn results(
        program: Arc<Program>,
        (formula, arguments): (&Arc<Formula>, &[Value]),
        most_runs: u64,
        budget: &Budget,
    ) -> Option<Vec<(Value, Fraction)>> {
        let mut unfolder = Self {
            formula: Some(formula.clone()),
            runs_left: most_runs,
            ..Self::new(program, budget)
        };
        let tally = unfolder.call(formula.functions.len() - 1, arguments).ok()?;
        Some(tally.chances.into_iter().collect())
    }

    /// The turn at `position`, which `account` pays for.
    pub fn turn(
        &mut self,
        position: &Position,
        account: &mut Account,
    ) -> Result<Vec<Step>, Halt<Fault>> {
        let (program, mut steps) = (self.program.clone(), Vec::new());
        let mut odometer = Odometer::new(self);
        loop {
            let played = odometer.run(|oracle| play_turn(&program, position, oracle))?;
            for step in odometer.new.drain(..).chain([Step::End(played)]) {
                account.charge(step.heap_bytes())?;
                account.reserve(&mut steps, 1)?;
                steps.push(step);
            }
            if !odometer.advance() {
                return Ok(steps);
            }
        }
    }

    fn distribution(&mut self, handful: Handful) -> Result<Arc<Distribution>, Halt<Fault>> {
        const ENTRY_BYTES: usize = 256;
        if let Some(known) = self.known.get(&handful) {
            return Ok(known.clone());
        }
        let (tally, key_bytes) = match &handful {
            Handful::Dice(roll, count, sides) => (self.dice(*roll, *count, *sides)?, 0),
            Handful::Item(sequence) => (self.item(sequence.items())?, bytes(sequence.items())),
            Handful::Deal(count, bag) => (self.deal(*count, bag.items())?, bytes(bag.items())),
            Handful::Call(id, arguments) => (self.call(id.0, arguments)?, bytes(arguments)),
        };
        let Tally { chances, account } = tally;
        self.account.charge(account.held() + key_bytes + ENTRY_BYTES)?;
        let (results, chances): (Vec<_>, Vec<_>) = chances.into_iter().unzip();
        let found = Arc::new(Distribution { results, chances: chances.into() });
        self.known.insert(handful, found.clone());
        Ok(found)
    }

    fn call(&mut self, function: usize, arguments: &[Value]) -> Result<Tally, Halt<Fault>> {
        let (program, mut tally) = (self.program.clone(), Tally::new(self.account.budget()));
        let formula = self.formula.clone();
        let functions = formula.as_ref().map_or(&program.functions, |it| &it.functions);
        let (mut odometer, mut forks) = (Odometer::new(self), Vec::new());
        loop {
            let runs_left = &mut odometer.unfolder.runs_left;
            *runs_left = runs_left.checked_sub(1).ok_or(Limit::Time)?;
            let result = odometer.run(|oracle| {
                Machine::new(functions, oracle).call(&functions[function], arguments.to_vec())
            })?;
            forks.append(&mut odometer.new);
            let chances = forks.iter().zip(&odometer.way).map(|(fork, &(taken, of))| match fork {
                Step::Roll(chances) => chances[taken].clone(),
                _ => Fraction::ONE / Fraction::from(of),
            });
            tally.add(result, chances.fold(Fraction::ONE, |product, each| product * each))?;
            if !odometer.advance() {
                return Ok(tally);
            }
            forks.truncate(odometer.way.len());
        }
    }

    fn item(&self, items: &[Value]) -> Result<Tally, Limit> {
        let mut tally = Tally::new(self.account.budget());
        let each = Fraction::ONE / Fraction::from(items.len());
        items.iter().try_for_each(|item| tally.add(item.clone(), each.clone()))?;
        Ok(tally)
    }

    /// Adds one card at a time to every hand so far, from the cards that it leaves in `bag`.
    fn deal(&self, count: usize, bag: &[Value]) -> Result<Tally, Limit> {
        let budget = self.account.budget();
        let mut tally = Tally::new(budget);
        tally.add(Value::Items([].into()), Fraction::ONE)?;
        for dealt in 0..count {
            let mut next = Tally::new(budget);
            for (hand, chance) in &tally.chances {
                for equal in bag.chunk_by(|a, b| a == b) {
                    budget.check_time()?;
                    let held = hand.items().iter().filter(|&card| *card == equal[0]).count();
                    if held < equal.len() {
                        let share =
                            Fraction::from(equal.len() - held) / Fraction::from(bag.len() - dealt);
                        let cards = [hand.items(), &equal[..1]].concat();
                        next.add(Value::collect(Collection::Bag, cards), chance * share)?;
                    }
                }
            }
            tally = next;
        }
        Ok(tally)
    }

    /// Adds one die at a time to every result so far.
    fn dice(&self, roll: Roll, count: i64, sides: i64) -> Result<Tally, Limit> {
        let budget = self.account.budget();
        let bag = |faces| Value::collect(Collection::Bag, faces);
        let mut tally = Tally::new(budget);
        tally.add(if roll == Roll::Total { Value::Int(0) } else { bag(vec![]) }, Fraction::ONE)?;
        for _ in 0..count {
            let mut next = Tally::new(budget);
            for (so_far, chance) in &tally.chances {
                let each = chance / Fraction::from(sides);
                for face in 1..=sides {
                    budget.check_time()?;
                    let result = match roll {
                        Roll::Total => Value::Int(so_far.int() + face),
                        _ => bag([so_far.items(), &[Value::Int(face)]].concat()),
                    };
                    next.add(result, each.clone())?;
                }
            }
            tally = next;
        }
        Ok(tally)
    }
}

/// Chances, added up by result.
struct Tally {
    chances: BTreeMap<Value, Fraction>,
    account: Account,
}

impl Tally {
    fn new(budget: &Budget) -> Self {
        Self { chances: BTreeMap::new(), account: budget.account() }
    }

    fn add(&mut self, result: Value, chance: Fraction) -> Result<(), Limit> {
        if let Some(sum) = self.chances.get_mut(&result) {
            *sum += chance;
            return Ok(());
        }
        self.account.charge(bytes(std::slice::from_ref(&result)) + 2 * fraction_bytes(&chance))?;
        self.chances.insert(result, chance);
        Ok(())
    }
}

fn bytes(values: &[Value]) -> usize {
    let own = |value: &Value| match value {
        Value::Fraction(fraction) => fraction_bytes(fraction),
        _ => bytes(value.items()),
    };
    size_of_val(values) + values.iter().map(own).sum::<usize>()
}

impl Step {
    fn heap_bytes(&self) -> usize {
        match self {
            Self::Decision { seen: values, .. }
            | Self::End(Played {
                ending:
                    Ending::Goto(Position { fields: values, .. })
                    | Ending::Pass(Position { fields: values, .. }),
                ..
            }) => bytes(values),
            Self::Roll(_) => 2 * size_of::<Fraction>(),
            _ => 0,
        }
    }
}

impl<'a> Odometer<'a> {
    fn new(unfolder: &'a mut Unfolder) -> Self {
        let (way, moves, new, seen) = Default::default();
        Self { unfolder, way, moves, passed: 0, new, seen, limit: None }
    }

    fn run<T>(
        &mut self,
        play: impl FnOnce(&mut Self) -> Result<T, Interrupt>,
    ) -> Result<T, Halt<Fault>> {
        self.rewind()?;
        play(self).map_err(|interrupt| self.halt(interrupt))
    }

    /// Goes back to the beginning of the present play.
    fn rewind(&mut self) -> Result<(), Limit> {
        self.passed = 0;
        self.unfolder.account.budget().check_time()
    }

    fn halt(&self, interrupt: Interrupt) -> Halt<Fault> {
        match interrupt {
            Interrupt::Fault(fault) => Halt::Fault(fault),
            Interrupt::Unanswered => Halt::Limit(self.limit.expect("only a limit stops answers")),
        }
    }

    /// Moves on to the next play, if there is one.
    fn advance(&mut self) -> bool {
        while self.way.pop_if(|(taken, of)| *taken + 1 == *of).is_some() {}
        self.moves.retain(|(fork, _)| fork + 1 < self.way.len());
        self.way.last_mut().map(|(taken, _)| *taken += 1).is_some()
    }

    fn branch(&mut self, branches: usize, fork: impl FnOnce(&mut Self) -> Step) -> usize {
        if self.passed == self.way.len() {
            let fork = fork(self);
            self.new.push(fork);
            self.way.push((0, branches));
        }
        self.passed += 1;
        self.way[self.passed - 1].0
    }
}

impl Oracle for Odometer<'_> {
    fn has_time(&mut self) -> bool {
        self.unfolder.account.budget().check_time().map_err(|it| self.limit = Some(it)).is_ok()
    }

    fn throw(&mut self, throw: &Throw, _: Span) -> Option<i64> {
        Some(match throw {
            // A loop can throw any number of these, which must not make the tree that deep.
            Throw::Die(faces) if faces.start() == faces.end() => *faces.start(),
            Throw::Die(faces) => {
                let count = faces.end().abs_diff(*faces.start()) as usize + 1;
                faces.start() + self.branch(count, |_| Step::Die(count)) as i64
            }
            Throw::Coin(chance) => self
                .branch(2, |_| Step::Roll([Fraction::ONE - chance, chance.clone()].into()))
                as i64,
        })
    }

    fn throw_all(&mut self, handful: Handful) -> Option<Result<Value, Interrupt>> {
        Some(match self.unfolder.distribution(handful) {
            Ok(found) => {
                let taken = match found.results.len() {
                    1 => 0,
                    count => self.branch(count, |_| Step::Roll(found.chances.clone())),
                };
                Ok(found.results[taken].clone())
            }
            Err(Halt::Fault(fault)) => Err(fault.into()),
            Err(Halt::Limit(limit)) => {
                self.limit = Some(limit);
                Err(Interrupt::Unanswered)
            }
        })
    }

    fn look(&mut self, decision: DecisionId, locals: &[Value]) {
        if self.passed == self.way.len() {
            let seen = self.unfolder.program.decisions[decision.0].seen_in_order();
            self.seen = seen.iter().map(|id| locals[id.0].clone()).collect();
        }
    }

    fn note_chosen(&mut self, chosen: &Chosen) {
        self.moves.push((self.passed - 1, chosen.clone()));
    }

    fn choose_again(&mut self, decision: DecisionId) -> Option<Chosen> {
        let is_it =
            |(fork, chosen): &&(usize, Chosen)| (*fork, chosen.decision) == (self.passed, decision);
        let chosen = self.moves.iter().find(is_it)?.1.clone();
        self.passed += 1;
        Some(chosen)
    }

    fn choose(&mut self, id: DecisionId, moves: &[LegalMove]) -> Option<usize> {
        let moves = moves.len();
        Some(self.branch(moves, |it| Step::Decision {
            id,
            seen: std::mem::take(&mut it.seen),
            moves,
        }))
    }
}
