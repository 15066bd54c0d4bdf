//! Draws a table as one SVG file that needs nothing else: a line over one axis, or a map over two.
//!
//! Values are coloured by the viridis scale, and moves by Okabe and Ito's palette. Both stay apart
//! under the common kinds of colour blindness.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::canvas::{
    BLACK, Canvas, HEIGHT, LEFT, LEGEND, OKABE_ITO, PALE, TOP, WHITE, WIDTH, cell_ticks,
    line_places, short, ticks, x_ticks,
};
use super::{Cell, ValueTable};

/// Bounds that are wider than this are more than rounding.
const ROUNDING_WIDTH: f64 = 1e-9;

const VIRIDIS: [[u8; 3]; 9] = [
    [68, 1, 84],
    [71, 45, 123],
    [59, 82, 139],
    [44, 114, 142],
    [33, 145, 140],
    [40, 174, 128],
    [94, 201, 98],
    [173, 220, 48],
    [253, 231, 37],
];
const SHADES: usize = 40;
const GREY: &str = "#bbbbbb";

/// What a picture shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shown {
    /// The value.
    Value,
    /// The best move.
    Move,
}

/// The colour at `share` of the way along the scale.
fn shade(share: f64) -> String {
    let band = ((share * SHADES as f64) as usize).min(SHADES - 1);
    let along = (band as f64 + 0.5) / SHADES as f64 * (VIRIDIS.len() - 1) as f64;
    let (from, to, part) = (VIRIDIS[along as usize], VIRIDIS[along as usize + 1], along.fract());
    let [red, green, blue] =
        [0, 1, 2].map(|it| (f64::from(from[it]) * (1.0 - part) + f64::from(to[it]) * part) as u8);
    format!("#{red:02x}{green:02x}{blue:02x}")
}

fn finite(cell: &Cell) -> Option<f64> {
    // Rounding about 0 would otherwise fill the whole scale.
    let (lower, upper) = (cell.bounds.lower(), cell.bounds.upper());
    let is_rounded_zero = lower <= 0.0 && 0.0 <= upper && upper - lower <= ROUNDING_WIDTH;
    Some(if is_rounded_zero { 0.0 } else { cell.bounds.middle() })
        .filter(|value| value.abs() < 1e300)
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
        let y_ticks = table.y.as_ref().map(|y| cell_ticks(y, 12)).unwrap_or_default();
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
            self.canvas
                .path(&steps, &format!(r#"fill="{}" shape-rendering="crispEdges""#, shade(share)));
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
        let colour = |cell| finite(cell).map_or(GREY.to_owned(), |value| shade(share(value)));
        let colours = table.cells.iter().map(|it| it.as_ref().map_or(WHITE.to_owned(), colour));
        self.grid(&colours.collect::<Vec<_>>());
    }

    fn moves(&mut self) {
        let table = self.table;
        let label = |cell: &Cell| match &cell.best {
            Some(name) if cell.weight < 1.0 => format!("a mix, mostly {name}"),
            name => name.clone().unwrap_or_default(),
        };
        // The most common moves get the colours, and are listed as they are met.
        let mut counts: Vec<(String, usize)> = Vec::new();
        let mut places = BTreeMap::new();
        for cell in table.cells.iter().flatten().filter(|it| it.best.is_some() && !it.is_tie) {
            let place = *places.entry(label(cell)).or_insert(counts.len());
            counts.resize_with(counts.len().max(place + 1), || (label(cell), 0));
            counts[place].1 += 1;
        }
        counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        counts.truncate(OKABE_ITO.len());
        counts.sort_by_key(|(name, _)| places[name]);
        let colour = |cell: &Cell| match counts.iter().position(|(name, _)| *name == label(cell)) {
            _ if cell.is_tie => GREY,
            _ if cell.best.is_none() => PALE,
            place => place.map_or(BLACK, |place| OKABE_ITO[place]),
        };
        let colours = table.cells.iter().map(|cell| cell.as_ref().map_or(WHITE, colour).to_owned());
        let colours: Vec<_> = colours.collect();
        let named = OKABE_ITO.into_iter().zip(counts.iter().map(|(name, _)| &**name));
        let others = [(BLACK, "other moves"), (GREY, "any move"), (PALE, "no choice here")];
        for (colour, label) in
            named.chain(others).filter(|it| colours.iter().any(|own| own == it.0))
        {
            self.canvas.key(colour, label);
        }
        self.grid(&colours);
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
