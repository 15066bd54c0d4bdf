//! The `input` of a contest problem, and the start of each of its cases.
//!
//! A parameter that only `start` and the `require`s read is no part of the game itself. Cases that
//! differ only in such parameters share one program, and are just different positions of it.

use std::sync::Arc;

use bestchance_solver::Budget;

use super::expression::expect;
use super::names::{Meaning, all_differ};
use super::{Checked, Checker, with_checker};
use crate::diagnostic::{Diagnostic, counted, suggest};
use crate::input::Setting;
use crate::interpret::{admit, constant};
use crate::limits;
use crate::loading::Ledger;
use crate::program::{Expr, Goto, Parameter, Position, Program};
use crate::source::Source;
use crate::syntax::ast::{self, Ident};
use crate::types::{Name, Type};
use crate::value::Value;

/// What the rules say of a contest's input.
#[derive(Clone, Debug)]
pub struct InputFormat {
    /// Whether the number of cases comes first.
    pub has_cases: bool,
    /// The values of one case, in order.
    pub entries: Vec<Entry>,
}

/// One named value of a case.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Its name.
    pub name: Name,
    /// Its type: sequences within one another, and in them single values or tuples of such.
    pub ty: Type,
    /// The length of each sequence, the outermost first. That of a word of letters may be missing.
    pub lengths: Vec<Length>,
    /// Whether each innermost sequence is one word, with a letter for each item.
    pub is_letters: bool,
    /// What it is for.
    pub role: Role,
}

/// What a value of a case is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It is no parameter, and only the length of a later value.
    Length,
    /// It is a parameter that only says where play starts.
    Start,
    /// It is a parameter of the game itself.
    Rules,
}

/// The length of a sequence in the input.
#[derive(Clone, Copy, Debug)]
pub struct Length {
    /// The place of the earlier integer that gives it, unless it is fixed.
    pub entry: Option<usize>,
    /// What is added to that.
    pub offset: i64,
}

/// Rules that declare their input, with their parameters set.
pub struct Contest {
    /// The game.
    pub program: Arc<Program>,
    /// Its input.
    pub format: InputFormat,
    /// The `require`s and the `start`, whose first locals are the entries for the start.
    conditions: Vec<Expr>,
    goto: Goto,
    locals: usize,
    ledger: Ledger,
}

impl Contest {
    /// As [`check`](super::check), for rules that must have an `input`.
    pub fn new(
        source: &Arc<Source>,
        settings: &[Setting],
        budget: &Budget,
    ) -> Result<Self, Diagnostic> {
        with_checker(source, settings, budget, |mut checker| {
            let game = checker.game()?;
            let (Some(format), Some(target)) = (game.format.clone(), &checker.file.start) else {
                return Err(Diagnostic::new(format!(
                    "the rules of `{}` declare no input",
                    source.name()
                ))
                .help("name their parameters in order, as in `input cases { n, heaps[n] }`"));
            };
            let ((conditions, goto), scope) = checker.in_new_scope(|checker| {
                for entry in format.entries.iter().filter(|it| it.role == Role::Start) {
                    checker.scope.declare(&entry.name, entry.ty.clone(), false);
                }
                let conditions = checker
                    .file
                    .requires
                    .iter()
                    .map(|it| expect(checker.expr(&it.condition)?, &Type::Bool, ""));
                Ok((conditions.collect::<Checked<_>>()?, checker.goto(target, false)?))
            })?;
            let (program, ledger) = (checker.finish(game, source).into(), Ledger::new(budget));
            Ok(Self { program, format, conditions, goto, locals: scope.locals.len(), ledger })
        })
    }

