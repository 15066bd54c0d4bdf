//! A strategy that is given as a table, in the form in which `export` writes one.

use std::path::Path;

use bestchance_lang::{Diagnostic, Program, Source, listing, parse_fraction};
use bestchance_solver::{Account, Budget, Fraction, Play};
use foldhash::HashMap;

use super::profile::mix_of;
use super::rows::{Datum, columns, headings, needs_lines, player, seen_name, shared_line};
use crate::loading::input::read_input;
use crate::loading::text::open;
use crate::question::growth::limit_message;
use crate::question::turn::{Seat, Turn};

/// About what a row takes, beside its texts.
const ROW_BYTES: usize = 160;
/// Divides the cells of a key. No cell holds it.
const DIVIDER: &str = "\n";

/// One row's move, how often it is played, and the row's line.
type Entry = (String, Fraction, u64);

pub(crate) struct MoveTable {
    name: String,
    /// The columns of the fields and of what decisions see.
    columns: Vec<String>,
    has_lines: bool,
    has_players: bool,
    /// By the cells that tell a decision: its position's kind, those columns, and its line and player if they are needed.
    rows: HashMap<String, Vec<Entry>>,
    _account: Account,
}

/// `text` without what a spreadsheet or a typist may have changed.
fn plain(text: &str) -> String {
    let text = String::from_iter(text.trim().trim_start_matches('\'').split_whitespace());
    match text.as_str() {
        "TRUE" | "True" | "FALSE" | "False" => text.to_lowercase(),
        _ => match text.trim_end_matches('0').strip_suffix('.') {
            Some(whole) if whole.parse::<i64>().is_ok() => whole.to_owned(),
            _ => text,
        },
    }
}

/// Whether the weights of one decision are whole numbers, which are proportions, or add up to 1 or to 100 as far as
/// their decimals tell.
fn is_mix(entries: &[Entry]) -> bool {
    const MOST_DECIMALS: u32 = 9;
    let fits = |decimals: &u32| {
        entries.iter().all(|it| (&it.1 * Fraction::from(10u32.pow(*decimals))).is_int())
    };
    let decimals = (0..MOST_DECIMALS).find(fits).unwrap_or(MOST_DECIMALS);
    let total: f64 = entries.iter().map(|it| it.1.to_f64().value()).sum();
    let rounding = entries.len() as f64 / 2.0 / 10f64.powi(decimals as i32);
    decimals == 0 || [1.0, 100.0].iter().any(|whole| (total - whole).abs() <= rounding)
}

fn misread(source: &Source, line: u64, message: String) -> Diagnostic {
    Diagnostic::new(message).note(format!("in line {line} of `{}`", source.name()))
}

impl MoveTable {
    /// Reads the CSV `file` as a strategy for `program`.
    pub fn read(file: &Path, program: &Program, budget: &Budget) -> Result<Self, Diagnostic> {
        let source = read_input(&file.to_string_lossy(), open(file)?, budget)?;
        let mut reader = csv::ReaderBuilder::new()
            .flexible(true)
            .trim(csv::Trim::All)
            .from_reader(source.text().as_bytes());
        let unreadable =
            |error: csv::Error| Diagnostic::new(format!("`{}` is not CSV: {error}", source.name()));
        let given = reader.headers().map_err(unreadable)?.clone();
        let find = |name: &str| given.iter().position(|it| it == name);
        let has_secrets = program.has_secrets();
        let (has_lines, has_players) =
            (needs_lines(program) && !has_secrets, find("player").is_some());
        let known = if has_secrets { vec!["history".to_owned()] } else { headings(program) };
        let mut wanted = [vec!["position".to_owned()], known].concat();
        wanted.extend(
            [("line", has_lines), ("player", has_players), ("move", true)]
                .iter()
                .filter(|it| it.1)
                .map(|it| it.0.to_owned()),
        );
        let places = wanted.iter().map(|name| {
            find(name).ok_or_else(|| {
                Diagnostic::new(format!("`{}` has no column `{name}`", source.name()))
                    .note(format!("its first line has {}", listing(given.iter(), "and")))
                    .help("divide the columns by commas, and name them as `export` does for this game")
            })
        });
        let (mut places, weights) = (places.collect::<Result<Vec<_>, _>>()?, find("weight"));
        let (moves, mut rows, mut account) = (
            places.remove(places.len() - 1),
            HashMap::<_, Vec<Entry>>::default(),
            budget.account(),
        );
        let shared = shared_line(program).filter(|_| !has_secrets);
        for record in reader.records() {
            let record = record.map_err(unreadable)?;
            let (line, cell) = (record.position().map_or(0, |it| it.line()), |place| {
                plain(record.get(place).unwrap_or_default())
            });
            let (name, weight) = (cell(moves), weights.map(cell).filter(|it| !it.is_empty()));
            let weight = weight
                .map_or(Some(Fraction::ONE), |it| parse_fraction(&it))
                .filter(|it| *it >= Fraction::ZERO);
            let weight = weight.ok_or_else(|| {
                misread(&source, line, "a weight must be a number from 0 up".to_owned())
            })?;
            if name.is_empty() || weight.is_zero() {
                continue;
            }
            let key = Vec::from_iter(places.iter().copied().map(cell)).join(DIVIDER);
            let paid = budget
                .check_time()
                .and_then(|()| account.charge(ROW_BYTES + key.len() + name.len()));
            paid.map_err(|limit| {
                limit_message(limit, &format!("while reading `{}`", source.name()))
            })?;
            let own = rows.entry(key).or_default();
            if let Some((_, _, earlier)) =
                own.first().filter(|it| (weights.is_none() || shared.is_some()) && it.0 != name)
            {
                let help = shared.map_or("delete one, or add a column `weight` for a mix".to_owned(), |line| {
                    format!("a table cannot tell apart the choices in line {line} of the rules: begin each on a line of its own, and export again")
                });
                return Err(misread(
                    &source,
                    line,
                    format!("line {earlier} gives another move for the same decision"),
                )
                .help(help));
            }
            own.push((name, weight, line));
        }
        Ok(Self {
            name: source.name().to_owned(),
            columns: columns(program),
            has_lines,
            has_players,
            rows,
            _account: account,
        })
    }

