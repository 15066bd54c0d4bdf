//! Layout by evidence: a short look at play tells what the fields hold, and which should make the rows.
//!
//! The ranges that it infers are guesses. Code that would leave one stops with
//! [`Outgrown`](bestchance_lang::FaultKind::Outgrown), and must be compiled again with wider ones.

mod caps;
mod extremes;
mod growth;
mod rows;

use std::collections::{BTreeMap, BTreeSet};

use bestchance_lang::program::Position;
use bestchance_lang::{FaultKind, Type};
use bestchance_solver::{Budget, Halt, Limit, NodeId, Tape};

use crate::ir::{Edge, Evidence, FieldId, Program, Ranges, View, downstream, passenger};
use crate::layout::{FieldLayout, Lanes, Layout, is_long_bag, longest_run};
use crate::native::Code;

/// A game with no more positions is laid out as it is declared.
const FEW_POSITIONS: f64 = 2048.0;
/// A survey may take this many steps of the rules, and write that many words of turns.
const MOST_STEPS: u64 = 1 << 22;
const MOST_WORDS: usize = 1 << 20;
/// The turns of play at random, which take no more than this part of the words.
const RANDOM_TURNS: usize = 256;
const RANDOM_PART: usize = 16;
/// A field that no row leads into costs only its bits, so it gets this many times its width to spare.
const GENEROUS: i128 = 4;
/// The searches, one after another, that confirm that a field grows without end.
const CONFIRMATIONS: usize = 8;

/// What inferred ranges must hold beyond the values that are seen.
#[derive(Clone, Copy)]
pub struct Margin<'a> {
    /// A share of their width.
    pub share: f64,
    /// The ranges of an earlier layout. Every position that had a key there must have one still.
    pub earlier: Option<&'a Ranges>,
}

/// What a survey is to find out.
#[derive(Clone, Copy)]
pub struct Brief<'a> {
    /// The positions that play starts from.
    pub roots: &'a [Position],
    /// Ranges are inferred only if there is one.
    pub margin: Option<Margin<'a>>,
    /// Whether the game has no order. With a margin, it then gets rows along its passengers.
    pub lacks_order: bool,
    /// The edges at which the game is cut off, if further ones are to be looked for.
    pub edges: Option<&'a [Edge]>,
}

/// What a survey has seen of the fields that have no range.
#[derive(Default)]
pub struct Growth {
    /// Those that seem to grow without end.
    pub edges: Vec<Edge>,
    /// The values of each, if it has seen all of play. Play from any other value may yet grow.
    pub seen: Ranges,
}

/// Writes turns, within the survey's allowance.
struct Prober<'a> {
    code: &'a mut Code,
    layout: &'a Layout,
    words: usize,
    has_met_empty_group: bool,
    has_overflowed: bool,
}

impl Drop for Prober<'_> {
    fn drop(&mut self) {
        self.code.allow(None);
    }
}

impl<'a> Prober<'a> {
    fn new(code: &'a mut Code, layout: &'a Layout) -> Self {
        code.allow(Some(MOST_STEPS));
        Self { code, layout, words: 0, has_met_empty_group: false, has_overflowed: false }
    }

    /// Gives it the whole allowance again.
    fn renew(&mut self) {
        self.code.allow(Some(MOST_STEPS));
        self.words = 0;
    }

    /// Puts the turn at `key` alone on `tape`, or nothing if it has a fault. It gives nothing once the
    /// allowance is spent.
    fn write(&mut self, key: &[u64], tape: &mut Tape) -> Option<()> {
        // Only the first node of each branch of a roll is given a weight.
        let end = tape.end().0;
        tape.room().iter_mut().take(end + 2).for_each(|word| *word = 0);
        tape.set_end(NodeId(0));
        let written = self.code.run(key, tape, View::Shortened, false);
        self.words += 16 + tape.end().0;
        match written {
            Err(Halt::Limit(_)) => return None,
            Err(Halt::Fault(fault)) => {
                // The declared layout has no other guess.
                self.has_met_empty_group |= fault.kind == FaultKind::Outgrown;
                self.has_overflowed |= fault.kind == FaultKind::Overflow;
                tape.set_end(NodeId(0));
            }
            Ok(_) => {}
        }
        (self.words <= MOST_WORDS).then_some(())
    }

    /// The keys along some plays from the `roots`, the same every time.
    fn play(&mut self, roots: &[Vec<u64>], tape: &mut Tape) -> Option<Vec<Vec<u64>>> {
        let (mut keys, mut random) = (vec![roots[0].clone()], 0u64);
        while keys.len() < RANDOM_TURNS && self.words < MOST_WORDS / RANDOM_PART {
            self.write(&keys[keys.len() - 1], tape)?;
            random = random.wrapping_mul(0x5851_F42D_4C95_7F2D).wrapping_add(1);
            let (next, luck) = (Vec::from_iter(successors(tape)), (random >> 32) as usize);
            let onward = luck.checked_rem(next.len()).map(|place| next[place]);
            keys.push(onward.unwrap_or(&roots[luck % roots.len()]).to_vec());
        }
        Some(keys)
    }
}

