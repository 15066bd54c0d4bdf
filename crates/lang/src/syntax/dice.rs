//! Dice as players write them, in either letter case.
//!
//! ```text
//! dice = [count] "d" (sides | "%" | "f") ["!" ["!"]] [("kh" | "k" | "kl" | "dh" | "dl") [count]]
//! ```
//!
//! The lexer knows only `3d6`. Other forms are read from the text, across the tokens that they
//! cover, because their parts mean something else in other places: `D6` and `d20kh1` may be the
//! author's names, `d%2` a remainder, and `d6!=3` a comparison.

use super::ast::{Dice, Expr, ExprKind, Faces, Keep, Rank};
use super::cursor::{Parsed, Parser};
use super::expression::node;
use super::lexer::Token;
use crate::diagnostic::Diagnostic;
use crate::fault::FaultKind;
use crate::source::Span;

/// The keywords that may follow an operand with no space before them.
const FOLLOWERS: [&str; 9] = ["or", "and", "in", "not", "to", "if", "for", "with", "by"];
const MODIFIERS: &str = "dice may end in `!` to explode, and then in `kh3`, `kl3`, `dh1` or `dl1` \
                         to keep or drop the highest or lowest; to reroll, write `reroll(d6, 1)`";

/// What is left of a text, as its start is read.
struct Scanner<'a>(&'a str);

impl Scanner<'_> {
    fn eat(&mut self, prefix: &str) -> bool {
        let found = self.0.get(..prefix.len()).is_some_and(|own| own.eq_ignore_ascii_case(prefix));
        if found {
            self.0 = &self.0[prefix.len()..];
        }
        found
    }

    /// The digits that come next, if any do.
    fn number(&mut self) -> Option<Result<i64, FaultKind>> {
        let rest = self.0.trim_start_matches(|letter: char| letter.is_ascii_digit());
        let digits = &std::mem::replace(&mut self.0, rest);
        let digits = &digits[..digits.len() - rest.len()];
        (!digits.is_empty()).then(|| digits.parse().map_err(|_| FaultKind::Overflow))
    }

    fn explosion(&mut self) -> bool {
        !self.0.starts_with("!=") && self.eat("!")
    }

    fn dice(&mut self) -> Option<Result<Dice, FaultKind>> {
        let count = self.number().unwrap_or(Ok(1));
        self.eat("d").then_some(())?;
        let faces = match self.number() {
            Some(Ok(0)) => Err(FaultKind::EmptyDraw(1, 0)),
            Some(sides) => sides.map(Faces::Numbered),
            None if self.eat("%") => Ok(Faces::Numbered(100)),
            None => self.eat("f").then_some(Ok(Faces::Fudge))?,
        };
        let explodes = self.explosion();
        if explodes {
            self.explosion();
        }
        let forms = [
            ("kh", Rank::Highest, false),
            ("kl", Rank::Lowest, false),
            ("k", Rank::Highest, false),
            ("dl", Rank::Highest, true),
            ("dh", Rank::Lowest, true),
        ];
        let form = forms.into_iter().find(|form| self.eat(form.0));
        let keep = form.map(|(_, rank, drops)| (rank, drops, self.number().unwrap_or(Ok(1))));
        Some((|| {
            let (count, faces) = (count?, faces?);
            let keep = keep.map(|(rank, drops, named)| match named? {
                named if named > count => Err(FaultKind::Refused(format!(
                    "cannot {} {named} of {count} dice\nthe number of dice comes first, as in `4d6kh3`",
                    if drops { "drop" } else { "keep" }
                ))),
                named => Ok(Keep { rank, count: if drops { count - named } else { named } }),
            });
            Ok(Dice { count, faces, explodes, keep: keep.transpose()? })
        })())
    }
}

/// The dice that the whole of `text` spells, if it spells any.
pub fn dice_named(text: &str) -> Option<Result<Dice, FaultKind>> {
    let mut scanner = Scanner(text);
    scanner.dice().filter(|_| scanner.0.is_empty())
}

impl Parser<'_> {
    /// Takes the dice that start here. It leaves those that are one name, as only the checker knows
    /// whether the author has declared it.
    pub(super) fn dice(&mut self) -> Parsed<Option<Expr>> {
        let (first, mut scanner) = (self.span(), Scanner(self.rest()));
        let Some(dice) = scanner.dice() else { return Ok(None) };
        let span = Span::from(first.start..first.start + self.rest().len() - scanner.0.len());
        let is_remainder = self.is_d_a_name && ["d", "D"].contains(&self.spelling());
        if self.token() == Token::Name && (span.end <= first.end || is_remainder) {
            return Ok(None);
        }
        let explodes = self.rest()[..span.end - span.start].ends_with('!');
        while self.token() != Token::End && self.span().start < span.end {
            self.advance();
        }
        let (last, next) = (self.previous(), self.span());
        let is_word = matches!(self.token(), Token::Name | Token::Number | Token::Dice);
        let is_joined = next.start == span.end && self.token() != Token::End;
        if last.end > span.end || is_joined && is_word && !FOLLOWERS.contains(&self.spelling()) {
            let end = if last.end > span.end { last.end } else { next.end };
            let error = Diagnostic::at((span.end..end).into(), "this is no part of a roll");
            return Err(error.help(MODIFIERS));
        } else if explodes && is_joined && self.spelling().starts_with(['<', '>']) {
            return Err(Diagnostic::at(
                span.to(next),
                "this could compare, or say when to explode",
            )
            .help("write `d10! > 8` with spaces, or `explode(d10, 8 to 10)`"));
        }
        node(ExprKind::Dice(dice.map_err(|kind| kind.at(span))?), span).map(Some)
    }
}
