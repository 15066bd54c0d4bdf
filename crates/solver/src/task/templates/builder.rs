//! Makes a template of a turn. Equal subtrees become one gate, equal moves one operand, and equal outcomes one with
//! the sum of their chances.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::library::{Draft, Template};
use super::names::Names;
use crate::backup::circuit::{Circuit, Operand};
use crate::backup::operators::Operator;
use crate::budget::{Budget, Limit};
use crate::model::fraction::Ratio;
use crate::model::game::{AnyGame, Halt};
use crate::model::key_index::KeyIndex;
use crate::model::order::Order;
use crate::model::tabulation::Tabulation;
use crate::model::tape::{Kind, NodeId, Tape};

/// The most turns that one template inlines, and the most rolls, choices and scores on its way to the last of them.
const MOST_INLINED: usize = 1 << 12;
const MOST_DEPTH: usize = 256;
/// Many templates may inline the same turn, which is backed up just once if none does. So inlining pays only where
/// merging leaves no more gates than this, and no more work than that.
const MOST_INLINED_GATES: usize = 128;
const MOST_INLINED_WORK: u64 = 1 << 13;
/// Until a circuit is laid out, an operand is the place of an input, or that of an amount or a gate plus one of these.
const AMOUNT: u32 = 1 << 30;
const GATE: u32 = 2 << 30;
/// About the memory that building takes for each word of a tape.
const BYTES_PER_WORD: usize = 32;

/// Why a turn gets no template.
enum Refusal {
    /// It has a fault or a hidden choice, or would inline too much or itself.
    Unsuited,
    Limit(Limit),
}

impl From<Limit> for Refusal {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

pub(super) struct Builder {
    /// The turn, and those that are being inlined.
    tape: Tape,
    inputs: KeyIndex,
    amounts: KeyIndex,
    /// Each has some of the `operands`.
    gates: Vec<(Operator, Range<usize>)>,
    operands: Vec<Operand>,
    numbers: HashTable<u32>,
    /// The operands of the gates that are begun.
    begun: Vec<Operand>,
    /// The positions that are inlined, and the operand of each that is finished.
    inner: KeyIndex,
    results: Vec<Option<u32>>,
    input: Vec<u64>,
    budget: Budget,
}

/// The building of one template.
struct Job<'a, 'g> {
    own: &'a mut Builder,
    game: &'a mut AnyGame<'g>,
    tabulation: &'a Tabulation,
    /// Without them, only the inputs are found.
    names: Option<&'a mut Names>,
    depth: usize,
}

impl Builder {
    pub fn new(key_words: usize, budget: &Budget) -> Self {
        Self {
            tape: Tape::new(key_words, budget),
            inputs: KeyIndex::new(key_words + 1, budget),
            amounts: KeyIndex::new(1, budget),
            gates: Vec::new(),
            operands: Vec::new(),
            numbers: HashTable::new(),
            begun: Vec::new(),
            inner: KeyIndex::new(key_words, budget),
            results: Vec::new(),
            input: vec![0; key_words + 1],
            budget: budget.clone(),
        }
    }

    /// The template of the position `key`, which is tabulated, if its turn suits. It has a circuit if there are `names`.
    pub fn build(
        &mut self,
        game: &mut AnyGame,
        (order, key): (&Order, &[u64]),
        is_fleeting: bool,
        names: Option<&mut Names>,
    ) -> Result<Option<Draft>, Limit> {
        let Some(tabulation) = &order.tabulation else { return Ok(None) };
        self.tape.set_end(NodeId(0));
        [&mut self.inputs, &mut self.amounts, &mut self.inner]
            .into_iter()
            .for_each(KeyIndex::clear);
        [&mut self.operands, &mut self.begun].into_iter().for_each(Vec::clear);
        self.gates.clear();
        self.numbers.clear();
        self.results.clear();
        let has_circuit = names.is_some();
        let result = match (Job { own: self, game, tabulation, names, depth: 0 }).turn(key) {
            Ok(result) => result,
            Err(Refusal::Unsuited) => return Ok(None),
            Err(Refusal::Limit(limit)) => return Err(limit),
        };
        let circuit = has_circuit.then(|| self.circuit(result));
        let is_large =
            |it: &Circuit| it.gate_count() > MOST_INLINED_GATES || it.work() > MOST_INLINED_WORK;
        if !self.results.is_empty() && circuit.as_ref().is_some_and(is_large) {
            return Ok(None);
        }
        let (level, mut to) = (order.level(key), key.to_vec());
        let is_exit = |input: &[u64]| {
            let route = Template::route(tabulation, input);
            is_fleeting || route.passes || {
                to.copy_from_slice(&input[..key.len()]);
                tabulation.seat(key, &route.seats, &mut to);
                order.level(&to) != level
            }
        };
        let inputs = self.inputs.keys().to_vec();
        let are_exits = inputs.chunks_exact(key.len() + 1).map(is_exit).collect();
        Ok(Some(Draft { inputs, are_exits, circuit }))
    }

