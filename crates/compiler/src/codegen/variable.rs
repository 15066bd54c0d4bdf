//! The `var`s of a function, where paths join.
//!
//! On a straight path an assignment only gives its local a new form. Across an `if` or a loop, each
//! local that is assigned within is *carried* in Cranelift variables.

use std::collections::BTreeMap;

use bestchance_lang::program::{LocalId, Operation};
use cranelift_codegen::ir::types;
use cranelift_frontend::Variable;

use super::emitter::Emitter;
use super::too_large;
use super::value::{Form, Word};
use crate::ir::{ExprKind, Statement};

/// The most locals that are carried across one statement.
const MOST_CARRIED: usize = 256;

enum Place {
    Boxed(Variable),
    /// A short list that keeps its length.
    Items(Vec<Variable>),
}

#[derive(Default)]
pub struct Carried(Vec<(LocalId, Place)>);

/// Adds each local that is assigned within `statement`, and whether that is only item by item.
fn assigned(statement: &Statement, locals: &mut BTreeMap<LocalId, bool>) {
    if let Statement::Assign(local, value) = statement {
        *locals.entry(*local).or_insert(true) &= matches!(
            &value.kind,
            ExprKind::Apply(Operation::Store, operands)
                if matches!(operands[0].kind, ExprKind::Local(list) if list == *local)
        );
    }
    statement.blocks().into_iter().flatten().for_each(|inner| assigned(inner, locals));
}

impl Emitter<'_, '_> {
    /// Starts to carry the locals that are set now and that `statement` may change.
    pub fn carry(&mut self, statement: &Statement) -> Carried {
        let (mut locals, mut carried) = (BTreeMap::new(), Carried::default());
        assigned(statement, &mut locals);
        locals.retain(|local, _| self.frame.values.contains_key(local));
        if locals.len() > MOST_CARRIED {
            self.unit.halt.get_or_insert_with(too_large);
            return carried;
        }
        for (local, keeps_length) in locals {
            let form = self.frame.values[&local].clone();
            let items = if keeps_length { self.short_items(&form) } else { None };
            let mut variable = || self.builder.declare_var(types::I64);
            let place = match items {
                Some(items) => Place::Items(items.iter().map(|_| variable()).collect()),
                None => Place::Boxed(variable()),
            };
            carried.0.push((local, place));
        }
        self.put_down(&carried);
        carried
    }

    /// Ends a path that will join others.
    pub fn put_down(&mut self, carried: &Carried) {
        for (local, place) in &carried.0 {
            let form = self.frame.values[local].clone();
            match place {
                Place::Boxed(variable) => {
                    let value = self.boxed_value(&form);
                    self.builder.def_var(*variable, value);
                }
                Place::Items(variables) => {
                    let indexed = self.short_items(&form).ok_or_else(|| self.indexed(&form));
                    for (index, variable) in variables.iter().enumerate() {
                        let value = match &indexed {
                            Ok(items) => self.value(items[index]),
                            Err(indexed) => {
                                let index = self.constant(index as u64);
                                self.item(*indexed, index)
                            }
                        };
                        self.builder.def_var(*variable, value);
                    }
                }
            }
        }
    }

    /// Starts a path that others lead to.
    pub fn pick_up(&mut self, carried: &Carried) {
        for (local, place) in &carried.0 {
            let mut read = |variable: &Variable| Word::Live(self.builder.use_var(*variable));
            let form = match place {
                Place::Boxed(variable) => Form::Word(read(variable)),
                Place::Items(variables) => Form::Items(variables.iter().map(read).collect()),
            };
            // A variable becomes a parameter of each block where paths join.
            self.unit.instructions += form.words().len();
            self.frame.values.insert(*local, form);
        }
    }
}
