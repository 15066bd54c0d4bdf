//! Writes random, well-typed rules files that use every construct of the language.

mod expression;
mod function;
mod patterns;
mod turn;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

#[derive(Clone, Copy, PartialEq)]
enum Ty {
    Int,
    Fraction,
    Bool,
    Colour,
    List,
    Bag,
    Set,
    Pair,
    Unit,
}

const TYPES: [Ty; 12] = {
    use Ty::*;
    [Int, Int, Int, Int, Fraction, Bool, Colour, List, Bag, Set, Pair, Unit]
};

/// The turns that a game may last, apart from those that move `x` instead.
const CLOCK: i64 = 4;

const PRELUDE: &str = "\
words colour { red, green, blue }
table units {
           cost  luck
    red    1     1/2
    green  2     1
    blue   -1    0.25
}
param ragged = [[1, 2], [], [3, 1, 1]]
param knob = 2
";

struct Function {
    arguments: Vec<Ty>,
    result: Ty,
    rolls: bool,
}

/// A field after the first two, which are always the clock `t` and the number `x`.
#[derive(Clone, Copy, PartialEq)]
enum Field {
    Small,
    Unranged,
    Bool,
    Colour,
    List(usize),
    Bag(usize),
    /// With its lowest and its highest item.
    Set(i64, i64),
    /// A `list` or a `bag` of 1 up to this many items.
    Varying(Ty, usize),
}

/// Whether the players take turns, or may also choose at once.
#[derive(Clone, Copy, PartialEq)]
pub enum Choices {
    InTurn,
    AlsoHidden,
}

struct Generator {
    rng: Pcg64,
    scope: Vec<(String, Ty)>,
    functions: Vec<Function>,
    positions: Vec<Vec<Field>>,
    /// The later fields of the present position.
    own_fields: Vec<(String, Field)>,
    names: usize,
    /// How many more rolls may be written in the present function or position.
    rolls_left: usize,
    /// The chance of leaving out a guard against a fault.
    recklessness: f64,
    scores: bool,
    /// 1, 2, or 3 for named sides.
    players: usize,
    choices: Choices,
    x_range: (i64, i64),
}

pub fn rules(seed: u64, choices: Choices) -> String {
    let mut rng = Pcg64::seed_from_u64(seed);
    let low = [0, 0, -3, 5][rng.random_range(0..4)];
    Generator {
        scope: Vec::new(),
        functions: Vec::new(),
        positions: Vec::new(),
        own_fields: Vec::new(),
        names: 0,
        rolls_left: 0,
        recklessness: [0.0, 0.0, 0.03, 0.2][rng.random_range(0..4)],
        scores: rng.random_bool(0.6),
        players: rng.random_range(if choices == Choices::InTurn { 1..=3 } else { 2..=3 }),
        choices,
        x_range: (low, low + rng.random_range(5..16)),
        rng,
    }
    .file()
}

impl Generator {
    fn below(&mut self, count: usize) -> usize {
        self.rng.random_range(0..count)
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    fn reckless(&mut self) -> bool {
        self.rng.random_bool(self.recklessness)
    }

    fn declare(&mut self, ty: Ty) -> String {
        self.names += 1;
        self.scope.push((format!("v{}", self.names), ty));
        format!("v{}", self.names)
    }

    fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.scope.len();
        let result = work(self);
        self.scope.truncate(mark);
        result
    }

    fn without_rolls<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let rolls = std::mem::take(&mut self.rolls_left);
        let result = work(self);
        self.rolls_left = rolls;
        result
    }

    fn file(&mut self) -> String {
        let mut text = ["", "players 2\n", "sides east, west\n"][self.players - 1].to_owned();
        if self.scores {
            text += self.pick(&["goal highest score\n", "goal lowest score\n"]);
        }
        text += PRELUDE;
        for _ in 0..self.below(4) {
            text += &self.function();
        }
        for _ in 0..=self.below(2) {
            let fields = (0..self.below(3)).map(|_| self.field()).collect();
            self.positions.push(fields);
        }
        for index in 0..self.positions.len() {
            text += &self.scoped(|this| this.position(index));
            self.own_fields.clear();
        }
        self.rolls_left = self.below(2);
        let x = self.rng.random_range(self.x_range.0..=self.x_range.1);
        text + &format!("start p0({CLOCK}, {x}{})\n", self.other_fields(0))
    }

    fn field(&mut self) -> Field {
        let length = self.pick(&[0, 1, 2, 2, 3, 3, 17]);
        let (list, bag) = (Field::List(length), Field::Bag(length));
        let (low, high) = self.pick(&[(-1, 2), (0, 3), (0, 3), (1, 4), (0, 62), (-1, 70)]);
        let varying = Field::Varying(self.pick(&[Ty::List, Ty::Bag]), length + 1);
        let set = Field::Set(low, high);
        self.pick(&[
            Field::Small,
            Field::Unranged,
            Field::Bool,
            Field::Colour,
            list,
            bag,
            set,
            set,
            varying,
            varying,
        ])
    }

    fn position(&mut self, index: usize) -> String {
        let (low, high) = self.x_range;
        let mut head = format!("position p{index}(t: 0 to {CLOCK}, x: {low} to {high}");
        self.scope.extend(["t", "x", "x", "x"].map(|name| (name.to_owned(), Ty::Int)));
        for field in self.positions[index].clone() {
            let (ty, domain) = match field {
                Field::Small => (Ty::Int, ": -1 to 1".to_owned()),
                Field::Unranged => (Ty::Int, String::new()),
                Field::Bool => (Ty::Bool, ": bool".to_owned()),
                Field::Colour => (Ty::Colour, ": colour".to_owned()),
                Field::List(length) => (Ty::List, format!(": list[{length}] of -1 to 1")),
                Field::Bag(length) => (Ty::Bag, format!(": bag[{length}] of -1 to 1")),
                Field::Set(low, high) => (Ty::Set, format!(": set of {low} to {high}")),
                Field::Varying(Ty::List, most) => {
                    (Ty::List, format!(": list[1 to {most}] of -1 to 1"))
                }
                Field::Varying(ty, most) => (ty, format!(": bag[1 to {most}] of -1 to 1")),
            };
            let name = self.declare(ty);
            head += &format!(", {name}{domain}");
            self.own_fields.push((name, field));
        }
        self.rolls_left = 0;
        let over = self.finish();
        self.rolls_left = 4;
        format!("{head}) {{\nif t == 0 {{ {over} }}\n{}}}\n", self.block(2, true))
    }
}
