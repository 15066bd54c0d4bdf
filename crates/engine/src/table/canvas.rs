//! What all SVG pictures share: the frame, the axes with their ticks, the legend and the colours.

use std::fmt::Write;

use super::Axis;
use super::axis::number;
use crate::loading::text::printable;

/// The edges of the area that holds the data.
pub const LEFT: f64 = 80.0;
pub const TOP: f64 = 70.0;
pub const WIDTH: f64 = 480.0;
pub const HEIGHT: f64 = 400.0;
pub const LEGEND: f64 = LEFT + WIDTH + 24.0;
/// About the width of a letter.
const LETTER: f64 = 7.2;

pub const OKABE_ITO: [&str; 7] =
    ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"];
pub const BLACK: &str = "#222222";
pub const PALE: &str = "#e8e8e8";
pub const WHITE: &str = "#ffffff";

/// `text` as the content of an element, cut short at `most` letters.
fn escaped(text: &str, most: usize) -> String {
    let mut short: String = printable(text).chars().take(most).collect();
    if text.chars().count() > most {
        short.push('…');
    }
    short.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// Round numbers that span `low..=high`, about five of them.
pub fn ticks(low: f64, high: f64) -> Vec<f64> {
    let size = low.abs().max(high.abs());
    let span = if high - low > size * 1e-9 {
        high - low
    } else if size > 0.0 {
        size
    } else {
        1.0
    };
    let power = 10f64.powf((span / 5.0).max(1e-300).log10().floor());
    let mut steps = [1.0, 2.0, 5.0].into_iter().map(|it| it * power);
    let step = steps.find(|step| span / step <= 6.0).unwrap_or(10.0 * power);
    // Bounds that pass a round number by rounding alone do not add a step.
    let (first, last) = ((low / step + 1e-6).floor(), (high / step - 1e-6).ceil());
    (0..=((last - first) as usize).clamp(1, 12))
        .map(|it| (first + it as f64) * step + 0.0)
        .collect()
}

pub fn short(number: f64) -> String {
    let rounded: f64 = format!("{number:.10e}").parse().unwrap_or(number);
    match rounded == 0.0 || (1e-4..1e7).contains(&rounded.abs()) {
        true => rounded.to_string(),
        false => format!("{rounded:e}"),
    }
}

/// A picture that is being drawn.
pub struct Canvas {
    pub body: String,
    /// Where the next line of the legend goes, and the letters in its longest.
    pub legend: (f64, usize),
}

impl Default for Canvas {
    fn default() -> Self {
        Self { body: String::new(), legend: (TOP, 10) }
    }
}

impl Canvas {
    pub fn text(&mut self, [x, y]: [f64; 2], anchor: &str, text: &str, most: usize) {
        let text = escaped(text, most);
        let _ = writeln!(
            self.body,
            r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}">{text}</text>"#
        );
    }

    pub fn path(&mut self, steps: &str, style: &str) {
        let _ = writeln!(self.body, r#"<path d="{steps}" {style}/>"#);
    }

    pub fn stroke(&mut self, steps: &str, colour: &str) {
        self.path(steps, &format!(r#"fill="none" stroke="{colour}""#));
    }

    /// Adds a line to the legend.
    pub fn key(&mut self, colour: &str, label: &str) {
        pub const MOST_LETTERS: usize = 40;
        let (y, longest) = self.legend;
        self.path(
            &format!("M{LEGEND} {y}h16v16h-16z"),
            &format!(r#"fill="{colour}" stroke="{BLACK}""#),
        );
        self.text([LEGEND + 24.0, y + 13.0], "start", label, MOST_LETTERS);
        self.legend = (y + 24.0, longest.max(label.chars().count().min(MOST_LETTERS + 1)));
    }

    /// Draws the frame, and each axis with its name.
    pub fn frame(&mut self, x: (&str, &[(f64, String)]), y: (&str, &[(f64, String)])) {
        let bottom = TOP + HEIGHT;
        self.stroke(&format!("M{LEFT} {TOP}h{WIDTH}v{HEIGHT}h-{WIDTH}z"), BLACK);
        for (share, label) in x.1 {
            let x = LEFT + share * WIDTH;
            self.stroke(&format!("M{x:.1} {bottom}v5"), BLACK);
            self.text([x, bottom + 20.0], "middle", label, 16);
        }
        let is_crowded = y.1.len() > 28;
        self.body += if is_crowded { "<g font-size=\"10\">\n" } else { "" };
        for (share, label) in y.1 {
            let y = bottom - share * HEIGHT;
            self.stroke(&format!("M{LEFT} {y:.1}h-5"), BLACK);
            self.text([LEFT - 8.0, y + 4.5], "end", label, 9);
        }
        self.body += if is_crowded { "</g>\n" } else { "" };
        self.text([LEFT + WIDTH / 2.0, bottom + 44.0], "middle", x.0, 60);
        let _ = writeln!(self.body, r#"<g transform="rotate(-90)">"#);
        self.text([-(TOP + HEIGHT / 2.0), 16.0], "middle", y.0, 56);
        self.body += "</g>\n";
    }

    /// The whole file, which needs nothing else.
    pub fn finish(self, title: &str, subject: &str) -> String {
        let (title, subject) = (escaped(title, 70), escaped(subject, 90));
        let width = (LEGEND + 34.0 + LETTER * self.legend.1 as f64).ceil().max(740.0);
        let (height, body) = ((TOP + HEIGHT + 60.0).max(self.legend.0), self.body);
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width} {height}\" \
             width=\"{width}\" height=\"{height}\" role=\"img\" font-family=\"sans-serif\" \
             font-size=\"13\" fill=\"{BLACK}\">\n<title>{title}. {subject}</title>\n\
             <rect width=\"{width}\" height=\"{height}\" fill=\"{WHITE}\"/>\n\
             <text x=\"{LEFT}\" y=\"30\" font-size=\"17\" font-weight=\"bold\">{title}</text>\n\
             <text x=\"{LEFT}\" y=\"52\">{subject}</text>\n{body}</svg>\n"
        )
    }
}

/// The middles of up to `most` cells along `axis`, with their values: round ones where it has such.
pub fn cell_ticks(axis: &Axis, most: usize) -> Vec<(f64, String)> {
    let count = axis.values.len();
    let strides = (0..7).flat_map(|power| [1, 2, 5].map(|it| it * 10usize.pow(power)));
    let stride =
        strides.into_iter().find(|stride| count.div_ceil(*stride) <= most).unwrap_or(count);
    let is_round = |value: &String| value.parse::<i64>().is_ok_and(|it| it % stride as i64 == 0);
    let first = axis.values.iter().take(stride).position(is_round).unwrap_or(0);
    let places = (first..count).step_by(stride);
    places.map(|it| ((it as f64 + 0.5) / count as f64, axis.values[it].clone())).collect()
}

pub fn x_ticks(axis: &Axis) -> Vec<(f64, String)> {
    let letters = axis.values.iter().map(|value| value.chars().count().min(17)).max().unwrap_or(1);
    cell_ticks(axis, (WIDTH / (LETTER * (letters + 2) as f64)) as usize)
}

/// How far across each value of `axis` lies, and the ticks. Numbers are drawn to scale.
pub fn line_places(axis: &Axis) -> (Vec<f64>, Vec<(f64, String)>) {
    let numbers = axis.values.iter().map(|text| Some(number(text)?.to_f64().value()));
    let numbers: Option<Vec<_>> = numbers.map(|it| it.filter(|it| it.abs() < 1e300)).collect();
    let count = axis.values.len();
    let Some(numbers) = numbers.filter(|_| count > 1) else {
        return ((0..count).map(|it| (it as f64 + 0.5) / count as f64).collect(), x_ticks(axis));
    };
    let ends = [f64::min, f64::max].map(|pick| numbers.iter().copied().fold(numbers[0], pick));
    let scale = ticks(ends[0], ends[1]);
    let share = |value: f64| (value - scale[0]) / (scale[scale.len() - 1] - scale[0]);
    let is_whole = numbers.iter().all(|it| it.fract() == 0.0);
    let shown = scale.iter().filter(|tick| !is_whole || tick.fract() == 0.0);
    (
        numbers.iter().map(|&it| share(it)).collect(),
        shown.map(|&it| (share(it), short(it))).collect(),
    )
}
