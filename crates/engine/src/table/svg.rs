//! Draws a table as one SVG file that needs nothing else: a line over one axis, or a map over two.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use super::canvas::{
    BLACK, Canvas, HEIGHT, LEFT, LEGEND, OKABE_ITO, PALE, TOP, WHITE, WIDTH, cell_ticks,
    line_places, short, ticks, x_ticks,
};
use super::palette::{self, SHADES, shade};
use super::{Axis, Cell, ValueTable};
use crate::report::wording::is_vague;

/// Bounds that are wider than this are more than rounding.
const ROUNDING_WIDTH: f64 = 1e-9;

const GREY: &str = "#bbbbbb";

/// What a picture shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shown {
    /// The value.
    Value,
    /// The best move.
    Move,
}

fn finite(cell: &Cell) -> Option<f64> {
    // Rounding about 0 would otherwise fill the whole scale.
    let (lower, upper) = (cell.bounds.lower(), cell.bounds.upper());
    let is_rounded_zero = lower <= 0.0 && 0.0 <= upper && upper - lower <= ROUNDING_WIDTH;
    Some(if is_rounded_zero { 0.0 } else { cell.bounds.middle() })
        .filter(|value| value.abs() < 1e300)
}

/// Words have no order to read the others from, so as many get a tick as can.
fn most_y_ticks(axis: &Axis) -> usize {
    if axis.values.iter().all(|it| it.parse::<f64>().is_ok()) { 12 } else { 40 }
}

struct Picture<'a> {
    table: &'a ValueTable,
    canvas: Canvas,
}

impl ValueTable {
    /// The table as a picture.
    pub fn svg(&self, shown: Shown) -> String {
        let mut picture = Picture { table: self, canvas: Canvas::default() };
        match (shown, &self.y) {
            (Shown::Move, _) => picture.moves(),
            (Shown::Value, Some(_)) => picture.values(),
            (Shown::Value, None) => picture.line(),
        }
        let title = if shown == Shown::Move { "Best move" } else { &self.title };
        picture.canvas.finish(title, &self.subject)
    }
}

