//! Evaluates expressions and functions.

use std::ops::ControlFlow::{self, Break, Continue};

use bestchance_solver::{Fraction, Limit, fraction_bytes};

use super::{Handful, Interrupt, LegalMove, Oracle, Throw, operation};
use crate::fault::{Fault, FaultKind};
use crate::loading::Ledger;
use crate::program::{Clause, DecisionId, Expr, ExprKind, Function, Operation, Roll, Statement};
use crate::source::Span;
use crate::types::{Collection, Type};
use crate::value::Value;
use crate::{limits, outcomes};

pub(super) type Run<T> = Result<T, Interrupt>;

/// How one round of a loop ends.
type Round = Run<ControlFlow<()>>;

pub(super) struct Machine<'a> {
    functions: &'a [Function],
    pub oracle: &'a mut dyn Oracle,
    steps_left: u64,
    /// Holds a constant to its budget. A turn has none.
    ledger: Option<&'a mut Ledger>,
}

/// The most memory that an item takes while its sequence is built: in a vector that has doubled or
/// is being sorted, and in the copy that is kept.
const BUILDING_BYTES: usize = 3 * size_of::<Value>();

/// How a loop treats equal items of a source.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Repeats {
    Keep,
    Skip,
}

/// The locals of one call or turn. Those that are not set yet hold a filler.
pub(super) fn frame(mut first: Vec<Value>, locals: usize) -> Vec<Value> {
    first.resize(locals, Value::Int(0));
    first
}

/// The value of `expr`, which does not roll. It has so many `locals`, and these are the `first`.
pub(crate) fn constant(
    functions: &[Function],
    expr: &Expr,
    (first, locals): (Vec<Value>, usize),
    steps_left: &mut u64,
    ledger: &mut Ledger,
) -> Result<Value, Fault> {
    struct Nobody;
    impl Oracle for Nobody {
        fn throw(&mut self, _: &Throw, _: Span) -> Option<i64> {
            None
        }
        fn choose(&mut self, _: DecisionId, _: &[LegalMove]) -> Option<usize> {
            None
        }
    }
    let mut machine =
        Machine { functions, oracle: &mut Nobody, steps_left: *steps_left, ledger: Some(ledger) };
    let value = machine.evaluate(expr, &mut frame(first, locals));
    let value = value.and_then(|value| machine.spend_on(&value, expr.span).map(|()| value));
    *steps_left = machine.steps_left;
    value.map_err(|interrupt| match interrupt {
        Interrupt::Fault(fault) => fault,
        Interrupt::Unanswered => unreachable!("a constant does not roll"),
    })
}

/// What `function` returns, which is one of `functions`.
pub(crate) fn call(
    functions: &[Function],
    function: &Function,
    arguments: Vec<Value>,
    oracle: &mut dyn Oracle,
) -> Run<Value> {
    Machine::new(functions, oracle).call(function, arguments)
}

impl<'a> Machine<'a> {
    /// A machine for turns, which only `oracle` can stop.
    pub fn new(functions: &'a [Function], oracle: &'a mut dyn Oracle) -> Self {
        Self { functions, oracle, steps_left: u64::MAX, ledger: None }
    }

    /// Does `book` to the ledger, if there is one, for what is written at `span`.
    fn book(&mut self, span: Span, book: impl FnOnce(&mut Ledger) -> Result<(), Limit>) -> Run<()> {
        let booked = self.ledger.as_deref_mut().map_or(Ok(()), book);
        booked.map_err(|limit| FaultKind::Stopped(limit).at(span).into())
    }

    /// Pays for the new `value`, in place of the bytes that were `reserved` to build it.
    fn built(&mut self, value: Value, reserved: usize, span: Span) -> Run<Value> {
        self.book(span, |ledger| {
            ledger.release(reserved);
            ledger.enter(&value)
        })?;
        Ok(value)
    }

    fn spend(&mut self, steps: u64, span: Span) -> Run<()> {
        const STEPS_PER_LOOK: u64 = 1 << 16;
        let before = self.steps_left;
        self.steps_left = before.checked_sub(steps).ok_or(FaultKind::TooLong.at(span))?;
        if before / STEPS_PER_LOOK == self.steps_left / STEPS_PER_LOOK {
            return Ok(());
        }
        self.book(span, |ledger| ledger.check_time())?;
        if self.oracle.has_time() { Ok(()) } else { Err(Interrupt::Unanswered) }
    }

    /// Pays for reading the whole of `value`.
    fn spend_on(&mut self, value: &Value, span: Span) -> Run<()> {
        let steps = match value {
            Value::Fraction(fraction) => fraction_bytes(fraction) / 8,
            Value::Text(text) => 1 + text.len() / 64,
            _ => 1,
        };
        self.spend(steps as u64, span)?;
        value.items().iter().try_for_each(|item| self.spend_on(item, span))
    }

