//! The positions that a question is about, and the sink that keeps just those.

use hashbrown::HashMap;

use super::Sink;
use crate::budget::Budget;
use crate::model::order::Order;
use crate::model::trouble::Trouble;
use crate::number::Arithmetic;
use crate::task::Keeping;
use crate::task::frontier::Finished;
use crate::task::positions::Findings;
use crate::task::table::Table;

/// The positions that answers read, by their keys.
#[derive(Clone, Debug, Default)]
pub struct Roots {
    /// Those whose values they read.
    pub valued: Vec<Vec<u64>>,
    /// Those whose moves they give. What those moves lead to is among the `valued`.
    pub asked: Vec<Vec<u64>>,
    /// Those of the `asked` all of whose successors are valued. A schedule counts them with the rest.
    pub origins: Vec<Vec<u64>>,
    /// If there are any, the solve is rooted at these instead. They lead to all the others.
    pub anchors: Vec<Vec<u64>>,
}

impl Roots {
    /// The roots for the values and the moves of the positions `keys`.
    pub fn of(keys: Vec<Vec<u64>>) -> Self {
        Self { asked: keys.clone(), valued: keys, ..Self::default() }
    }

    /// The positions from which a solve is scheduled.
    pub fn scheduled(&self) -> Vec<Vec<u64>> {
        match self.anchors[..] {
            [] => [&self.valued[..], &self.origins].concat(),
            _ => self.anchors.clone(),
        }
    }
}

pub(crate) struct RootSink<'a, A: Arithmetic> {
    arithmetic: A,
    /// The keys of each level that are wanted, and whether the moves of any are.
    wanted: HashMap<i64, (Vec<&'a [u64]>, bool)>,
    pub table: Table<A>,
}

impl<'a, A: Arithmetic> RootSink<'a, A> {
    /// There is at least one of the `roots`.
    pub fn new(arithmetic: A, roots: &'a Roots, order: &Order, budget: &Budget) -> Self {
        let mut wanted = HashMap::<_, (Vec<_>, bool)>::new();
        for (keys, is_asked) in [(&roots.valued, false), (&roots.asked, true)] {
            for key in keys {
                let own = wanted.entry(order.level_of_position(key)).or_default();
                own.0.push(&key[..]);
                own.1 |= is_asked;
            }
        }
        Self { arithmetic, wanted, table: Table::new(roots.valued[0].len(), budget) }
    }
}

impl<A: Arithmetic> Sink<A> for RootSink<'_, A> {
    fn keeping(&self, level: i64) -> Keeping {
        if self.wanted.get(&level).is_some_and(|it| it.1) {
            Keeping::Plays
        } else {
            Keeping::Nothing
        }
    }

    fn take(
        &mut self,
        order: &Order,
        (level, stage): (i64, &Finished<A>),
        _: Findings,
    ) -> Result<(), Trouble> {
        for key in self.wanted.remove(&level).into_iter().flat_map(|own| own.0) {
            let inner = stage.inner.as_ref().and_then(|it| Some(it.copy(it.find(key)?.0)));
            let entry = || order.with_line(key, |line, place, _| stage.value(line, place));
            if let Some(solution) = inner.or_else(|| Some((entry()?.clone(), None))) {
                self.table.insert(&self.arithmetic, key, solution)?;
            }
        }
        Ok(())
    }
}
