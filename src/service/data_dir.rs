//! The data directory: where things are in it, and who may use it now.
//!
//! A daemon holds one lock exclusively. Commands that work in process hold it shared, so that a
//! daemon does not start under them. The kernel frees either when its process dies.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::{self, Write};
use std::net::SocketAddr;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::{Result, ServiceError};

/// How long to wait for another process to get through starting or finishing.
const PATIENCE: Duration = Duration::from_mins(2);
const RETRY_INTERVAL: Duration = Duration::from_millis(25);

#[derive(Clone, Debug)]
pub struct DataDir(PathBuf);

/// Held by the daemon for as long as it runs.
pub struct DaemonLock {
    address_file: PathBuf,
    _lock: File,
}

/// How a command reaches the campaigns.
pub enum Access {
    Daemon(SocketAddr),
    /// No daemon runs, and none starts while this file is open.
    InProcess(File),
}

#[derive(Serialize, Deserialize)]
struct Address {
    host: String,
    address: SocketAddr,
}

impl DataDir {
    /// Makes the directory, for its owner alone, if it is new.
    pub fn open(path: &Path) -> Result<Self> {
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(path)
            .and_then(|()| path.canonicalize())
            .map(Self)
            .map_err(|cause| {
                ServiceError::Invalid(format!(
                    "cannot use {} as the data directory: {cause}",
                    path.display()
                ))
            })
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub(super) fn database(&self) -> PathBuf {
        self.0.join("kleetune.db")
    }

    /// The API's token. It is made once, so that a bookmark outlives the daemon.
    pub fn token(&self) -> Result<String> {
        let path = self.0.join("token");
        match fs::read_to_string(&path) {
            Ok(token) if !token.trim().is_empty() => return Ok(token.trim().to_owned()),
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                return Err(failed(&path)(error));
            }
            _ => {}
        }
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes)
            .map_err(|error| failed(&path)(io::Error::other(error.to_string())))?;
        let token = format!("{:032x}", u128::from_le_bytes(bytes));
        write_privately(&path, format!("{token}\n").as_bytes())?;
        Ok(token)
    }

    pub async fn access(&self) -> Result<Access> {
        self.retry(|| {
            let file = self.lock_file()?;
            if self.locked(file.try_lock_shared())? {
                return Ok(Some(Access::InProcess(file)));
            }
            Ok(self.daemon_address()?.map(Access::Daemon))
        })
        .await
    }

    /// Takes the directory for a daemon, or returns the address of the one that has it.
    pub async fn lock_for_daemon(&self) -> Result<std::result::Result<DaemonLock, SocketAddr>> {
        self.retry(|| {
            let file = self.lock_file()?;
            if self.locked(file.try_lock())? {
                let address_file = self.address_file();
                // It is left from a daemon that was killed.
                let _ = fs::remove_file(&address_file);
                return Ok(Some(Ok(DaemonLock {
                    address_file,
                    _lock: file,
                })));
            }
            if self.locked(file.try_lock_shared())? {
                return Ok(None);
            }
            Ok(self.daemon_address()?.map(Err))
        })
        .await
    }

    async fn retry<T>(&self, attempt: impl Fn() -> Result<Option<T>>) -> Result<T> {
        let began = Instant::now();
        while began.elapsed() < PATIENCE {
            if let Some(done) = attempt()? {
                return Ok(done);
            }
            tokio::time::sleep(RETRY_INTERVAL).await;
        }
        Err(ServiceError::Conflict(format!(
            "another kleetune holds {} and does not answer",
            self.0.display()
        )))
    }

    fn lock_file(&self) -> Result<File> {
        let path = self.0.join("lock");
        File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(&path)
            .map_err(failed(&path))
    }

    fn locked(&self, attempt: std::result::Result<(), TryLockError>) -> Result<bool> {
        match attempt {
            Ok(()) => Ok(true),
            Err(TryLockError::WouldBlock) => Ok(false),
            Err(TryLockError::Error(cause)) => Err(failed(&self.0)(cause)),
        }
    }

    fn address_file(&self) -> PathBuf {
        self.0.join("daemon.json")
    }

    /// Absent while the daemon starts or stops.
    fn daemon_address(&self) -> Result<Option<SocketAddr>> {
        let Some(Address { host, address }) = fs::read(self.address_file())
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok())
        else {
            return Ok(None);
        };
        // With a shared home, that port on this machine may be a stranger's, who must not get the token.
        if host != host_name() {
            return Err(ServiceError::Conflict(format!(
                "the daemon for {} runs on {host}; run this command there",
                self.0.display()
            )));
        }
        Ok(Some(address))
    }
}

impl DaemonLock {
    /// Tells other commands where the daemon listens.
    pub fn publish(&self, address: SocketAddr) -> Result<()> {
        let address = serde_json::json!(Address {
            host: host_name(),
            address
        });
        write_privately(&self.address_file, address.to_string().as_bytes())
    }

    /// Has other commands wait for the lock, and no longer call the daemon.
    pub fn withdraw(&self) {
        // A file that stays behind is ignored once the lock is free.
        let _ = fs::remove_file(&self.address_file);
    }
}

/// Replaces the file at once, with one that only its owner can read.
fn write_privately(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        file.write_all(bytes)?;
        file.persist(path)?;
        Ok(())
    };
    write().map_err(failed(path))
}

fn host_name() -> String {
    nix::unistd::gethostname()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

fn failed(path: &Path) -> impl FnOnce(io::Error) -> ServiceError {
    move |cause| ServiceError::Failed(format!("cannot use {}: {cause}", path.display()))
}