    pub fn evaluate(&mut self, expr: &Expr, locals: &mut [Value]) -> Run<Value> {
        self.spend(1, expr.span)?;
        if let Some(label) = &expr.label
            && let Some(given) = self.oracle.labelled(expr, label, locals)
        {
            return given;
        }
        match &expr.kind {
            ExprKind::Literal(value) => Ok(value.clone()),
            ExprKind::Local(local) => Ok(locals[local.0].clone()),
            ExprKind::If(parts) => {
                let [condition, then, otherwise] = &**parts;
                let taken = if self.holds(condition, locals)? { then } else { otherwise };
                self.evaluate(taken, locals)
            }
            ExprKind::Call(id, arguments) => {
                let function = &self.functions[id.0];
                self.spend(function.locals.len() as u64, expr.span)?;
                let arguments = self.all(arguments, locals)?;
                let handful = function.rolls.then(|| Handful::Call(*id, arguments.clone()));
                let at_once = handful.and_then(|handful| self.oracle.throw_all(handful));
                let value = at_once.unwrap_or_else(|| self.call(function, arguments))?;
                if function.is_one_roll {
                    self.oracle.note_roll(expr, &value);
                }
                Ok(value)
            }
            ExprKind::Apply(operation, operands) => {
                let values = self.all(operands, locals)?;
                let reserved = self.spend_ahead(*operation, &values, expr)?;
                let value = operation::apply(*operation, values, &expr.ty);
                self.built(value.map_err(|kind| kind.at(expr.span))?, reserved, expr.span)
            }
            ExprKind::Roll(roll, operands) => {
                let values = self.all(operands, locals)?;
                let given = self.oracle.draw(expr, &values);
                let value = given.unwrap_or_else(|| self.roll(*roll, &values, expr.span))?;
                self.oracle.note_roll(expr, &value);
                Ok(value)
            }
            ExprKind::Generate(clauses, body) => {
                let mut items = Vec::new();
                let _ = self.each(clauses, Repeats::Keep, locals, &mut |machine, locals| {
                    machine.book(expr.span, |ledger| ledger.charge(BUILDING_BYTES))?;
                    items.push(machine.evaluate(body, locals)?);
                    Ok(Continue(()))
                })?;
                let reserved = items.len() * BUILDING_BYTES;
                self.built(Value::Items(items.into()), reserved, expr.span)
            }
        }
    }

    pub fn call(&mut self, function: &Function, arguments: Vec<Value>) -> Run<Value> {
        let result = self.returned(&function.body, &mut frame(arguments, function.locals.len()))?;
        Ok(result.ok_or(FaultKind::NoReturn.at(function.span))?)
    }

    /// Pays for the operation of `expr` before it runs, so that none can run long or fill the
    /// memory. Gives the bytes that it has reserved.
    fn spend_ahead(&mut self, operation: Operation, values: &[Value], expr: &Expr) -> Run<usize> {
        let (span, before) = (expr.span, self.steps_left);
        let made = match operation {
            Operation::Index | Operation::Len | Operation::Gather => return Ok(0),
            Operation::Range => i128::from(values[1].int()) - i128::from(values[0].int()) + 1,
            Operation::Subsets => {
                let copies = values[0].items().chunk_by(|a, b| a == b);
                copies.fold(1, |parts: i128, equal| parts.saturating_mul(equal.len() as i128 + 1))
            }
            _ => 0,
        };
        if made > limits::ITEMS as i128 {
            return Err(FaultKind::TooLarge.at(span).into());
        }
        let each = if operation == Operation::Subsets { values[0].items().len() + 2 } else { 2 };
        if made * each as i128 > limits::ITEMS_IN_ALL as i128 {
            return Err(FaultKind::TooLarge.at(span).into());
        }
        self.spend(made.max(0) as u64 * each as u64, span)?;
        values.iter().try_for_each(|value| self.spend_on(value, span))?;
        let steps = (before - self.steps_left) as usize;
        let has_whole_items = expr.ty.collection().is_some() && *expr.ty.part(0) == Type::Int;
        let bytes = match operation {
            Operation::Range => made.max(0) as usize * size_of::<Value>(),
            // Each part may become a fraction or a sequence of its own.
            Operation::Convert if !has_whole_items => steps * 2 * BUILDING_BYTES,
            Operation::Convert | Operation::Subsets | Operation::Transpose => {
                steps * BUILDING_BYTES
            }
            Operation::Join | Operation::Without => {
                (values[0].items().len() + values[1].items().len()) * BUILDING_BYTES
            }
            Operation::Store | Operation::Replace | Operation::Reverse => {
                values[0].items().len() * BUILDING_BYTES
            }
            _ => 0,
        };
        self.book(span, |ledger| ledger.charge(bytes)).map(|()| bytes)
    }

    pub fn holds(&mut self, condition: &Expr, locals: &mut [Value]) -> Run<bool> {
        Ok(self.evaluate(condition, locals)?.int() != 0)
    }

    pub fn all(&mut self, exprs: &[Expr], locals: &mut [Value]) -> Run<Vec<Value>> {
        exprs.iter().map(|expr| self.evaluate(expr, locals)).collect()
    }

