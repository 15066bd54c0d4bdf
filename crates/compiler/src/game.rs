//! A compiled program as a [`Game`].

use std::sync::Arc;

use bestchance_lang::program::{Position, Program};
use bestchance_lang::{Diagnostic, Fault, FaultKind, Span};
use bestchance_solver::{
    Budget, Copier, Erased, FractionPool, Game, Halt, KeyMap, Objective, Tape, may_have_order,
};

use crate::codegen;
use crate::ir::{self, Evidence, Passes, Ranges, View};
use crate::key_map::key_map;
use crate::layout::Layout;
use crate::meter::Work;
use crate::native::Code;
use crate::runtime::Note;
use crate::survey::{Margin, passengers, survey};

/// Some tens of milliseconds.
const QUICK_STEPS: u64 = 1 << 22;
/// The share of its width that an inferred range has to spare, at each try. After those, none is inferred.
const MARGINS: [f64; 3] = [1.0 / 32.0, 1.0 / 8.0, 1.0 / 2.0];

/// How a layout has come about.
struct Origin {
    passes: Passes,
    /// The positions that play was surveyed from, beside the starts.
    roots: Vec<Position>,
    /// How many layouts came before it, and the inferred ranges of the latest.
    tries: usize,
    earlier: Option<Ranges>,
}

/// A program in native code. As a [`Game`] it has afterstates, but its other turns never lead to one.
pub struct Compiled {
    program: Arc<ir::Program>,
    code: Code,
    origin: Arc<Origin>,
    /// A position that play reaches, and whose turn has left an inferred range.
    outgrown: Option<Position>,
    /// Whether the next layout is to guess nothing.
    drops_guesses: bool,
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

    /// Whether `key` is that of an afterstate, in a program with so many `rules`.
    pub fn is_afterstate(&self, key: &[u64], rules: usize) -> bool {
        self.0.rule_of(key).0 >= rules
    }

    /// For the rows of `rule`, if it has any: the place of their field, and its highest value.
    pub fn row_end(&self, rule: usize) -> Option<(usize, i64)> {
        let (layout, field) = (&self.0.rules[rule], self.0.rules[rule].row_field?);
        Some((field, layout.fields[field].field.range?.1))
    }

    /// For each rule, the place of the field that its rows run along, if it has one.
    pub fn row_fields(&self) -> Vec<Option<usize>> {
        self.0.rules.iter().map(|rule| rule.row_field).collect()
    }
}

impl Compiled {
    /// Compiles `program` for this machine. The code draws on `budget` whenever it runs.
    pub fn new(program: Arc<Program>, budget: &Budget) -> Result<Self, Halt<Diagnostic>> {
        Self::with_passes(&program, Passes::ALL, budget)
    }

    /// The same, with just these `passes`. Keys depend on them.
    pub fn with_passes(
        program: &Arc<Program>,
        passes: Passes,
        budget: &Budget,
    ) -> Result<Self, Halt<Diagnostic>> {
        Self::laid_out(
            program,
            Origin { passes, roots: Vec::new(), tries: 0, earlier: None }.into(),
            budget,
        )
    }

    fn laid_out(
        program: &Arc<Program>,
        origin: Arc<Origin>,
        budget: &Budget,
    ) -> Result<Self, Halt<Diagnostic>> {
        // Only ranges are guessed a second time.
        let passes = Passes { groups: origin.passes.groups && origin.tries == 0, ..origin.passes };
        let compile = |evidence: &Evidence| {
            Self::of(
                ir::optimise(program, (passes, evidence), budget)?.into(),
                origin.clone(),
                budget,
            )
        };
        let mut declared = compile(&Evidence::default())?;
        if !origin.passes.rows {
            return Ok(declared);
        }
        let roots =
            Vec::from_iter(program.starts.iter().chain(&origin.roots).map(|it| declared.key(it)));
        let margin = MARGINS.get(origin.tries).filter(|_| origin.passes.ranges);
        let margin = margin.map(|&share| Margin { share, earlier: origin.earlier.as_ref() });
        // Ranges are not known yet, so any passenger may prove wide enough.
        let is_race = passes.afterstates
            && margin.is_some()
            && !passengers(&declared.program, |_| Some((0, i16::MAX.into()))).is_empty();
        let lacks_order = is_race && !may_have_order(&mut declared, &roots, budget)?;
        let evidence =
            survey((&declared.program, &mut declared.code), &roots, (margin, lacks_order), budget);
        if evidence == Evidence::default() {
            return Ok(declared);
        }
        drop(declared);
        compile(&evidence)
    }