    /// The gates that `result` needs.
    fn circuit(&mut self, result: u32) -> Circuit {
        let Self { gates, operands, inputs, amounts, begun, .. } = self;
        let mut places = vec![None; gates.len()];
        let need = |places: &mut [_], operand: u32| {
            operand.checked_sub(GATE).into_iter().for_each(|gate| places[gate as usize] = Some(0));
        };
        need(&mut places, result);
        for (gate, (_, own)) in gates.iter().enumerate().rev() {
            if places[gate].is_some() {
                operands[own.clone()].iter().for_each(|it| need(&mut places, it.0));
            }
        }
        let place = |places: &[Option<u32>], operand: u32| match operand {
            GATE.. => places[(operand - GATE) as usize].expect("a gate follows its operands"),
            AMOUNT.. => operand - AMOUNT + inputs.len() as u32,
            _ => operand,
        };
        let names = amounts.keys().iter().map(|&name| Ratio(name));
        let mut circuit = Circuit::new(inputs.len(), names.collect());
        for (gate, (operator, own)) in gates.iter().enumerate() {
            if places[gate].is_some() {
                begun.clear();
                begun.extend(operands[own.clone()].iter().map(|it| (place(&places, it.0), it.1)));
                places[gate] = Some(circuit.push(*operator, begun));
            }
        }
        circuit.result = place(&places, result);
        circuit
    }

    /// The gate on the operands that are begun from `first` on, which it drops.
    fn gate(&mut self, operator: Operator, first: usize) -> Result<u32, Limit> {
        let Self { gates, operands, numbers, begun, .. } = self;
        let of = |number: &u32| {
            (gates[*number as usize].0, &operands[gates[*number as usize].1.clone()])
        };
        let hash = |gate: (Operator, &[Operand])| FixedState::default().hash_one(gate);
        let own = (operator, &begun[first..]);
        let number = match own.1 {
            [only] => only.0,
            _ if let Some(number) = numbers.find(hash(own), |it| of(it) == own) => GATE + number,
            _ if operands.len() >= AMOUNT as usize => return Err(Limit::Memory),
            _ => {
                numbers.insert_unique(hash(own), gates.len() as u32, |it| hash(of(it)));
                gates.push((operator, operands.len()..operands.len() + own.1.len()));
                operands.extend_from_slice(own.1);
                GATE + gates.len() as u32 - 1
            }
        };
        begun.truncate(first);
        Ok(number)
    }
}

impl Job<'_, '_> {
    /// The operand for the turn of the position `key`.
    fn turn(&mut self, key: &[u64]) -> Result<u32, Refusal> {
        let start = self.own.tape.end();
        self.own.budget.check_time()?;
        match self.game.expand(key, &mut self.own.tape) {
            Ok(_) => {}
            Err(Halt::Fault(())) => return Err(Refusal::Unsuited),
            Err(Halt::Limit(limit)) => return Err(limit.into()),
        }
        if start == NodeId(0) {
            self.own.budget.account().charge(BYTES_PER_WORD * self.own.tape.end().0)?;
        }
        let result = self.tree(self.tabulation.kind(key), &mut start.clone());
        self.own.tape.set_end(start);
        result
    }

    /// The operand for the tree at `at`, which moves past it, in a turn of this `kind`.
    fn tree(&mut self, kind: usize, at: &mut NodeId) -> Result<u32, Refusal> {
        let (node, first) = (*at, self.own.begun.len());
        *at = self.own.tape.next(node);
        let operator = match self.own.tape.kind(node) {
            Kind::Goto | Kind::Pass => return self.successor(kind, node),
            Kind::End => return Ok(self.amount(node)?),
            Kind::Together | Kind::Close => return Err(Refusal::Unsuited),
            Kind::Score => Operator::Sum,
            Kind::Roll => Operator::Mean,
            Kind::Maximise => Operator::Max,
            Kind::Minimise => Operator::Min,
        };
        self.depth += 1;
        if operator == Operator::Sum {
            let operands = [self.amount(node)?, self.tree(kind, at)?];
            self.own.begun.extend(operands.map(|it| (it, Ratio::ZERO)));
        } else {
            while self.own.tape.kind(*at) != Kind::Close {
                self.branch(operator, kind, at)?;
            }
            *at = self.own.tape.next(*at);
        }
        self.depth -= 1;
        let Some(names) = &mut self.names else {
            self.own.begun.truncate(first);
            return Ok(0);
        };
        if operator != Operator::Sum {
            merge(operator, &mut self.own.begun, first, names)?;
        }
        Ok(self.own.gate(operator, first)?)
    }