    /// Calls `visit` once for each way through `clauses`, until it breaks off.
    pub fn each(
        &mut self,
        clauses: &[Clause],
        repeats: Repeats,
        locals: &mut [Value],
        visit: &mut dyn FnMut(&mut Self, &mut [Value]) -> Round,
    ) -> Round {
        let Some((clause, further)) = clauses.split_first() else { return visit(self, locals) };
        let value = self.evaluate(clause.expr(), locals)?;
        match clause {
            Clause::If(_) if value.int() == 0 => Ok(Continue(())),
            Clause::If(_) => self.each(further, repeats, locals, visit),
            Clause::Let(local, _) => {
                locals[local.0] = value;
                self.each(further, repeats, locals, visit)
            }
            Clause::For(local, _) => {
                for (index, item) in value.items().iter().enumerate() {
                    if repeats == Repeats::Keep || !value.items()[..index].contains(item) {
                        locals[local.0] = item.clone();
                        self.spend(1, clause.expr().span)?;
                        if self.each(further, repeats, locals, visit)?.is_break() {
                            return Ok(Break(()));
                        }
                    }
                }
                Ok(Continue(()))
            }
        }
    }

    /// What a block of a function returns, or `None` if it runs to its end.
    fn returned(&mut self, block: &[Statement], locals: &mut [Value]) -> Run<Option<Value>> {
        for statement in block {
            match statement {
                Statement::Let(local, value) | Statement::Assign(local, value) => {
                    locals[local.0] = self.evaluate(value, locals)?;
                }
                Statement::For(clauses, body) => {
                    let mut result = None;
                    let _ = self.each(clauses, Repeats::Keep, locals, &mut |machine, locals| {
                        result = machine.returned(body, locals)?;
                        Ok(if result.is_some() { Break(()) } else { Continue(()) })
                    })?;
                    if result.is_some() {
                        return Ok(result);
                    }
                }
                Statement::If(condition, then, otherwise) => {
                    let taken = if self.holds(condition, locals)? { then } else { otherwise };
                    if let Some(result) = self.returned(taken, locals)? {
                        return Ok(Some(result));
                    }
                }
                Statement::Return(value) => return self.evaluate(value, locals).map(Some),
                _ => unreachable!("a function holds no other statement"),
            }
        }
        Ok(None)
    }

    fn roll(&mut self, roll: Roll, operands: &[Value], span: Span) -> Run<Value> {
        let fault = |kind: FaultKind| Err(kind.at(span).into());
        match roll {
            Roll::Uniform => {
                Ok(Value::Int(self.die(operands[0].int(), operands[1].int(), span)?))
            }
            Roll::Chance => match operands[0].fraction() {
                chance if chance < Fraction::ZERO || chance > Fraction::ONE => {
                    fault(FaultKind::BadChance(Box::new(chance)))
                }
                chance => self.coin(chance, span).map(Value::from),
            },
            Roll::Item => self.item(&operands[0], span),
            Roll::Weighted => self.weighted(operands[0].items(), operands[1].items(), span),
            Roll::Deal => self.deal(operands[0].int(), &operands[1], span),
            Roll::Dice | Roll::Total => {
                let (count, sides) = (operands[0].int(), operands[1].int());
                if count < 0 {
                    return fault(FaultKind::NegativeDice(count));
                }
                if sides < 1 {
                    return fault(FaultKind::EmptyDraw(1, sides));
                }
                let results = if roll == Roll::Dice { outcomes::bags } else { outcomes::totals };
                outcomes::admit(results(count as u64, sides as u64)).map_err(|it| it.at(span))?;
                if count > limits::ITEMS as i64 {
                    return fault(FaultKind::TooLarge);
                }
                if sides <= limits::ITEMS as i64
                    && let Some(result) = self.oracle.throw_all(Handful::Dice(roll, count, sides))
                {
                    return result;
                }
                let faces =
                    (0..count).map(|_| self.die(1, sides, span)).collect::<Run<Vec<_>>>()?;
                Ok(match roll {
                    Roll::Total => Value::Int(faces.iter().sum()),
                    _ => {
                        Value::collect(Collection::Bag, faces.into_iter().map(Value::Int).collect())
                    }
                })
            }
        }
    }

    /// True with `chance`, which lies from 0 to 1.
    pub fn coin(&mut self, chance: Fraction, span: Span) -> Run<bool> {
        if chance.is_int() {
            return Ok(chance.is_one());
        }
        Ok(self.oracle.throw(&Throw::Coin(chance), span).ok_or(Interrupt::Unanswered)? != 0)
    }

    pub fn die(&mut self, low: i64, high: i64, span: Span) -> Run<i64> {
        if low > high {
            return Err(FaultKind::EmptyDraw(low, high).at(span).into());
        }
        outcomes::admit(outcomes::faces(low, high)).map_err(|kind| kind.at(span))?;
        self.oracle.throw(&Throw::Die(low..=high), span).ok_or(Interrupt::Unanswered)
    }
}
