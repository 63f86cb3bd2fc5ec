//! Threads for work that must stay off the async runtime.
//!
//! Trials are timed, so the threads of the analyses give way where cores are short.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;

use rayon::ThreadPool;
use tokio::sync::oneshot;

/// Answers that someone is waiting for must not queue behind a model that takes seconds.
pub static QUICK: LazyLock<Threads> = LazyLock::new(|| Threads::start("analysis", 5));
pub static SLOW: LazyLock<Threads> = LazyLock::new(|| Threads::start("model", 15));

pub struct Threads(ThreadPool);

#[derive(Debug, thiserror::Error)]
#[error("the analysis failed, which is a bug in kleetune; the daemon's log says where")]
pub struct Panicked;

impl Threads {
    fn start(name: &'static str, niceness: i32) -> Self {
        let pool = rayon::ThreadPoolBuilder::new()
            .thread_name(move |index| format!("{name}-{index}"))
            .start_handler(move |_| {
                // On Linux this changes the calling thread alone. Without it, analyses still work.
                let _ = rustix::process::nice(niceness);
            })
            .build();
        Self(pool.expect("the system can start a thread for each core"))
    }

    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Panicked> {
        let (done, result) = oneshot::channel();
        self.0
            .spawn(move || drop(done.send(catch_unwind(AssertUnwindSafe(work)))));
        result.await.ok().and_then(Result::ok).ok_or(Panicked)
    }
}

/// Runs blocking work off the runtime's threads. A panic goes on in the caller.
pub async fn unblock<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await {
        Ok(value) => value,
        Err(error) => std::panic::resume_unwind(error.into_panic()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_panicking_analysis_fails_alone() {
        assert!(QUICK.run(|| panic!("on purpose")).await.is_err());
        assert_eq!(QUICK.run(|| 6 * 7).await.unwrap(), 42);
    }
}