    /// Adds the operand for the branch at `at`. A choice among choices of the same player takes their moves instead.
    #[inline(always)]
    fn branch(&mut self, operator: Operator, kind: usize, at: &mut NodeId) -> Result<(), Refusal> {
        let weight = match &mut self.names {
            Some(names) if operator == Operator::Mean => {
                names.rename(self.own.tape.weight(*at), self.game.fractions())?
            }
            _ => Ratio::ZERO,
        };
        let operand = self.tree(kind, at)?;
        let Builder { gates, operands, begun, .. } = self.own;
        match operand.checked_sub(GATE).map(|gate| &gates[gate as usize]) {
            Some((inner, moves)) if *inner == operator && operator != Operator::Mean => {
                begun.extend_from_slice(&operands[moves.clone()]);
            }
            _ => begun.push((operand, weight)),
        }
        Ok(())
    }

    fn amount(&mut self, node: NodeId) -> Result<u32, Limit> {
        let Some(names) = &mut self.names else { return Ok(0) };
        let name = names.rename(self.own.tape.amount(node), self.game.fractions())?;
        Ok(AMOUNT + self.own.amounts.number(&[name.0])?)
    }

    #[inline(always)]
    fn successor(&mut self, kind: usize, node: NodeId) -> Result<u32, Refusal> {
        let Builder { tape, inputs, input, .. } = self.own;
        let (key, routes) = (tape.key(node), self.tabulation.routes(kind));
        let step = (self.tabulation.kind(key), tape.kind(node) == Kind::Pass);
        let place =
            routes.iter().position(|it| (it.kind, it.passes) == step).ok_or(Refusal::Unsuited)?;
        if self.tabulation.is_inlined(kind, &routes[place]) {
            return self.inline(node);
        }
        input.iter_mut().zip(key).for_each(|(own, word)| *own = *word);
        routes[place].seats.iter().for_each(|seat| seat.bits.write(0, input));
        input[key.len()] = Template::tag(kind, place);
        Ok(Some(inputs.number(input)?).filter(|&it| it < AMOUNT).ok_or(Limit::Memory)?)
    }

    fn inline(&mut self, node: NodeId) -> Result<u32, Refusal> {
        let number = self.own.inner.number(self.own.tape.key(node))? as usize;
        if let Some(known) = self.own.results.get(number) {
            return known.ok_or(Refusal::Unsuited);
        } else if number == MOST_INLINED || self.depth > MOST_DEPTH {
            return Err(Refusal::Unsuited);
        }
        self.own.results.push(None);
        self.depth += 1;
        let key = self.own.tape.key(node).to_vec();
        let result = self.turn(&key)?;
        self.depth -= 1;
        Ok(*self.own.results[number].insert(result))
    }
}

/// Sorts the `operands` from `first` on, and makes equal ones one.
fn merge(
    operator: Operator,
    operands: &mut Vec<Operand>,
    first: usize,
    names: &mut Names,
) -> Result<(), Limit> {
    if operands[first..].is_sorted_by(|a, b| a.0 < b.0) {
        return Ok(());
    }
    let last = operands[operands.len() - 1].0;
    operands[first..].sort_by_key(|it| it.0);
    let (mut start, mut end) = (first, first);
    while let Some(&(operand, _)) = operands.get(start) {
        let count = operands[start..].iter().take_while(|it| it.0 == operand).count();
        let alike = &mut operands[start..start + count];
        // Rolls that are cut off at different places share the sums of their tails.
        if operand == last {
            alike.reverse();
        }
        let mut others = alike[1..].iter().filter(|_| operator == Operator::Mean);
        operands[end] = (operand, others.try_fold(alike[0].1, |sum, it| names.sum(sum, it.1))?);
        (start, end) = (start + count, end + 1);
    }
    operands.truncate(end);
    Ok(())
}
