//! Counts where the rules spend their work, and notes the roll that makes a turn largest.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use bestchance_lang::Span;
use bestchance_solver::{Kind, NodeId, Tape};

/// A turn with fewer words has no roll worth naming.
const WIDE_TURN_WORDS: usize = 1 << 12;

/// What the code of one program has done, on all threads.
#[derive(Clone, Debug, Default)]
pub struct Work {
    /// How often the rules have run: once for a position, or for a run of a row.
    pub turns: u64,
    /// By the byte of the rules at which they were taken. Each is a few nanoseconds.
    pub steps: BTreeMap<usize, u64>,
    /// The roll of the largest turn, if any turn has been large.
    pub widest: Option<WideRoll>,
}

/// A roll, or a function that rolls, with many outcomes.
#[derive(Clone, Copy, Debug)]
pub struct WideRoll {
    /// Where it is written.
    pub span: Span,
    /// It has at least so many.
    pub outcomes: u64,
    /// The same, together with the other rolls and moves of its turn.
    pub together: u64,
}

/// The counts of one copy of the code. They join those of the others when it is dropped.
pub struct Meter {
    pub turns: u64,
    /// For each rule, and for each site: its place, and its steps.
    pub rules: Vec<(Span, u64)>,
    pub sites: Vec<(Span, u64)>,
    /// The place of each roll, by the tag of its node.
    rolls: Vec<Span>,
    /// A turn must have more words than this to be looked into.
    pub wide_words: usize,
    pub shared: Arc<Mutex<Work>>,
}

impl Meter {
    pub fn new(
        rules: impl Iterator<Item = Span>,
        sites: impl Iterator<Item = Span>,
        rolls: Vec<Span>,
    ) -> Self {
        let (rules, sites) =
            (rules.map(|span| (span, 0)).collect(), sites.map(|span| (span, 0)).collect());
        Self { turns: 0, rules, sites, rolls, wide_words: WIDE_TURN_WORDS, shared: Arc::default() }
    }

    /// Notes the roll with the most branches on `tape` from `first` on, where a turn may be unfinished.
    #[cold]
    pub fn look_into(&mut self, tape: &Tape, first: NodeId) {
        self.wide_words = 2 * (tape.end().0 - first.0);
        let (mut open, mut widest, mut leaves) =
            (Vec::<(NodeId, u64)>::new(), None::<(NodeId, u64)>, 0);
        for node in tape.nodes().filter(|&node| node >= first) {
            match tape.kind(node) {
                Kind::Score => continue,
                Kind::Close => drop(open.pop()),
                kind if kind.has_branches() => {
                    open.push((node, 0));
                    continue;
                }
                _ => leaves += 1,
            }
            if let Some((fork, branches)) = open.last_mut() {
                *branches += 1;
                if tape.kind(*fork) == Kind::Roll && widest.is_none_or(|it| *branches > it.1) {
                    widest = Some((*fork, *branches));
                }
            }
        }
        if let Some((roll, outcomes)) = widest {
            self.note(WideRoll {
                span: self.rolls[tape.tag(roll) as usize],
                outcomes,
                together: leaves,
            });
        }
    }

    pub fn note(&self, roll: WideRoll) {
        if roll.span == Span::NOWHERE {
            return;
        }
        let widest = &mut self.shared.lock().unwrap_or_else(PoisonError::into_inner).widest;
        *widest = Some(widest.filter(|it| it.together >= roll.together).unwrap_or(roll));
    }

    /// Its own counts, with those of the copies that have been dropped.
    pub fn work(&self) -> Work {
        let mut work = self.shared.lock().unwrap_or_else(PoisonError::into_inner).clone();
        self.add_to(&mut work);
        work
    }

    fn add_to(&self, work: &mut Work) {
        work.turns += self.turns;
        for &(span, steps) in self.rules.iter().chain(&self.sites).filter(|it| it.1 > 0) {
            *work.steps.entry(span.start).or_default() += steps;
        }
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.add_to(&mut self.shared.lock().unwrap_or_else(PoisonError::into_inner));
    }
}