impl Picture<'_> {
    fn label(&self, value: f64) -> String {
        if self.table.is_chance { format!("{} %", short(value * 100.0)) } else { short(value) }
    }

    /// The ticks of a scale for all values.
    fn scale(&self) -> Vec<f64> {
        let values = self.table.cells.iter().flatten().filter_map(finite);
        let ends = values.clone().reduce(f64::min).zip(values.reduce(f64::max));
        match ends.unwrap_or((0.0, 1.0)) {
            (low, _) if self.table.is_chance && low >= 1.0 - 1e-9 => ticks(0.0, 1.0),
            (low, high) => ticks(low, high),
        }
    }

    /// Fills each cell with its colour, and draws the axes.
    fn grid(&mut self, colours: &[String]) {
        let table = self.table;
        let (columns, rows) = (table.x.values.len(), colours.len() / table.x.values.len());
        let mut paths = BTreeMap::<_, String>::new();
        for (row, cells) in colours.chunks(columns).enumerate() {
            let mut column = 0;
            for run in cells.chunk_by(|a, b| a == b) {
                let (steps, length) = (paths.entry(&run[0]).or_default(), run.len());
                let _ = write!(steps, "M{column} {}h{length}v1h-{length}z", rows - 1 - row);
                column += length;
            }
        }
        let (across, down) = (WIDTH / columns as f64, HEIGHT / rows as f64);
        let place = format!("translate({LEFT} {TOP}) scale({across} {down})");
        let _ =
            writeln!(self.canvas.body, r#"<g transform="{place}" shape-rendering="crispEdges">"#);
        for (colour, steps) in paths {
            self.canvas.path(&steps, &format!(r#"fill="{colour}""#));
        }
        self.canvas.body += "</g>\n";
        let y_ticks = table.y.as_ref().map(|y| cell_ticks(y, most_y_ticks(y))).unwrap_or_default();
        self.canvas.frame(
            (&table.x.name, &x_ticks(&table.x)),
            (table.y.as_ref().map_or("", |y| &y.name), &y_ticks),
        );
        if table.cells.iter().any(Result::is_err) {
            self.canvas.key(WHITE, "no answer");
        }
    }

    fn values(&mut self) {
        const BAR: f64 = 260.0;
        let (scale, table) = (self.scale(), self.table);
        let share = |value: f64| (value - scale[0]) / (scale[scale.len() - 1] - scale[0]);
        for band in 0..SHADES {
            let (height, share) = (BAR / SHADES as f64, (band as f64 + 0.5) / SHADES as f64);
            let steps =
                format!("M{LEGEND} {:.1}h16v-{height}h-16z", TOP + BAR - height * band as f64);
            self.canvas.path(
                &steps,
                &format!(r#"fill="{}" shape-rendering="crispEdges""#, shade(share, SHADES)),
            );
        }
        for &tick in &scale {
            let y = TOP + BAR * (1.0 - share(tick));
            self.canvas.stroke(&format!("M{} {y:.1}h4", LEGEND + 16.0), BLACK);
            self.canvas.text([LEGEND + 24.0, y + 4.5], "start", &self.label(tick), 16);
        }
        self.canvas.legend.0 += BAR + 24.0;
        if table.cells.iter().flatten().any(|cell| finite(cell).is_none()) {
            self.canvas.key(GREY, "off the scale");
        }
        let colour =
            |cell| finite(cell).map_or(GREY.to_owned(), |value| shade(share(value), SHADES));
        let colours = table.cells.iter().map(|it| it.as_ref().map_or(WHITE.to_owned(), colour));
        self.grid(&colours.collect::<Vec<_>>());
        self.mark(|cell| is_vague(&cell.bounds), "the middle of several values");
    }

    fn moves(&mut self) {
        let table = self.table;
        let label = |cell: &Cell| match &cell.best {
            Some(name) if cell.weight < 1.0 => format!("a mix, mostly {name}"),
            name => name.clone().unwrap_or_default(),
        };
        let played = table.cells.iter().flatten().filter(|it| it.best.is_some() && !it.is_tie);
        let mut met = BTreeSet::new();
        let named =
            palette::of_moves(played.map(label).filter(|it| met.insert(it.clone())).collect());
        let by_name =
            BTreeMap::from_iter(named.iter().map(|(name, colour)| (name, colour.as_str())));
        let colour = |cell: &Cell| match cell {
            Cell { is_tie: true, .. } => GREY,
            Cell { best: None, .. } => PALE,
            _ => by_name[&label(cell)],
        };
        let colours = Vec::from_iter(
            table.cells.iter().map(|cell| cell.as_ref().map_or(WHITE, colour).to_owned()),
        );
        named.iter().for_each(|(name, colour)| self.canvas.key(colour, name));
        for (colour, label) in [(GREY, "any move"), (PALE, "no choice here")] {
            if colours.iter().any(|own| own == colour) {
                self.canvas.key(colour, label);
            }
        }
        self.grid(&colours);
        self.mark(|cell| !cell.other_moves.is_empty(), "also other moves");
    }

    /// Strikes through each cell that `is_mixed`, and says what that means.
    fn mark(&mut self, is_mixed: impl Fn(&Cell) -> bool, meaning: &str) {
        let (table, mut steps) = (self.table, String::new());
        let columns = table.x.values.len();
        let (across, down) =
            (WIDTH / columns as f64, HEIGHT / (table.cells.len() / columns) as f64);
        for (place, _) in
            table.cells.iter().enumerate().filter(|it| it.1.as_ref().is_ok_and(&is_mixed))
        {
            let (x, y) = (
                LEFT + across * (place % columns) as f64,
                TOP + HEIGHT - down * (place / columns) as f64,
            );
            let _ = write!(steps, "M{x:.1} {y:.1}l{across:.1} -{down:.1}");
        }
        if !steps.is_empty() {
            let _ = write!(steps, "M{LEGEND} {}l16 -16", self.canvas.legend.0 + 16.0);
            self.canvas.key(WHITE, meaning);
            self.canvas.path(&steps, &format!(r#"stroke="{WHITE}" stroke-width="2.5""#));
            self.canvas.stroke(&steps, BLACK);
        }
    }

    fn line(&mut self) {
        const MOST_DOTS: usize = 60;
        let (scale, table) = (self.scale(), self.table);
        let share = |value: f64| (value - scale[0]) / (scale[scale.len() - 1] - scale[0]);
        let y_ticks: Vec<_> = scale.iter().map(|&tick| (share(tick), self.label(tick))).collect();
        for (share, _) in &y_ticks {
            self.canvas
                .stroke(&format!("M{LEFT} {:.1}h{WIDTH}", TOP + HEIGHT * (1.0 - share)), PALE);
        }
        let (places, x_ticks) = line_places(&table.x);
        let mut cells: Vec<_> = places.into_iter().zip(&table.cells).collect();
        cells.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut line, mut dots, mut pen) = (String::new(), String::new(), 'M');
        for (across, cell) in cells {
            let Some(value) = cell.as_ref().ok().and_then(finite) else {
                pen = 'M';
                continue;
            };
            let point =
                format!("{:.1} {:.1}", LEFT + across * WIDTH, TOP + HEIGHT * (1.0 - share(value)));
            if pen == 'M' || table.cells.len() <= MOST_DOTS {
                let _ = write!(dots, "M{point}h0");
            }
            let _ = write!(line, "{}{point}", std::mem::replace(&mut pen, 'L'));
        }
        self.canvas.frame((&table.x.name, &x_ticks), (&table.title, &y_ticks));
        let style = format!(r#"fill="none" stroke="{}" stroke-linecap="round""#, OKABE_ITO[0]);
        self.canvas.path(&line, &format!(r#"{style} stroke-width="2""#));
        self.canvas.path(&dots, &format!(r#"{style} stroke-width="7""#));
        self.canvas.key(OKABE_ITO[0], "best play");
    }
}
