//! Stands before a loopback server, counts what passes, and spoils the answers that it is told to.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::web::answer;

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    Busy,
    /// Half of the body comes, and then the connection ends.
    Cut,
    /// Half of the body comes, and then nothing.
    Stall,
}

pub struct Proxy {
    /// As `127.0.0.1:1234`.
    pub address: String,
    body_bytes: Arc<AtomicUsize>,
}

impl Proxy {
    /// `fault_for` sees the head of each request, in lower case, before the server does.
    pub fn before(server: &str, fault_for: impl Fn(&str) -> Option<Fault> + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let proxy = Self { address: listener.local_addr().unwrap().to_string(), body_bytes: Arc::default() };
        let shared = Arc::new((server.trim_start_matches("http://").to_owned(), fault_for, proxy.body_bytes.clone()));
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let shared = shared.clone();
                std::thread::spawn(move || relay(client, &shared.0, &shared.1, &shared.2));
            }
        });
        proxy
    }

    /// Of the bodies of successful answers for ranges, since the last call.
    pub fn take_bytes(&self) -> usize {
        self.body_bytes.swap(0, Ordering::Relaxed)
    }
}

/// Spoils so many of the requests whose heads have `word`, and no later one.
pub fn at_first(times: usize, word: &'static str, fault: Fault) -> impl Fn(&str) -> Option<Fault> + Send + Sync {
    let seen = AtomicUsize::new(0);
    move |head| (head.contains(word) && seen.fetch_add(1, Ordering::Relaxed) < times).then_some(fault)
}

fn relay(
    mut client: TcpStream,
    server: &str,
    fault_for: &dyn Fn(&str) -> Option<Fault>,
    count: &AtomicUsize,
) -> io::Result<()> {
    let (mut reader, mut head) = (BufReader::new(client.try_clone()?), String::new());
    while reader.read_line(&mut head)? > 2 {}
    let fault = fault_for(&head.to_lowercase());
    if let Some(Fault::Busy) = fault {
        return client.write_all(&answer(503, ""));
    }
    let mut upstream = TcpStream::connect(server)?;
    write!(upstream, "{}\r\nConnection: close\r\n\r\n", head.trim_end())?;
    let mut reply = Vec::new();
    upstream.read_to_end(&mut reply)?;
    let body_start = reply.windows(4).position(|four| four == b"\r\n\r\n").map_or(0, |end| end + 4);
    if fault.is_some() {
        reply.truncate(body_start.midpoint(reply.len()));
    }
    if reply.starts_with(b"HTTP/1.1 206") {
        count.fetch_add(reply.len() - body_start, Ordering::Relaxed);
    }
    client.write_all(&reply)?;
    if let Some(Fault::Stall) = fault {
        // Until the client gives up.
        io::copy(&mut reader, &mut io::sink())?;
    }
    Ok(())
}
