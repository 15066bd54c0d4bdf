//! The rules files that ship with the product. Nothing else treats them specially.

use std::sync::Arc;

use bestchance_lang::{Diagnostic, Source, listing, suggest};

/// A rules file that can be loaded by name.
#[derive(Clone, Copy, Debug)]
pub struct BuiltIn {
    /// Its name.
    pub name: &'static str,
    /// Its text.
    pub rules: &'static str,
}

macro_rules! built_in {
    ($($name:literal),*) => {
        [$(BuiltIn { name: $name, rules: include_str!(concat!("../../games/", $name, ".game")) }),*]
    };
}

/// Every built-in game.
pub const BUILT_IN: &[BuiltIn] = &built_in![
    "blackjack",
    "conquest",
    "duel",
    "goofspiel",
    "kuhn",
    "last_throw",
    "leduc",
    "liars_dice",
    "pig",
    "pig_solitaire",
    "random_nim",
    "risk",
    "shut_the_box",
    "snakes_and_ladders",
    "twenty48",
    "ur",
    "yahtzee"
];

impl BuiltIn {
    /// The game called `name`.
    pub fn named(name: &str) -> Result<Self, Diagnostic> {
        BUILT_IN.iter().copied().find(|game| game.name == name).ok_or_else(|| {
            let names = BUILT_IN.iter().map(|game| game.name);
            Diagnostic::new(format!("there is no built-in game called `{name}`"))
                .note(format!("the built-in games: {}", listing(names.clone(), "and")))
                .maybe_help(suggest(name, names))
        })
    }

    /// The comment on the first line.
    pub fn summary(self) -> &'static str {
        self.rules.lines().next().unwrap_or_default().trim_start_matches(['#', ' '])
    }

    /// The rules, under a name that no file has.
    pub fn source(self) -> Arc<Source> {
        Source::file(&format!("<{}>", self.name), self.rules)
    }
}
