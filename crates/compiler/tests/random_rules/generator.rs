//! Writes random, well-typed rules files that use every construct of the language.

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
#[derive(Clone, Copy)]
enum Field {
    Small,
    Unranged,
    Bool,
    Colour,
    List(usize),
    Bag(usize),
    Set(i64),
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
        }
        self.rolls_left = self.below(2);
        let x = self.rng.random_range(self.x_range.0..=self.x_range.1);
        text + &format!("start p0({CLOCK}, {x}{})\n", self.other_fields(0))
    }

    fn function(&mut self) -> String {
        let arguments: Vec<_> = (0..self.below(3)).map(|_| self.pick(&TYPES)).collect();
        let result = self.pick(&TYPES);
        let rolls = self.pick(&[0, 0, 1, 2]);
        self.rolls_left = rolls;
        let text = self.scoped(|this| {
            let names: Vec<_> = arguments.iter().map(|&ty| this.declare(ty)).collect();
            let mut body = String::new();
            for _ in 0..this.below(3) {
                body += &match this.below(2) {
                    0 => this.binding(),
                    _ => format!(
                        "if {} {{ return {} }}\n",
                        this.expr(Ty::Bool, 2),
                        this.expr(result, 2)
                    ),
                };
            }
            let last = format!("return {}", this.expr(result, 3));
            let last = if this.reckless() {
                format!("if {} {{ {last} }}", this.expr(Ty::Bool, 1))
            } else {
                last
            };
            format!("fn f{}({}) {{\n{body}{last}\n}}\n", this.functions.len(), names.join(", "))
        });
        self.functions.push(Function { arguments, result, rolls: self.rolls_left < rolls });
        text
    }

    fn field(&mut self) -> Field {
        let length = self.pick(&[0, 1, 2, 2, 3, 3, 17]);
        let (list, bag, set) =
            (Field::List(length), Field::Bag(length), Field::Set(self.pick(&[2, 3, 70])));
        self.pick(&[Field::Small, Field::Unranged, Field::Bool, Field::Colour, list, bag, bag, set])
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
                Field::Set(high) => (Ty::Set, format!(": set of -1 to {high}")),
            };
            head += &format!(", {}{domain}", self.declare(ty));
        }
        self.rolls_left = 0;
        let over = self.finish();
        self.rolls_left = 4;
        format!("{head}) {{\nif t == 0 {{ {over} }}\n{}}}\n", self.block(2, true))
    }

    fn side(&mut self, verb: &str) -> String {
        match self.players {
            3 => format!("{} {verb}s", self.pick(&["east", "west"])),
            _ => verb.to_owned(),
        }
    }

    fn binding(&mut self) -> String {
        let ty = self.pick(&TYPES);
        let value = self.expr(ty, 3);
        match ty {
            Ty::Pair => {
                format!("let ({}, {}) = {value}\n", self.declare(Ty::Int), self.declare(Ty::Bool))
            }
            Ty::List | Ty::Bag if self.reckless() => {
                format!(
                    "let ({}, {}) = {value} + [1]\n",
                    self.declare(Ty::Int),
                    self.declare(Ty::Int)
                )
            }
            _ => format!("let {} = {value}\n", self.declare(ty)),
        }
    }

    fn block(&mut self, depth: usize, must_end: bool) -> String {
        self.scoped(|this| {
            let mut text = String::new();
            for _ in 0..this.below(2 + depth) {
                text += &match this.below(if depth == 0 { 2 } else { 5 }) {
                    _ if this.choices == Choices::AlsoHidden && this.below(4) == 0 => {
                        this.both_choose()
                    }
                    0 => this.binding(),
                    1 if this.scores => this.score() + "\n",
                    1 => this.binding(),
                    2 => this.choose(depth, false),
                    _ => this.branches(depth, false),
                };
            }
            text + &match this.below(if depth == 0 { 2 } else { 4 }) {
                _ if !must_end && this.below(2) == 0 => String::new(),
                0 if depth < 2 && this.below(2) == 0 => this.finish() + "\n",
                0 | 1 => this.goto(),
                2 => this.choose(depth, true),
                _ => this.branches(depth, true),
            }
        })
    }

    fn branches(&mut self, depth: usize, must_end: bool) -> String {
        let text =
            format!("if {} {{\n{}}}", self.expr(Ty::Bool, 2), self.block(depth - 1, must_end));
        match (must_end && !self.reckless()) || self.below(2) == 0 {
            true => format!("{text} else {{\n{}}}\n", self.block(depth - 1, must_end)),
            false => text + "\n",
        }
    }

    fn choose(&mut self, depth: usize, must_end: bool) -> String {
        let mut text = self.side("choose") + " {\n";
        for index in 0..=self.below(2) {
            text += &self.scoped(|this| {
                let head = this.without_rolls(|this| {
                    let arguments: Vec<_> =
                        (0..this.pick(&[0, 0, 1, 1, 2])).map(|_| this.source()).collect();
                    let guard =
                        (this.below(2) == 0).then(|| format!("if {}", this.expr(Ty::Bool, 2)));
                    format!("m{index}({}) {}", arguments.join(", "), guard.unwrap_or_default())
                });
                format!("{head} {{\n{}}}\n", this.block(depth - 1, must_end))
            });
        }
        match self.reckless() {
            true => text + "}\n",
            false => format!("{text}}} else {{\n{}}}\n", self.block(depth - 1, must_end)),
        }
    }

    /// Leaves the names of both moves declared.
    fn both_choose(&mut self) -> String {
        let labels = match self.players {
            3 => self.pick(&[["", ""], ["east: ", "west: "], ["west: ", "east: "]]),
            _ => ["", ""],
        };
        let mut chosen = Vec::new();
        let [first, second] = labels.map(|label| {
            self.scoped(|this| {
                let mark = this.scope.len();
                let head = this.without_rolls(Self::hidden_head);
                chosen.extend_from_slice(&this.scope[mark..]);
                format!("{label}{head}")
            })
        });
        // Twice over, so that what follows is more likely to depend on them.
        self.scope.extend(chosen.iter().chain(&chosen).cloned());
        format!("both choose {{\n{first}\n{second}\n}}\n")
    }

    /// There is no `else` to fall back on, so unless it is reckless this has a legal move.
    fn hidden_head(&mut self) -> String {
        let name = format!("m{}", self.below(2));
        let count = self.pick(&[0, 1, 1, 1, 1, 2]);
        if self.reckless() {
            let arguments: Vec<_> = (0..count).map(|_| self.source()).collect();
            return format!("{name}({}) if {}", arguments.join(", "), self.expr(Ty::Bool, 2));
        }
        let (mut arguments, mut guard) = (Vec::new(), String::new());
        for _ in 0..count {
            let (items, ty) = self.pick(&[
                ("[I, 1, I]", Ty::Int),
                ("G + [1]", Ty::Int),
                ("S + [1]", Ty::Int),
                ("(I % 2 to 1)", Ty::Int),
                ("[F, F]", Ty::Fraction),
                ("[U, U]", Ty::Unit),
                ("[P, P]", Ty::Pair),
                ("colour", Ty::Colour),
            ]);
            let items = self.fill(items, 1);
            let pattern = match ty {
                Ty::Pair => format!("({}, {})", self.declare(Ty::Int), self.declare(Ty::Bool)),
                _ => self.declare(ty),
            };
            if ty == Ty::Int && self.below(2) == 0 {
                guard = format!(" if {pattern} == 1 or {}", self.expr(Ty::Bool, 2));
            }
            arguments.push(format!("{pattern} in {items}"));
        }
        format!("{name}({}){guard}", arguments.join(", "))
    }

    /// `name in sequence`, with the name declared.
    fn source(&mut self) -> String {
        let (items, ty) = match self.below(9) {
            0 => (self.fill("subsets(set([I % 3, I % 3]))", 1), Ty::Set),
            1 => (self.fill("[F, F]", 1), Ty::Fraction),
            2 => ("colour".to_owned(), Ty::Colour),
            3 => (self.fill("[U, U]", 1), Ty::Unit),
            _ => {
                let ty = self.pick(&[Ty::List, Ty::Bag, Ty::Set]);
                (self.expr(ty, 1), Ty::Int)
            }
        };
        format!("{} in {items}", self.declare(ty))
    }

    fn score(&mut self) -> String {
        let ty = self.pick(&[Ty::Int, Ty::Fraction]);
        format!("{} {}", self.side("score"), self.expr(ty, 3))
    }

    fn finish(&mut self) -> String {
        match self.scores {
            true => self.score() + "; end",
            false => {
                let (win, lose) = (self.side("win"), self.side("lose"));
                format!(
                    "if {} {{ {win} }} else if {} {{ draw }} else {{ {lose} }}",
                    self.expr(Ty::Bool, 2),
                    self.expr(Ty::Bool, 1)
                )
            }
        }
    }

    /// Either the clock runs down, or `x` moves one way, or, rarely, play can loop.
    fn goto(&mut self) -> String {
        let (low, high) = self.x_range;
        let target = self.below(self.positions.len());
        let verb = if self.players == 2 { self.pick(&["goto", "pass"]) } else { "goto" };
        let others = self.other_fields(target);
        let x = self.pick(&["x", "x + 1", "x - I % 3", "x + I % 2", "I", "I"]);
        let x = self.fill(x, 2);
        let x = if self.reckless() { x } else { format!("max({low}, min({high}, {x}))") };
        let onward = format!("{verb} p{target}(t - 1, {x}{others})\n");
        let (test, step) = match (high % 2 == 0) != self.reckless() {
            true => (format!("x > {}", low + 1), "-"),
            false => (format!("x < {}", high - 1), "+"),
        };
        match self.below(2) {
            0 => format!(
                "if {test} {{ {verb} p{target}(t, x {step} {}{others}) }}\n{onward}",
                self.pick(&[1, 2])
            ),
            _ => onward,
        }
    }

    fn other_fields(&mut self, position: usize) -> String {
        let mut text = String::new();
        for field in self.positions[position].clone() {
            let item = if self.reckless() { "I" } else { "I % 3 - 1" };
            let pattern = match field {
                Field::Small => item.to_owned(),
                Field::Unranged => "I % 2 * 4000000000000".to_owned(),
                Field::Bool => "B".to_owned(),
                Field::Colour => "C".to_owned(),
                Field::List(_) | Field::Bag(_) if self.reckless() => "L".to_owned(),
                Field::List(length @ 4..) | Field::Bag(length @ 4..) => {
                    format!("[{item}] + [k % 2 for k in 2 to {length}]")
                }
                Field::List(length) | Field::Bag(length) => {
                    format!("[{}]", vec![item; length].join(", "))
                }
                Field::Set(high) => format!("set(k % 3 * {high} // 2 for k in S)"),
            };
            text += &format!(", {}", self.fill(&pattern, 1));
        }
        text
    }

    /// `pattern` with an expression for each capital letter, and a generator's clauses for `@`.
    /// What follows the `@` up to `$` is the generator's body.
    fn fill(&mut self, pattern: &str, depth: usize) -> String {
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

    fn expr(&mut self, ty: Ty, depth: usize) -> String {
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
            Ty::Int if reckless => &["uniform(I % 3, I % 3)", "sum(dice(I % 3 - 1, I % 3))"],
            Ty::Int => &["d2", "d3", "2d2", "uniform(-1, I % 3 - 1)", "sum(dice(I % 3, 2))"],
            Ty::Fraction => &["d2 / 3"],
            Ty::Bool if reckless => &["chance(F)"],
            Ty::Bool => {
                &["chance(1/3)", "chance(I % 3 / 2)", "chance(1e-30)", "chance(units[C].luck)"]
            }
            Ty::Colour => &["colour[d3 - 1]"],
            Ty::List => &["[d2, I]"],
            Ty::Bag => &["dice(2, 2)", "dice(I % 3, 2)", "dice(1, I % 3 + 1)"],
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
            Ty::Set => &["set([2, 0])", "set(ragged[1])", "set(1 to 3)"],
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

/// Patterns that cannot fail on small numbers.
fn safe(ty: Ty) -> &'static [&'static str] {
    match ty {
        Ty::Int => &[
            "I + I",
            "I + I",
            "I - I",
            "I - I",
            "I * I",
            "-I",
            "abs(I)",
            "I // 2",
            "I // -3",
            "I % 4",
            "I % -3",
            "I // (abs(I) + 1)",
            "min(I, I)",
            "max(I, I, I)",
            "floor(F)",
            "ceil(F)",
            "F // (2/3)",
            "len(L)",
            "len(S)",
            "sum(L)",
            "sum(G)",
            "sum([I, I])",
            "sum(@I$)",
            "count(@B$)",
            "count([B, B])",
            "max(G + [I])",
            "min(S + [I])",
            "max([I] + [@I$])",
            "(G + [I])[0]",
            "[I, I, I][I % 3]",
            "(L + [I, I])[1]",
            "P[0]",
            "U.cost",
            "len(ragged[I % 3])",
            "len(set([P, P, P]))",
            "len(set([L, L]))",
            "(I to 900)[1] % 7",
        ],
        Ty::Fraction => &[
            "F + F",
            "F - I",
            "F * F",
            "I / 3",
            "I / (abs(I) + 1)",
            "F / (abs(F) + 1)",
            "-F",
            "abs(F)",
            "F % (3/4)",
            "min(F, I)",
            "max(F, F)",
            "sum(@F$)",
            "U.luck",
            "bag([F, I, F])[1]",
            "(if B { I } else { F })",
            "I * 3000000000 / 7",
            "min([F] + [@F$])",
        ],
        Ty::Bool => &[
            "I < I",
            "I <= I",
            "I > I",
            "I >= I",
            "I == I",
            "I != I",
            "F < I",
            "F >= F",
            "F == F",
            "B and B",
            "B or B",
            "not B",
            "B == B",
            "I in L",
            "I not in G",
            "I in S",
            "I in I to I",
            "F in L",
            "L == G",
            "G == G",
            "L != L",
            "S == S",
            "P == P",
            "U == U",
            "C == C",
            "P[1]",
            "any(@B$)",
            "all(@B$)",
            "all([B, B])",
            "L in ragged",
            "S in subsets(set([0, 2]))",
        ],
        Ty::Colour => &["colour[I % 3]", "bag([C, C])[0]"],
        Ty::List => &[
            "[I]",
            "[I, I]",
            "[I, I, I]",
            "[@I$]",
            "L + [I]",
            "I % 3 to I % 4",
            "list(G)",
            "list(S)",
            "ragged[I % 3]",
        ],
        Ty::Bag => &[
            "bag(L)",
            "bag([I, I, I])",
            "bag(@I$)",
            "G + [I]",
            "G - G",
            "L - L",
            "replace(G + [1], 1, I)",
            "replace([I, 2, I], 2, I)",
            "bag(S)",
        ],
        Ty::Set => {
            &["set(L)", "set(G)", "set(@I$)", "S + [I]", "S - S", "S + S", "subsets(S + [0])[1]"]
        }
        Ty::Pair => &["(I, B)", "[P, P][I % 2]"],
        Ty::Unit => &["units[C]", "{luck: F, cost: I}"],
    }
}

fn risky(ty: Ty) -> &'static [&'static str] {
    match ty {
        Ty::Int => {
            &["I // I", "I % I", "F // F", "(L + [1])[I]", "bag([I, I])[I]", "max(L)", "min(@I$)"]
        }
        Ty::Fraction => &["I / I", "F / F", "F % F", "max(@F$)", "I * 4.5"],
        Ty::Bag => &["replace(G, I, I)", "replace([I, I], I, I)"],
        _ => safe(ty),
    }
}
