//! Standard input, word by word.

use std::sync::Arc;

use bestchance_engine::{
    Budget, Diagnostic, Given, GivenKind, ListForm, Setting, Source, Span, check_room_to_parse,
    parse_number, read_input,
};

const BRACKETS: [char; 4] = ['{', '}', '[', ']'];

/// Words are divided by white space. Where `punctuated`, commas divide them too, and a bracket is
/// a word of its own.
pub struct Input {
    source: Arc<Source>,
    punctuated: bool,
    /// The last word taken.
    last: Span,
}

impl Input {
    pub fn from_stdin(budget: &Budget) -> Result<Self, Diagnostic> {
        let source = read_input("<stdin>", std::io::stdin().lock(), budget)?;
        Ok(Self { source, punctuated: false, last: Span::default() })
    }

    pub fn punctuated(self) -> Self {
        Self { punctuated: true, ..self }
    }

    /// Fails unless `budget` has the memory to hold every word as a value.
    pub fn check_room_to_parse(&self, budget: &Budget) -> Result<(), Diagnostic> {
        check_room_to_parse(&self.source, budget)
    }

    pub fn text(&self, span: Span) -> &str {
        &self.source.text()[span.start..span.end]
    }

    pub fn peek(&self) -> Option<Span> {
        // An old end-of-file mark can close a file that was saved on Windows.
        let divides = |c: char| c.is_whitespace() || c == '\x1a' || (self.punctuated && c == ',');
        let stands_alone = |c: char| self.punctuated && BRACKETS.contains(&c);
        let text = self.source.text();
        let start = self.last.end + text[self.last.end..].find(|c| !divides(c))?;
        let length = text[start..].find(|c| divides(c) || stands_alone(c));
        Some((start..length.map_or(text.len(), |length| start + length.max(1))).into())
    }

    pub fn error(&self, span: Span, message: String) -> Diagnostic {
        Diagnostic::at(span, message).within(&self.source)
    }

    /// The next word, which should be `what`.
    pub fn word(&mut self, what: &str) -> Result<Span, Diagnostic> {
        self.take().ok_or_else(|| self.error(self.last, format!("the input ends before {what}")))
    }

    /// The next word, if there is one.
    pub fn take(&mut self) -> Option<Span> {
        self.peek().inspect(|&span| self.last = span)
    }

    /// The last word taken.
    pub fn last(&self) -> Span {
        self.last
    }

    /// The bytes of the whole input.
    pub fn size(&self) -> usize {
        self.source.text().len()
    }

    pub fn not_a_number(&self, span: Span, what: &str) -> Diagnostic {
        self.expected(span, what).help("write a whole number that fits in 64 bits")
    }

    /// Takes the next word if it is `word`.
    pub fn eat(&mut self, word: &str) -> bool {
        let found = self.peek().filter(|&span| self.text(span) == word);
        found.inspect(|&span| self.last = span).is_some()
    }

    pub fn expected(&self, span: Span, what: &str) -> Diagnostic {
        let found: String = self.text(span).chars().take(40).collect();
        self.error(span, format!("expected {what}, found `{found}`"))
    }

    /// The next word as a whole number, which is `what`.
    pub fn count(&mut self, what: &str) -> Result<u64, Diagnostic> {
        let span = self.word(what)?;
        let remedy = || format!("write a whole number from 0 to {}", u64::MAX);
        self.text(span).parse().map_err(|_| self.expected(span, what).help(remedy()))
    }

    /// The next word as a whole number for the rules, which is `what`.
    pub fn number(&mut self, what: &str) -> Result<Given, Diagnostic> {
        let span = self.word(what)?;
        let digits = Some(self.text(span)).filter(|text| text.parse::<i64>().is_ok());
        let wrong = || self.not_a_number(span, what);
        Ok(self.given(GivenKind::Number(digits.and_then(parse_number).ok_or_else(wrong)?)))
    }

    /// The next word as a word for the rules, which is `what`.
    pub fn name(&mut self, what: &str) -> Result<Given, Diagnostic> {
        let span = self.word(what)?;
        Ok(self.given(GivenKind::Text(self.text(span).to_owned())))
    }

    /// A value that ends at the last word taken.
    pub fn given(&self, kind: GivenKind) -> Given {
        Given { kind, source: self.source.clone(), span: self.last }
    }

    /// Fails if a comma between `numbers` may be meant as part of one.
    pub fn check_commas<'a>(
        &self,
        numbers: impl Iterator<Item = &'a Given> + Clone,
    ) -> Result<(), Diagnostic> {
        let checked = ListForm::default().check(self.source.text(), numbers.map(|it| it.span));
        checked.map_err(|error| error.within(&self.source))
    }

    pub fn line_of(&self, given: &Given) -> usize {
        self.source.line_and_column(given.span.start).0
    }

    /// Fails if any word is left.
    pub fn finish(&self) -> Result<(), Diagnostic> {
        self.peek().map_or(Ok(()), |span| Err(self.expected(span, "the end of the input")))
    }
}

pub fn setting(name: &str, value: Given) -> Setting {
    Setting { path: name.to_owned(), span: value.span, value }
}
