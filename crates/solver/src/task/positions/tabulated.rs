//! Positions whose turns come from [templates](crate::task::templates).

use super::{PositionSolver, Scope, cell_of, unnamed};
use crate::budget::Limit;
use crate::model::game::AnyGame;
use crate::model::key_index::copy_key;
use crate::scc::iteration::RecordKernel;
use crate::scc::records::HEAD;
use crate::task::templates::Evaluated;

/// What a template has given a position.
pub(super) enum Written {
    Nothing,
    Value,
    Record,
}

impl<A: RecordKernel> PositionSolver<A> {
    /// Solves the position in `cell` by its template, or writes its record from that. Tells whether it could.
    pub(super) fn enter_by_template(
        &mut self,
        game: &mut AnyGame,
        scope: &Scope<A>,
        cell: u32,
    ) -> Result<bool, Limit> {
        let frame = self.frame()?;
        match self.write_from_template(game, scope, cell)? {
            Written::Nothing => return Ok(false),
            Written::Record => self.push_frame(frame)?,
            Written::Value => {
                self.count_solved(cell)?;
                self.search.skip();
            }
        }
        Ok(true)
    }

    /// Writes what its template makes of the position in `cell`.
    pub(super) fn write_from_template(
        &mut self,
        game: &mut AnyGame,
        scope: &Scope<A>,
        cell: u32,
    ) -> Result<Written, Limit> {
        let Self { backup, table, expander, valuer, search, leaves, .. } = self;
        let (Some(valuer), Some(stage)) = (valuer, scope.stage) else {
            return Ok(Written::Nothing);
        };
        copy_key(table.index.key(cell as usize), &mut expander.key);
        match valuer.evaluate(game, (expander, &backup.scalar, scope.setting), stage)? {
            Evaluated::Unsuited => Ok(Written::Nothing),
            Evaluated::Settled(value) => {
                table.set(backup.arithmetic(), cell, value).map(|()| Written::Value)
            }
            Evaluated::Open { name, split, open, values } => {
                leaves.clear();
                for (key, &passes) in open.keys.chunks_exact(expander.key.len()).zip(&open.passes) {
                    leaves.push(2 * cell_of(table, search, key)? + u32::from(passes));
                }
                for value in split.read.iter().map(|&place| values[place as usize].clone()) {
                    leaves.push(2 * unnamed(table, search, backup.arithmetic(), value)?);
                }
                self.account.reserve(&mut self.open, HEAD + split.leaves.len())?;
                self.open.extend([cell, self.shapes.number_of(name, &split.shape)?]);
                self.open.extend(split.leaves.iter().map(|&place| leaves[place as usize]));
                Ok(Written::Record)
            }
        }
    }
}
