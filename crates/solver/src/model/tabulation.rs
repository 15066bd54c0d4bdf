//! Which kinds of position take their turns from templates, and how their passengers get to their successors.
//!
//! A *template* is the turn of all the positions that differ only in their [passengers](Passengers). It may
//! *inline* the turns of the positions that it leads to, if the mover stays and so do all the passengers.

use super::key_map::{Bits, KeyMap, Passengers, Route, Seat};

#[derive(Clone)]
pub(crate) struct Tabulation {
    pub kind: Bits,
    /// Of every kind.
    passengers: Vec<Passengers>,
    /// Of those that are tabulated.
    kinds: Vec<Option<Tabulated>>,
    /// For each kind, whether no pass leads to it. Only those can be inlined. It is empty if none is.
    are_inner: Vec<bool>,
}

#[derive(Clone)]
pub(crate) struct Tabulated {
    /// For each word of a key, the bits of the passengers.
    pub bits: Vec<u64>,
    pub is_fleeting: bool,
    /// Each slot with each seat that may not allow it, along all the steps that a template can hold.
    checks: Vec<(Bits, Seat)>,
}

impl Tabulation {
    /// That of the kinds which are `chosen`, if any is. They inline what they can if they `may_inline`, and
    /// `chosen` is told whether each would.
    pub fn new(
        (map, key_words): (&KeyMap, usize),
        may_inline: bool,
        mut chosen: impl FnMut(usize, bool) -> bool,
    ) -> Option<Self> {
        let passengers = Vec::from_iter(map.kinds.iter().map(|kind| kind.passengers.clone()));
        let mut are_inner = vec![true; passengers.len()];
        let passes = passengers.iter().flat_map(|it| &it.routes).filter(|it| it.passes);
        passes.for_each(|route| are_inner[route.kind] = false);
        // Without a pass, a template could hold the whole game.
        let may_inline = may_inline && are_inner.contains(&false);
        are_inner.retain(|_| may_inline);
        let mut own = Self { kind: map.kind, passengers, kinds: Vec::new(), are_inner };
        while own.drop_alighting() {}
        let mut inlines = false;
        for kind in 0..own.passengers.len() {
            let has_inner = own.routes(kind).iter().any(|it| own.is_inlined(kind, it));
            let is_chosen = !own.passengers[kind].slots.is_empty() && chosen(kind, has_inner);
            own.kinds.push(is_chosen.then(|| own.tabulate(kind, key_words)));
            inlines |= is_chosen && has_inner;
        }
        own.are_inner.retain(|_| inlines);
        own.kinds.iter().any(Option::is_some).then_some(own)
    }

    /// Finds a step that could be inlined if only the passengers that stay such were counted, at both its ends. Drops
    /// the others, and tells whether there were any.
    fn drop_alighting(&mut self) -> bool {
        let steps = self
            .passengers
            .iter()
            .enumerate()
            .flat_map(|(kind, own)| own.routes.iter().map(move |it| (kind, it)));
        let mut drops = steps.filter(|&(kind, route)| self.may_inline(kind, route)).flat_map(
            |(kind, route)| {
                let slots = &self.passengers[route.kind].slots;
                let is_fed = |seat: &Seat, slot: &Bits| (seat.bits, seat.offset) == (*slot, 0);
                let own =
                    route.seats.iter().map(|seat| slots.iter().any(|slot| is_fed(seat, slot)));
                let its =
                    slots.iter().map(|slot| route.seats.iter().any(|seat| is_fed(seat, slot)));
                [(kind, Vec::from_iter(own)), (route.kind, its.collect())]
            },
        );
        let Some((kind, stay)) = drops.find(|it| it.1.contains(&true) && it.1.contains(&false))
        else {
            return false;
        };
        drop(drops);
        fn keep<T>(items: &mut Vec<T>, stay: &[bool]) {
            let mut stay = stay.iter();
            items.retain(|_| stay.next() == Some(&true));
        }
        let Passengers { slots, routes, .. } = &mut self.passengers[kind];
        keep(slots, &stay);
        routes.iter_mut().for_each(|route| keep(&mut route.seats, &stay));
        true
    }

    fn may_inline(&self, kind: usize, route: &Route) -> bool {
        self.are_inner.get(route.kind) == Some(&true)
            && [kind, route.kind].iter().all(|&it| !self.passengers[it].are_fleeting)
    }

    fn tabulate(&self, kind: usize, key_words: usize) -> Tabulated {
        let Passengers { slots, are_fleeting, .. } = &self.passengers[kind];
        let (mut bits, mut checks, mut kinds) = (vec![0; key_words], Vec::new(), vec![kind]);
        slots.iter().for_each(|it| bits[it.word] |= it.mask << it.shift);
        let mut done = 0;
        while let Some(&from) = kinds.get(done) {
            for route in self.routes(from) {
                let own = slots.iter().copied().zip(route.seats.iter().copied());
                checks.extend(own.filter(|it| it.1.allowed != Seat::NONE.allowed));
                if self.is_inlined(from, route) && !kinds.contains(&route.kind) {
                    kinds.push(route.kind);
                }
            }
            done += 1;
        }
        Tabulated { bits, is_fleeting: *are_fleeting, checks }
    }

    pub fn inlines(&self) -> bool {
        !self.are_inner.is_empty()
    }

    #[inline(always)]
    pub fn kind(&self, key: &[u64]) -> usize {
        self.kind.read(key) as usize
    }

    /// How the position `key` is tabulated, if it is.
    #[inline(always)]
    pub fn of(&self, key: &[u64]) -> Option<&Tabulated> {
        let allows = |(slot, seat): &(Bits, Seat)| {
            (seat.allowed.0..=seat.allowed.1).contains(&slot.read(key).wrapping_add(seat.offset))
        };
        self.kinds[self.kind(key)].as_ref().filter(|it| it.checks.iter().all(allows))
    }

    #[inline(always)]
    pub fn routes(&self, kind: usize) -> &[Route] {
        &self.passengers[kind].routes
    }

    /// Whether a template takes in the turns that this `route` of a `kind` leads to. Their passengers are then
    /// the same numbers, in the same order.
    pub fn is_inlined(&self, kind: usize, route: &Route) -> bool {
        let (seats, slots) = (&route.seats, &self.passengers[route.kind].slots);
        self.may_inline(kind, route)
            && seats.iter().map(|it| (it.bits, it.offset)).eq(slots.iter().map(|&it| (it, 0)))
    }

    /// Puts the passengers of the position `from` into the empty `seats` of the key `to`.
    #[inline(always)]
    pub fn seat(&self, from: &[u64], seats: &[Seat], to: &mut [u64]) {
        for (slot, seat) in self.passengers[self.kind(from)].slots.iter().zip(seats) {
            let number = slot.read(from).wrapping_add(seat.offset) & seat.bits.mask;
            to[seat.bits.word] |= number << seat.bits.shift;
        }
    }
}