    fn of(
        program: Arc<ir::Program>,
        origin: Arc<Origin>,
        budget: &Budget,
    ) -> Result<Self, Halt<Diagnostic>> {
        let (code, budget) = (codegen::compile(&program, budget)?, budget.clone());
        let (outgrown, drops_guesses, stops_at_warnings) = (None, false, false);
        Ok(Self { code, program, origin, outgrown, drops_guesses, stops_at_warnings, budget })
    }

    /// What makes a copy with the same keys, on any thread.
    pub fn twin_maker(
        &self,
    ) -> impl Fn(&Budget) -> Result<Self, Halt<Diagnostic>> + Send + Sync + use<> {
        let (program, origin) = (self.program.clone(), self.origin.clone());
        let work = self.code.meter.shared.clone();
        move |budget| {
            let mut twin = Self::of(program.clone(), origin.clone(), budget)?;
            twin.code.meter.shared = work.clone();
            Ok(twin)
        }
    }

    /// What it has done, with its twins that have been dropped.
    pub fn work(&self) -> Work {
        self.code.meter.work()
    }

    /// The ranges that have been inferred, by the places of their rules and fields.
    pub fn inferred_ranges(&self) -> Ranges {
        self.program.inferred_ranges()
    }

    /// What the author calls a field whose [`FieldMap`](bestchance_solver::FieldMap) has this `name`.
    pub fn field_name(&self, name: usize) -> Option<&str> {
        let fields =
            self.program.rules.iter().flat_map(|rule| rule.fields.iter().zip(&rule.meanings));
        fields.filter(|it| *it.1 == name).map(|it| &*it.0.name).find(|own| !own.is_empty())
    }

    /// Where each afterstate begins.
    pub fn afterstates(&self) -> impl Iterator<Item = Span> {
        self.program.rules[self.program.source.rules.len()..]
            .iter()
            .map(|rule| rule.span)
            .filter(|&span| span != Span::NOWHERE)
    }

    /// Notes that play reaches the position `key`, if its `fault` is only that of an inferred range. Tells
    /// whether it is.
    pub fn note_outgrown(&mut self, fault: &Fault, key: &[u64]) -> bool {
        let is_outgrown = fault.kind == FaultKind::Outgrown;
        self.outgrown = self.outgrown.take().or_else(|| is_outgrown.then(|| self.position(key)));
        is_outgrown
    }

    /// Whether it rests on the guess that some group of moves is never empty.
    pub fn has_groups(&self) -> bool {
        let is_group =
            |it: &ir::Statement| matches!(it, ir::Statement::Choose(own) if own.is_guessed);
        self.program.rules.iter().any(|rule| rule.body.iter().any(is_group))
    }

    /// Whether the layout depends on where play or a question has left an earlier one.
    pub fn is_widened(&self) -> bool {
        self.origin.tries > 0
    }

    /// Makes the next call of [`widen`](Self::widen) take the declared ranges, which depend on no question.
    pub fn drop_guesses(&mut self) {
        self.drops_guesses = true;
    }

