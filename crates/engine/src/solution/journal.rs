//! Joins a solve that is to be saved to its checkpoint, and turns that into the file.

use bestchance_compiler::Compiled;
use bestchance_saved::{
    Checkpoint, EncodedBounds, Entry, Error, Key, Numbers, Recalled, Record, Writer,
};
use bestchance_solver::{
    Budget, Cell, Choice, Findings, Halt, Journal, Number, Run, Rung, Stop, Visit, Worth,
};

use crate::question::turn::Turn;

/// Raise this when, for the same keys, a checkpoint comes to hold other bytes or to mean something
/// else: as when moves or the nodes of a turn are numbered anew. A test holds it against the bytes.
const REVISION: u32 = 3;
/// The binary digits of the ends of pairs.
const PAIR_DIGITS: usize = 100;

/// What a checkpoint of `game` depends on, beside the solve itself. A release may correct what some
/// rules mean, so the version counts too.
pub(super) fn format_of(game: &Compiled) -> String {
    format!("{}, revision {REVISION}\n{}", env!("CARGO_PKG_VERSION"), game.key_layout())
}

/// The numbers in which the values of `rung` are saved.
pub(super) fn numbers_of(rung: Rung) -> Numbers {
    match rung {
        Rung::Doubles => Numbers::Doubles,
        Rung::Pairs => Numbers::Long(PAIR_DIGITS),
        Rung::Long(digits) => Numbers::Long(digits),
        Rung::Exact => Numbers::Exact,
        _ => unreachable!("residues are not saved"),
    }
}

/// The rung that takes such `numbers` up unchanged.
pub(super) fn rung_of(numbers: Numbers) -> Rung {
    match numbers {
        Numbers::Doubles => Rung::Doubles,
        Numbers::Long(PAIR_DIGITS) => Rung::Pairs,
        Numbers::Long(digits) => Rung::Long(digits),
        Numbers::Exact => Rung::Exact,
    }
}

/// A checkpoint, as the solver of one rung sees it.
pub(super) struct CheckpointJournal<'a> {
    pub checkpoint: &'a mut Checkpoint,
    pub numbers: Numbers,
    /// Scratch for one run.
    pub bounds: EncodedBounds,
    /// Why it has failed, if it has.
    pub error: Option<Error>,
}

/// What can break a recall off.
enum Broken {
    File(Error),
    Solver(Stop<()>),
}

impl From<Error> for Broken {
    fn from(error: Error) -> Self {
        Self::File(error)
    }
}

impl CheckpointJournal<'_> {
    fn noted(&mut self, error: Error) -> Stop<()> {
        match error {
            Error::Limit(limit) => limit.into(),
            error => {
                self.error = Some(error);
                Stop::Storage
            }
        }
    }
}

impl<A: Number> Journal<A> for CheckpointJournal<'_> {
    fn plan(&self) -> Option<u8> {
        self.checkpoint.plan(self.numbers)
    }

    fn begin(&mut self, plan: u8) -> Result<(), Stop<()>> {
        self.checkpoint.begin(self.numbers, plan).map_err(|error| self.noted(error))
    }

    fn recall(
        &mut self,
        arithmetic: &A,
        visit: &mut Visit<A::Cell>,
    ) -> Result<Option<Findings>, Stop<()>> {
        let mut cells = Vec::new();
        let read = self.checkpoint.read(|Recalled { key, bounds, plays }| {
            let bounds = bounds.decoded().ok_or(Broken::Solver(Stop::Storage))?;
            cells.clear();
            cells.extend(
                bounds
                    .into_iter()
                    .map(|it| Cell::of(it.map(|it| it.map(|ends| arithmetic.restore(&ends))))),
            );
            visit(Run { key, cells: &cells, plays: plays.take() }).map_err(Broken::Solver)
        });
        read.map_err(|broken| match broken {
            Broken::File(error) => self.noted(error),
            Broken::Solver(stop) => stop,
        })
    }

    fn add(
        &mut self,
        arithmetic: &A,
        Run { key, cells, plays }: Run<A::Cell>,
    ) -> Result<(), Stop<()>> {
        self.bounds.clear();
        for cell in cells {
            match cell.get() {
                Some(Worth::Finite(value)) => {
                    self.bounds.push(Some(&Worth::Finite(arithmetic.numerals(value))))
                }
                Some(Worth::Infinite(side)) => self.bounds.push(Some(&Worth::Infinite(side))),
                None => self.bounds.push(None),
            }
        }
        self.checkpoint.add(key, &self.bounds, plays).map_err(|error| self.noted(error))
    }

    fn end_batch(&mut self, findings: Findings) -> Result<(), Stop<()>> {
        self.checkpoint.end_batch(findings).map_err(|error| self.noted(error))
    }
}

/// Writes all that `checkpoint` has, under the names that the rules give it.
pub(super) fn write(
    game: &mut Compiled,
    checkpoint: &mut Checkpoint,
    mut writer: Writer,
    budget: &Budget,
) -> Result<(), Error> {
    checkpoint.rewind()?;
    let mut add = |Recalled { key, bounds, plays }: &mut Recalled| {
        if game.is_afterstate(key) {
            return Ok(());
        }
        let Some((plays, Some(worth))) =
            plays.take().and_then(|plays| Some((plays, bounds.decoded()?.pop()?)))
        else {
            return writer.add_run(&game.position(key), bounds);
        };
        let mut entries = Vec::new();
        if !plays.is_empty() {
            let (turn, described) = Turn::describe(game, key, budget);
            described.map_err(|halt| match halt {
                Halt::Limit(limit) => Error::from(limit),
                Halt::Fault(fault) => bestchance_lang::Diagnostic::from(fault).into(),
            })?;
            let mut seats = turn.seats().into_iter();
            for Choice { node, side, play, .. } in Choice::all(&turn.tape, plays) {
                let seat = seats.find(|seat| (seat.node, seat.side) == (node, side));
                entries.push(Entry {
                    sight: seat.expect("a choice has a seat").sight,
                    play,
                    is_binding: true,
                });
            }
        }
        // Decisions with one sight have one tree, and so one play.
        entries.sort_by(|a, b| a.sight.cmp(&b.sight));
        entries.dedup_by(|a, b| a.sight == b.sight);
        writer.add(&Key::of(&game.position(key)), &Record { worth, is_on_cycle: true, entries })
    };
    while checkpoint.read(&mut add)?.is_some() {}
    writer.finish().map(drop)
}
