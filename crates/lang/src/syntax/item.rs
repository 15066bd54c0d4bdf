//! The grammar of a file's top level.

use super::ast::{
    Definition, Entry, Expr, ExprKind, Field, File, Function, Global, Goal, Ident, Input, Length,
    Operator, Position, Require, Table, Template, WordSet,
};
use super::cursor::{Parsed, Parser};
use super::expression::node;
use super::lexer::Token;
use super::statement;
use crate::diagnostic::{Diagnostic, listing, suggest};
use crate::source::Span;
use crate::types::Collection;

const KEYWORDS: [&str; 12] = [
    "players", "sides", "goal", "param", "const", "require", "words", "table", "fn", "position",
    "start", "input",
];

/// Parses a whole rules file, stopping at its first mistake.
pub fn parse(text: &str) -> Parsed<File> {
    let mut parser = Parser::new(text)?;
    let mut file = File::default();
    parser.skip_separators(";");
    while parser.token() != Token::End {
        parser.item(&mut file)?;
        parser.end_of_statement()?;
    }
    (file.end, file.has_secrets) = (parser.span(), parser.has_secrets);
    Ok(file)
}

fn set_once<T>(slot: &mut Option<T>, value: T, keyword: &str, span: Span) -> Parsed<()> {
    match slot.replace(value) {
        None => Ok(()),
        Some(_) => Err(Diagnostic::at(span, format!("`{keyword}` is given twice"))),
    }
}

