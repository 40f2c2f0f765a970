//! A running `hiplint server`, and the messages to and from it. The benchmarks use this file too.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

/// Only a server that hangs takes this long, however busy the machine is.
pub const PATIENCE: Duration = Duration::from_secs(120);

pub struct Connection {
    pub process: Child,
    /// Each body, with the moment at which its last byte was read.
    bodies: Receiver<(Instant, Vec<u8>)>,
}

impl Connection {
    /// `hiplint` is the command without its arguments.
    pub fn start(hiplint: &mut Command) -> io::Result<Self> {
        let mut process =
            hiplint.arg("server").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let mut output = BufReader::new(process.stdout.take().expect("it was piped"));
        let (sender, bodies) = mpsc::channel();
        thread::spawn(move || {
            while let Some(body) = read_body(&mut output)
                && sender.send((Instant::now(), body)).is_ok()
            {}
        });
        Ok(Self { process, bodies })
    }

    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.process.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write_all(bytes)
    }

    pub fn send(&mut self, mut message: Value) -> io::Result<()> {
        message["jsonrpc"] = json!("2.0");
        self.write(&frame(message.to_string().as_bytes()))
    }

    pub fn receive(&self) -> io::Result<(Instant, Value)> {
        let (arrived, body) = self.bodies.recv_timeout(PATIENCE).map_err(io::Error::other)?;
        Ok((arrived, serde_json::from_slice(&body)?))
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

pub fn frame(body: &[u8]) -> Vec<u8> {
    [format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat()
}

fn read_body(output: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut header = String::new();
    output.read_line(&mut header).ok()?;
    let mut body = vec![0; header.strip_prefix("Content-Length: ")?.trim().parse().ok()?];
    output.read_line(&mut header).ok()?;
    output.read_exact(&mut body).ok()?;
    Some(body)
}
