//! The cells of a sweep: one for each combination of the values on its axes.

use bestchance_lang::Diagnostic;

use crate::table::axis::not_a_range;
use crate::table::{Axis, count_cells, steps_along};

/// The axis whose value changes from each cell to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fastest {
    /// The first, as in a table.
    First,
    /// The last, as in nested loops.
    Last,
}

/// Axes that have been checked, with their cells in order.
#[derive(Clone, Debug)]
pub struct Grid {
    axes: Vec<Axis>,
    fastest: Fastest,
    cells: usize,
}

/// Whether setting `path` undoes a setting of `other`, as `red` does that of `red.hp`.
fn covers(path: &str, other: &str) -> bool {
    fn steps(path: &str) -> impl Iterator<Item = &str> {
        path.split(['.', '[']).map(|step| step.trim().trim_end_matches(']'))
    }
    let mut others = steps(other);
    steps(path).all(|step| others.next() == Some(step))
}

impl Grid {
    /// The grid of any number of `axes`. A cell's parameters are set in their order.
    pub fn new(axes: Vec<Axis>, fastest: Fastest) -> Result<Self, Diagnostic> {
        if let Some(bare) = axes.iter().find(|axis| axis.values.is_empty()) {
            return Err(not_a_range(&format!("`{}` needs values to sweep over", bare.name)));
        }
        let cells = count_cells(axes.iter())?;
        for (place, Axis { name, .. }) in axes.iter().enumerate() {
            if name.contains('=') {
                return Err(Diagnostic::new(format!("`{name}` is not the name of a parameter")));
            } else if let Some(part) = axes[..place].iter().find(|it| covers(name, &it.name)) {
                let message = format!("`{}` is a part of `{name}`, which would undo it", part.name);
                return Err(Diagnostic::new(message).help(format!("vary `{name}` first")));
            }
        }
        Ok(Self { axes, fastest, cells })
    }

    /// The number of cells.
    pub fn cells(&self) -> usize {
        self.cells
    }

    pub(super) fn axes(&self) -> &[Axis] {
        &self.axes
    }

    /// For each axis, the place on it of the value that the cell at `place` has.
    pub fn steps(&self, place: usize) -> Vec<usize> {
        if self.fastest == Fastest::First {
            return steps_along(self.axes.iter(), place).collect();
        }
        let mut steps = Vec::from_iter(steps_along(self.axes.iter().rev(), place));
        steps.reverse();
        steps
    }

    /// The name and the value of each parameter in the cell at `place`.
    pub fn coordinates(&self, place: usize) -> Vec<(&str, &str)> {
        let axes = self.axes.iter().zip(self.steps(place));
        axes.map(|(axis, step)| (&*axis.name, &*axis.values[step])).collect()
    }

    /// The `items`, of which each cell has one, in the order in which the first axis is the fastest.
    pub(super) fn in_table_order<T>(&self, items: Vec<T>) -> Vec<T> {
        if self.fastest == Fastest::First {
            return items;
        }
        let mut all = Vec::from_iter(items.into_iter().enumerate());
        all.sort_by_cached_key(|it| Vec::from_iter(self.steps(it.0).into_iter().rev()));
        all.into_iter().map(|it| it.1).collect()
    }
}