impl Parser<'_> {
    pub(super) fn item(&mut self, file: &mut File) -> Parsed<()> {
        let keyword = self.spelling();
        if !KEYWORDS.contains(&keyword) {
            let remedy = match keyword {
                "let" => Some("outside a position, name a value with `const`".to_owned()),
                "}" => Some("this `}` closes nothing".to_owned()),
                "//" | "/" | "+" | "-" | "*" | "and" | "or" => None,
                _ => suggest(keyword, KEYWORDS).or_else(|| {
                    Some(format!("a line here starts with {}", listing(KEYWORDS, "or")))
                }),
            };
            return Err(self.expected("a declaration").maybe_help(remedy));
        }
        let span = self.advance();
        match keyword {
            "players" => set_once(&mut file.players, self.player_count()?, keyword, span)?,
            "sides" => {
                set_once(&mut file.sides, self.sides(&mut file.side_labels)?, keyword, span)?
            }
            "goal" => set_once(&mut file.goal, self.goal()?, keyword, span)?,
            "start" => set_once(&mut file.start, self.target()?, keyword, span)?,
            "input" => set_once(&mut file.input, self.input()?, keyword, span)?,
            "param" | "const" | "table" => file.globals.push(self.global(keyword)?),
            "require" => file.requires.push(self.require()?),
            "words" => file.words.push(self.word_set()?),
            "fn" => file.functions.push(self.function()?),
            _ => file.positions.push(self.position()?),
        }
        Ok(())
    }

    fn player_count(&mut self) -> Parsed<(usize, Span)> {
        match self.spelling() {
            "1" => Ok((1, self.advance())),
            "2" => Ok((2, self.advance())),
            _ => Err(self.expected("`1` or `2`").help("a game has one player or two")),
        }
    }

    fn sides(&mut self, labels: &mut [Option<Template>; 2]) -> Parsed<[Ident; 2]> {
        let first = self.side()?;
        labels[0] = self.label()?;
        self.expect(",")?;
        let second = self.side()?;
        labels[1] = self.label()?;
        Ok([first, second])
    }

    fn side(&mut self) -> Parsed<Ident> {
        if statement::KEYWORDS.contains(&self.spelling()) {
            let message =
                format!("`{}` starts a statement, so it cannot name a side", self.spelling());
            return Err(Diagnostic::at(self.span(), message).help("choose another name"));
        }
        self.name("the name of a side")
    }

    fn goal(&mut self) -> Parsed<Goal> {
        let goal = match self.spelling() {
            "win" => Goal::Win,
            "highest" => Goal::HighestScore,
            "lowest" => Goal::LowestScore,
            _ => return Err(self.expected("`highest score`, `lowest score` or `win`")),
        };
        self.advance();
        if goal != Goal::Win {
            self.expect("score")?;
        }
        Ok(goal)
    }

    fn global(&mut self, keyword: &str) -> Parsed<Global> {
        let name = self.value_name("a name")?;
        if keyword == "table" {
            return Ok(Global { name, definition: Definition::Table(self.table()?) });
        }
        self.expect("=")?;
        self.skip_lines();
        let define = if keyword == "param" { Definition::Parameter } else { Definition::Constant };
        Ok(Global { name, definition: define(self.expr()?) })
    }

    fn require(&mut self) -> Parsed<Require> {
        let condition = self.expr()?;
        let example = "write `require armies >= 1, \"there must be at least one army\"`";
        self.expect(",").map_err(|error| error.help(example))?;
        self.skip_lines();
        Ok(Require { condition, message: self.text("a message in quotes")? })
    }

    fn input(&mut self) -> Parsed<Input> {
        const EXAMPLE: &str = "write `input cases { n, heaps[n], row: letters }`";
        let has_cases = self.eat("cases");
        let entries =
            self.open_brace().and_then(|open| match self.list(open, "}", Self::entry)? {
                entries if entries.is_empty() => {
                    Err(Diagnostic::at(self.since(open), "the input needs at least one value"))
                }
                entries => Ok(entries),
            });
        Ok(Input { has_cases, entries: entries.map_err(|error| error.help(EXAMPLE))? })
    }

    fn entry(&mut self) -> Parsed<Entry> {
        let (name, mut lengths) = (self.name("the name of a parameter")?, Vec::new());
        while self.eat("[") {
            let open = self.previous();
            lengths.push(self.length()?);
            self.close("]", open)?;
        }
        let is_letters = self.eat(":").then(|| self.expect("letters")).transpose()?.is_some();
        Ok(Entry { name, lengths, is_letters })
    }

    fn length(&mut self) -> Parsed<Length> {
        let name = (self.token() != Token::Number).then(|| self.name("a length")).transpose()?;
        let sign = match name {
            None => 1,
            Some(_) if self.eat("+") => 1,
            Some(_) if self.eat("-") => -1,
            Some(_) => return Ok(Length { name, offset: 0 }),
        };
        let whole = self
            .spelling()
            .replace('_', "")
            .parse::<i64>()
            .map_err(|_| self.expected("a whole number"))?;
        self.advance();
        Ok(Length { name, offset: sign * whole })
    }

    fn word_set(&mut self) -> Parsed<WordSet> {
        let name = self.value_name("a name for the set of words")?;
        let open = self.open_brace()?;
        let words = self.list(open, "}", |parser| parser.value_name("a word"))?;
        if words.is_empty() {
            return Err(Diagnostic::at(self.since(open), "a set of words needs at least one"));
        }
        Ok(WordSet { name, words })
    }

    fn table(&mut self) -> Parsed<Table> {
        let open = self.open_brace()?;
        self.skip_lines();
        let columns = self.table_line(|parser| parser.name("the name of a column"))?;
        let mut rows = Vec::new();
        while !self.at_block_end() {
            let key = self.name("the word that names a row")?;
            self.eat(",");
            rows.push((key, self.table_line(Self::cell)?));
        }
        self.close("}", open)?;
        Ok(Table { columns, rows })
    }

    fn table_line<T>(&mut self, entry: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut entries = Vec::new();
        while self.token() != Token::LineEnd && !self.at_block_end() {
            entries.push(entry(self)?);
            self.eat(",");
        }
        self.skip_lines();
        Ok(entries)
    }

    /// Spaces divide cells, so a cell is no more than a signed literal or name, or a ratio of two.
    fn cell(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let negative = self.eat("-");
        let mut cell = self.atom()?;
        if negative {
            cell = node(ExprKind::Negate(Box::new(cell)), self.since(start))?;
        }
        if self.eat("/") {
            let pair = Box::new([cell, self.atom()?]);
            cell = node(ExprKind::Binary(Operator::Divide, pair), self.since(start))?;
        }
        Ok(cell)
    }

    fn function(&mut self) -> Parsed<Function> {
        let name = self.value_name("a name for the function")?;
        self.expect("(")?;
        let arguments =
            self.list(self.previous(), ")", |parser| parser.value_name("the name of an argument"))?;
        Ok(Function { name, arguments, body: self.block()? })
    }

    fn position(&mut self) -> Parsed<Position> {
        let name = self.name("a name for the position")?;
        let fields =
            if self.eat("(") { self.list(self.previous(), ")", Self::field)? } else { Vec::new() };
        let worth = if self.eat_on_any_line("worth") { Some(self.unlabelled()?) } else { None };
        Ok(Position { name, fields, worth, label: self.label()?, body: self.block()? })
    }

    fn field(&mut self) -> Parsed<Field> {
        let name = self.value_name("the name of a field")?;
        let mut field = Field { name, collection: None, length: None, domain: None };
        if !self.eat(":") {
            return Ok(field);
        }
        let before = self.at;
        match (self.spelling(), self.ahead(1).1) {
            ("set", "of") => {
                self.advance();
                field.collection = Some(Collection::Set);
            }
            (word @ ("bag" | "list"), "[") => {
                self.advance();
                let open = self.advance();
                let length = self.expr()?;
                self.close("]", open)?;
                if ["of", ",", ")"].contains(&self.spelling()) {
                    let bag = word == "bag";
                    field.collection = Some(if bag { Collection::Bag } else { Collection::List });
                    field.length = Some(length);
                } else {
                    // A range that starts with an item of the author's own `bag` or `list`.
                    self.at = before;
                }
            }
            (word @ ("bag" | "list"), "of") => {
                let error = Diagnostic::at(self.span(), format!("a {word} field needs a length"));
                return Err(error
                    .help(format!("write `{word}[3] of 1 to 6`, or `{word}[0 to 3] of 1 to 6`")));
            }
            _ => {}
        }
        if field.collection.is_none() || self.eat("of") {
            field.domain = Some(self.expr()?);
        }
        Ok(field)
    }
}
