//! Chooses the vector kernel for a run of intervals of doubles.

use super::backer::{Backer, Offsets, RowKernel, RunOfCells};
use super::chain::Chain;
use super::kernel::{Drifting, Kernel, Source, Stretch};
use super::linear::Linear;
use super::simple::Simple;
use super::turns::Home;
use crate::backup::vector::Vectors;
use crate::budget::Limit;
use crate::number::unit::{Ends, Plain};
use crate::number::{Intervals, lanes};

impl RowKernel for Intervals {
    const OFFSETS: Option<Offsets<Ends>> =
        Some(Offsets { to_value: |_, ends| ends, of_value: |ends, _| *ends, are_finer: false });

    #[inline(always)]
    fn fill(backer: &mut Backer<Self>, run: RunOfCells<f64>) -> Result<(), Limit> {
        if backer.has_infinite {
            return fill_beside_infinities(backer, run);
        }
        let RunOfCells { row, turn, shape, leaves, cells: own, is_downward } = run;
        let Backer { setting, writer, homes, cells, scratch, clock, .. } = backer;
        let (total, is_chance, budget) = (setting.total(), setting.is_chance(), setting.budget);
        clock.spend((16 + own.len() * leaves.len()) as u64)?;
        let is_steady = shape.open.is_empty();
        if own.len() == 1 && is_steady {
            cells[own.start as usize] = shape.value(
                &Vectors::<_, true> { u: Plain, is_chance, budget },
                #[inline(always)]
                |leaf| {
                    let value = *homes.first(&leaves[leaf], cells);
                    if leaves[leaf].passes { lanes::subtract(Plain, total, value) } else { value }
                },
                scratch.stack,
            );
            return Ok(());
        }
        let mut width = own.len();
        if writer.reach.rows[row as usize].reads_itself {
            let near =
                leaves.iter().filter(|it| it.home == Home::Own && it.index == row && it.slides);
            width = near
                .fold(width, |least, it| least.min(it.place.abs_diff(turn.places.start) as usize));
        }
        let (plan, firsts) = (&mut scratch.plan, leaves.iter().map(|leaf| homes.cell(leaf)));
        if is_steady
            && (turn.is_plain && plan.make_plain(shape, firsts, setting)
                || plan.make(shape, leaves, (homes, cells), setting))
        {
            let mut chain = None;
            if width < own.len() {
                plan.put_last(own.start);
                chain = is_chance.then(|| Chain::take_from(plan, &own)).flatten();
            }
            let (stretch, instructions) =
                (Stretch { cells, own, is_downward }, setting.instructions);
            match chain {
                Some(chain) => chain.fill(plan, stretch, scratch.stack, instructions),
                None => instructions.at_most(width, &mut Simple { stretch, plan, is_chance }),
            }
            return Ok(());
        }
        scratch.sources.clear();
        scratch.sources.extend(leaves.iter().map(|leaf| Source::of(leaf, homes, cells)));
        let (stretch, sources) = (Stretch { cells, own, is_downward }, &scratch.sources[..]);
        let mut kernel =
            Kernel { stretch, shape, sources, total, is_chance, budget, stack: scratch.stack };
        if is_steady {
            setting.instructions.at_most(width, &mut kernel);
        } else {
            let drifts = &writer.rewriter.drifts[turn.first_drift as usize..];
            let (forms, weights) = (&mut scratch.forms, &mut scratch.weights);
            weights.clone_from(&shape.weights);
            if forms.make(shape, (leaves, sources), row) {
                weights.push(1.0);
                setting.instructions.singly(Linear { kernel, forms, drifts, weights });
            } else {
                setting.instructions.singly(Drifting { kernel, drifts, weights });
            }
        }
        Ok(())
    }
}

/// Vectors know no infinities.
#[inline(never)]
fn fill_beside_infinities(
    backer: &mut Backer<Intervals>,
    run: RunOfCells<f64>,
) -> Result<(), Limit> {
    backer.fill_singly(run)
}
