//! The data directory: where things are in it, and who may use it now.
//!
//! A daemon holds one lock exclusively. Commands that work in process hold it shared, so that a
//! daemon does not start under them. The kernel frees either when its process dies.

use std::fs::{self, DirBuilder, File, Permissions, TryLockError};
use std::io::{self, Write};
use std::net::SocketAddr;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use nix::sys::statfs::statfs;
use serde::{Deserialize, Serialize};

use crate::model::ErrorClass;
use crate::run::host_name;

type Result<T> = std::result::Result<T, DataDirError>;

#[derive(Debug, thiserror::Error)]
pub enum DataDirError {
    #[error("cannot use {} as the data directory: {cause}", path.display())]
    Unusable { path: PathBuf, cause: io::Error },

    #[error("the daemon for {} runs on {host}; run this command there", path.display())]
    OtherHost { path: PathBuf, host: String },
    #[error("cannot use {}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
}

impl DataDirError {
    pub fn class(&self) -> ErrorClass {
        match self {
            Self::Unusable { .. } => ErrorClass::Invalid,
            Self::OtherHost { .. } => ErrorClass::Conflict,
            Self::File { .. } => ErrorClass::Failed,
        }
    }
}

#[derive(Clone, Debug)]
pub struct DataDir(PathBuf);

/// Held by the daemon for as long as it runs.
pub struct DaemonLock {
    address_file: PathBuf,
    _lock: File,
}

/// How a command reaches the campaigns.
pub enum DataDirAccess {
    Daemon(DaemonAddress),
    /// No daemon runs, and none starts while this file is open.
    InProcess(File),
}

/// What a token lets its holder do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Right {
    Watch,
    Steer,
}

/// Where a daemon is.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DaemonAddress {
    host: String,
    pub address: SocketAddr,
    /// Absent for a daemon of the first release.
    #[serde(default)]
    pub pid: Option<i32>,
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
            .map_err(|cause| DataDirError::Unusable {
                path: path.to_owned(),
                cause,
            })
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub(super) fn database(&self) -> PathBuf {
        self.0.join("kleetune.db")
    }

    /// Says so if the directory is on a file system on which SQLite may lose data.
    pub fn network_warning(&self) -> Option<String> {
        let kind = network_file_system(statfs(&self.0).ok()?.filesystem_type().0 as u32)?;
        Some(format!(
            "{} is on {kind}. The database is safe there only if one machine alone ever opens it; a local disk is better",
            self.0.display()
        ))
    }

    /// One of the API's tokens. It is made once, so that a bookmark outlives the daemon.
    pub fn token(&self, right: Right) -> Result<String> {
        let path = self.0.join(match right {
            Right::Watch => "token-read-only",
            Right::Steer => "token",
        });
        match fs::read_to_string(&path) {
            Ok(token) if !token.trim().is_empty() => {
                // A copy or a restore may have opened it to others.
                if path.metadata().is_ok_and(|file| file.mode() & 0o077 != 0) {
                    fs::set_permissions(&path, Permissions::from_mode(0o600))
                        .map_err(failed(&path))?;
                }
                return Ok(token.trim().to_owned());
            }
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

    /// Nothing while a daemon starts or stops.
    pub fn try_access(&self) -> Result<Option<DataDirAccess>> {
        let file = self.lock_file()?;
        if self.locked(file.try_lock_shared())? {
            return Ok(Some(DataDirAccess::InProcess(file)));
        }
        Ok(self.daemon_address()?.map(DataDirAccess::Daemon))
    }

    /// Takes the directory for a daemon, or finds the one that has it. Nothing while another
    /// command works in it, or a daemon starts or stops.
    pub fn try_lock_for_daemon(
        &self,
    ) -> Result<Option<std::result::Result<DaemonLock, DaemonAddress>>> {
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
    }

    /// The processes of this machine that hold the lock, as far as the kernel tells.
    pub fn holders(&self) -> Vec<i32> {
        let inode = self.0.join("lock").metadata().ok().map(|file| file.ino());
        let locks = procfs::locks().unwrap_or_default().into_iter();
        locks
            .filter(|lock| Some(lock.inode) == inode)
            .filter_map(|lock| lock.pid)
            .collect()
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
    fn daemon_address(&self) -> Result<Option<DaemonAddress>> {
        let Some(daemon) = fs::read(self.address_file())
            .ok()
            .and_then(|bytes| serde_json::from_slice::<DaemonAddress>(&bytes).ok())
        else {
            return Ok(None);
        };
        // With a shared home, that port on this machine may be a stranger's, who must not get the token.
        if daemon.host != host_name() {
            return Err(DataDirError::OtherHost {
                path: self.0.clone(),
                host: daemon.host,
            });
        }
        Ok(Some(daemon))
    }
}

impl DaemonLock {
    /// Tells other commands where the daemon listens.
    pub fn publish(&self, address: SocketAddr) -> Result<()> {
        let address = serde_json::json!(DaemonAddress {
            host: host_name(),
            address,
            pid: Some(std::process::id().cast_signed())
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

/// By the magic number that `statfs` gives.
fn network_file_system(magic: u32) -> Option<&'static str> {
    Some(match magic {
        0x6969 => "NFS",
        0x517B | 0xFE53_4D42 | 0xFF53_4D42 => "SMB",
        0x0BD0_0BD0 => "Lustre",
        0x4750_4653 => "GPFS",
        0x00C3_6400 => "CephFS",
        0x1983_0326 => "BeeGFS",
        0x5346_414F | 0x6B41_4653 => "AFS",
        _ => return None,
    })
}

fn failed(path: &Path) -> impl FnOnce(io::Error) -> DataDirError {
    move |cause| DataDirError::File {
        path: path.to_owned(),
        cause,
    }
}
