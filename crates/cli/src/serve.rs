//! `bestchance serve`: starts the web page's server, and opens the page.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::ops::Range;
use std::time::Duration;

use bestchance_engine::{Diagnostic, cores, memory_limit};
use bestchance_web::{SOLVES_AT_ONCE, Server};
use clap::Args;

use crate::arguments::Limits;

/// The first free one is taken. A browser keeps drafts by port, so it should seldom change.
const USUAL_PORTS: Range<u16> = 7776..7786;
const USUAL_TIME: Duration = Duration::from_secs(120);
const USUAL_BYTES: usize = 2 << 30;

#[derive(Debug, Args)]
#[command(mut_arg("max_memory", |it| it.help("Stop each solve at this much memory [default: 2GiB]")))]
#[command(mut_arg("timeout", |it| it.help("Stop each solve after this long [default: 120]")))]
pub struct Serve {
    /// Listen on this port of 127.0.0.1, or on any free one if it is 0 [default: 7776]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Print the page's address, but do not open it in a browser
    #[arg(long)]
    no_open: bool,
    #[command(flatten)]
    limits: Limits,
}

impl Serve {
    /// Serves until the process is ended.
    pub fn run(&self) -> Result<(), Diagnostic> {
        let server = self.bind()?;
        let url = server.url();
        let _ = writeln!(io::stdout(), "The page is at {url}\nPress Ctrl-C to stop.");
        if !self.no_open && io::stdout().is_terminal() {
            // Without a browser, the address above is all that is needed.
            let _ = open::that_detached(&url);
        }
        let stopped = |error| Diagnostic::new(format!("the server has stopped: {error}"));
        server.run(self.limits()).map_err(stopped)
    }

    fn bind(&self) -> Result<Server, Diagnostic> {
        let mut port = self.port.unwrap_or(USUAL_PORTS.start);
        loop {
            match Server::bind(port) {
                Ok(server) => return Ok(server),
                Err(error)
                    if error.kind() == ErrorKind::AddrInUse
                        && self.port.is_none()
                        && USUAL_PORTS.contains(&(port + 1)) =>
                {
                    port += 1;
                }
                Err(error) => {
                    return Err(Diagnostic::new(format!("cannot listen on port {port}: {error}"))
                        .help("name another with `--port`, or take any free one with `--port 0`"));
                }
            }
        }
    }

    fn limits(&self) -> bestchance_web::Limits {
        let cores = cores();
        let usual = USUAL_BYTES.min(memory_limit(None) / SOLVES_AT_ONCE);
        bestchance_web::Limits {
            time: self.limits.timeout.unwrap_or(USUAL_TIME),
            bytes: memory_limit(self.limits.max_memory.or(Some(usual))),
            threads: self.limits.threads.map_or(cores, usize::from).min(cores),
        }
    }
}
