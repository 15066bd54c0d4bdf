//! The layout of keys, as the solver reads it.

use bestchance_lang::Horizon;
use bestchance_lang::program::{LocalId, RuleId};
use bestchance_solver::{Bits, FieldMap, KeyMap, KindMap, Passengers, Route, Seat, StepBound};

use crate::ir::{Program, Seating, seating};
use crate::layout::{FieldLayout, Layout, Slot};

fn bits(slot: &Slot) -> Bits {
    Bits { word: slot.word, shift: slot.shift, mask: slot.mask() }
}

pub fn key_map(program: &Program, layout: &Layout) -> KeyMap {
    let kinds = layout.rules.iter().zip(&program.rules).enumerate().map(|(id, (rule, own))| {
        let mut handed_on = vec![0; layout.key_words];
        let mut passengers = Passengers { are_fleeting: own.is_private, ..Passengers::default() };
        let fields = rule.fields.iter().enumerate().map(|(index, field)| {
            if let Some(seating) = seating(own.shortest(), LocalId(index)) {
                let is_twin = |(&(to, _), seat): (&(usize, bool), &Option<usize>)| {
                    seat.is_some_and(|at| are_twins(program, layout, [(id, index), (to, at)]))
                };
                if rule.row_field != Some(index) && seating.iter().all(is_twin) {
                    field.slots.iter().for_each(|it| handed_on[it.word] |= it.mask() << it.shift);
                }
                board(&mut passengers, layout, field, &seating);
            }
            FieldMap {
                name: own.meanings[index],
                slots: field.slots.iter().map(bits).collect(),
                low: field.slots.first().map_or(0, |slot| slot.low),
                is_counted: field.lanes.is_some(),
            }
        });
        let row = rule.row_field.map(|index| &rule.fields[index]);
        let row = row.map(|it| (bits(&it.slots[0]), it.width));
        KindMap {
            number: Bits::default(),
            fields: fields.collect(),
            row,
            handed_on,
            passengers,
            is_afterstate: program.is_afterstate(RuleId(id)),
        }
    });
    KeyMap { kind: bits(&layout.rule_slot), kinds: kinds.collect() }
}

/// The program's horizon, if it has one and keys hold each of its steps as it is.
pub fn step_bound(program: &Program, layout: &Layout) -> Option<StepBound> {
    let Horizon { field, due, last } = program.source.property.as_ref()?.horizon?;
    let (field, last) = (&layout.rules[0].fields[field], u64::try_from(last).ok()?);
    let [slot] = &field.slots[..] else { return None };
    let due = u64::try_from(due).ok()?.min(last);
    (slot.low == 0 && last < field.width).then(|| StepBound {
        kind: 0,
        step: bits(slot),
        due,
        last,
    })
}

/// Whether two `fields`, each by its rule and its place there, differ only in their rules, and make no rows.
fn are_twins(program: &Program, layout: &Layout, fields: [(usize, usize); 2]) -> bool {
    let [own, other] = fields.map(|(rule, index)| {
        let layout = &layout.rules[rule];
        let (field, slots) = (&layout.fields[index].field, &layout.fields[index].slots);
        let slots: Vec<_> = slots.iter().map(|slot| (bits(slot), slot.low)).collect();
        let name = program.rules[rule].meanings[index];
        let meaning = (name, &field.ty, field.length, field.shortest, field.range);
        (layout.row_field != Some(index)).then_some((meaning, slots))
    });
    own.is_some() && own == other
}

/// Adds `field` to the `passengers`, unless a successor packs it in some other way than slot by slot.
fn board(passengers: &mut Passengers, layout: &Layout, field: &FieldLayout, seating: &Seating) {
    let along = |(&(rule, _), seat): (&(usize, bool), &Option<usize>)| match seat {
        Some(index) => seats(field, &layout.rules[rule].fields[*index]),
        None => Some(vec![Seat::NONE; field.slots.len()]),
    };
    let Some(all) = seating.iter().map(along).collect::<Option<Vec<_>>>() else { return };
    if passengers.routes.is_empty() {
        let route = |&(kind, passes): &(usize, bool)| Route { kind, passes, seats: Vec::new() };
        passengers.routes = seating.keys().map(route).collect();
    }
    passengers.routes.iter_mut().zip(all).for_each(|(route, seats)| route.seats.extend(seats));
    passengers.slots.extend(field.slots.iter().map(bits));
}

/// For each slot of `from`, where it goes in `to`.
fn seats(from: &FieldLayout, to: &FieldLayout) -> Option<Vec<Seat>> {
    let last = to.width.checked_sub(1)?;
    let packing = |it: &FieldLayout| (it.field.length, it.field.range, it.field.shortest.is_some());
    // No one count tells whether a bag is too short.
    let may_be_short = to.lanes.is_some() && to.field.shortest > from.field.shortest;
    if from.field.ty != to.field.ty || may_be_short {
        None
    } else if !from.field.ty.is_compound() {
        let offset = from.slots[0].low.wrapping_sub(to.slots[0].low) as u64;
        Some(vec![Seat { bits: bits(&to.slots[0]), offset, allowed: (0, last) }])
    } else {
        // An absent item is 0.
        let listed = to.field.shortest.filter(|_| to.lanes.is_none());
        let fewest = |place| u64::from(listed.is_some_and(|shortest| place < shortest));
        let seat = |(place, slot): (usize, &Slot)| Seat {
            bits: bits(slot),
            offset: 0,
            allowed: (fewest(place), u64::MAX),
        };
        (packing(from) == packing(to)).then(|| to.slots.iter().enumerate().map(seat).collect())
    }
}
