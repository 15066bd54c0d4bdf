//! The grammar of statements.

use super::ast::{
    Assignment, Clause, Expr, Head, HiddenMove, Ident, Move, Operator, Statement, StatementKind,
    Target,
};
use super::cursor::{Parsed, Parser};
use super::lexer::Token;
use crate::diagnostic::{Diagnostic, suggest};

pub const KEYWORDS: [&str; 11] =
    ["let", "if", "choose", "goto", "pass", "win", "lose", "draw", "score", "end", "return"];
pub(super) const VERBS: [&str; 4] = ["chooses", "wins", "loses", "scores"];

impl Parser<'_> {
    pub(super) fn block(&mut self) -> Parsed<Vec<Statement>> {
        let open = self.open_brace()?;
        let mut statements = Vec::new();
        self.skip_separators(";");
        while !self.at_block_end() {
            statements.push(self.nested(Self::statement)?);
            self.end_of_statement()?;
        }
        self.close("}", open)?;
        Ok(statements)
    }

    /// Takes what ends a statement or an item. One that ends with a `}` needs nothing more.
    pub(super) fn end_of_statement(&mut self) -> Parsed<()> {
        let separated = self.token() == Token::LineEnd || self.spelling() == ";";
        if !separated && !self.at_block_end() && self.previous_spelling() != "}" {
            return Err(self.expected("the end of the line, or `;`"));
        }
        self.skip_separators(";");
        Ok(())
    }

    fn statement(&mut self) -> Parsed<Statement> {
        let start = self.span();
        if (self.spelling(), self.ahead(1).1) == ("both", "choose") {
            return self.both_choose();
        }
        if let Some(kind) = self.show()?.map_or_else(|| self.change_or_loop(), |it| Ok(Some(it)))? {
            return Ok(Statement { kind, side: None, span: start, final_fields: Vec::new() });
        }
        let mut side = None;
        if !KEYWORDS.contains(&self.spelling()) {
            if self.token() != Token::Name || !VERBS.contains(&self.ahead(1).1) {
                return Err(self.not_a_statement());
            }
            side = Some(self.name("a side")?);
        }
        let keyword = self.spelling();
        let span = start.to(self.advance());
        let kind = match keyword {
            "let" => {
                let pattern = self.pattern()?;
                self.expect("=")?;
                self.skip_lines();
                StatementKind::Let(pattern, self.expr()?, self.seen_by()?)
            }
            "if" => self.branches()?,
            "choose" | "chooses" => self.moves()?,
            "goto" => StatementKind::Goto(self.target()?),
            "pass" => StatementKind::Pass(self.target()?),
            "score" | "scores" => StatementKind::Score(self.expr()?),
            "return" => StatementKind::Return(self.expr()?),
            "win" | "wins" => StatementKind::Win,
            "lose" | "loses" => StatementKind::Lose,
            "draw" if self.eat("worth") => StatementKind::Draw(Some(self.expr()?)),
            "draw" => StatementKind::Draw(None),
            _ => StatementKind::End,
        };
        use StatementKind::{Draw, End, Lose, Win};
        let has_more = matches!(kind, Win | Lose | Draw(_) | End) && self.eat("with");
        let final_fields = if has_more { self.final_fields()? } else { Vec::new() };
        Ok(Statement { kind, side, span, final_fields })
    }

    fn final_fields(&mut self) -> Parsed<Vec<(Ident, Expr)>> {
        let mut fields = Vec::new();
        while fields.is_empty() || self.eat(",") {
            self.skip_lines();
            let name = self.name("the name of a field, as in `with hp = 0`")?;
            self.expect("=")?;
            self.skip_lines();
            fields.push((name, self.expr()?));
        }
        Ok(fields)
    }

    /// A `var`, an assignment or a `for`, if one starts here. A side may be called `var` or `for`,
    /// and a variable may share its name with a keyword.
    fn change_or_loop(&mut self) -> Parsed<Option<StatementKind>> {
        let [word, next, third] = [0, 1, 2].map(|distance| self.ahead(distance).1);
        let names_a_side = VERBS.contains(&next) && !["=", "in"].contains(&third);
        Ok(Some(match (word, next, third) {
            _ if self.token() != Token::Name || names_a_side => return Ok(None),
            (_, "=", _) | (_, "+" | "-" | "*", "=") => StatementKind::Assign(self.assignment()?),
            (_, "[", _) if !KEYWORDS.contains(&word) => StatementKind::Assign(self.assignment()?),
            ("var", ..) => {
                self.advance();
                let name = self.value_name("the name of a variable")?;
                self.expect("=")?;
                self.skip_lines();
                StatementKind::Var(name, self.expr()?)
            }
            ("for", ..) => StatementKind::For(self.generator_clauses()?, self.block()?),
            _ => return Ok(None),
        }))
    }

    pub(super) fn assignment(&mut self) -> Parsed<Assignment> {
        let (name, mut indexes) = (self.name("a variable")?, Vec::new());
        while self.eat("[") {
            let open = self.previous();
            indexes.push(self.expr()?);
            self.close("]", open)?;
        }
        let signs = [("+", Operator::Add), ("-", Operator::Subtract), ("*", Operator::Multiply)];
        let operator =
            signs.into_iter().find_map(|(sign, operator)| self.eat(sign).then_some(operator));
        self.expect("=")?;
        self.skip_lines();
        Ok(Assignment { name, indexes, operator, value: self.expr()? })
    }

    fn not_a_statement(&self) -> Diagnostic {
        let (word, (next_token, next)) = (self.spelling(), self.ahead(1));
        let remedy = match (word, next) {
            _ if self.token() != Token::Name => None,
            ("position" | "fn" | "start" | "param", _) if next_token == Token::Name => {
                Some(format!("a `}}` may be missing before this `{word}`"))
            }
            ("while" | "loop" | "repeat", _) => {
                Some("a loop needs a bound: write `for step in 1 to 20 { ... }`".to_owned())
            }
            ("break" | "continue", _) => {
                Some("leave a loop with `return`, and skip a step with `if`".to_owned())
            }
            (_, "+" | "-" | "/" | "//" | "%") => {
                Some(format!("name a new value with `let`, or change a `var` with `{word} = ...`"))
            }
            ("reveal" | "tell", _) => {
                Some("write `show VALUE`, or `show VALUE to SIDE`".to_owned())
            }
            ("both", _) => Some("to choose at once, write `both choose { ... }`".to_owned()),
            (_, "choose") => suggest(word, ["both"]).or_else(|| suggest(next, VERBS)),
            _ => suggest(word, KEYWORDS).or_else(|| suggest(next, VERBS)).or_else(|| {
                (next == "(").then(|| format!("to go on at a position, write `goto {word}(...)`"))
            }),
        };
        self.expected("a statement").maybe_help(remedy)
    }

    fn branches(&mut self) -> Parsed<StatementKind> {
        let condition = self.expr()?;
        let then = self.block()?;
        let otherwise = match self.eat_on_any_line("else") {
            false => Vec::new(),
            true if self.spelling() == "if" => vec![self.nested(Self::statement)?],
            true => self.block()?,
        };
        Ok(StatementKind::If(condition, then, otherwise))
    }

    fn moves(&mut self) -> Parsed<StatementKind> {
        let is_secret = self.in_secret()?;
        let open = self.open_brace()?;
        let mut moves = Vec::new();
        loop {
            while self.token() == Token::LineEnd || [",", ";"].contains(&self.spelling()) {
                self.advance();
            }
            if self.at_block_end() {
                break;
            }
            moves.push(self.one_move()?);
        }
        self.close("}", open)?;
        let otherwise = if self.eat_on_any_line("else") { Some(self.block()?) } else { None };
        Ok(StatementKind::Choose { moves, otherwise, is_secret })
    }

    fn one_move(&mut self) -> Parsed<Move> {
        if self.spelling() == "else" {
            let error = Diagnostic::at(self.span(), "`else` is not a move");
            return Err(error.help("put it after the moves: `choose { ... } else { ... }`"));
        }
        Ok(Move { head: self.head("hold if pot > 0 { ... }")?, body: self.block()? })
    }

    fn both_choose(&mut self) -> Parsed<Statement> {
        let span = self.advance().to(self.advance());
        let is_secret = self.in_secret()?;
        let open = self.open_brace()?;
        let mut moves = Vec::new();
        self.skip_separators(";");
        while !self.at_block_end() && moves.len() < 2 {
            moves.push(self.hidden_move()?);
            self.skip_separators(";");
        }
        self.refuse_else()?;
        let not_two = |span| Diagnostic::at(span, "`both choose` takes one move for each player");
        if self.token() == Token::Name {
            let remedy = match KEYWORDS.contains(&self.spelling()) {
                true => format!("a `}}` may be missing before this `{}`", self.spelling()),
                false => "give a player's options as an argument: `show(hand in hands)`".to_owned(),
            };
            return Err(not_two(self.span()).help(remedy));
        }
        self.close("}", open)?;
        let moves = moves.try_into().map_err(|_| {
            not_two(span)
                .help("list two, as in `both choose { bid(a in 1 to 3); bid(b in 1 to 3) }`")
        })?;
        self.refuse_else()?;
        let kind = StatementKind::BothChoose { moves, is_secret };
        Ok(Statement { kind, side: None, span, final_fields: Vec::new() })
    }

    fn hidden_move(&mut self) -> Parsed<HiddenMove> {
        let mut side = None;
        if self.ahead(1).1 == ":" {
            side = Some(self.name("the name of a side")?);
            self.advance();
            self.skip_lines();
        }
        self.refuse_else()?;
        let head = self.head("bid(card in hand) if card > 1")?;
        let is_separated = self.token() == Token::LineEnd || self.spelling() == ";";
        if self.eat_on_any_line("{") {
            return Err(Diagnostic::at(self.previous(), "a move in `both choose` has no block")
                .help("say what the two moves do after the `}` of `both choose`"));
        }
        if !is_separated && !self.at_block_end() {
            let is_bare = side.is_none() && head.clauses.is_empty() && self.token() == Token::Name;
            let remedy = format!("if `{0}` is a side, write `{0}: move(...)`", head.name.name);
            return Err(self
                .expected("the end of the line, or `;`")
                .maybe_help(is_bare.then_some(remedy)));
        }
        Ok(HiddenMove { side, head })
    }

    fn refuse_else(&mut self) -> Parsed<()> {
        if self.ahead(1).1 == ":" || !self.eat_on_any_line("else") {
            return Ok(());
        }
        Err(Diagnostic::at(self.previous(), "`both choose` has no `else`")
            .help("test with an `if` before it that each player has a move"))
    }

    /// A move up to its block. `example` shows where its guard goes.
    fn head(&mut self, example: &str) -> Parsed<Head> {
        if self.spelling() == "if" {
            let error = Diagnostic::at(self.span(), "a move starts with its name");
            return Err(error.help(format!("put the condition after it: `{example}`")));
        }
        let name = self.name("the name of a move")?;
        let open = self.span();
        let mut clauses =
            if self.eat("(") { self.list(open, ")", Self::source_clause)? } else { Vec::new() };
        if self.eat_on_any_line("if") {
            clauses.push(Clause::If(self.expr()?));
        }
        Ok(Head { span: self.since(name.span), name, clauses })
    }

    pub(super) fn target(&mut self) -> Parsed<Target> {
        let position = self.name("the name of a position")?;
        let fields = match self.spelling() {
            "(" => self.items_or_generator(")")?.0,
            _ => Vec::new(),
        };
        Ok(Target { span: self.since(position.span), position, fields })
    }
}
