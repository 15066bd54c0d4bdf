//! The requests that native code makes. Each takes up to three words, `a`, `b` and `c`, and gives
//! one back.

use bestchance_lang::program::{LocalId, Operation, Roll, RuleId};
use bestchance_lang::{FaultKind, Name, Span, Type, Value};
use bestchance_solver::{Halt, Ratio, Tape};

use super::distribution::Reducer;
use super::{Note, Remark, Runtime, Served, dice, fault};
use crate::layout::Lanes;

/// One place in the native code that makes a request.
#[derive(Debug)]
pub struct Site {
    pub service: Service,
    /// What to blame for a fault.
    pub span: Span,
}

#[derive(Debug)]
pub enum Service {
    /// A built-in operation, with the types of its first operand and of its result.
    Apply(Operation, Type, Type),
    /// The list of `b` integers from `a` up.
    Range,
    /// The list `a` without its repeats.
    Distinct,
    /// The items of the list `a` whose places are bits of `b`.
    Select,
    /// The mask of the set `a`.
    Mask,
    /// The set whose mask is `a`.
    Unmask,
    /// `Join` or `Without` on two masks of sets of this type, as a mask.
    OnMasks(Operation, Type),
    /// Gives `a`, and adds it to this cache under the key of this many words, pushed last.
    Remember(usize, usize),
    /// The bag that has the counts `a` in these lanes.
    Uncount(Lanes),
    /// The bits of this field of this rule, which lie together, when it is `a`.
    PackWord(RuleId, usize),
    /// A mark, from which to push the items of a compound value.
    Mark,
    /// Pushes this many of the words.
    Push(usize),
    /// The list, tuple or record of the items pushed since the mark `a`.
    Finish,
    /// The list, tuple or record of this many of the words.
    Gather(usize),
    /// The fraction `a`, if it may be scored.
    Score,
    /// The fraction `a`, if a draw may be worth it.
    Worth,
    /// The payoff that is only known to lie from the fraction `a` to `b`.
    Unknown,
    /// The number of integers in a draw from `a` to `b`.
    Faces,
    /// One less the chance `a`.
    Complement,
    /// The distribution of a built-in roll.
    Roll(Roll),
    /// That of the totals of a [pool](crate::ir::ExprKind::Pool), with these operations.
    Pool(Vec<Operation>),
    /// The distribution that always gives `a`.
    Certain,
    /// The distribution of what is kept of a draw from each distribution in the list `a`. A draw
    /// gives a single item or a list.
    Fold { reducer: Reducer, single: bool },
    /// The distribution of the function `a` on the list `b`, or 0 if it must be run for that.
    Recall,
    /// This run's draw from the distribution `a`.
    Draw,
    /// Ends a run that gave `a`. Gives the distribution, or 0 if another run is needed.
    Record,
    /// Fails if the time is up.
    Poll,
    /// Fails.
    Fail(FaultKind),
    /// Fails, because `a / b` is no chance.
    BadChance,
    /// Fails, because the integer `a` is no weight.
    NegativeWeight,
    /// Fails, because `a` is no index for `b` items.
    BadIndex,
    /// Fails, because a bag of integers lacks `a`.
    Missing,
    /// Fails, because this field of this rule cannot hold `a`.
    OutOfRange(RuleId, usize),
    /// Fails, because this field of this rule cannot hold the set whose mask is `a`.
    SetOutOfRange(RuleId, usize),
    /// Something that needs the turn being written.
    Tape(TapeService),
}

#[derive(Debug)]
pub enum TapeService {
    /// Makes room for more nodes.
    Grow,
    /// This sequence field of the position being expanded.
    Unpack(RuleId, usize),
    /// Writes the sequence `a` as this field, into the key of the node about to be added.
    Pack(RuleId, usize),
    /// Notes that this move is played.
    NoteMove(Name),
    /// Notes that this local is `a`, with the given kind of remark.
    NoteLocal(fn(LocalId, Value) -> Remark, LocalId, Type),
}

