//! Messages about what users wrote, and the one place that renders them.

use std::fmt;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::source::{Source, Span};

/// Why there is no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The input is wrong.
    Mistake,
    /// The input may be right, but is too large for the time or the memory.
    Limit,
}

/// What went wrong, where, and what to do about it. `Display` gives the whole report.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Why there is no answer.
    pub cause: Cause,
    /// One line that says what is wrong.
    pub message: String,
    /// Background, such as the play that leads here.
    pub notes: Vec<String>,
    /// The remedy, where there is one.
    pub help: Option<String>,
    is_warning: bool,
    span: Option<Span>,
    source: Option<Arc<Source>>,
}

impl Diagnostic {
    /// A mistake that has no place in a text.
    pub fn new(message: impl Into<String>) -> Self {
        let (cause, message, notes) = (Cause::Mistake, message.into(), Vec::new());
        Self { cause, message, notes, help: None, is_warning: false, span: None, source: None }
    }

    /// A mistake at `span`, in the text that [`within`](Self::within) names.
    pub fn at(span: Span, message: impl Into<String>) -> Self {
        Self { span: (span != Span::NOWHERE).then_some(span), ..Self::new(message) }
    }

    /// Names the text that the span is in, unless one is named already.
    pub fn within(mut self, source: &Arc<Source>) -> Self {
        self.source.get_or_insert_with(|| source.clone());
        self
    }

    /// Gives the report a place.
    pub fn placed(self, span: Span) -> Self {
        Self { span: Some(span), ..self }
    }

    pub(crate) fn span(&self) -> Option<Span> {
        self.span
    }

    /// Sets the remedy.
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Sets the remedy, if there is one.
    pub fn maybe_help(self, help: Option<String>) -> Self {
        Self { help: help.or(self.help), ..self }
    }

    /// Adds background.
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Blames a limit instead of the input.
    pub fn limit(self) -> Self {
        Self { cause: Cause::Limit, ..self }
    }

    /// Makes it a report that stops nothing.
    pub fn warning(self) -> Self {
        Self { is_warning: true, ..self }
    }

    /// Whether it stops nothing.
    pub fn is_warning(&self) -> bool {
        self.is_warning
    }

    /// The file, line and column, where they apply.
    pub fn location(&self) -> Option<(&str, usize, usize)> {
        let source = self.source.as_ref().filter(|source| source.is_file())?;
        let (line, column) = source.line_and_column(self.span?.start);
        Some((source.name(), line, column))
    }

    /// The line and column just past the mistake, where it has a [`location`](Self::location).
    pub fn end(&self) -> Option<(usize, usize)> {
        let source = self.source.as_ref().filter(|source| source.is_file())?;
        Some(source.line_and_column(self.span?.end))
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let level = if self.is_warning { Level::WARNING } else { Level::ERROR };
        let mut group = Group::with_title(level.primary_title(&self.message));
        if let (Some(source), Some(span)) = (&self.source, self.span) {
            let text = source.text();
            let start = text.floor_char_boundary(span.start);
            // Only the first line is underlined, so that a long block gives a short excerpt.
            let line_end = text[start..].find('\n').map_or(text.len(), |length| start + length);
            let end = text.floor_char_boundary(span.end).clamp(start, line_end);
            let underline = AnnotationKind::Primary.span(start..end);
            group = group.element(Snippet::source(text).path(source.name()).annotation(underline));
        }
        // The renderer trusts these texts, and they can quote what a stranger wrote.
        let printable =
            |text: &str| text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}");
        for note in &self.notes {
            group = group.element(Level::NOTE.message(printable(note)));
        }
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(printable(help)));
        }
        out.write_str(&Renderer::plain().render(&[group]))
    }
}

impl std::error::Error for Diagnostic {}

/// "did you mean `x`?", if one of `candidates` is spelled much like `name`.
pub fn suggest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    const LONGEST: usize = 64;
    let typed = name.to_lowercase();
    let allowed = typed.chars().count().div_ceil(3).min(typed.chars().count().saturating_sub(1));
    let (distance, closest) = candidates
        .into_iter()
        .filter(|candidate| *candidate != name && candidate.len().max(name.len()) <= LONGEST)
        .map(|candidate| (strsim::osa_distance(&typed, &candidate.to_lowercase()), candidate))
        .min_by_key(|&(distance, _)| distance)?;
    (distance <= allowed).then(|| format!("did you mean `{closest}`?"))
}

/// "`a`, `b` and `c`", with `conjunction` before the last name.
pub fn listing<'a>(names: impl IntoIterator<Item = &'a str>, conjunction: &str) -> String {
    const MOST: usize = 40;
    let mut names: Vec<_> = names.into_iter().map(|name| format!("`{name}`")).collect();
    if names.len() > MOST {
        let others = names.len() - MOST;
        names.truncate(MOST);
        names.push(format!("{others} others"));
    }
    match names.split_last() {
        None => "none".to_owned(),
        Some((only, [])) => only.clone(),
        Some((last, others)) => format!("{} {conjunction} {last}", others.join(", ")),
    }
}

/// "1 field" or "2 fields".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `count` with commas between the thousands.
pub fn with_separators(count: u64) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", with_separators(count / 1000), count % 1000),
    }
}
