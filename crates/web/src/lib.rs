//! The server behind `bestchance serve`: it gives the page, and runs the page's requests on a pool of
//! threads. The page's source is in `page/`, and what is built from it in `bundle/`.
//!
//! This crate is internal: its API may change in any release.

mod assets;
mod body;
mod connections;
mod guard;
mod limits;
mod pool;
mod refusal;
mod routes;
mod supervise;

use std::io;
use std::net::{Ipv4Addr, TcpListener};

pub use limits::{Limits, SOLVES_AT_ONCE};

/// A server that has its port. It listens on the loopback address, and on no other.
#[derive(Debug)]
pub struct Server {
    listener: TcpListener,
    port: u16,
}

impl Server {
    /// Takes `port`, or any free one if that is 0.
    pub fn bind(port: u16) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        listener.set_nonblocking(true)?;
        Ok(Self { port: listener.local_addr()?.port(), listener })
    }

    /// The address of the page.
    pub fn url(&self) -> String {
        format!("http://{}:{}/", Ipv4Addr::LOCALHOST, self.port)
    }

    /// Answers requests until the process ends.
    pub fn run(self, limits: Limits) -> io::Result<()> {
        // One thread is enough, as all work on rules is done on others.
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        runtime.block_on(async {
            let listener = tokio::net::TcpListener::from_std(self.listener)?;
            connections::serve(listener, routes::all(limits)?).await
        })
    }
}