    fn key(&self, program: &Program, turn: &Turn, seat: &Seat) -> String {
        let (rule, mut cells) =
            (program.rule(turn.position.rule), vec![String::new(); self.columns.len()]);
        let ids = Vec::from_iter(seat.seen.iter().map(|it| it.0));
        let fields = rule
            .fields
            .iter()
            .zip(&turn.position.fields)
            .map(|(field, value)| (field.name.to_string(), value, &field.ty));
        let seen = seat.seen.iter().enumerate().map(|(place, (id, value))| {
            (seen_name(rule, &ids[..=place]), value, &turn.local(*id).ty)
        });
        for (name, value, ty) in fields.chain(seen) {
            let column =
                self.columns.iter().position(|it| *it == name).expect("each name has a column");
            cells[column] = plain(&Datum::of(value, ty).to_string());
        }
        cells.insert(0, rule.name.to_string());
        cells.extend(self.has_lines.then(|| {
            program.source.line_and_column(turn.decision(seat.fork).span.start).0.to_string()
        }));
        cells
            .extend(self.has_players.then(|| {
                plain(&player(program, turn, (seat.fork, seat.side)).unwrap_or_default())
            }));
        cells.join(DIVIDER)
    }

    /// What is played at this `seat` of `turn`, which has its names.
    pub fn play(&self, program: &Program, turn: &Turn, seat: &Seat) -> Result<Play, Diagnostic> {
        let names = Vec::from_iter(turn.tape.each_branch(seat.fork).map(|it| turn.move_name(it)));
        let names = Vec::from_iter(names.iter().map(String::as_str));
        self.look_up(&self.key(program, turn, seat), &names, || turn.place_seeing(&seat.seen))
    }

    /// The same in a game with secrets, at the decision of these `cells`: its position, its history and its player.
    pub fn mix_at(
        &self,
        cells: &[String; 3],
        names: &[&str],
        place: impl Fn() -> String,
    ) -> Result<Vec<(String, Fraction)>, Diagnostic> {
        let key =
            Vec::from_iter(cells[..2 + usize::from(self.has_players)].iter().map(|it| plain(it)));
        let mix = mix_of(&self.look_up(&key.join(DIVIDER), names, place)?);
        Ok(mix.into_iter().map(|(place, share)| (names[place].to_owned(), share)).collect())
    }

    /// What is played at the decision `key`, which has moves of these `names`.
    fn look_up(
        &self,
        key: &str,
        names: &[&str],
        place: impl Fn() -> String,
    ) -> Result<Play, Diagnostic> {
        let at = |mistake: Diagnostic| {
            let legal = listing(names.iter().copied(), "and");
            mistake.note(format!("at {}", place())).note(format!("the legal moves there: {legal}"))
        };
        let Some(entries) = self.rows.get(key) else {
            let missing = Diagnostic::new(format!(
                "`{}` has no move for a decision that play comes to",
                self.name
            ));
            return if names.len() == 1 { Ok(Play::Move(0)) } else { Err(at(missing)) };
        };
        if !is_mix(entries) {
            let lines = Vec::from_iter(entries.iter().map(|it| it.2.to_string())).join(", ");
            let error = Diagnostic::new(format!(
                "the weights of a decision in `{}` do not add up to 1",
                self.name
            ));
            return Err(at(error.note(format!("its lines: {lines}")))
                .help("a row of it may be misspelled, or lack its weight"));
        }
        let mut weights = vec![Fraction::ZERO; names.len()];
        for (name, weight, line) in entries {
            let illegal = || {
                Diagnostic::new(format!(
                    "line {line} of `{}` plays `{name}`, which is not legal",
                    self.name
                ))
            };
            let mut places = (0..names.len()).filter(|&it| plain(names[it]) == *name);
            let place = places.next().ok_or_else(|| at(illegal()))?;
            if places.next().is_some() {
                let message = format!(
                    "line {line} of `{}` plays `{name}`, which several moves are called",
                    self.name
                );
                return Err(
                    at(Diagnostic::new(message)).help("give them different names in the rules")
                );
            }
            if entries.len() == 1 {
                return Ok(Play::Move(place));
            }
            weights[place] += weight;
        }
        Ok(Play::Mix(weights))
    }
}