fn successors(tape: &Tape) -> impl Iterator<Item = &[u64]> {
    tape.nodes().filter(|&node| tape.kind(node).is_successor()).map(|node| tape.key(node))
}

fn holds_integers(field: &FieldLayout) -> bool {
    field.field.ty == Type::Int
        || field.field.length.is_some() && *field.field.ty.part(0) == Type::Int
}

/// What play shows of `program`, whose `code` has the declared layout, and of how its fields grow.
pub fn survey(
    (program, code): (&Program, &mut Code),
    brief: Brief,
    budget: &Budget,
) -> (Evidence, Growth) {
    let layout = code.runtime().layout.clone();
    let rules = &layout.rules[..program.source.rules.len()];
    let size =
        |it: &FieldLayout| (it.width as f64).powi(it.field.length.unwrap_or(it.slots.len()) as i32);
    let positions: f64 =
        rules.iter().map(|rule| rule.fields.iter().map(size).product::<f64>()).sum();
    let is_open = |it: &FieldLayout| holds_integers(it) || is_long_bag(&it.field);
    let has_guesses =
        layout.rules.len() > rules.len() || rules.iter().flat_map(|it| &it.fields).any(is_open);
    if positions <= FEW_POSITIONS || !has_guesses {
        return Default::default();
    }
    let (mut prober, mut growth) = (Prober::new(code, &layout), Growth::default());
    let evidence = gather(program, &mut prober, (brief, &mut growth), budget).unwrap_or_default();
    (Evidence { has_empty_group: prober.has_met_empty_group, ..evidence }, growth)
}

/// A field that still grows after a long search from the `roots`, and after a leap far ahead, if there is one. The `code` has the declared
/// layout, and is not cut off.
pub fn endless_field(
    (program, code): (&Program, &mut Code),
    roots: &[Position],
    budget: &Budget,
) -> Result<Option<FieldId>, Limit> {
    let (layout, horizon) = (code.runtime().layout.clone(), growth::horizon(program, roots.iter()));
    let (mut prober, mut tape) = (Prober::new(code, &layout), Tape::new(layout.key_words, budget));
    let (mut keys, mut suspects) =
        (Vec::from_iter(roots.iter().map(|it| layout.key(it))), Vec::new());
    for _ in 0..CONFIRMATIONS {
        prober.renew();
        let from = (&keys[..], &[][..], Some(horizon));
        let found = extremes::find((program, &mut prober), from, &suspects, (&mut tape, budget));
        budget.check_time()?;
        // Whole numbers end somewhere, and a solve reports the play that gets there.
        if found.growth.edges.is_empty() || prober.has_overflowed {
            return Ok(None);
        }
        (keys, suspects) = (found.onward, found.growth.edges);
    }
    // Play that ends at once from far ahead has met a limit that the rules work out, as in `i >= a * b`.
    let far = keys.iter().map(|key| growth::leap(program, layout.position(key), horizon));
    let far = Vec::from_iter(far.filter(|it| layout.holds(it)).map(|it| layout.key(&it)));
    prober.renew();
    let found =
        extremes::find((program, &mut prober), (&far, &[], None), &suspects, (&mut tape, budget));
    let has_ended = !far.is_empty() && found.is_whole && !prober.has_overflowed;
    Ok(Some(suspects[0].field).filter(|_| !has_ended))
}

/// For each rule that has one, the [`passenger`] that its rows could run along, by the `range` of each field. There are
/// none in a `program` with afterstates.
pub fn passengers(
    program: &Program,
    range: impl Fn(FieldId) -> Option<(i64, i64)>,
) -> BTreeMap<usize, usize> {
    let suits = program.rules.len() == program.source.rules.len();
    let rules = program.rules.iter().enumerate().filter(|_| suits);
    rules
        .filter_map(|(id, rule)| Some((id, passenger(rule, |field| range((id, field)))?)))
        .collect()
}

/// The most copies of one item in the long bags of the `keys`, if that lets one of those bags take fewer bits.
fn most_copies<'k>(layout: &Layout, keys: impl Iterator<Item = &'k Vec<u64>>) -> Option<usize> {
    let bags = |rule: usize| layout.rules[rule].fields.iter().filter(|it| is_long_bag(&it.field));
    let all =
        keys.flat_map(|key| bags(layout.rule_of(key).0).map(|it| longest_run(it.unpack(key))));
    let copies = all.max()?.max(1);
    let gains = |it: &FieldLayout| Lanes::of(&it.field, Some(copies)) != it.lanes;
    (0..layout.rules.len()).flat_map(bags).any(gains).then_some(copies)
}

