//! Draws distributions as one SVG file: bars for one, and a line for each of several.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::Axis;
use super::canvas::{Canvas, HEIGHT, LEFT, OKABE_ITO, PALE, TOP, WIDTH, line_places, short, ticks};
use crate::study::{Datum, Distribution};

/// A long thin tail would squeeze the rest. A value is drawn if it is this share of its roll's
/// likeliest, or lies between two that are.
const THINNEST: f64 = 1e-4;
const MOST_DOTS: usize = 60;

fn drawn(distribution: &Distribution) -> Vec<(&Datum, f64)> {
    let all = Vec::from_iter(
        distribution.outcomes.iter().map(|(value, chance)| (value, chance.bounds.middle())),
    );
    let least = all.iter().map(|it| it.1).fold(0.0, f64::max) * THINNEST;
    let is_seen = |it: &(&Datum, f64)| it.1 >= least;
    let ends = all.iter().position(is_seen).zip(all.iter().rposition(is_seen));
    ends.map_or(Vec::new(), |(first, last)| all[first..=last].to_vec())
}

/// The chance of each value of the `distributions`, as a picture.
pub fn histogram(distributions: &[&Distribution]) -> String {
    let series = Vec::from_iter(distributions.iter().map(|it| drawn(it)));
    let values = Vec::from_iter(BTreeSet::from_iter(series.iter().flatten().map(|it| it.0)));
    let axis = Axis {
        name: "Result".to_owned(),
        values: values.iter().map(ToString::to_string).collect(),
    };
    let (places, x_ticks) = line_places(&axis);
    // Half a bar is left free at each end.
    let gap = places.windows(2).map(|pair| pair[1] - pair[0]).fold(0.5, f64::min).max(1.0 / WIDTH);
    let inset = |share: f64| (share + gap / 2.0) / (1.0 + gap);
    let x_ticks = Vec::from_iter(x_ticks.into_iter().map(|(share, label)| (inset(share), label)));
    let scale = ticks(0.0, series.iter().flatten().map(|it| it.1).fold(0.0, f64::max));
    let top = scale[scale.len() - 1];
    let y_ticks =
        Vec::from_iter(scale.iter().map(|tick| (tick / top, format!("{} %", short(tick * 100.0)))));

    let mut canvas = Canvas::default();
    for (share, _) in &y_ticks {
        canvas.stroke(&format!("M{LEFT} {:.1}h{WIDTH}", TOP + HEIGHT * (1.0 - share)), PALE);
    }
    for (place, (own, distribution)) in series.iter().zip(distributions).enumerate() {
        let (colour, mut line, mut marks) =
            (OKABE_ITO[place % OKABE_ITO.len()], String::new(), String::new());
        for (value, chance) in own {
            let x = LEFT + WIDTH * inset(places[values.partition_point(|it| it < value)]);
            let y = TOP + HEIGHT * (1.0 - chance / top);
            let _ = write!(line, "{}{x:.1} {y:.1}", if line.is_empty() { 'M' } else { 'L' });
            let _ = match series.len() {
                1 => write!(marks, "M{x:.1} {y:.1}V{}", TOP + HEIGHT),
                _ if own.len() <= MOST_DOTS => write!(marks, "M{x:.1} {y:.1}h0"),
                _ => Ok(()),
            };
        }
        let style = format!(r#"fill="none" stroke="{colour}""#);
        if series.len() == 1 {
            let width = (0.84 * WIDTH * gap / (1.0 + gap)).max(1.0);
            canvas.path(&marks, &format!(r#"{style} stroke-width="{width:.1}""#));
        } else {
            canvas.path(&line, &format!(r#"{style} stroke-width="2""#));
            canvas.path(&marks, &format!(r#"{style} stroke-width="7" stroke-linecap="round""#));
        }
        canvas.key(colour, &distribution.of);
    }
    canvas.frame((&axis.name, &x_ticks), ("Chance", &y_ticks));
    let is_cut = series.iter().zip(distributions).any(|(own, all)| own.len() < all.outcomes.len());
    let names = Vec::from_iter(distributions.iter().map(|it| &*it.of)).join(", ");
    canvas.finish(
        "Chance of each result",
        &(names + if is_cut { " (thin tails are not drawn)" } else { "" }),
    )
}
