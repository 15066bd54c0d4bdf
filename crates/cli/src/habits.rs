//! The spellings that users of PRISM and Storm are used to.

use std::ffi::OsString;

use bestchance_engine::{Axis, Diagnostic, parse_fraction, prism};

/// The command line with their options spelled as here. PRISM's have one dash, which clap would read as `-p` and a value.
pub fn respelled(arguments: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    let mut all = Vec::from_iter(arguments);
    // Neither tool has commands.
    if all.get(1).is_some_and(|it| it == "--prism" || prism::is_model_name(&it.to_string_lossy())) {
        all.insert(1, "solve".into());
    }
    let (mut own, mut model) = (Vec::new(), None);
    let mut rest = all.into_iter();
    while let Some(argument) = rest.next() {
        match argument.to_str().unwrap_or_default() {
            "--" => own.extend([argument].into_iter().chain(&mut rest)),
            "-pf" | "-pctl" | "-csl" | "-prop" | "-property" => own.push("--prop".into()),
            "-const" => own.push("--const".into()),
            "-exact" => own.push("--exact".into()),
            "--prism" if model.is_none() => model = rest.next(),
            text if model.is_none() && text.starts_with("--prism=") => {
                model = text.split_once('=').map(|(_, file)| file.into());
            }
            _ => own.push(argument),
        }
    }
    let after_command = own.len().min(2);
    own.splice(after_command..after_command, model);
    own
}

/// Whether `text` is the name of a file of properties, as Storm's `--prop` takes one.
pub fn is_properties_name(text: &str) -> bool {
    let extension = text.rsplit_once('.').map_or("", |(_, extension)| extension);
    ["props", "prop", "pctl", "csl"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// A constant with a range of values: `N=1:10`, or with a step `p=0:0.1:1`.
pub struct ConstantRange<'a> {
    pub name: &'a str,
    pub first: &'a str,
    step: &'a str,
    last: &'a str,
}

impl<'a> ConstantRange<'a> {
    /// The range that `assignment` gives, if it gives one.
    pub fn of(assignment: &'a str) -> Option<Self> {
        let (name, value) = assignment.split_once('=')?;
        let (first, step, last) = match Vec::from_iter(value.split(':').map(str::trim))[..] {
            [first, last] => (first, "1", last),
            [first, step, last] => (first, step, last),
            _ => return None,
        };
        Some(Self { name: name.trim(), first, step, last })
    }

    pub fn axis(&self) -> Result<Axis, Diagnostic> {
        let Self { name, first, step, last } = self;
        let problem = match [first, step, last].map(|it| parse_fraction(it)) {
            [Some(first), _, Some(last)] if first > last => "ends below its start",
            [_, Some(step), _] if step <= 0.into() => "needs a step above 0",
            // The step comes in the middle, which is easily forgotten.
            [Some(from), Some(by), Some(to)] if *step != "1" && by > &to - &from => {
                "has a step that is longer than it"
            }
            [Some(_), Some(_), Some(_)] => {
                return Axis::parse("--const", &format!("{name}={first} to {last} by {step}"));
            }
            _ => "is not made of numbers",
        };
        Err(Diagnostic::new(format!("the range of `{name}` {problem}"))
            .help("write it as `first:last` or `first:step:last`, as in `p=0:0.1:1`"))
    }
}
