//! The line on standard error that shows how a long command is doing. It needs a terminal.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bestchance_engine::supervisor::CellCount;
use bestchance_engine::{Budget, Progress, counted, with_separators};
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

struct Line {
    spinner: Option<ProgressBar>,
    is_hidden: bool,
}

static LINE: Mutex<Line> = Mutex::new(Line { spinner: None, is_hidden: false });

/// The cells of the sweep, if the command has one.
pub static CELLS: CellCount = CellCount::new();

fn line() -> MutexGuard<'static, Line> {
    LINE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Draws the line, unless it is hidden.
pub fn draw(budget: &Budget, elapsed: Duration) {
    let mut line = line();
    if line.is_hidden {
        return;
    }
    let text = text(budget, CELLS.get(), elapsed, budget.progress().time_left());
    let spinner = line.spinner.get_or_insert_with(|| {
        // A line that wrapped could not be drawn over.
        let style = ProgressStyle::with_template("{spinner} {wide_msg}");
        ProgressBar::new_spinner().with_style(style.expect("the template is valid"))
    });
    spinner.set_message(text);
    spinner.tick();
}

/// Clears the line, and keeps it off the terminal until [`show`].
pub fn hide() {
    let mut line = line();
    line.is_hidden = true;
    line.spinner.take().inspect(|spinner| spinner.finish_and_clear());
}

pub fn show() {
    line().is_hidden = false;
}

fn text(
    budget: &Budget,
    cells: Option<(usize, usize)>,
    elapsed: Duration,
    left: Option<Duration>,
) -> String {
    let count = |count: usize| with_separators(count as u64);
    // Cells are solved side by side, so the budget's count of positions is that of any one cell.
    let (done, left) = match cells {
        Some((done, all)) => (format!("{} of {} cells", count(done), count(all)), None),
        None => (in_phase(budget.progress()), left),
    };
    let second = Duration::from_secs(1);
    let left = left.map(|left| format!(", about {} left", HumanDuration(left.max(second))));
    let (mebibytes, seconds) = (count(budget.bytes() >> 20), elapsed.as_secs());
    format!("{done}, {mebibytes} MiB, {seconds} s{}", left.unwrap_or_default())
}

fn in_phase(Progress { phase, done, total, .. }: Progress) -> String {
    let (name, unit) = (phase.name(), if phase.counts_games() { "game" } else { "position" });
    match total {
        Some(total) => format!("{name}: {} of {}", with_separators(done), counted(total, unit)),
        None => format!("{name}: {}", counted(done, unit)),
    }
}

#[cfg(test)]
mod tests {
    use bestchance_engine::Phase;

    use super::*;

    #[test]
    fn a_count_is_shown_with_its_phase() {
        assert_eq!(in_phase(Progress::new(Phase::Exploring, 1)), "exploring: 1 position");
        let games = Progress::new(Phase::Simulating, 16).of(1000);
        assert_eq!(in_phase(games), "simulating: 16 of 1,000 games");
    }

    #[test]
    fn the_time_left_is_shown_while_it_is_known() {
        let (budget, elapsed) = (Budget::unlimited(), Duration::from_millis(7900));
        let mut account = budget.account();
        account.charge(1500 << 20).unwrap();
        budget.report(Progress::new(Phase::Solving, 1_234_567));
        for (milliseconds, ending) in [
            (None, ""),
            (Some(450), ", about 1 second left"),
            (Some(40_400), ", about 40 seconds left"),
            (Some(600_000), ", about 10 minutes left"),
        ] {
            let left = milliseconds.map(Duration::from_millis);
            let expected = format!("solving: 1,234,567 positions, 1,500 MiB, 7 s{ending}");
            assert_eq!(text(&budget, None, elapsed, left), expected);
        }
        assert_eq!(
            text(&budget, Some((3, 1200)), elapsed, Some(elapsed)),
            "3 of 1,200 cells, 1,500 MiB, 7 s"
        );
    }
}
