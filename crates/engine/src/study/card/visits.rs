//! A sample of the decisions that a player comes to, by priority sampling from the occupancy measure.

use std::hash::BuildHasher;

use bestchance_solver::{NodeId, Side};
use foldhash::fast::FixedState;

use crate::question::attempt::Failure;
use crate::study::chain::{Chain, Made, Watcher};
use crate::study::occupancy::Occupancy;
use crate::study::profile::InducedGame;
use crate::study::tour::{Extras, Study, tour};

/// The decisions that are sampled by their visits.
const LIKELY: usize = 1 << 13;
/// Those where some move may be illegal, which are sampled however seldom they are met.
const RESTRICTED: usize = 1 << 11;
/// The visits to a decision that play can go round for ever.
const MOST_VISITS: f64 = 1e3;

/// A decision, by the key of its position in the induced game.
#[derive(Clone)]
pub(super) struct Met {
    pub key: Vec<u64>,
    pub at: (NodeId, Side),
    /// How often a game comes to it, and to those that it stands for.
    pub visits: f64,
    is_restricted: bool,
    /// From 0 to 1, as if at random.
    luck: f64,
}

/// For each decision of the game that is wanted: the number of its moves if all are legal, or 0 if that is not known.
struct Collector<'a>(&'a [Option<usize>], usize);

impl Study<[f64; 2]> for Collector<'_> {
    type Scratch = Vec<(u32, Met)>;
    type Found = Vec<Met>;

    fn scratch(&self, _: &InducedGame) -> Result<Self::Scratch, Failure> {
        Ok(Vec::new())
    }

    fn follow(
        &self,
        met: &mut Self::Scratch,
        follow: &mut dyn FnMut(Option<&mut Watcher>) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        follow(Some(&mut |induced, visit, Made { state, at, reach, .. }| {
            let tape = &visit.turn.tape;
            if let Some(moves) =
                self.0[tape.tag(at.0) as usize].filter(|_| induced.is_own(visit, at.1))
            {
                let is_restricted = tape.each_branch(at.0).count() != moves;
                met.push((
                    state,
                    Met { key: Vec::new(), at, visits: reach, is_restricted, luck: 0.0 },
                ));
            }
            Ok(())
        }))
    }

    fn look(
        &self,
        met: &mut Self::Scratch,
        _: &mut InducedGame,
        chain: &Chain,
        occupancy: &Occupancy<[f64; 2]>,
    ) -> Result<Vec<Met>, Failure> {
        let weighed = |(state, own): (u32, Met)| {
            let ([lower, upper], key) =
                (occupancy.visits[state as usize], chain.states.key(state as usize));
            let hash = FixedState::default().hash_one((key, own.at.0, self.1));
            let luck = (hash.wrapping_mul(0x9E37_79B9_7F4A_7C15) as f64 + 1.0) / u64::MAX as f64;
            Met {
                key: key.to_vec(),
                visits: own.visits * lower.midpoint(upper).min(MOST_VISITS),
                luck,
                ..own
            }
        };
        Ok(met.drain(..).map(weighed).collect())
    }
}

/// Keeps the `most` of `met` with the highest `priority`, and gives the highest of the others.
fn keep(met: &mut Vec<Met>, most: usize, priority: fn(&Met) -> f64) -> f64 {
    if met.len() <= most {
        return 0.0;
    }
    let next =
        priority(met.select_nth_unstable_by(most, |a, b| priority(b).total_cmp(&priority(a))).1);
    met.truncate(most);
    next
}

/// A sample of the studied player's decisions in `induced`, of those that are `wanted`, and the number of those. Each `seed` gives another.
pub(super) fn sample(
    induced: &mut InducedGame,
    wanted: &[Option<usize>],
    seed: usize,
) -> Result<(Vec<Met>, usize), Failure> {
    let (mut likely, mut restricted, mut least, mut count) = (Vec::new(), Vec::new(), 0.0f64, 0);
    let mut thin = |likely: &mut Vec<Met>, restricted: &mut Vec<Met>| {
        least = least.max(keep(likely, LIKELY, |it| it.visits / it.luck));
        keep(restricted, RESTRICTED, |it| -it.luck);
        least
    };
    let extras = Extras { allows_focus: true, ..Extras::default() };
    tour(induced, (&Collector(wanted, seed), extras), &mut |_, met: Vec<Met>| {
        restricted.extend(
            met.iter().filter(|it| it.is_restricted).map(|it| Met { visits: 0.0, ..it.clone() }),
        );
        count += met.len();
        likely.extend(met);
        if likely.len() > 4 * LIKELY {
            thin(&mut likely, &mut restricted);
        }
        true
    })?;
    let least = thin(&mut likely, &mut restricted);
    likely.iter_mut().for_each(|it| it.visits = it.visits.max(least));
    likely.append(&mut restricted);
    // Neighbouring positions share the work of finding their values.
    likely.sort_by(|a, b| (&a.key, a.at.0).cmp(&(&b.key, b.at.0)));
    Ok((likely, count))
}
