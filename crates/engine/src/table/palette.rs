//! The colours of values and of moves.
//!
//! Numbers are coloured by the viridis scale, and other moves by Okabe and Ito's palette. Both stay apart
//! under the common kinds of colour blindness.

use std::collections::BTreeMap;

use super::canvas::OKABE_ITO;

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
/// The bands of the scale of values.
pub const SHADES: usize = 40;
/// Fewer numbers of one move are coloured like other moves.
const FEWEST_NUMBERS: usize = 3;

/// The colour at `share` of the way along the scale, in one of so many `bands`.
pub fn shade(share: f64, bands: usize) -> String {
    let band = ((share * bands as f64) as usize).min(bands - 1);
    let along = (band as f64 + 0.5) / bands as f64 * (VIRIDIS.len() - 1) as f64;
    let (from, to, part) = (VIRIDIS[along as usize], VIRIDIS[along as usize + 1], along.fract());
    let [red, green, blue] =
        [0, 1, 2].map(|it| (f64::from(from[it]) * (1.0 - part) + f64::from(to[it]) * part) as u8);
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// A move such as `roll(n=5)`, as what comes before its one number, and that number.
fn numbered(name: &str) -> Option<(&str, i64)> {
    let (family, number) = name.strip_suffix(')')?.split_once('=')?;
    Some((family, number.parse().ok()?))
}

/// Each of the `moves` with a colour of its own, in the order of a legend. The largest family of numbered ones comes last,
/// along the scale.
pub fn of_moves(moves: Vec<String>) -> Vec<(String, String)> {
    const GOLDEN_ANGLE: usize = 137;
    let mut families = BTreeMap::<_, Vec<_>>::new();
    for (name, (family, number)) in moves.iter().filter_map(|it| Some((it, numbered(it)?))) {
        families.entry(family).or_default().push((number, name));
    }
    let largest = families.into_values().max_by_key(Vec::len);
    let mut scaled = largest.filter(|it| it.len() >= FEWEST_NUMBERS).unwrap_or_default();
    scaled.sort_unstable();
    let others = moves.iter().filter(|name| {
        scaled
            .binary_search_by(|it| Some(it.0).cmp(&numbered(name).map(|own| own.1)))
            .ok()
            .is_none_or(|at| scaled[at].1 != *name)
    });
    // The palette's blues and greens are too like those of the scale.
    let usual = if scaled.is_empty() {
        OKABE_ITO.to_vec()
    } else {
        [1, 3, 5].map(|it| OKABE_ITO[it]).to_vec()
    };
    let further =
        (0..).map(|it| format!("hsl({}, 55%, {}%)", it * GOLDEN_ANGLE % 360, [35, 72, 52][it % 3]));
    let colours = usual.into_iter().map(str::to_owned).chain(further);
    let along = scaled.iter().enumerate().map(|(rank, it)| {
        (it.1.clone(), shade((rank as f64 + 0.5) / scaled.len() as f64, scaled.len()))
    });
    others.cloned().zip(colours).chain(along).collect()
}
