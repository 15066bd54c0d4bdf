//! The layout of keys, as the solver reads it.

use bestchance_lang::program::{LocalId, RuleId};
use bestchance_solver::{Bits, FieldMap, KeyMap, KindMap};

use crate::ir::{Expr, ExprKind, Program, Statement};
use crate::layout::{Layout, Slot};

fn bits(slot: &Slot) -> Bits {
    Bits { word: slot.word, shift: slot.shift, mask: slot.mask() }
}

pub fn key_map(program: &Program, layout: &Layout) -> KeyMap {
    let kinds = layout.rules.iter().enumerate().map(|(id, rule)| {
        let mut handed_on = vec![0; layout.key_words];
        let fields = rule.fields.iter().enumerate().map(|(index, field)| {
            let (handed, own) =
                (Handed { program, layout, rule: RuleId(id), index }, &program.rules[id]);
            if rule.row_field != Some(index) && handed.in_block(own.shortest()) {
                field.slots.iter().for_each(|it| handed_on[it.word] |= it.mask() << it.shift);
            }
            FieldMap {
                name: own.meanings[index],
                slots: field.slots.iter().map(bits).collect(),
                low: field.slots.first().map_or(0, |slot| slot.low),
            }
        });
        let row = rule.row_field.map(|index| &rule.fields[index]);
        let row = row.map(|it| (bits(&it.slots[0]), it.width));
        KindMap {
            fields: fields.collect(),
            row,
            handed_on,
            is_afterstate: program.is_afterstate(RuleId(id)),
        }
    });
    KeyMap { kind: bits(&layout.rule_slot), kinds: kinds.collect() }
}

/// Finds out whether a rule does nothing with its field at `index` but hand it to every successor.
struct Handed<'a> {
    program: &'a Program,
    layout: &'a Layout,
    rule: RuleId,
    index: usize,
}

impl Handed<'_> {
    fn is_field(&self, expr: &Expr) -> bool {
        matches!(expr.kind, ExprKind::Local(local) if local == LocalId(self.index))
    }

    fn is_read_in(&self, expr: &Expr) -> bool {
        self.is_field(expr) || expr.operands().any(|operand| self.is_read_in(operand))
    }

    /// Whether the field of `rule` at `index` is this one in all but its rule, and makes no rows.
    fn is_twin(&self, rule: RuleId, index: usize) -> bool {
        let [own, other] = [(self.rule, self.index), (rule, index)].map(|(rule, index)| {
            let layout = &self.layout.rules[rule.0];
            let (field, slots) = (&layout.fields[index].field, &layout.fields[index].slots);
            let slots: Vec<_> = slots.iter().map(|slot| (bits(slot), slot.low)).collect();
            let name = self.program.rules[rule.0].meanings[index];
            let meaning = (name, &field.ty, field.length, field.shortest, field.range);
            (layout.row_field != Some(index)).then_some((meaning, slots))
        });
        own.is_some() && own == other
    }

    fn in_block(&self, block: &[Statement]) -> bool {
        block.iter().all(|statement| match statement {
            Statement::Goto(goto) => {
                let mut readers =
                    goto.fields.iter().enumerate().filter(|(_, it)| self.is_read_in(it));
                readers
                    .next()
                    .is_some_and(|(at, it)| self.is_field(it) && self.is_twin(goto.rule, at))
                    && readers.next().is_none()
            }
            Statement::FinalFields(_) => true,
            _ => {
                !statement.exprs().into_iter().any(|expr| self.is_read_in(expr))
                    && statement.blocks().into_iter().all(|inner| self.in_block(inner))
            }
        })
    }
}
