//! The engine's results as the objects of `bestchance._results`.

use bestchance_engine::results::{
    Card, Cards, Comparison, Distribution, Layout, Simulation, Stats, Verified, Weighted,
};
use bestchance_engine::{Answer, Bounds, Cell, Datum, Decision, Figure, Fraction, SecretRow};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyBytes, PyDict, PyList, PyTuple};

use crate::context::Row;
use crate::parameters::Parameter;

pub type Object<'py> = Bound<'py, PyAny>;
pub type Fields<'py> = Bound<'py, PyDict>;

/// Adds `name: value` pairs to a dictionary, and gives it.
macro_rules! with {
    ($fields:expr, { $($name:ident: $value:expr),* $(,)? }) => {{
        let fields: Fields = $fields;
        $(fields.set_item(pyo3::intern!(fields.py(), stringify!($name)), $value)?;)*
        fields
    }};
}

pub struct Converter<'py> {
    py: Python<'py>,
    results: Bound<'py, PyModule>,
}

impl<'py> Converter<'py> {
    pub fn new(py: Python<'py>) -> PyResult<Self> {
        Ok(Self { py, results: py.import("bestchance._results")? })
    }

    fn make(&self, class: &str, fields: Fields<'py>) -> PyResult<Object<'py>> {
        self.results.call_method(class, (), Some(&fields))
    }

    fn tuple<T>(
        &self,
        items: impl IntoIterator<Item = T>,
        each: impl Fn(T) -> PyResult<Object<'py>>,
    ) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(self.py, items.into_iter().map(each).collect::<PyResult<Vec<_>>>()?)
    }