fn gather(
    program: &Program,
    prober: &mut Prober,
    (Brief { roots, margin, lacks_order, edges }, growing): (Brief, &mut Growth),
    budget: &Budget,
) -> Option<Evidence> {
    let (layout, tape) = (prober.layout, &mut Tape::new(prober.layout.key_words, budget));
    let mut fields = program.source.rules.iter().flat_map(|rule| &rule.fields);
    let horizon = (edges.filter(|_| fields.any(|field| field.range.is_none())))
        .map(|_| growth::horizon(program, roots.iter()));
    let roots = &Vec::from_iter(roots.iter().map(|it| layout.key(it)));
    let (sample, mut seen) = (prober.play(roots, tape)?, Ranges::new());
    if margin.is_some() || horizon.is_some() {
        let found =
            extremes::find((program, prober), (roots, &sample, horizon), &[], (tape, budget));
        *growing = found.growth;
        if margin.is_some() {
            seen = Some(found.settled).filter(|_| !found.is_whole)?;
            // The search may not have got as far as the edges.
            for edge in edges.into_iter().flatten() {
                let Some(&range) = found.spreading.get(&edge.field) else { continue };
                let (range, end) =
                    (seen.entry(edge.field).or_insert(range), edge.value(edge.stride));
                *range = (range.0.min(end), range.1.max(end));
            }
        }
    }
    caps::include(program, &mut seen);
    if let Some(earlier) = margin.and_then(|margin| margin.earlier) {
        let hull = |(id, own): (&_, &(i64, i64))| {
            seen.get(id).map(|it| (*id, (own.0.min(it.0), own.1.max(it.1))))
        };
        seen = earlier.iter().filter_map(hull).collect();
    }
    prober.words = 0;
    let mut evidence = Evidence {
        row_fields: rows::choose(program, prober, (&sample, &seen), budget),
        copies: (margin.filter(|it| it.earlier.is_none()))
            .and_then(|_| most_copies(layout, roots.iter().chain(&sample))),
        ..Evidence::default()
    };
    if lacks_order {
        let range = |id: FieldId| seen.get(&id).copied().or(program.rules[id.0].fields[id.1].range);
        let passengers = passengers(program, range);
        evidence.needs_columns = !passengers.is_empty();
        evidence.row_fields.extend(passengers);
    }
    // Rows also hold what play never reaches, and lead from there to as many more as the ranges allow.
    let tight = downstream(&program.rules, BTreeSet::from_iter(evidence.row_fields.clone()));
    for (id, (least, most)) in seen {
        let (field, width) =
            (&layout.rules[id.0].fields[id.1], i128::from(most) - i128::from(least));
        let spare = match tight.contains(&id) {
            true => ((width + 64) as f64 * margin?.share) as i128,
            false if field.field.range.is_none() => GENEROUS * (width + 4),
            false => continue,
        };
        // Most fields count up from 0, or down to it.
        let is_count = (0..=width / 2 + spare).contains(&least.into());
        let lowest = if is_count && tight.contains(&id) { 0 } else { i128::from(least) - spare };
        let (low, high) = field.field.range.unwrap_or((i64::MIN, i64::MAX));
        let [low, high] =
            [lowest, i128::from(most) + spare].map(|end| end.clamp(low.into(), high.into()) as i64);
        // Columns turn each place of a row into whole rows.
        if high.abs_diff(low) < field.width / 2 || evidence.needs_columns {
            evidence.ranges.insert(id, (low, high));
        }
    }
    if margin.is_some_and(|it| it.earlier.is_none()) {
        lend_ranges(program, &mut evidence.ranges);
    }
    evidence.row_fields.retain(|&rule, field| {
        let has_range = layout.rules[rule].fields[*field].field.range.is_some();
        (has_range || evidence.ranges.contains_key(&(rule, *field)))
            && layout.rules[rule].row_field != Some(*field)
    });
    Some(evidence)
}

/// Gives each whole number that has no range, as in a rule that play has not come to, that of a field which means the
/// same. It would otherwise take a word of every key.
fn lend_ranges(program: &Program, ranges: &mut Ranges) {
    let meaning = |(rule, field): (usize, usize)| program.rules[rule].meanings[field];
    let lent = BTreeMap::from_iter(ranges.iter().map(|(&id, &range)| (meaning(id), range)));
    for (rule, own) in program.source.rules.iter().enumerate() {
        for (field, _) in
            own.fields.iter().enumerate().filter(|it| it.1.ty == Type::Int && it.1.range.is_none())
        {
            if let Some(&range) = lent.get(&meaning((rule, field))) {
                ranges.entry((rule, field)).or_insert(range);
            }
        }
    }
}
