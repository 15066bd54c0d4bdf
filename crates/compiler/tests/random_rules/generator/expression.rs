//! Random expressions of a given type.

use super::patterns::{risky, safe};
use super::{Function, Generator, TYPES, Ty};

impl Generator {
    /// `pattern` with an expression for each capital letter, and a generator's clauses for `@`.
    /// What follows the `@` up to `$` is the generator's body.
    pub(super) fn fill(&mut self, pattern: &str, depth: usize) -> String {
        let (mut text, mut rest) = (String::new(), pattern.chars());
        while let Some(letter) = rest.next() {
            let place = "IFBCLGSPU".find(letter);
            text += &match (letter, place) {
                ('@', _) => {
                    let body: String = rest.by_ref().take_while(|&letter| letter != '$').collect();
                    self.scoped(|this| this.generator(&body, depth))
                }
                (_, Some(place)) => self.expr(TYPES[3 + place], depth),
                _ => letter.to_string(),
            };
        }
        text
    }

    fn generator(&mut self, body: &str, depth: usize) -> String {
        // A roll for each item multiplies the interpreter's work, so it uses up every other.
        let mut clauses = format!("for {}", self.source());
        let before = self.rolls_left;
        self.rolls_left = before.min(1);
        for _ in 0..self.pick(&[0, 0, 0, 1, 1, 2]) {
            clauses += &match self.below(3) {
                0 => format!(" for {}", self.source()),
                _ => format!(" if {}", self.expr(Ty::Bool, depth)),
            };
        }
        let body = self.fill(body, depth);
        self.rolls_left = if self.rolls_left == 1 { before } else { 0 };
        format!("{body} {clauses}")
    }

    pub(super) fn expr(&mut self, ty: Ty, depth: usize) -> String {
        let pattern = match self.below(if depth == 0 { 3 } else { 10 }) {
            0 | 1 => {
                let named: Vec<_> =
                    self.scope.iter().filter(|(_, own)| *own == ty).cloned().collect();
                if named.is_empty() {
                    self.literal(ty)
                } else {
                    named[self.below(named.len())].0.clone()
                }
            }
            2 if self.rolls_left > 0 => self.roll(ty),
            2 => self.literal(ty),
            3 => format!("if B {{ {0} }} else {{ {0} }}", letter(ty)),
            4 => self.call(ty),
            _ if self.reckless() => self.pick(risky(ty)).to_owned(),
            _ => self.pick(safe(ty)).to_owned(),
        };
        let text = self.fill(&pattern, depth.saturating_sub(1));
        if text.contains([' ', '/']) { format!("({text})") } else { text }
    }

    fn call(&mut self, ty: Ty) -> String {
        let fits =
            |function: &Function| function.result == ty && (!function.rolls || self.rolls_left > 0);
        let Some(index) = self.functions.iter().rposition(fits) else { return self.literal(ty) };
        self.rolls_left -= usize::from(self.functions[index].rolls);
        let arguments: Vec<_> =
            self.functions[index].arguments.iter().map(|&ty| letter(ty)).collect();
        format!("f{index}({})", arguments.join(", "))
    }

    fn roll(&mut self, ty: Ty) -> String {
        self.rolls_left -= 1;
        let reckless = self.reckless();
        let options: &[&str] = match ty {
            Ty::Int if reckless => &[
                "uniform(I % 3, I % 3)",
                "sum(dice(I % 3 - 1, I % 3))",
                "draw(L)",
                "draw([I, I], [F, I])",
                "draw([1, 2], L)",
                "len(deal(I, G))",
                "binomial(I % 4 - 1, F)",
                "reroll(d2, L, I % 3 - 1)",
            ],
            Ty::Int => &[
                "d2",
                "d3",
                "2d2",
                "3d2kh2",
                "2dfdh1",
                "binomial(I % 3, I % 3 / 2)",
                "explode(d2, I, I % 3)",
                "reroll(d2, L)",
                "uniform(-1, I % 3 - 1)",
                "sum(dice(I % 3, 2))",
                "draw([I, 1, 1])",
                "draw(S + [2])",
                "draw([I, 2, I], [I % 3, 1/2, 1])",
            ],
            Ty::Fraction => &["d2 / 3", "draw([F, 1/2], [3, 1])"],
            Ty::Bool if reckless => &["chance(F)"],
            Ty::Bool => {
                &["chance(1/3)", "chance(I % 3 / 2)", "chance(1e-30)", "chance(units[C].luck)"]
            }
            Ty::Colour => &["colour[d3 - 1]", "draw(colour)"],
            Ty::List => &["[d2, I]", "draw(ragged)"],
            Ty::Bag => &[
                "dice(2, 2)",
                "dice(I % 3, 2)",
                "dice(1, I % 3 + 1)",
                "deal(I % 4, [1, I, 1, 2])",
                "deal(1, S + [0])",
            ],
            Ty::Set => &["set(dice(2, 2))"],
            Ty::Pair => &["(d2, B)"],
            Ty::Unit => &["{cost: d2, luck: F}"],
        };
        self.pick(options).to_owned()
    }

    fn literal(&mut self, ty: Ty) -> String {
        let options: &[&str] = match ty {
            Ty::Int if self.reckless() => {
                &["9223372036854775807", "-9223372036854775808", "9223372036854775800"]
            }
            Ty::Int => &["0", "1", "1", "2", "3", "5", "7", "-1", "-2", "knob"],
            Ty::Fraction => &["1/2", "0.7", "-2/3", "3/1", "2147483647/4294967295", "1e-25", "0.0"],
            Ty::Bool => &["true", "false"],
            Ty::Colour => &["red", "green", "blue"],
            Ty::List => &["[1, 2]", "ragged[1]", "[3, 0, 3]", "0 to 2"],
            Ty::Bag => &["bag([1, 2, 1])", "bag([0])"],
            Ty::Set => &["set([2, 0])", "set(ragged[1])", "set(1 to 3)", "set([62, 63])"],
            Ty::Pair => &["(1, true)", "(0, false)"],
            Ty::Unit => &["units[red]", "units[blue]"],
        };
        self.pick(options).to_owned()
    }
}

fn letter(ty: Ty) -> &'static str {
    let place = TYPES[3..].iter().position(|&each| each == ty).unwrap();
    &"IFBCLGSPU"[place..=place]
}
