//! What passes over the socket between a session and its replayer.
//!
//! The session sends a job, and then one test at a time. A test travels as its bytes, so the
//! sandbox need not show the folder that it came from.

use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{NativeRoute, Probe, Replay, ReplaySpec};

/// What the caller wants to know besides the branches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ReplayPurpose {
    /// Where a crash was.
    Measure,
    /// What the target printed.
    Show,
    /// What gcov makes of the counters.
    CrossCheck,
    /// How far it comes along some routes.
    Follow,
    /// Only roughly what it covers, and quickly.
    Probe,
}

/// The first line that a replayer is sent.
#[derive(Debug, Serialize, Deserialize)]
pub struct ReplayJob {
    /// It names a klee-replay only if that is to run the tests.
    pub spec: ReplaySpec,
    pub purpose: ReplayPurpose,
    /// To be followed in each replay.
    pub routes: Vec<NativeRoute>,
    pub scratch: PathBuf,
}

/// A line that it sends back: `Ready`, then one for each test.
#[derive(Debug, Serialize, Deserialize)]
pub enum ReplayerMessage {
    Ready,
    Replayed(Box<Replay>),
    Probed(Probe),
    Failed(String),
}

pub fn write_line(mut socket: &UnixStream, value: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(value)?;
    line.push(b'\n');
    socket.write_all(&line)
}

/// `limit` is the time that the target may use.
pub fn write_test(mut socket: &UnixStream, ktest: &[u8], limit: Duration) -> io::Result<()> {
    let header = [ktest.len() as u64, limit.as_micros() as u64].map(u64::to_ne_bytes);
    socket.write_all(&[header.as_flattened(), ktest].concat())
}

/// `None` once the session has no more.
pub fn read_test(socket: &mut impl Read) -> io::Result<Option<(Vec<u8>, Duration)>> {
    let mut header = [[0; size_of::<u64>()]; 2];
    match socket.read_exact(header.as_flattened_mut()) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return Ok(None),
        read => read?,
    }
    let [length, limit] = header.map(u64::from_ne_bytes);
    let mut ktest = vec![0; length as usize];
    socket.read_exact(&mut ktest)?;
    Ok(Some((ktest, Duration::from_micros(limit))))
}