    /// Compiles the program again, unless all of these `positions` have keys and play has outgrown no range.
    /// Tells whether it has, which changes every key.
    pub fn widen<'p>(
        &mut self,
        positions: impl Iterator<Item = &'p Position>,
    ) -> Result<bool, Halt<Diagnostic>> {
        // Without inferred ranges, only a group can have been outgrown.
        if self.drops_guesses || self.outgrown.is_some() && !self.origin.passes.ranges {
            let passes = Passes { ranges: false, groups: false, ..self.origin.passes };
            *self = Self::with_passes(&self.program.source, passes, &self.budget)?;
            return Ok(true);
        }
        let outside = positions.filter(|it| !self.code.runtime().layout.holds(it)).cloned();
        let further = Vec::from_iter(outside.chain(self.outgrown.clone()));
        if further.is_empty() {
            return Ok(false);
        }
        let Origin { passes, roots, tries, .. } = &*self.origin;
        let earlier = Some(self.program.inferred_ranges());
        let origin = Origin {
            passes: *passes,
            roots: [&roots[..], &further].concat(),
            tries: tries + 1,
            earlier,
        };
        *self = Self::laid_out(&self.program.source, origin.into(), &self.budget)?;
        Ok(true)
    }

    /// What converts its keys, on any thread.
    pub fn keys(&self) -> Keys {
        Keys(self.code.runtime().layout.clone())
    }

    /// The program that was compiled.
    pub fn program(&self) -> &Arc<Program> {
        &self.program.source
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

    /// The key of `position`, which is a start, one that play has led to, or one that it has been
    /// [widened](Self::widen) for.
    pub fn key(&self, position: &Position) -> Vec<u64> {
        self.code.runtime().layout.key(position)
    }

    /// What each bit of a key stands for. Keys can be shared wherever this is the same.
    pub fn key_layout(&self) -> String {
        self.code.runtime().layout.description(&self.program)
    }

    /// Whether `key` is that of an afterstate, and so of no position.
    pub fn is_afterstate(&self, key: &[u64]) -> bool {
        self.program.is_afterstate(self.code.runtime().layout.rule_of(key))
    }

    /// The position of `key`.
    pub fn position(&self, key: &[u64]) -> Position {
        self.code.runtime().layout.position(key)
    }

    /// The same, in place of an earlier `position`.
    pub fn read_position(&self, key: &[u64], position: &mut Position) {
        self.code.runtime().layout.read_position(key, position);
    }

    /// As [`expand`](Game::expand), with the same decisions, and all the way to the next positions.
    #[inline]
    pub fn expand_whole(&mut self, key: &[u64], tape: &mut Tape) -> Result<u64, Halt<Fault>> {
        self.code.run(key, tape, View::Merged, false)
    }

    /// The same, with notes on the moves that lead to each node, and at least on the named rolls that a
    /// decision sees. After a failure, the tape and the notes tell the turn up to that point.
    pub fn describe(
        &mut self,
        key: &[u64],
        tape: &mut Tape,
        notes: &mut Vec<Note>,
    ) -> Result<u64, Halt<Fault>> {
        let result = self.code.run(key, tape, View::Merged, true);
        self.code.take_notes(notes);
        result
    }

    /// The same, with a branch and a note for each result of every named roll, unless those are too many.
    pub fn describe_fully(
        &mut self,
        key: &[u64],
        tape: &mut Tape,
        notes: &mut Vec<Note>,
    ) -> Result<u64, Halt<Fault>> {
        use FaultKind::{TooLarge, TooManyOutcomes};
        let (end, rule) = (tape.end(), self.code.runtime().layout.rule_of(key));
        if self.program.rules[rule.0].named.is_some() {
            let result = self.run_briefly(key, tape, View::Named, true);
            self.code.take_notes(notes);
            match result {
                Err(
                    Halt::Limit(_) | Halt::Fault(Fault { kind: TooLarge | TooManyOutcomes(_), .. }),
                ) => {}
                result => return result,
            }
        }
        tape.set_end(end);
        self.describe(key, tape, notes)
    }

    /// A turn that would take more than a moment ends as at a limit.
    fn run_briefly(
        &mut self,
        key: &[u64],
        tape: &mut Tape,
        view: View,
        describing: bool,
    ) -> Result<u64, Halt<Fault>> {
        self.code.allow(Some(QUICK_STEPS));
        let result = self.code.run(key, tape, view, describing);
        self.code.allow(None);
        result
    }
}

impl Game for Compiled {
    type Fault = Fault;

    fn objective(&self) -> Objective {
        self.program.source.objective
    }

    fn key_words(&self) -> usize {
        self.code.runtime().layout.key_words
    }

    fn key_map(&self) -> KeyMap {
        key_map(&self.program, &self.code.runtime().layout)
    }

    fn is_quick(&mut self, key: &[u64], tape: &mut Tape) -> bool {
        let end = tape.end();
        let result = self.run_briefly(key, tape, View::Shortened, false);
        tape.set_end(end);
        !matches!(result, Err(Halt::Limit(_)))
    }

    fn starts(&self) -> Vec<Vec<u64>> {
        self.program.source.starts.iter().map(|start| self.key(start)).collect()
    }

    #[inline]
    fn fractions(&self) -> &FractionPool {
        &self.code.runtime().fractions
    }

    #[inline]
    fn expand(&mut self, key: &[u64], tape: &mut Tape) -> Result<u64, Halt<Fault>> {
        self.code.run(key, tape, View::Shortened, false)
    }

    fn faulty_run(&self) -> u64 {
        self.code.faulty_run
    }

    fn copier(&self) -> Option<Copier> {
        let (twin, stops, budget) =
            (self.twin_maker(), self.stops_at_warnings, self.budget.clone());
        Some(Arc::new(move || {
            let mut copy = twin(&budget).ok()?;
            copy.stop_at_warnings(stops);
            Some(Box::new(Erased(Box::new(copy))))
        }))
    }
}
