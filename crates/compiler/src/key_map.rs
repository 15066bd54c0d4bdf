//! The layout of keys, as the solver reads it.

use std::collections::HashMap;

use bestchance_solver::{Bits, FieldMap, KeyMap, KindMap};

use crate::layout::{Layout, Slot};

fn bits(slot: &Slot) -> Bits {
    Bits { word: slot.word, shift: slot.shift, mask: slot.mask() }
}

pub fn key_map(layout: &Layout) -> KeyMap {
    let mut names = HashMap::new();
    let kinds = layout.rules.iter().map(|rule| {
        let fields = rule.fields.iter().map(|field| {
            let unused = names.len();
            FieldMap {
                name: *names.entry(&field.field.name).or_insert(unused),
                slots: field.slots.iter().map(bits).collect(),
                low: field.slots.first().map_or(0, |slot| slot.low),
            }
        });
        let row = rule.row_field.map(|index| &rule.fields[index]);
        KindMap { fields: fields.collect(), row: row.map(|it| (bits(&it.slots[0]), it.width)) }
    });
    KeyMap { kind: bits(&layout.rule_slot), kinds: kinds.collect() }
}
