//! Values with their text, and what a game's values mean.

use bestchance_engine::{Bounds, Figure, Measure, Names, Player, Program, wording};
use serde::Serialize;

/// What the game's values mean.
#[derive(Serialize)]
pub struct Objective {
    title: String,
    heading: String,
    measure: &'static str,
}

impl Objective {
    pub fn of(program: &Program) -> Self {
        let measure = if program.objective.measure == Measure::Chance { "chance" } else { "score" };
        Self { title: wording::title(program), heading: wording::value_heading(program), measure }
    }

    /// The same, with the sides under their labels.
    pub fn named(program: &Program, names: &Names) -> Self {
        let sides = [Player::First, Player::Second].map(|it| names.player(it));
        let title = wording::title_naming(program, Player::First, sides);
        Self {
            title,
            heading: wording::value_heading_naming(program, sides[0]),
            ..Self::of(program)
        }
    }
}

/// A number, its bounds, and its text for people.
#[derive(Serialize)]
pub struct Shown {
    #[serde(flatten)]
    figure: Figure,
    text: String,
    /// Whether the bounds are too far apart for the number to be drawn.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    vague: bool,
}

impl Shown {
    fn new(bounds: &Bounds, text: String) -> Self {
        let figure = Figure { bounds: bounds.clone(), exact: None };
        Self { figure, text, vague: wording::is_vague(bounds) }
    }

    /// One of the game's values.
    pub fn value(program: &Program, bounds: &Bounds) -> Self {
        Self::new(bounds, wording::short(program, bounds))
    }

    /// A difference between two of the game's values.
    pub fn difference(program: &Program, bounds: &Bounds) -> Self {
        Self::new(bounds, wording::difference(program, bounds))
    }

    /// A probability, whatever the game's values are.
    pub fn chance(Figure { bounds, .. }: &Figure) -> Self {
        Self::new(bounds, wording::shown(true, bounds))
    }

    /// A count or a mean, whatever the game's values are.
    pub fn amount(Figure { bounds, .. }: &Figure) -> Self {
        Self::new(bounds, wording::shown(false, bounds))
    }
}
