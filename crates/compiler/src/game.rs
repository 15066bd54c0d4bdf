//! A compiled program as a [`Game`].

use std::sync::Arc;

use bestchance_lang::program::{Position, Program, RuleId};
use bestchance_lang::{Diagnostic, Fault, FaultKind, Span, Value};
use bestchance_solver::{
    Budget, Copier, Erased, FractionPool, Game, Halt, KeyMap, Objective, StepBound, Tape,
    may_have_order,
};

use crate::codegen;
use crate::ir::{self, Cut, CutOff, Evidence, Passes, Ranges, View};
use crate::key_map::{key_map, step_bound};
use crate::layout::Layout;
use crate::meter::Work;
use crate::native::Code;
use crate::runtime::Note;
use crate::survey::{Brief, Growth, Margin, endless_field, passengers, survey};

/// Some tens of milliseconds.
const QUICK_STEPS: u64 = 1 << 22;
/// The share of its width that an inferred range has to spare, at each try. After those, none is inferred.
const MARGINS: [f64; 3] = [1.0 / 32.0, 1.0 / 8.0, 1.0 / 2.0];

/// How a layout has come about.
#[derive(Clone)]
struct Origin {
    passes: Passes,
    cut: Cut,
    /// Whether fields that grow without end are cut off.
    cuts_fields: bool,
    /// The positions that play was surveyed from, beside the starts.
    roots: Vec<Position>,
    /// How many layouts came before it, and the inferred ranges of the latest.
    tries: usize,
    earlier: Option<Ranges>,
}

impl Origin {
    fn new(passes: Passes, cuts_fields: bool) -> Self {
        Self {
            passes,
            cut: Cut::default(),
            cuts_fields,
            roots: Vec::new(),
            tries: 0,
            earlier: None,
        }
    }

    /// That of a first layout within another `cut`.
    fn within(&self, cut: Cut) -> Self {
        Self { cut, tries: 0, earlier: None, ..self.clone() }
    }
}

