//! The pipes and terminals of a test, and the feeding of their contents to the target.
//!
//! klee-replay keeps each open for half of its time-out, so a target that reads to the end waits
//! for seconds. Here the end comes as soon as the target has had everything.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::time::Duration;

use nix::pty::{Winsize, openpty};
use nix::sys::termios::{
    InputFlags, LocalFlags, OutputFlags, SetArg, SpecialCharacterIndices, tcgetattr, tcsetattr,
};
use nix::unistd::Pid;
use rustix::fs::{OFlags, fcntl_setfl};
use rustix::io::{FdFlags, fcntl_setfd};

use crate::sandbox::processes::wait_for_any;

/// That of klee-replay's terminals.
const WINDOW: Winsize = Winsize {
    ws_row: 24,
    ws_col: 80,
    ws_xpixel: 0,
    ws_ypixel: 0,
};

/// Our ends of one run's pipes and terminals. Dropping an end is the end of that input.
#[derive(Default)]
pub(super) struct Devices<'a>(Vec<Feed<'a>>);

struct Feed<'a> {
    our_end: File,
    unsent: &'a [u8],
    /// The target's end, if this is a terminal.
    terminal: Option<OwnedFd>,
}

/// Whether the process is asleep in a `read` of a terminal. Where Linux will not say, it is not.
pub(super) fn waits_for_terminal(process: Pid) -> bool {
    // The call's number, then its arguments in hexadecimal.
    let call = fs::read_to_string(format!("/proc/{process}/syscall")).unwrap_or_default();
    let file = || {
        let (number, arguments) = call.split_once(" 0x")?;
        let descriptor = u32::from_str_radix(arguments.split(' ').next()?, 16).ok()?;
        let path = fs::read_link(format!("/proc/{process}/fd/{descriptor}")).ok()?;
        (number.parse() == Ok(libc::SYS_read)).then_some(path)
    };
    file().is_some_and(|path| path.starts_with("/dev/pts"))
}

impl<'a> Devices<'a> {
    /// The reading end of a new pipe that delivers `contents`.
    pub fn pipe(&mut self, contents: &'a [u8]) -> io::Result<File> {
        let (reader, writer) = io::pipe()?;
        self.add(writer.into(), contents, None)?;
        Ok(OwnedFd::from(reader).into())
    }

    /// A new terminal in raw mode, on which `contents` are typed.
    pub fn terminal(&mut self, contents: &'a [u8]) -> io::Result<File> {
        let ends = openpty(&WINDOW, None)?;
        for end in [&ends.master, &ends.slave] {
            fcntl_setfd(end, FdFlags::CLOEXEC)?;
        }
        let mut mode = tcgetattr(&ends.slave)?;
        mode.input_flags = InputFlags::IGNBRK;
        mode.output_flags = OutputFlags::OPOST;
        mode.local_flags = LocalFlags::empty();
        mode.control_chars[SpecialCharacterIndices::VMIN as usize] = 1;
        tcsetattr(&ends.slave, SetArg::TCSANOW, &mode)?;
        self.add(ends.master, contents, Some(ends.slave.try_clone()?))?;
        Ok(ends.slave.into())
    }

    fn add(
        &mut self,
        our_end: OwnedFd,
        unsent: &'a [u8],
        terminal: Option<OwnedFd>,
    ) -> io::Result<()> {
        fcntl_setfl(&our_end, OFlags::NONBLOCK)?;
        self.0.push(Feed {
            our_end: our_end.into(),
            unsent,
            terminal,
        });
        self.feed();
        Ok(())
    }

    pub fn are_open(&self) -> bool {
        !self.0.is_empty()
    }

    /// Sends what there is room for, and closes each pipe that has been sent everything.
    pub fn feed(&mut self) {
        self.0.retain_mut(|feed| {
            match feed.our_end.write(feed.unsent) {
                Ok(sent) => feed.unsent = &feed.unsent[sent..],
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                // The target has closed its end.
                Err(_) => return false,
            }
            feed.terminal.is_some() || !feed.unsent.is_empty()
        });
    }

    /// Hangs up the terminals that have been read to the end. After that they are no terminals to
    /// the target, so this must wait until it is asleep.
    pub fn hang_up_drained_terminals(&mut self) {
        self.0.retain(|feed| {
            let unread = [feed.terminal.as_ref().map(AsFd::as_fd)];
            !feed.unsent.is_empty()
                || matches!(wait_for_any(unread, Some(Duration::ZERO)), Ok([true]))
        });
    }

    pub fn hang_up_terminals(&mut self) {
        self.0.retain(|feed| feed.terminal.is_none());
    }
}

#[cfg(test)]
mod tests {
    use std::process::{Command, Stdio};
    use std::thread;
    use std::time::Instant;

    use super::*;

    #[test]
    fn only_a_process_that_reads_a_terminal_waits_for_one() {
        let mut devices = Devices::default();
        let inputs = [Stdio::piped(), devices.terminal(b"").unwrap().into()];
        let mut readers = inputs.map(|input| Command::new("cat").stdin(input).spawn().unwrap());
        let [on_pipe, on_terminal] = [0, 1].map(|it| Pid::from_raw(readers[it].id().cast_signed()));

        let deadline = Instant::now() + Duration::from_secs(60);
        while !waits_for_terminal(on_terminal) {
            assert!(Instant::now() < deadline);
            thread::yield_now();
        }
        assert!(!waits_for_terminal(on_pipe));

        for reader in &mut readers {
            reader.kill().unwrap();
            reader.wait().unwrap();
        }
    }
}