impl Runtime {
    /// Serves the site numbered `site`, which does not need the tape.
    pub fn serve(&mut self, site: usize, service: &Service, words: [u64; 3]) -> Served {
        let [a, b, _] = words;
        self.spend(1)?;
        match service {
            Service::Apply(operation, operand, result) => {
                self.apply(*operation, operand, result, words)
            }
            Service::Range => self.range(a, b),
            Service::Distinct => self.distinct(a),
            Service::Select => self.select(a, b),
            Service::Mask => Ok(self.mask(a)),
            Service::Unmask => self.unmask(a),
            Service::OnMasks(operation, ty) => {
                let sets = [self.unmask(a)?, self.unmask(b)?, 0];
                self.apply(*operation, ty, ty, sets).map(|set| self.mask(set))
            }
            Service::Remember(cache, key_words) => {
                let mark = self.pending.len() - key_words;
                self.caches.insert(*cache, &self.pending[mark..], a);
                self.pending.truncate(mark);
                Ok(a)
            }
            Service::Uncount(lanes) => {
                let mark = self.pending.len();
                self.spend(lanes.most_items)?;
                lanes.items(a).try_for_each(|item| self.push(&[item as u64]))?;
                self.finish_in_order(mark)
            }
            Service::PackWord(rule, field) => {
                let mut key = vec![0; self.layout.key_words];
                self.pack(*rule, *field, a, &mut key)?;
                let slot = self.layout.rules[rule.0].fields[*field].pieces().next();
                Ok(slot.expect("such a field has a slot").read(&key) as u64)
            }
            Service::Mark => Ok(self.pending.len() as u64),
            Service::Push(count) => self.push(&words[..*count]).map(|()| 0),
            Service::Finish => self.finish_in_order(a as usize),
            Service::Gather(count) => Ok(self.heap.store(&words[..*count])?),
            Service::Score if Ratio(a).parts().is_some() => Ok(a),
            Service::Score => self.on_fractions(Operation::Floor, a, 0).map(|_| a),
            Service::Worth => match self.complement(Ratio(a)) {
                Err(Halt::Fault(FaultKind::BadChance(worth))) => fault(FaultKind::BadWorth(worth)),
                rest => rest.map(|_| a),
            },
            Service::Unknown => self.unknown([Ratio(a), Ratio(b)]),
            Service::Faces => dice::faces(a as i64, b as i64).map(|faces| faces as u64),
            Service::Complement => self.complement(Ratio(a)),
            Service::Roll(roll) => self.roll(*roll, a, b),
            Service::Pool(operations) => self.pool(site, operations, words),
            Service::Certain => Ok(self.heap.store(&[Ratio::ONE.0, a])?),
            Service::Fold { reducer, single } => self.fold(site, reducer, *single, a),
            Service::Recall => Ok(self.recall(site, a, b)),
            Service::Draw => self.draw(a),
            Service::Record => self.record(a),
            Service::Poll => Ok(self.poll().map(|()| 0)?),
            Service::Fail(kind) => fault(kind.clone()),
            Service::BadChance => {
                let chance = self.on_integers(Operation::Divide, a as i64, b as i64)?;
                fault(FaultKind::BadChance(self.fractions.get(Ratio(chance)).into()))
            }
            Service::NegativeWeight => {
                fault(FaultKind::NegativeWeight(Box::new((a as i64).into())))
            }
            Service::BadIndex => fault(FaultKind::BadIndex(a as i64, b as usize)),
            Service::Missing => fault(FaultKind::Missing((a as i64).to_string())),
            Service::OutOfRange(rule, field) => {
                fault(self.layout.rules[rule.0].fields[*field].refusal(a as i64))
            }
            Service::SetOutOfRange(rule, field) => {
                let set = self.unmask(a)?;
                self.pack(*rule, *field, set, &mut vec![0; self.layout.key_words])
            }
            Service::Tape(_) => unreachable!("that is for `serve_on_tape`"),
        }
    }

    /// Serves a request about the turn at `key`, which has been written up to the tape's end.
    pub fn serve_on_tape(
        &mut self,
        service: &TapeService,
        a: u64,
        key: &[u64],
        tape: &mut Tape,
    ) -> Served {
        match service {
            TapeService::Grow => {
                let before = tape.room().len();
                tape.make_room()?;
                Ok(self.spend(tape.room().len() - before).map(|()| 0)?)
            }
            TapeService::Unpack(rule, field) => {
                let (mark, layout) =
                    (self.pending.len(), &self.layout.rules[rule.0].fields[*field]);
                self.account.reserve(&mut self.pending, layout.slots.len())?;
                self.pending.extend(layout.unpack(key).map(|item| item as u64));
                self.finish_in_order(mark)
            }
            TapeService::Pack(rule, field) => {
                let (node, stride) = (tape.end().0, tape.stride());
                self.pack(*rule, *field, a, &mut tape.room()[node + Tape::PAYLOAD..node + stride])
            }
            TapeService::NoteMove(name) => self.note(tape, Remark::Move(name.clone()), 0),
            TapeService::NoteLocal(remark, local, ty) => {
                let (value, items) = self.read(a, ty);
                self.note(tape, remark(*local, value), items)
            }
        }
    }

    fn pack(&self, rule: RuleId, field: usize, sequence: u64, key: &mut [u64]) -> Served {
        let layout = &self.layout.rules[rule.0].fields[field];
        let items = self.heap.items(sequence).iter().map(|&item| item as i64);
        if !layout.field.admits_length(items.len()) {
            return fault(FaultKind::WrongLength(layout.field.clone().into(), items.len()));
        }
        let outside = |item: &i64| layout.field.range.is_some_and(|(a, b)| *item < a || *item > b);
        match items.clone().find(outside) {
            Some(item) => fault(layout.refusal(item)),
            None if !layout.has_room_for(items.clone()) => fault(FaultKind::Outgrown),
            None => {
                layout.pack(items, key);
                Ok(0)
            }
        }
    }

    fn note(&mut self, tape: &Tape, remark: Remark, items: usize) -> Served {
        self.spend(8 + items)?;
        // The first value lies within the note.
        self.notes_account.charge(items.saturating_sub(1) * size_of::<Value>())?;
        self.notes_account.reserve(&mut self.notes, 1)?;
        self.notes.push(Note { node: tape.end(), remark });
        Ok(0)
    }
}
