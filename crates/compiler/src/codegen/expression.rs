//! Expressions.

use bestchance_lang::program::Operation;
use bestchance_lang::{Type, Value};

use super::emitter::Emitter;
use super::value::{Form, Word};
use crate::ir::{Expr, ExprKind};
use crate::runtime::Service;

/// Whether values of this type compare as the signed integers that stand for them.
pub fn is_integer(ty: &Type) -> bool {
    matches!(ty, Type::Int | Type::Bool | Type::Word(_))
}

impl<'p> Emitter<'_, 'p> {
    /// The value of `expr`. In a turn, what follows may then stand inside the loops of its rolls.
    pub fn expr(&mut self, expr: &'p Expr) -> Form {
        let form = self.evaluate(expr);
        self.bound_by_type(&form, &expr.ty);
        form
    }

    fn evaluate(&mut self, expr: &'p Expr) -> Form {
        match &expr.kind {
            ExprKind::Literal(value) => self.literal(value).into(),
            ExprKind::Local(local) => self.frame.values[local].clone(),
            ExprKind::If(parts) => self.conditional(parts, &expr.ty),
            ExprKind::Call(id, arguments) if self.unit.program.functions[id.0].rolls => {
                let distribution = self.call_distribution(*id, arguments);
                self.draw(distribution, expr.span).into()
            }
            ExprKind::Call(id, arguments) => {
                let arguments = self.exprs(arguments);
                self.plain_call(*id, arguments)
            }
            ExprKind::Apply(operation, operands) => self.apply(*operation, operands, expr),
            ExprKind::Roll(roll, operands) => self.roll(*roll, operands, expr.span).into(),
            ExprKind::Odds(roll, operands) => self.odds(*roll, operands, expr.span).into(),
            ExprKind::Block(operation, operands) => self.block_of(*operation, operands, expr.span),
            ExprKind::Distribution(inner) => self.distribution(inner).into(),
            ExprKind::Outcome(_) | ExprKind::Pool(..) => {
                let distribution = self.distribution(expr);
                self.draw(distribution, expr.span).into()
            }
            ExprKind::Generate(..) if expr.rolls_per_item() => self.draw_items(expr, None).into(),
            ExprKind::Generate(clauses, body) => {
                let first = self.expr(clauses[0].expr());
                self.generate(clauses, first, body)
            }
        }
    }

    pub fn exprs(&mut self, exprs: &'p [Expr]) -> Vec<Form> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    /// The value of `expr` as one word.
    pub fn word(&mut self, expr: &'p Expr) -> Word {
        let form = self.expr(expr);
        self.boxed(&form)
    }

    pub fn literal(&mut self, value: &Value) -> Word {
        let address = matches!(value, Value::Items(_)).then(|| value.items().as_ptr());
        if let Some(&handle) = address.and_then(|address| self.unit.literals.get(&address)) {
            return Word::Known(handle);
        }
        match self.unit.runtime.word(value) {
            Ok(word) => {
                self.unit.literals.extend(address.map(|address| (address, word)));
                Word::Known(word)
            }
            Err(limit) => {
                self.unit.halt.get_or_insert(limit.into());
                Word::Live(self.constant(0))
            }
        }
    }

    fn apply(&mut self, operation: Operation, operands: &'p [Expr], expr: &'p Expr) -> Form {
        if let [items] = operands
            && let Some(result) = self.over_generator(operation, items, expr)
        {
            return result;
        }
        let forms = self.exprs(operands);
        match operation {
            Operation::Gather => self.compound(forms),
            // Whether this stops the turn is not known yet, so it is never folded.
            Operation::Warn => {
                let service = Service::Apply(operation, Type::Text, Type::Int);
                let text = self.boxed(&forms[0]);
                self.request(service, expr.span, &[text]).into()
            }
            Operation::Range => self.range(&forms[0], &forms[1], expr.span),
            _ => self.operate(operation, &forms, &operands[0].ty, expr),
        }
    }

    /// `operation` on `forms`, of which the first is an `operand`: now, inline, or by request.
    pub fn operate(
        &mut self,
        operation: Operation,
        forms: &[Form],
        operand: &Type,
        expr: &Expr,
    ) -> Form {
        let integers = match (operation, forms) {
            (Operation::Sum | Operation::Min | Operation::Max, [Form::Items(items)]) => {
                Some(items.clone())
            }
            _ if *operand == Type::Int && operation != Operation::In => {
                Some(forms.iter().flat_map(Form::words).collect())
            }
            _ => None,
        };
        if let Some(result) =
            integers.and_then(|words| self.on_sliding(operation, &words, expr.span))
        {
            return result.into();
        }
        if !forms.iter().all(Form::is_known) {
            let inline = match operand.is_compound() || operation == Operation::In {
                true => self.on_compound(operation, forms, operand, expr),
                false => self.on_simple(operation, forms, operand, expr.span).map(Form::from),
            };
            if let Some(result) = inline {
                return result;
            }
        }
        let service = Service::Apply(operation, operand.clone(), expr.ty.clone());
        if operation == Operation::Subsets {
            // This is never folded: their number can be huge, and play may never need them.
            let find = |this: &mut Self| {
                let whole = this.boxed(&forms[0]);
                this.request(service, expr.span, &[whole])
            };
            return self.cached_by(forms, find).into();
        }
        if operand.is_compound() || matches!(operation, Operation::In | Operation::Power) {
            return self.cached_request(service, expr.span, forms).into();
        }
        let words: Vec<_> = forms.iter().map(|form| self.boxed(form)).collect();
        self.fold(service, expr.span, &words).into()
    }
}
