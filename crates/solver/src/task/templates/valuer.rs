//! Templates in a task: all of a turn that leads to later stages is worked out at once.

use std::sync::Arc;

use hashbrown::HashMap;

use super::memo::Memo;
use super::names::Names;
use super::{Library, Reader, Reading};
use crate::backup::circuit::Circuit;
use crate::backup::scalar::Scalar;
use crate::backup::shapes;
use crate::backup::split::{Split, Weights};
use crate::budget::{Account, Budget, Limit};
use crate::model::fraction::Ratio;
use crate::model::game::AnyGame;
use crate::number::Ordered;
use crate::number::cell::Cell;
use crate::number::real::Real;
use crate::scc::iteration::RecordKernel;
use crate::scc::setting::Setting;
use crate::task::expander::Expander;
use crate::task::frontier::Frontier;

/// Circuits stay converted in up to this part of a thread's memory, and those of fleeting templates in so many bytes.
const MEMORY_PART: usize = 16;
const FLEETING_BYTES: usize = 64 << 10;

/// What a template makes of a position.
pub(crate) enum Evaluated<'a, A: Ordered> {
    /// Nothing, so its turn must be written.
    Unsuited,
    /// Its value, as its turn leads only to later stages.
    Settled(A::Cell),
    /// What is left of its turn. The `name` is that of this split alone.
    Open { name: u64, split: &'a Split<A::Weight>, open: &'a Open, values: &'a [A::Cell] },
}

/// The inputs of a template that lie in the stage of its position.
#[derive(Default)]
pub(crate) struct Open {
    inputs: Vec<u32>,
    pub keys: Vec<u64>,
    pub passes: Vec<bool>,
}

/// A circuit in the numbers of one arithmetic, with just these `open` inputs.
struct Converted<A: Ordered> {
    name: u64,
    open: Vec<u32>,
    /// There is none if no input is open.
    split: Option<Split<A::Weight>>,
    amounts: Vec<A::Cell>,
    weights: Vec<A::Weight>,
}

/// Those of some circuits, by their numbers.
struct Conversions<A: Ordered> {
    all: HashMap<u64, Vec<Converted<A>>>,
    most_bytes: usize,
    account: Account,
}

/// Converts the fractions that a library names.
struct Converter<A: Ordered> {
    /// The long weights, by their places in its pool.
    weights: Vec<Option<A::Weight>>,
    count: u64,
    account: Account,
}

pub(crate) struct Valuer<A: Ordered> {
    reader: Reader,
    /// Has values for the mover.
    memo: Memo<A::Cell>,
    /// For lasting templates, and for fleeting ones.
    conversions: [Conversions<A>; 2],
    converter: Converter<A>,
    open: Open,
    values: Vec<A::Cell>,
    successor: Vec<u64>,
}

impl<A: RecordKernel> Valuer<A> {
    pub fn new(library: Arc<Library>, key_words: usize, budget: &Budget) -> Self {
        let conversions =
            |most_bytes| Conversions { all: HashMap::new(), most_bytes, account: budget.account() };
        Self {
            reader: Reader::new(library, true, key_words, budget),
            memo: Memo::new(Cell::blank(), key_words, budget),
            conversions: [budget.max_bytes() / MEMORY_PART / budget.threads(), FLEETING_BYTES]
                .map(conversions),
            converter: Converter { weights: Vec::new(), count: 0, account: budget.account() },
            open: Open::default(),
            values: Vec::new(),
            successor: vec![0; key_words],
        }
    }

