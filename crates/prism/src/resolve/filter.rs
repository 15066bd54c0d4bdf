//! Filters.

use bestchance_lang::{Diagnostic, Type, listing, suggest};
use bestchance_solver::Side::{Maximiser, Minimiser};

use super::names::{Names, Scope};
use crate::Checked;
use crate::query::{Filter, Nested, Reduction};
use crate::syntax::ast::{self, Expr, ExprKind, Ident, Operator};
use crate::term::Term;

const OPERATORS: [(&str, Reduction); 18] = [
    ("min", Reduction::Best(Minimiser)),
    ("max", Reduction::Best(Maximiser)),
    ("argmin", Reduction::WhereBest(Minimiser)),
    ("argmax", Reduction::WhereBest(Maximiser)),
    ("count", Reduction::Count),
    ("sum", Reduction::Sum),
    ("avg", Reduction::Average),
    ("first", Reduction::First),
    ("state", Reduction::Only),
    ("range", Reduction::Range),
    ("forall", Reduction::Quantifier(Minimiser)),
    ("exists", Reduction::Quantifier(Maximiser)),
    ("print", Reduction::Print { has_zeros: false }),
    ("printall", Reduction::Print { has_zeros: true }),
    ("store", Reduction::Identity),
    ("+", Reduction::Sum),
    ("&", Reduction::Quantifier(Minimiser)),
    ("|", Reduction::Quantifier(Maximiser)),
];

impl<'a> Names<'a> {
    pub(super) fn filter(&mut self, written: &ast::Filter, scope: Scope<'a>) -> Checked<Term> {
        let ast::Filter { operator: Ident { name, span }, operand, states } = written;
        let operator = OPERATORS.iter().find(|it| *it.0 == **name).ok_or_else(|| {
            let names = OPERATORS.iter().map(|it| it.0).filter(|it| it.len() > 1);
            Diagnostic::at(*span, format!("there is no filter `{name}`"))
                .note(format!("the filters: {}", listing(names.clone(), "and")))
                .maybe_help(suggest(name, names))
        })?;
        let (operator, operand) = (operator.1, self.expr(operand, scope)?);
        let ty = result_type(operator, &operand.ty).ok_or_else(|| {
            Diagnostic::at(
                *span,
                match operand.ty {
                    Type::Bool => "this filter needs a number, as from `=?`",
                    _ => "this filter needs true or false, as from a threshold",
                },
            )
        })?;
        let filter = Filter {
            operator,
            operand,
            states: states
                .as_ref()
                .map_or(Ok(true.into()), |it| self.typed(it, &Type::Bool, scope))?,
            is_initial: states.as_ref().is_some_and(asks_for_initial),
            span: states.as_ref().map_or(*span, |it| it.span),
            source: scope.source.clone(),
        };
        Ok(self.nest(Nested::Filter(filter), ty))
    }
}

/// The type that `operator` gives for an `operand` of this one, if it takes such.
fn result_type(operator: Reduction, operand: &Type) -> Option<Type> {
    let is_truth = *operand == Type::Bool;
    match operator {
        Reduction::Quantifier(_) => is_truth.then_some(Type::Bool),
        Reduction::Count => is_truth.then_some(Type::Int),
        Reduction::WhereBest(_) => (!is_truth).then_some(Type::Bool),
        Reduction::Average if *operand == Type::Int => Some(Type::Fraction),
        Reduction::Best(_) | Reduction::Sum | Reduction::Average | Reduction::Range => {
            (!is_truth).then(|| operand.clone())
        }
        Reduction::First | Reduction::Only | Reduction::Print { .. } | Reduction::Identity => {
            Some(operand.clone())
        }
    }
}

fn asks_for_initial(states: &Expr) -> bool {
    match &states.kind {
        ExprKind::Label(name) => &**name == "init",
        ExprKind::Chain(first, rest) if rest[0].0 == Operator::And => {
            asks_for_initial(first) || rest.iter().any(|(_, other)| asks_for_initial(other))
        }
        _ => false,
    }
}