    /// A `fractions.Fraction`. Its parts are passed as bytes, since Python refuses to read a long number from its digits.
    pub fn fraction(&self, fraction: Option<&Fraction>) -> PyResult<Option<Object<'py>>> {
        let make = |it: &Fraction| {
            let parts = [it.numerator().to_le_bytes(), it.denominator().to_le_bytes()];
            let [above, below] = parts.map(|bytes| PyBytes::new(self.py, &bytes));
            self.results.call_method1("fraction_of_bytes", (above, below))
        };
        fraction.map(make).transpose()
    }

    pub fn datum(&self, datum: &Datum) -> PyResult<Object<'py>> {
        match datum {
            Datum::Number(number) => match i64::try_from(number.numerator()) {
                Ok(whole) if number.is_int() => whole.into_bound_py_any(self.py),
                _ => self.fraction(Some(number))?.into_bound_py_any(self.py),
            },
            Datum::Truth(truth) => truth.into_bound_py_any(self.py),
            Datum::Text(text) => text.into_bound_py_any(self.py),
            Datum::Items(items) => Ok(self.tuple(items, |it| self.datum(it))?.into_any()),
        }
    }

    pub fn parameter(&self, parameter: &Parameter) -> PyResult<Object<'py>> {
        match parameter {
            Parameter::Plain(datum) => self.datum(datum),
            Parameter::Items(items) => {
                Ok(self.tuple(items, |it| self.parameter(it))?.to_list().into_any())
            }
            Parameter::Named(parts) => {
                let named = PyDict::new(self.py);
                parts
                    .iter()
                    .try_for_each(|(name, it)| named.set_item(name, self.parameter(it)?))?;
                Ok(named.into_any())
            }
        }
    }

    fn fields(&self, Figure { bounds, exact }: &Figure) -> PyResult<Fields<'py>> {
        Ok(with!(PyDict::new(self.py), {
            value: bounds.middle(),
            lower: bounds.lower(),
            upper: bounds.upper(),
            exact: self.fraction(exact.as_ref())?,
        }))
    }

    fn figure(&self, figure: Option<&Figure>) -> PyResult<Option<Object<'py>>> {
        figure.map(|figure| self.make("Figure", self.fields(figure)?)).transpose()
    }

    fn report(&self, figure: &Figure, text: String) -> PyResult<Fields<'py>> {
        Ok(with!(self.fields(figure)?, { _text: text }))
    }

    fn moves(&self, decision: Option<&Decision>) -> PyResult<Bound<'py, PyTuple>> {
        self.tuple(decision.iter().flat_map(|it| &it.moves), |it| {
            let fields =
                self.fields(&Figure { bounds: it.bounds.clone(), exact: it.exact.clone() })?;
            let arguments = PyDict::new(self.py);
            for (name, value, ty) in &it.arguments {
                arguments.set_item(&**name, self.datum(&Datum::of(value, ty))?)?;
            }
            let fields = with!(fields, { arguments: arguments });
            self.make("Move", with!(fields, { name: &it.name, best: it.best, weight: it.weight }))
        })
    }

    fn beliefs(&self, decision: Option<&Decision>) -> PyResult<Fields<'py>> {
        let beliefs = PyDict::new(self.py);
        for it in decision.iter().flat_map(|it| &it.knowledge).flat_map(|it| &it.beliefs) {
            beliefs.set_item(&it.state, self.figure(Some(&it.chance))?)?;
        }
        Ok(beliefs)
    }

    /// The fields of a `Solution`, and its warning.
    pub fn answer(
        &self,
        (answer, text): (Answer, String),
    ) -> PyResult<(Fields<'py>, Option<String>)> {
        let (figure, decision) =
            (Figure { bounds: answer.bounds, exact: answer.exact }, answer.decision);
        let fields = with!(self.report(&figure, text)?, {
            residue: answer.residue,
            holds: answer.holds,
            cut_off: answer.cut_off.map(|it| it.text),
            moves: self.moves(decision.as_ref())?,
            opponent_moves: self.moves(decision.as_ref().and_then(|it| it.opponent.as_deref()))?,
            beliefs: self.beliefs(decision.as_ref())?,
            positions: answer.positions,
        });
        Ok((fields, answer.warning.map(|warning| warning.to_string())))
    }

    /// The fields of a `Cell`, and its warning.
    pub fn cell(&self, cell: Cell) -> PyResult<(Fields<'py>, Option<String>)> {
        let fields = with!(self.fields(&Figure { bounds: cell.bounds, exact: cell.exact })?, {
            holds: cell.holds,
            move: cell.best,
            weight: cell.weight,
            tie: cell.is_tie,
        });
        Ok((fields, cell.warning.map(|warning| warning.to_string())))
    }

    fn distribution_fields(&self, distribution: &Distribution) -> PyResult<Fields<'py>> {
        let [outcomes, at_least, at_most] = [(); 3].map(|()| PyDict::new(self.py));
        for it in &distribution.outcomes {
            let outcome = self.datum(&it.outcome)?;
            outcomes.set_item(&outcome, self.figure(Some(&it.chance))?)?;
            if let Some(cumulative) = &it.cumulative {
                at_least.set_item(&outcome, self.figure(Some(&cumulative.at_least))?)?;
                at_most.set_item(&outcome, self.figure(Some(&cumulative.at_most))?)?;
            }
        }
        Ok(with!(PyDict::new(self.py), {
            outcomes: outcomes,
            at_least: at_least,
            at_most: at_most,
            mean: self.figure(distribution.mean.as_ref())?,
            deviation: self.figure(distribution.deviation.as_ref())?,
            median: self.figure(distribution.median.as_ref())?,
            unlisted: distribution.unlisted,
            note: &distribution.note,
        }))
    }

    fn distribution(&self, distribution: &Distribution) -> PyResult<Object<'py>> {
        self.make("Distribution", self.distribution_fields(distribution)?)
    }

    /// The fields of a `Roll`.
    pub fn roll(
        &self,
        distribution: &Distribution,
        text: String,
        svg: String,
    ) -> PyResult<Fields<'py>> {
        Ok(with!(self.distribution_fields(distribution)?, { _text: text, _svg: svg }))
    }

    /// `asked` has the text of each of the final expressions.
    pub fn stats(&self, stats: &Stats, asked: &[String], text: String) -> PyResult<Object<'py>> {
        let (results, length) = (stats.results.as_ref(), stats.length.as_ref());
        let finals = PyDict::new(self.py);
        for (expression, distribution) in asked.iter().zip(&stats.distributions.finals) {
            finals.set_item(expression, self.distribution(distribution)?)?;
        }
        let visits = PyDict::new(self.py);
        for (position, it) in length.iter().flat_map(|it| &it.visits) {
            let own = with!(self.fields(&it.count)?, { only_to_end: self.figure(Some(&it.only_to_end))? });
            visits.set_item(position, self.make("Visits", own)?)?;
        }
        let fields = with!(self.report(&stats.value, text)?, {
            win: self.figure(results.map(|it| &it.win))?,
            draw: self.figure(results.map(|it| &it.draw))?,
            loss: self.figure(results.map(|it| &it.loss))?,
            endless: self.figure(Some(&stats.endless))?,
            visits: length.map(|_| visits),
            turns: self.figure(length.map(|it| &it.turns))?,
            moves: self.figure(length.map(|it| &it.moves))?,
            passes: self.figure(length.and_then(|it| it.passes.as_ref()))?,
            score: stats.distributions.score.as_ref().map(|it| self.distribution(it)).transpose()?,
            of: finals,
        });
        self.make("Stats", fields)
    }

    pub fn comparison(&self, compared: &Comparison, text: String) -> PyResult<Object<'py>> {
        let mix =
            |mix: &[Weighted]| mix.iter().map(|it| (&it.name, it.weight)).into_py_dict(self.py);
        let mistakes = self.tuple(&compared.mistakes, |it| {
            let fields = with!(PyDict::new(self.py), {
                position: &it.position,
                played: mix(&it.played)?,
                best: mix(&it.best)?,
                cost: self.figure(Some(&it.cost))?,
                visits: it.visits,
            });
            self.make("Mistake", fields)
        })?;
        let confusions = self.tuple(&compared.confusions, |it| {
            let fields = with!(PyDict::new(self.py), {
                played: &it.played,
                best: &it.best,
                loss: it.loss,
                visits: it.visits,
                decisions: it.decisions,
            });
            self.make("Confusion", fields)
        })?;
        let fields = with!(self.report(&compared.value, text)?, {
            optimum: self.figure(Some(&compared.optimum))?,
            loss: self.figure(Some(&compared.loss))?,
            game_value: self.figure(Some(&compared.game_value))?,
            choices_matter: compared.choices_matter,
            may_be_endless: compared.may_be_endless,
            mistakes: mistakes,
            confusions: confusions,
        });
        self.make("Comparison", fields)
    }

    /// The best of the cards that were `found`, which `is_whole` unless a limit cut the search short.
    pub fn cards(&self, found: &Cards, is_whole: bool, text: String) -> PyResult<Object<'py>> {
        let of = |fields, card: &Card| {
            PyResult::Ok(with!(fields, {
                strategy: &card.strategy,
                numbers: card.numbers,
                loss: self.figure(Some(&card.loss))?,
            }))
        };
        let each =
            self.tuple(&found.cards, |it| self.make("Card", of(self.fields(&it.value)?, it)?))?;
        let fields = with!(of(self.report(&found.best.value, text)?, &found.best)?, {
            optimum: self.figure(Some(&found.optimum))?,
            choices_matter: found.choices_matter,
            left_to_best: PyTuple::new(self.py, &found.left_to_best)?,
            complete: is_whole,
            cards: each,
        });
        self.make("Cards", fields)
    }

    pub fn simulation(&self, sample: &Simulation, text: String) -> PyResult<Object<'py>> {
        let fields = with!(self.report(&sample.value, text)?, {
            games: sample.games,
            mean: sample.mean,
            interval: <(f64, f64)>::from(sample.interval),
            agrees: sample.agrees,
            wins: sample.results.map(|it| it.wins),
            draws: sample.results.map(|it| it.draws),
            losses: sample.results.map(|it| it.losses),
            endless: sample.endless,
        });
        self.make("Simulation", fields)
    }

    pub fn proof(&self, proof: &Verified, text: String) -> PyResult<Object<'py>> {
        let fields = with!(self.report(&proof.value, text)?, { positions: proof.positions, trusted: proof.trusted });
        self.make("Proof", fields)
    }

    /// A list for each column.
    pub fn columns(&self, layout: &Layout, rows: &[Row]) -> PyResult<Fields<'py>> {
        let (py, columns) = (self.py, PyDict::new(self.py));
        let add = |name: &str, each: &dyn Fn(&Row) -> PyResult<Object<'py>>| {
            py.check_signals()?;
            let items = rows.iter().map(each).collect::<PyResult<Vec<_>>>()?;
            columns.set_item(name, PyList::new(py, items)?)
        };
        add("position", &|row| (&row.position).into_bound_py_any(py))?;
        for (place, name) in layout.names.iter().enumerate() {
            add(name, &|row| {
                row.data[place].as_ref().map(|it| self.datum(it)).transpose()?.into_bound_py_any(py)
            })?;
        }
        if layout.has_lines {
            add("line", &|row| row.line.into_bound_py_any(py))?;
        }
        if layout.has_players {
            add("player", &|row| (&row.player).into_bound_py_any(py))?;
        }
        add("move", &|row| (&row.name).into_bound_py_any(py))?;
        add("value", &|row| row.value.bounds.middle().into_bound_py_any(py))?;
        add("lower", &|row| row.value.bounds.lower().into_bound_py_any(py))?;
        add("upper", &|row| row.value.bounds.upper().into_bound_py_any(py))?;
        if layout.has_fractions {
            add("exact", &|row| self.fraction(row.value.exact.as_ref())?.into_bound_py_any(py))?;
        }
        if layout.has_weights {
            add("weight", &|row| row.name.as_ref().map(|_| row.weight).into_bound_py_any(py))?;
        }
        Ok(columns)
    }

    /// The same for a game with secrets. A value is missing where the other side's strategy never comes.
    pub fn secret_columns(&self, rows: &[SecretRow], has_fractions: bool) -> PyResult<Fields<'py>> {
        let texts = |each: fn(&SecretRow) -> &String| Vec::from_iter(rows.iter().map(each));
        let ends = |each: fn(&Bounds) -> f64| {
            Vec::from_iter(rows.iter().map(|row| row.value.as_ref().map(|it| each(&it.bounds))))
        };
        let columns = with!(PyDict::new(self.py), {
            position: texts(|row| &row.position),
            player: texts(|row| &row.player),
            history: texts(|row| &row.history),
            move: texts(|row| &row.name),
            weight: Vec::from_iter(rows.iter().map(|row| row.weight)),
            value: ends(Bounds::middle),
            lower: ends(Bounds::lower),
            upper: ends(Bounds::upper),
        });
        if !has_fractions {
            return Ok(columns);
        }
        let fractions = |each: fn(&SecretRow) -> Option<&Fraction>| {
            rows.iter().map(|row| self.fraction(each(row))).collect::<PyResult<Vec<_>>>()
        };
        Ok(with!(columns, {
            exact_weight: fractions(|row| row.exact_weight.as_ref())?,
            exact: fractions(|row| row.value.as_ref()?.exact.as_ref())?,
        }))
    }
}
