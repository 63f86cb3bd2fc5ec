//! Executors start, watch and cancel trial processes, and do nothing else.

mod local;

use std::sync::Arc;

use futures_util::future::BoxFuture;
use tokio_util::sync::CancellationToken;

use crate::settings::{ExecutorKind, ExecutorSettings};
use crate::trial::{TrialEnd, TrialFolder};

pub trait Executor: Send + Sync {
    /// Runs the trial whose spec is in `folder`. When the future ends, so have the trial's
    /// processes. A trial that finishes before a cancellation reaches it still counts as finished.
    fn run(&self, folder: TrialFolder, cancel: CancellationToken) -> BoxFuture<'static, TrialEnd>;
}

pub fn executor(settings: &ExecutorSettings) -> Arc<dyn Executor> {
    match settings.kind {
        ExecutorKind::Local => Arc::new(local::Local),
    }
}
