//! A campaign file and a data directory, driven through the executable as a user would.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use serde_json::Value;

use super::{KLEETUNE, scratch, succeed, wait_for};

pub struct Project(tempfile::TempDir);

impl Project {
    pub fn new() -> Self {
        Self(scratch())
    }

    /// With `c.toml`, the campaign `c` on the stand-in and the sample, and these further tables.
    pub fn with_campaign(tables: &str) -> Self {
        let project = Self::new();
        project.write_campaign("c", tables);
        project
    }

    pub fn write_campaign(&self, name: &str, tables: &str) {
        let (bitcode, binary, klee) = (
            super::sample_bitcode(),
            super::sample_binary(),
            super::stand_in(),
        );
        let sandbox = serde_json::json!(super::protection());
        let head = format!("name = '{name}'\n[target]\nbitcode = {bitcode:?}\nbinary = {binary:?}");
        self.write(
            &format!("{name}.toml"),
            &format!("{head}\n[engine]\nklee = {klee:?}\nsandbox = {sandbox}\n{tables}"),
        );
    }

    /// Writes `s.toml`, the study `s` on the stand-in. Each of `programs` is the sample, with further entries.
    pub fn write_study(&self, head: &str, programs: &[(&str, &str)], tables: &str) {
        let (bitcode, binary) = (super::sample_bitcode(), super::sample_binary());
        let (klee, sandbox) = (super::stand_in(), serde_json::json!(super::protection()));
        let mut text =
            format!("name = 's'\n{head}\n[engine]\nklee = {klee:?}\nsandbox = {sandbox}\n");
        for (name, entries) in programs {
            text += &format!(
                "[programs.{name:?}]\nbitcode = {bitcode:?}\nbinary = {binary:?}\n{entries}\n"
            );
        }
        self.write("s.toml", &(text + tables));
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    /// `words` are split as a shell would.
    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(KLEETUNE);
        command
            .args(["--data-dir", "data"])
            .args(shlex::split(words).unwrap());
        command.current_dir(self.0.path()).stdin(Stdio::null());
        command
    }

    /// What a command that must succeed prints.
    #[track_caller]
    pub fn text(&self, words: &str) -> String {
        String::from_utf8(succeed(&mut self.command(words))).unwrap()
    }

    #[track_caller]
    pub fn json(&self, words: &str) -> Value {
        serde_json::from_str(&self.text(&format!("--json {words}"))).unwrap()
    }

    #[track_caller]
    pub fn list(&self, words: &str) -> Vec<Value> {
        serde_json::from_value(self.json(words)).unwrap()
    }

    /// Checks that the command exits with `code`, and that what it says has `words` in it.
    #[track_caller]
    pub fn says(&self, command: &str, code: i32, words: &str) {
        let output = self.command(command).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(code) && said.contains(words),
            "`{command}`: {}: {said}",
            output.status
        );
    }

    /// Runs `c.toml` to its end.
    #[track_caller]
    pub fn run(&self) -> String {
        self.text("run c.toml --listen 127.0.0.1:0 --workers 2")
    }

    /// Starts `run` or `serve` with two workers, and waits until it has printed its address.
    pub fn start(&self, words: &str) -> Daemon {
        self.start_command(self.command(&format!("{words} --listen 127.0.0.1:0 --workers 2")))
    }

    pub fn start_command(&self, mut command: Command) -> Daemon {
        let log = tempfile::NamedTempFile::new_in(self.0.path())
            .unwrap()
            .keep()
            .unwrap()
            .1;
        let file = File::options().append(true).open(&log).unwrap();
        let child = command
            .stdout(file.try_clone().unwrap())
            .stderr(file)
            .process_group(0)
            .spawn()
            .unwrap();
        let mut daemon = Daemon {
            child,
            log,
            address: String::new(),
            token: String::new(),
        };
        (daemon.address, daemon.token) = wait_for("the daemon's address", || {
            let ended = daemon.child.try_wait().unwrap().is_some();
            let log = daemon.log();
            let url = log
                .split_once("http://")
                .and_then(|(_, rest)| rest.split_once('\n'));
            assert!(url.is_some() || !ended, "{log}");
            url?.0
                .split_once("/?token=")
                .map(|(address, token)| (address.to_owned(), token.to_owned()))
        });
        daemon
    }

    /// The status of campaign `c`, as soon as it meets the condition.
    #[track_caller]
    pub fn wait_until(&self, what: &str, holds: impl Fn(&Value) -> bool) -> Value {
        wait_for(what, || Some(self.json("status c")).filter(&holds))
    }

    #[track_caller]
    pub fn wait_for_state(&self, state: &str) -> Value {
        self.wait_until(state, |status| status["state"] == state)
    }
}

/// A running `run` or `serve`, killed when it is dropped.
pub struct Daemon {
    child: Child,
    log: PathBuf,
    pub address: String,
    pub token: String,
}

impl Daemon {
    /// Both of its output streams so far.
    pub fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// Signals its process group, as a terminal does.
    pub fn signal(&self, signal: Signal) {
        killpg(Pid::from_raw(self.child.id().cast_signed()), signal).unwrap();
    }

    pub fn wait(&mut self) -> ExitStatus {
        wait_for("the daemon to exit", || self.child.try_wait().unwrap())
    }

    /// Sends a request such as `GET /api/v1/campaigns` with only these headers, and returns the
    /// status and the body as it arrives.
    pub fn open(
        &self,
        request: &str,
        headers: &[String],
        body: &str,
    ) -> (u16, impl BufRead + use<>) {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(super::PATIENCE)).unwrap();
        let headers: String = headers
            .iter()
            .map(|header| format!("{header}\r\n"))
            .collect();
        // In one piece: a body that came after the daemon had answered would reset the connection.
        let whole = format!(
            "{request} HTTP/1.0\r\n{headers}Content-Length: {}\r\n\r\n{body}",
            body.len()
        );
        stream.write_all(whole.as_bytes()).unwrap();
        let mut reader = BufReader::new(stream);
        let head: Vec<String> = (&mut reader)
            .lines()
            .map(Result::unwrap)
            .take_while(|line| !line.is_empty())
            .collect();
        (head[0].split(' ').nth(1).unwrap().parse().unwrap(), reader)
    }

    pub fn authorization(&self) -> String {
        format!("Authorization: Bearer {}", self.token)
    }

    /// Sends a request with the token, and returns the status and the JSON answer.
    pub fn call(&self, request: &str, body: &Value) -> (u16, Value) {
        let (status, mut reader) = self.open(request, &[self.authorization()], &body.to_string());
        let mut answer = String::new();
        reader.read_to_string(&mut answer).unwrap();
        (status, serde_json::from_str(&answer).unwrap())
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
