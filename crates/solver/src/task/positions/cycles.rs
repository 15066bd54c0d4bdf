//! The SCCs of a depth-first search that are cycles.

use super::{PositionSolver, Scope};
use crate::model::game::AnyGame;
use crate::model::stop::Stop;
use crate::model::trouble::Trouble;
use crate::number::cell::Cell;
use crate::scc::analysis::{Results, Site};
use crate::scc::iteration::{Cycle, RecordKernel};
use crate::scc::records;

impl<A: RecordKernel> PositionSolver<A> {
    /// Solves an SCC whose records begin at `first` in `closed`: by value iteration if that may pay and
    /// works, and else by analysis.
    #[inline(never)]
    pub(super) fn solve_cycle(
        &mut self,
        game: &mut AnyGame,
        scope: &Scope<A>,
        first: usize,
    ) -> Result<(), Trouble> {
        self.search.number_members();
        let Self { table, shapes, search, closed, stack, expander, .. } = self;
        let (records, members, mut has_infinite) =
            (&closed[first..], search.members().len(), false);
        for leaf in records::all(records, shapes).flat_map(|record| record.leaves) {
            let cell = &table.cells[*leaf as usize / 2];
            if cell.get().is_none() && search.place(leaf / 2).is_none() {
                return Ok(());
            }
            has_infinite |= cell.is_infinite();
        }
        self.component = Some(members);
        let mut solved = Err(Trouble::NeedsAnalysis);
        if members >= scope.setting.fewest_iterated && !has_infinite {
            let (setting, cells, clock) =
                (scope.setting, &mut table.cells[..], &mut expander.clock);
            solved = A::iterate(Cycle { setting, records, members, shapes, cells, stack, clock });
            self.findings.is_iterated |= solved.is_ok();
        }
        if solved.is_err() {
            self.void_members();
        }
        if matches!(solved, Err(Trouble::NeedsAnalysis)) {
            solved = self.analyse(game, scope).inspect_err(|_| self.void_members());
        }
        match solved {
            Err(Trouble::NoValue(stop, key)) if scope.is_speculative => {
                self.unsolvable.push((stop, key))
            }
            solved => solved?,
        }
        self.component = None;
        Ok(())
    }

    fn void_members(&mut self) {
        self.search
            .members()
            .iter()
            .for_each(|&cell| self.table.cells[cell as usize] = Cell::of(None));
    }

    fn analyse(&mut self, game: &mut AnyGame, scope: &Scope<A>) -> Result<(), Trouble> {
        let Self { backup, table, search, .. } = self;
        let (members, known) = (search.members(), &*table);
        let key_of = &|member: usize| known.index.key(members[member] as usize);
        let member_at = &|key: &[u64]| match members {
            [_] => key.iter().eq(key_of(0)).then_some(0),
            _ => search.place(known.index.find(key)?),
        };
        let exit = &|key: &[u64]| {
            known.find(key).map(|found| found.1).or_else(|| {
                let frontier = scope.stage?.1;
                frontier
                    .order
                    .with_line(key, |line, place, level| frontier.exit(level, line, place))
            })
        };
        let budget = scope.setting.budget;
        budget.check_time()?;
        let solved =
            Site { game, backup, members: members.len(), key_of, member_at, exit, budget }.solve();
        let stopped = |stop: Stop<()>| Trouble::at(stop, key_of(members.len() - 1));
        let Results { values, plays, is_tight } = solved.map_err(stopped)?;
        let mut plays = plays.into_iter().peekable();
        for ((member, &cell), worth) in (0..).zip(members).zip(values) {
            let own = std::iter::from_fn(|| plays.next_if(|play| play.0 == member));
            table.strategy.keep(cell as usize, own.map(|(_, spot, play)| (spot, play)))?;
            self.findings.has_infinite |= worth.finite().is_none();
            table.set(backup.arithmetic(), cell, Cell::of(Some(worth)))?;
        }
        self.findings.has_gap |= !is_tight;
        self.findings.is_analysed = true;
        Ok(())
    }
}
