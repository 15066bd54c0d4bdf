//! A compiled program as a [`Game`].

use std::sync::Arc;

use bestchance_lang::program::{Position, Program};
use bestchance_lang::{Diagnostic, Fault};
use bestchance_solver::{
    Budget, Copier, Erased, FractionPool, Game, Halt, KeyMap, Objective, Tape,
};

use crate::codegen;
use crate::key_map::key_map;
use crate::layout::Layout;
use crate::native::Code;
use crate::runtime::Note;

/// A program in native code.
pub struct Compiled {
    program: Arc<Program>,
    code: Code,
    stops_at_warnings: bool,
    budget: Budget,
}

/// Converts between the positions of a compiled program and their keys.
#[derive(Clone)]
pub struct Keys(Arc<Layout>);

impl Keys {
    /// The position of `key`.
    pub fn position(&self, key: &[u64]) -> Position {
        self.0.position(key)
    }

    /// For each rule, the place of the field that its rows run along, if it has one.
    pub fn row_fields(&self) -> Vec<Option<usize>> {
        self.0.rules.iter().map(|rule| rule.row_field).collect()
    }
}

impl Compiled {
    /// Compiles `program` for this machine. The code draws on `budget` whenever it runs.
    pub fn new(program: Arc<Program>, budget: &Budget) -> Result<Self, Halt<Diagnostic>> {
        let code = codegen::compile(&program, budget)?;
        Ok(Self { code, program, stops_at_warnings: false, budget: budget.clone() })
    }

    /// What converts its keys, on any thread.
    pub fn keys(&self) -> Keys {
        Keys(self.code.runtime().layout.clone())
    }

    /// The program that was compiled.
    pub fn program(&self) -> &Arc<Program> {
        &self.program
    }

    /// Makes a [warning](bestchance_lang::FaultKind::Warning) a fault from now on, or not. A solve
    /// thereby finds out whether play can reach one.
    pub fn stop_at_warnings(&mut self, stops: bool) {
        self.stops_at_warnings = stops;
        self.code.stop_at_warnings(stops);
    }

    /// Works out what follows the `with` of each ending from now on, or not. A mistake there is then a
    /// fault, and [`describe`](Self::describe) has notes on the values.
    pub fn work_out_final_fields(&mut self, does: bool) {
        self.code.work_out_final_fields(does);
    }

    /// The key of `position`.
    pub fn key(&self, position: &Position) -> Vec<u64> {
        self.code.runtime().layout.key(position)
    }

    /// What each bit of a key stands for. Keys can be shared wherever this is the same.
    pub fn key_layout(&self) -> String {
        self.code.runtime().layout.description(&self.program)
    }

    /// The position of `key`.
    pub fn position(&self, key: &[u64]) -> Position {
        self.code.runtime().layout.position(key)
    }

    /// The same, in place of an earlier `position`.
    pub fn read_position(&self, key: &[u64], position: &mut Position) {
        self.code.runtime().layout.read_position(key, position);
    }

    /// As [`expand`](Game::expand), with notes on the moves and named rolls that lead to each node.
    /// After a failure, the tape and the notes tell the turn up to that point.
    pub fn describe(
        &mut self,
        key: &[u64],
        tape: &mut Tape,
        notes: &mut Vec<Note>,
    ) -> Result<u64, Halt<Fault>> {
        let result = self.code.run(key, tape, true);
        self.code.take_notes(notes);
        result
    }
}

impl Game for Compiled {
    type Fault = Fault;

    fn objective(&self) -> Objective {
        self.program.objective
    }

    fn key_words(&self) -> usize {
        self.code.runtime().layout.key_words
    }

    fn key_map(&self) -> KeyMap {
        key_map(&self.program, &self.code.runtime().layout)
    }

    fn is_quick(&mut self, key: &[u64], tape: &mut Tape) -> bool {
        /// Some tens of milliseconds.
        const QUICK_STEPS: u64 = 1 << 22;
        let end = tape.end();
        self.code.allow(Some(QUICK_STEPS));
        let result = self.code.run(key, tape, false);
        self.code.allow(None);
        tape.set_end(end);
        !matches!(result, Err(Halt::Limit(_)))
    }

    fn starts(&self) -> Vec<Vec<u64>> {
        self.program.starts.iter().map(|start| self.key(start)).collect()
    }

    #[inline]
    fn fractions(&self) -> &FractionPool {
        &self.code.runtime().fractions
    }

    #[inline]
    fn expand(&mut self, key: &[u64], tape: &mut Tape) -> Result<u64, Halt<Fault>> {
        self.code.run(key, tape, false)
    }

    fn faulty_run(&self) -> u64 {
        self.code.faulty_run
    }

    fn copier(&self) -> Option<Copier> {
        let (program, stops, budget) =
            (self.program.clone(), self.stops_at_warnings, self.budget.clone());
        Some(Arc::new(move || {
            let mut copy = Self::new(program.clone(), &budget).ok()?;
            copy.stop_at_warnings(stops);
            Some(Box::new(Erased(Box::new(copy))))
        }))
    }
}