/// A program in native code. As a [`Game`] it has afterstates, but its other turns never lead to one.
pub struct Compiled {
    program: Arc<ir::Program>,
    code: Code,
    origin: Arc<Origin>,
    /// All values of the fields without a range, if a survey has seen the whole of play.
    surveyed: Ranges,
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
        Self::laid_out(program, Origin::new(passes, false), budget)
    }

    /// The same for a finite part of the game, if it seems to have no largest position. Dice that explode without limit
    /// are [cut off](Self::cut_off) either way.
    pub fn in_part(
        program: &Arc<Program>,
        passes: Passes,
        budget: &Budget,
    ) -> Result<Self, Halt<Diagnostic>> {
        Self::laid_out(program, Origin::new(passes, true), budget)
    }

    fn laid_out(
        program: &Arc<Program>,
        origin: Origin,
        budget: &Budget,
    ) -> Result<Self, Halt<Diagnostic>> {
        // Only ranges are guessed a second time.
        let passes = Passes { groups: origin.passes.groups && origin.tries == 0, ..origin.passes };
        let origin = Arc::new(origin);
        let compile = |evidence: &Evidence| {
            let optimised = ir::optimise((program, &origin.cut), (passes, evidence), budget)?;
            Self::of(optimised.into(), origin.clone(), budget)
        };
        let mut declared = compile(&Evidence::default())?;
        if !origin.passes.rows {
            return Ok(declared);
        }
        let roots = &[&program.starts[..], &origin.roots].concat();
        let keys = Vec::from_iter(roots.iter().map(|it| declared.key(it)));
        // Only the slow schedule of a game that counts its steps could tell where a range is outgrown.
        let counts_steps = program.property.as_ref().is_some_and(|it| it.horizon.is_some());
        let margin = MARGINS.get(origin.tries).filter(|_| origin.passes.ranges && !counts_steps);
        let margin = margin.map(|&share| Margin { share, earlier: origin.earlier.as_ref() });
        // Ranges are not known yet, so any passenger may prove wide enough.
        let is_race = passes.afterstates
            && margin.is_some()
            && !passengers(&declared.program, |_| Some((0, i16::MAX.into()))).is_empty();
        let lacks_order = is_race && !may_have_order(&mut declared, &keys, budget)?;
        let edges = origin.cuts_fields.then_some(&origin.cut.edges[..]);
        let brief = Brief { roots, margin, lacks_order, edges };
        let (evidence, Growth { edges: growing, seen: surveyed }) =
            survey((&declared.program, &mut declared.code), brief, budget);
        let mut cut = origin.cut.clone();
        let has_new_edges = cut.add(program, growing);
        if evidence == Evidence::default() && !has_new_edges {
            return Ok(Self { surveyed, ..declared });
        }
        if has_new_edges {
            origin.roots.iter().for_each(|root| cut.include(&declared.program.rules, root));
        }
        drop(declared);
        if has_new_edges {
            Self::laid_out(program, origin.within(cut), budget)
        } else {
            Ok(Self { surveyed, ..compile(&evidence)? })
        }
    }

    fn of(
        program: Arc<ir::Program>,
        origin: Arc<Origin>,
        budget: &Budget,
    ) -> Result<Self, Halt<Diagnostic>> {
        let (code, budget) = (codegen::compile(&program, budget)?, budget.clone());
        let (outgrown, drops_guesses, stops_at_warnings) = (None, false, false);
        let surveyed = Ranges::new();
        Ok(Self {
            code,
            program,
            origin,
            surveyed,
            outgrown,
            drops_guesses,
            stops_at_warnings,
            budget,
        })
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
        let mut origin = Origin::clone(&self.origin);
        let mut further = Vec::from_iter(self.outgrown.clone());
        for position in positions {
            let before = origin.cut.clone();
            origin.cut.include(&self.program.rules, position);
            let lacks_key = !self.code.runtime().layout.holds(position);
            if origin.cut != before || lacks_key || self.is_unsurveyed(position) {
                further.push(position.clone());
            }
        }
        // Without inferred ranges, only a group can have been outgrown.
        if self.drops_guesses || self.outgrown.is_some() && !origin.passes.ranges {
            origin = origin.within(origin.cut.clone());
            origin.passes = Passes { ranges: false, groups: false, ..origin.passes };
            origin.roots.clear();
        } else if further.is_empty() {
            return Ok(false);
        } else {
            origin.roots.extend(further);
            origin = match origin.cut == self.origin.cut {
                true => Origin {
                    tries: origin.tries + 1,
                    earlier: Some(self.program.inferred_ranges()),
                    ..origin
                },
                false => origin.within(origin.cut.clone()),
            };
        }
        self.lay_out(origin).map(|()| true)
    }

    /// Whether play from `position` may grow without end, though that from the roots does not.
    fn is_unsurveyed(&self, position: &Position) -> bool {
        let is_outside = |(place, value): (usize, &Value)| {
            self.surveyed.get(&(position.rule.0, place)).is_some_and(|&(least, most)| {
                let items = match value {
                    Value::Items(items) => &items[..],
                    number => std::slice::from_ref(number),
                };
                items.iter().any(|it| !(least..=most).contains(&it.int()))
            })
        };
        let Origin { passes, cuts_fields, .. } = &*self.origin;
        passes.ranges && *cuts_fields && position.fields.iter().enumerate().any(is_outside)
    }

    fn lay_out(&mut self, origin: Origin) -> Result<(), Halt<Diagnostic>> {
        Self::laid_out(&self.program.source, origin, &self.budget).map(|anew| *self = anew)
    }

    /// Where play is cut off, if the game has no largest position. A turn may then end with an
    /// [unknown](FractionPool::unknown) payoff.
    pub fn cut_off(&self) -> Option<&CutOff> {
        self.program.cut_off.as_ref()
    }

    /// Whether `position` has a key, and its turn as the rules have it.
    pub fn follows(&self, position: &Position) -> bool {
        self.code.runtime().layout.holds(position) && !self.origin.cut.excludes(position)
    }

    /// Follows each field that is cut off `factor` times as far, and exploding dice further too. Tells whether it could,
    /// which changes every key.
    pub fn grow(&mut self, factor: f64) -> Result<bool, Halt<Diagnostic>> {
        let are_dice = self.cut_off().is_some_and(|it| it.explosions.is_some());
        let cut = self.origin.cut.grown(factor, are_dice);
        let has_grown = cut != self.origin.cut;
        has_grown.then(|| self.lay_out(self.origin.within(cut))).transpose().map(|_| has_grown)
    }

    /// Cuts no field off from now on, which changes every key if one has been. It refuses if a much longer search from the
    /// `roots` still finds a field growing, and gives that one by its rule and its place there.
    pub fn make_whole(
        &mut self,
        roots: &[Position],
    ) -> Result<Option<(RuleId, usize)>, Halt<Diagnostic>> {
        let whole = Origin { cuts_fields: false, ..Origin::clone(&self.origin) };
        if whole.cut.edges.is_empty() {
            self.origin = whole.into();
            return Ok(None);
        }
        let passes = Passes { rows: false, ranges: false, groups: false, ..whole.passes };
        let Self { program, code, .. } =
            &mut Self::with_passes(&self.program.source, passes, &self.budget)?;
        if let Some((rule, place)) = endless_field((program, code), roots, &self.budget)? {
            return Ok(Some((RuleId(rule), place)));
        }
        self.lay_out(whole.within(Cut { edges: Vec::new(), ..whole.cut })).map(|()| None)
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

    fn expand_whole(&mut self, key: &[u64], tape: &mut Tape) -> Result<u64, Halt<()>> {
        Compiled::expand_whole(self, key, tape).map_err(Halt::unexplained)
    }

    fn step_bound(&self) -> Option<StepBound> {
        step_bound(&self.program, &self.code.runtime().layout)
    }

    fn is_model(&self) -> bool {
        self.program.source.property.is_some()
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