    /// Evaluates the position of the `expander`'s key, in the stage of this `level`.
    #[inline(never)]
    pub fn evaluate(
        &mut self,
        game: &mut AnyGame,
        (expander, scalar, setting): (&mut Expander, &Scalar<A>, &Setting),
        (level, frontier): (i64, &Frontier<A>),
    ) -> Result<Evaluated<'_, A>, Limit> {
        let Self { reader, memo, conversions, converter, open, values, successor: to } = self;
        let view = setting.order.seen_from(&expander.key, level);
        let Some(Reading { template, passengers, is_fleeting, names }) =
            reader.read(game, view.order, view.line)?
        else {
            return Ok(Evaluated::Unsuited);
        };
        let (number, circuit) =
            template.circuit.as_ref().expect("a valuer's templates have circuits");
        expander.clock.spend(template.work * A::COST)?;
        if let Some(missing) = circuit.len().checked_sub(values.len()) {
            converter.account.reserve(values, missing)?;
            values.resize(circuit.len(), Cell::blank());
        }
        open.inputs.clear();
        open.keys.clear();
        open.passes.clear();
        memo.read((passengers, &template.columns), values, |input, _| {
            let passes = template.successor(view.order, (view.line, input), to);
            let (_, its_level) = view.locate(to);
            if its_level == level {
                open.inputs.push(input as u32);
                open.keys.extend(to.iter().copied());
                open.passes.push(passes);
                return Ok::<_, Limit>(None);
            }
            let exit = frontier.exit(its_level, to, 0).expect("the forward pass found every entry");
            Ok(Some(scalar.seated((exit, passes))))
        })?;
        // Splitting would not repay itself.
        if is_fleeting && !open.inputs.is_empty() {
            return Ok(Evaluated::Unsuited);
        }
        let convert = || converter.convert(&scalar.arithmetic, (circuit, &open.inputs), names);
        let own = conversions[usize::from(is_fleeting)].get(*number, &open.inputs, convert)?;
        values[circuit.inputs..][..own.amounts.len()].clone_from_slice(&own.amounts);
        let settled = own.split.as_ref().map_or(&**circuit, |split| &split.settled);
        match frontier.has_infinite {
            true => settled.run(scalar, &own.weights, values),
            false => A::run_circuit((scalar, setting), (settled, &own.weights), values),
        }
        Ok(match &own.split {
            Some(split) => Evaluated::Open { name: own.name, split, open, values },
            None => Evaluated::Settled(values[circuit.result as usize].clone()),
        })
    }
}

impl<A: Ordered> Conversions<A> {
    #[inline(always)]
    fn get(
        &mut self,
        circuit: u64,
        open: &[u32],
        convert: impl FnOnce() -> Result<(Converted<A>, usize), Limit>,
    ) -> Result<&Converted<A>, Limit> {
        let is_it = |own: &Converted<A>| own.open.iter().eq(open);
        let place = self.all.get(&circuit).and_then(|all| all.iter().rposition(is_it));
        if place.is_none() {
            if self.account.held() > self.most_bytes {
                self.all.clear();
                self.account.release(usize::MAX);
            }
            let (converted, bytes) = convert()?;
            self.account.charge(bytes)?;
            self.all.entry(circuit).or_default().push(converted);
        }
        let all = &self.all[&circuit];
        Ok(&all[place.unwrap_or(all.len() - 1)])
    }
}

impl<A: Ordered> Converter<A> {
    /// That of `circuit` with these `open` inputs, and about its memory.
    #[inline(never)]
    fn convert(
        &mut self,
        arithmetic: &A,
        (circuit, open): (&Circuit, &[u32]),
        names: &mut Names,
    ) -> Result<(Converted<A>, usize), Limit> {
        let library = names.library.clone();
        let mut weight = |name: Ratio| {
            let convert = || arithmetic.named_weight(name, &library.fractions());
            if name.parts().is_some() {
                return convert();
            }
            self.weights.resize(self.weights.len().max(name.pool_index() + 1), None);
            self.weights[name.pool_index()].get_or_insert_with(convert).clone()
        };
        // Other numbers are never swept, and a new denominator could slow a fraction or spoil a residue.
        let is_rounded = !A::End::IS_EXACT && arithmetic.prime().is_none();
        let shares = is_rounded.then_some(names as &mut dyn Weights);
        let split = (!open.is_empty())
            .then(|| Split::of((circuit, open), shares, &mut weight))
            .transpose()?;
        let settled = split.as_ref().map_or(circuit, |split| &split.settled);
        let weights = Vec::from_iter(settled.weights.iter().copied().map(weight));
        let amount = |&name| A::Cell::finite(arithmetic.named_value(name, &library.fractions()));
        let amounts = Vec::from_iter(circuit.amounts.iter().map(amount));
        let of_split =
            |it: &Split<_>| it.settled.bytes() + shapes::bytes(&it.shape) + 8 * it.leaves.len();
        let bytes = 2 * size_of::<Converted<A>>()
            + size_of_val(&weights[..])
            + size_of_val(&amounts[..])
            + split.as_ref().map_or(0, of_split);
        self.count += 1;
        Ok((Converted { name: self.count, open: open.to_vec(), split, amounts, weights }, bytes))
    }
}