    /// Where a case starts that has these `values` for the entries of [`Role::Start`], and the
    /// program's own for all others. There is none if anything goes wrong: checking the rules with
    /// that case's parameters tells what.
    pub fn start(&mut self, values: &[Value]) -> Option<Position> {
        if values.is_empty() {
            return Some(self.program.starts[0].clone());
        }
        let mut steps = limits::SETUP_STEPS;
        let mut evaluate = |expr| {
            let locals = (values.to_vec(), self.locals);
            constant(&self.program.functions, expr, locals, &mut steps, &mut self.ledger).ok()
        };
        self.conditions.iter().all(|it| evaluate(it) == Some(true.into())).then_some(())?;
        let fields = self.goto.fields.iter().zip(&self.program.rule(self.goto.rule).fields);
        let fields =
            fields.map(|(expr, field)| evaluate(expr).filter(|it| admit(field, it).is_ok()));
        Some(Position { rule: self.goto.rule, fields: fields.collect::<Option<_>>()? })
    }
}

/// Whether a `ty` is one word, or a fixed number of them.
fn is_plain(ty: &Type) -> bool {
    match ty {
        Type::Tuple(parts) => parts.iter().all(is_plain),
        _ => !ty.is_compound(),
    }
}

impl Checker<'_> {
    /// The format of `input`, once the whole game has been checked. A start that `rolls` is a part
    /// of the game.
    pub(super) fn input_format(
        &self,
        input: &ast::Input,
        parameters: &[Parameter],
        rolls: bool,
    ) -> Checked<InputFormat> {
        all_differ(input.entries.iter().map(|entry| &entry.name), "value of the input")?;
        let mut entries: Vec<Entry> = Vec::new();
        for ast::Entry { name: Ident { name, span }, lengths, is_letters } in &input.entries {
            let parameter = parameters.iter().find(|it| it.name == *name);
            let mut all_lengths = input.entries.iter().flat_map(|it| &it.lengths);
            let role = match (parameter, self.names.values.get(name)) {
                (Some(_), Some(Meaning::Global(place)))
                    if rolls || self.read_by_game.contains(place) =>
                {
                    Role::Rules
                }
                (Some(_), _) => Role::Start,
                (_, None)
                    if all_lengths
                        .any(|it| it.name.as_ref().is_some_and(|it| it.name == *name)) =>
                {
                    Role::Length
                }
                _ => {
                    return Err(Diagnostic::at(
                        *span,
                        format!("`{name}` is neither a parameter nor just a length"),
                    )
                    .help(format!("declare it, as in `param {name} = 1`"))
                    .maybe_help(suggest(name, parameters.iter().map(|it| &*it.name))));
                }
            };
            let ty = parameter.map_or(Type::Int, |it| it.ty.clone());
            let levels = Vec::from_iter(std::iter::successors(Some(&ty), |ty| {
                ty.collection().map(|_| ty.part(0))
            }));
            let (depth, item) = (levels.len() - 1, levels[levels.len() - 1]);
            let mistake =
                |message: String| Diagnostic::at(*span, format!("`{name}` is {ty}, {message}"));
            if !is_plain(item) {
                return Err(mistake("which the input cannot spell".to_owned())
                    .help("use single values, tuples of them, and lists, bags or sets of either"));
            } else if *is_letters && (depth == 0 || item.is_compound()) {
                return Err(mistake("so it cannot be read from letters".to_owned())
                    .help("make it a list of words, of texts or of digits"));
            } else if lengths.len() != depth && (!is_letters || lengths.len() + 1 != depth) {
                return Err(mistake(format!("so it takes {}", counted(depth, "length"))).help(
                    format!(
                        "write `{name}{}`, with an earlier value for any `n`",
                        "[n]".repeat(depth)
                    ),
                ));
            }
            let lengths = lengths
                .iter()
                .map(|length| Self::length(length, &entries))
                .collect::<Checked<_>>()?;
            entries.push(Entry { name: name.clone(), ty, lengths, is_letters: *is_letters, role });
        }
        Ok(InputFormat { has_cases: input.has_cases, entries })
    }

    fn length(ast::Length { name, offset }: &ast::Length, earlier: &[Entry]) -> Checked<Length> {
        let entry = name.as_ref().map(|Ident { name, span }| {
            let place = earlier.iter().position(|it| it.name == *name && it.ty == Type::Int);
            place.ok_or_else(|| {
                Diagnostic::at(
                    *span,
                    format!("no whole number `{name}` comes before this in the input"),
                )
            })
        });
        Ok(Length { entry: entry.transpose()?, offset: *offset })
    }
}
