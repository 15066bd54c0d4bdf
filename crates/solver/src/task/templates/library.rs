//! The templates of one schedule, which its threads and both its passes share.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hashbrown::HashMap;

use super::Shelf;
use super::memo::Columns;
use crate::backup::circuit::Circuit;
use crate::budget::{Account, Budget, Limit};
use crate::model::fraction::FractionPool;
use crate::model::key_index::{KeyIndex, copy_key};
use crate::model::key_map::Route;
use crate::model::order::Order;
use crate::model::tabulation::Tabulation;

/// Templates are kept in up to this part of the memory. Past the first few bytes, each must have been read that often.
const MEMORY_PART: usize = 8;
const FREE_BYTES: usize = 32 << 20;
const FEWEST_HITS: u64 = 3;
/// About what a template takes beside its lists, on all its shelves.
const TEMPLATE_BYTES: usize = 256;

/// A turn as the builder gives it.
pub(super) struct Draft {
    /// As in a [`Template`].
    pub inputs: Vec<u64>,
    /// For each input, whether it may lie in a later stage, as far as one position tells.
    pub are_exits: Vec<bool>,
    pub circuit: Option<Circuit>,
}

/// The turn of all the positions that differ only in their passengers.
pub(super) struct Template {
    /// Its different successors. Each is a key with empty seats, and then its [tag](Self::tag).
    inputs: Vec<u64>,
    pub columns: Columns,
    /// With a number that only equal circuits share.
    pub circuit: Option<(u64, Arc<Circuit>)>,
    /// What a position counts on the clock.
    pub work: u64,
    _account: Account,
}

impl Template {
    /// What stands for the route at this `place` of a `kind`.
    pub fn tag(kind: usize, place: usize) -> u64 {
        (kind as u64) << 32 | place as u64
    }

    /// The route of an `input`.
    #[inline(always)]
    pub fn route<'a>(tabulation: &'a Tabulation, input: &[u64]) -> &'a Route {
        let tag = input[input.len() - 1];
        &tabulation.routes((tag >> 32) as usize)[tag as u32 as usize]
    }

    /// Sets `to` to the key of an `input` of the position `from`, and tells whether that step passes.
    #[inline(always)]
    pub fn successor(&self, order: &Order, (from, input): (&[u64], usize), to: &mut [u64]) -> bool {
        let tabulation = order.tabulation.as_ref().expect("a template comes of a tabulation");
        let input = &self.inputs[input * (to.len() + 1)..][..=to.len()];
        let route = Self::route(tabulation, input);
        copy_key(&input[..to.len()], to);
        tabulation.seat(from, &route.seats, to);
        route.passes
    }
}

pub(crate) struct Library {
    contents: Mutex<Contents>,
    /// Names the weights and amounts of all circuits.
    fractions: Mutex<FractionPool>,
}

struct Contents {
    shelf: Shelf,
    circuits: HashMap<Arc<Circuit>, u64>,
    circuit_count: u64,
    /// Numbers the inputs that are exits, as they first come. Outcomes that are neighbours in one roll then
    /// mostly are in the next too.
    columns: KeyIndex,
    /// How often kept templates have been read, and what they take.
    hits: u64,
    bytes: usize,
    account: Account,
}

/// Nothing under these locks is left half done by a panic.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Library {
    pub fn new(key_words: usize, budget: &Budget) -> Self {
        let contents = Contents {
            shelf: Shelf::new(key_words, budget),
            circuits: HashMap::new(),
            circuit_count: 0,
            columns: KeyIndex::new(key_words + 1, budget),
            hits: 0,
            bytes: 0,
            account: budget.account(),
        };
        Self { contents: contents.into(), fractions: FractionPool::new(budget).into() }
    }

    /// A new library for the same game.
    pub fn emptied(&self) -> Self {
        let Contents { shelf, account, .. } = &*lock(&self.contents);
        Self::new(shelf.keys.key_words(), account.budget())
    }

    pub(super) fn fractions(&self) -> MutexGuard<'_, FractionPool> {
        lock(&self.fractions)
    }

    /// What it has for `key`, which has no passengers.
    pub(super) fn find(&self, key: &[u64]) -> Option<Option<Arc<Template>>> {
        let Contents { shelf, .. } = &*lock(&self.contents);
        Some(shelf.templates[shelf.keys.find(key)? as usize].clone())
    }

    /// Makes a template of `draft`, and tells whether it keeps that for `key`. Its own have had so many more `hits`.
    pub(super) fn enter(
        &self,
        key: Option<&[u64]>,
        draft: Option<Draft>,
        hits: u64,
    ) -> Result<(Option<Arc<Template>>, bool), Limit> {
        let contents = &mut *lock(&self.contents);
        contents.hits += hits;
        let bytes = contents.bytes + contents.columns.bytes();
        let pays = contents.hits >= FEWEST_HITS * contents.shelf.templates.len() as u64;
        let has_room = bytes < contents.account.budget().max_bytes() / MEMORY_PART
            && (bytes < FREE_BYTES || pays);
        let key = key.filter(|_| has_room);
        let template =
            draft.map(|it| contents.template(it, has_room, key.is_some())).transpose()?;
        if let Some(key) = key {
            contents.account.charge(TEMPLATE_BYTES)?;
            contents.bytes += TEMPLATE_BYTES;
            contents.shelf.add(key, template.clone())?;
        }
        Ok((template, key.is_some()))
    }
}

impl Contents {
    fn template(
        &mut self,
        Draft { inputs, are_exits, circuit }: Draft,
        has_room: bool,
        is_kept: bool,
    ) -> Result<Arc<Template>, Limit> {
        let all = inputs.chunks_exact(self.columns.key_words()).zip(&are_exits);
        let columns = all.map(|(input, &is_exit)| match is_exit && has_room {
            true => self.columns.number(input).map(Some),
            false => Ok(self.columns.find(input).filter(|_| is_exit)),
        });
        let columns = Columns::new(columns.collect::<Result<_, _>>()?);
        let work = 16 + are_exits.len() as u64 + circuit.as_ref().map_or(0, Circuit::work);
        let mut account = self.account.budget().account();
        account.charge(8 * inputs.capacity() + columns.bytes())?;
        let circuit = circuit.map(|it| self.number(it, is_kept, &mut account)).transpose()?;
        self.bytes += if is_kept { account.held() } else { 0 };
        Ok(Template { inputs, columns, circuit, work, _account: account }.into())
    }

    /// Shares `circuit` if it `is_kept`. If it is new, the `account` pays.
    fn number(
        &mut self,
        circuit: Circuit,
        is_kept: bool,
        account: &mut Account,
    ) -> Result<(u64, Arc<Circuit>), Limit> {
        if let Some((own, &number)) =
            is_kept.then(|| self.circuits.get_key_value(&circuit)).flatten()
        {
            return Ok((number, own.clone()));
        }
        account.charge(circuit.bytes())?;
        let circuit = Arc::new(circuit);
        self.circuit_count += 1;
        if is_kept {
            self.circuits.insert(circuit.clone(), self.circuit_count);
        }
        Ok((self.circuit_count, circuit))
    }
}
