//! Picks among the rows of a table of the strategy, and works expressions out for them.

use std::sync::Arc;

use bestchance_lang::program::{DecisionId, Position};
use bestchance_lang::{Diagnostic, Expression, Program, Source, Type, Value};
use bestchance_solver::{Budget, Halt};

use super::rows::Datum;
use crate::question::attempt::Failure;

/// Expressions in the fields of a row's position, and the rolls that its decision sees. A row is left out if it lacks a
/// name that one of them reads.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Only the rows where this holds are wanted.
    pub condition: Option<Arc<Source>>,
    /// Each row gets the values of these.
    pub computed: Vec<Arc<Source>>,
}

/// One thread's copy of a [`Selection`].
pub(super) struct Selector {
    condition: Option<(Expression, Arc<Source>)>,
    computed: Vec<Expression>,
}

/// A position, and the decision of its turn that a row is about, with the values of what that sees.
pub(super) type Place<'a> = (&'a Position, Option<(DecisionId, &'a [Value])>);

fn value<'e>(
    expression: &'e mut Expression,
    place: Place,
    program: &Program,
) -> Result<Option<(Value, &'e Type)>, Failure> {
    expression.within_turn(place.0, place.1).map_err(|halt| match halt {
        Halt::Fault(mistake) => mistake.note(format!("at {}", program.show(place.0))).into(),
        Halt::Limit(limit) => limit.into(),
    })
}

impl Selector {
    pub fn new(
        program: &Program,
        selection: &Selection,
        budget: &Budget,
    ) -> Result<Self, Diagnostic> {
        let read = |text| Expression::with_rolls(program, text, budget);
        let condition =
            selection.condition.as_ref().map(|text| read(text).map(|it| (it, text.clone())));
        Ok(Self {
            condition: condition.transpose()?,
            computed: selection.computed.iter().map(read).collect::<Result<_, _>>()?,
        })
    }

    /// The computed values of the row at `place`, if that is wanted.
    pub fn select(
        &mut self,
        place: Place,
        program: &Program,
    ) -> Result<Option<Vec<Datum>>, Failure> {
        if let Some((condition, text)) = &mut self.condition {
            match value(condition, place, program)? {
                Some((truth, Type::Bool)) if truth.int() != 0 => {}
                Some((_, Type::Bool)) | None => return Ok(None),
                Some((_, ty)) => {
                    let message = format!("a condition must be true or false, but this is {ty}");
                    return Err(Diagnostic::at((0..text.text().len()).into(), message)
                        .within(text)
                        .into());
                }
            }
        }
        let each = self
            .computed
            .iter_mut()
            .map(|it| Ok(value(it, place, program)?.map(|(value, ty)| Datum::of(&value, ty))));
        each.collect()
    }
}
