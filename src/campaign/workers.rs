//! The machine's room for trials, which all campaigns share.

use std::num::NonZero;
use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::settings::Budget;

/// Each campaign queues for one worker at a time and is served in order, so they take turns.
#[derive(Clone, Debug)]
pub struct Workers {
    free: Arc<Semaphore>,
    count: u32,
    memory_bytes: u64,
}

/// The right to run one trial, until it is dropped.
pub type Worker = OwnedSemaphorePermit;

impl Workers {
    /// One for each core, unless the user says how many.
    pub fn new(count: Option<NonZero<u32>>) -> Self {
        let cores = || std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32);
        let count = count.map_or_else(cores, NonZero::get);
        let memory_bytes =
            nix::sys::sysinfo::sysinfo().map_or(u64::MAX, |machine| machine.ram_total());
        Self {
            free: Arc::new(Semaphore::new(count as usize)),
            count,
            memory_bytes,
        }
    }

    /// How many trials a campaign with this budget runs at once, at most.
    pub fn allowed(&self, budget: &Budget) -> u32 {
        let memory_holds = u32::try_from(self.memory_bytes / budget.memory.0).unwrap_or(u32::MAX);
        budget.workers.unwrap_or(memory_holds).clamp(1, self.count)
    }

    pub async fn take(self) -> Worker {
        self.free
            .acquire_owned()
            .await
            .expect("the semaphore is never closed")
    }
}
