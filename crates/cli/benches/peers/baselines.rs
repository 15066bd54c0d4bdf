//! The programs to compare with. They are not part of the project, so each may be absent.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Outcome;
use crate::cases::Peer;
use crate::process::CommandLine;

const FOLDER_VARIABLE: &str = "BESTCHANCE_BASELINES";
const PYTHON_VARIABLE: &str = "BESTCHANCE_PYTHON";

fn file(name: &str) -> Outcome<PathBuf> {
    let folder = env::var_os(FOLDER_VARIABLE)
        .ok_or_else(|| format!("set {FOLDER_VARIABLE} to the folder that holds {name}"))?;
    // Cargo runs a benchmark in its own crate, but people give paths from the workspace's root.
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("crates/cli");
    let path = root.join(folder).join(name);
    if !path.is_file() {
        return Err(format!("there is no {} (check {FOLDER_VARIABLE})", path.display()).into());
    }
    Ok(path)
}

pub fn bestchance(arguments: &str) -> CommandLine {
    let words = [env!("CARGO_BIN_EXE_bestchance")].into_iter().chain(arguments.split_whitespace());
    words.map(OsString::from).collect()
}

impl Peer {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Cpp { source, .. } => source,
            Self::Storm { .. } => "Storm",
            Self::Ourselves { name, .. } => name,
        }
    }

    /// Makes the peer ready to run, or says why it cannot be.
    pub fn prepare(&self) -> Outcome<CommandLine> {
        match self {
            Self::Cpp { source, arguments } => {
                let program =
                    Path::new(env!("CARGO_TARGET_TMPDIR")).join(source).with_extension("");
                let mut build = Command::new("g++");
                build.args(["-O3", "-march=native", "-o"]).arg(&program).arg(file(source)?);
                if !build.status().is_ok_and(|status| status.success()) {
                    return Err(format!("g++ is missing, or cannot build {source}").into());
                }
                let arguments = arguments.split_whitespace().map(OsString::from);
                Ok([program.into()].into_iter().chain(arguments).collect())
            }
            Self::Storm { model, constants, property, is_exact } => {
                let model = file(model)?;
                let python = env::var_os(PYTHON_VARIABLE).unwrap_or("python3".into());
                let import = Command::new(&python).args(["-c", "import stormpy"]).output();
                if !import.is_ok_and(|import| import.status.success()) {
                    let python = python.display();
                    return Err(format!("{python} has no stormpy (set {PYTHON_VARIABLE})").into());
                }
                let script = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/peers/storm.py");
                let mode = if *is_exact { "exact" } else { "float" };
                Ok(vec![
                    python,
                    script.into(),
                    model.into(),
                    constants.into(),
                    property.into(),
                    mode.into(),
                ])
            }
            Self::Ourselves { arguments, .. } => Ok(bestchance(arguments)),
        }
    }
}
