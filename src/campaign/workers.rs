//! The machine's room for trials, which all campaigns share.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::num::NonZero;

use tokio::sync::{mpsc, oneshot};

use super::machine;
use crate::settings::{Memory, Settings};
use crate::store::CampaignId;

/// Few enough for the submit limit of most clusters.
const USUAL_JOBS: u32 = 100;

/// The queue for workers. A task of its own hands them out.
#[derive(Clone, Debug)]
pub struct Workers {
    messages: mpsc::UnboundedSender<WorkerMessage>,
    capacity: Capacity,
}

#[derive(Clone, Copy, Debug)]
struct Capacity {
    trials: u32,
    memory_bytes: u64,
}

/// What a worker is wanted for. An import has no campaign yet.
#[derive(Clone, Copy, Debug, Default)]
pub struct Claim {
    pub campaign: Option<CampaignId>,
    pub priority: i32,
    pub memory_bytes: u64,
}

impl Claim {
    pub(super) fn of(campaign: CampaignId, settings: &Settings) -> Self {
        Self {
            campaign: Some(campaign),
            priority: settings.schedule.priority,
            memory_bytes: settings.budget.memory.0,
        }
    }
}

/// The right to run one trial, until it is dropped.
#[derive(Debug)]
pub struct Worker(Option<(Claim, mpsc::UnboundedSender<WorkerMessage>)>);

impl Worker {
    /// A place on a cluster, which takes nothing from this machine.
    pub const ELSEWHERE: Self = Self(None);
}

/// There are never more of them under way than campaigns and workers.
#[derive(Debug)]
enum WorkerMessage {
    Wanted(Claim, oneshot::Sender<Worker>),
    Freed(Claim),
}

impl Workers {
    /// As many as the cores and the memory hold, unless the user says how many.
    pub fn new(count: Option<NonZero<u32>>) -> Self {
        Self::with(Capacity {
            trials: count.map_or_else(machine::cores, NonZero::get),
            memory_bytes: count.map_or_else(machine::memory_bytes, |_| u64::MAX),
        })
    }

    fn with(capacity: Capacity) -> Self {
        let (messages, inbox) = mpsc::unbounded_channel();
        tokio::spawn(hand_out(capacity, inbox, messages.downgrade()));
        Self { messages, capacity }
    }

    /// How many trials the campaign has under way at once, at most.
    pub fn allowed(
        &self,
        Settings {
            budget, executor, ..
        }: &Settings,
    ) -> u32 {
        let is_on_cluster = executor.slurm().is_some();
        let room = self.room(budget.memory, is_on_cluster);
        match budget.workers {
            Some(asked) if is_on_cluster || asked < room => asked,
            _ => room,
        }
    }

    /// How many trials with this much memory run at once, unless the user says how many.
    pub fn room(&self, memory: Memory, is_on_cluster: bool) -> u32 {
        if is_on_cluster {
            return USUAL_JOBS;
        }
        let memory_holds = u32::try_from(self.capacity.memory_bytes / memory.0).unwrap_or(u32::MAX);
        memory_holds.clamp(1, self.capacity.trials)
    }

    /// Joins the queue at once. Dropping the future leaves it.
    pub fn take(&self, claim: Claim) -> impl Future<Output = Worker> + use<> {
        let (grant, granted) = oneshot::channel();
        let _ = self.messages.send(WorkerMessage::Wanted(claim, grant));
        let queue = self.clone();
        async move {
            let worker = granted.await.expect("the task lives as long as `queue`");
            drop(queue);
            worker
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if let Some((claim, messages)) = &self.0 {
            // The task is gone only if the runtime is.
            let _ = messages.send(WorkerMessage::Freed(*claim));
        }
    }
}

/// The highest priority goes first, then the campaign with the fewest workers, then the earliest.
/// Nothing overtakes a claim that waits for memory, or a large one would starve.
async fn hand_out(
    capacity: Capacity,
    mut inbox: mpsc::UnboundedReceiver<WorkerMessage>,
    messages: mpsc::WeakUnboundedSender<WorkerMessage>,
) {
    let mut queue: Vec<(Claim, oneshot::Sender<Worker>)> = Vec::new();
    let mut held: HashMap<Option<CampaignId>, u32> = HashMap::new();
    let mut used = Capacity {
        trials: 0,
        memory_bytes: 0,
    };
    while let Some(message) = inbox.recv().await {
        match message {
            WorkerMessage::Wanted(claim, grant) => queue.push((claim, grant)),
            WorkerMessage::Freed(claim) => {
                used.trials -= 1;
                used.memory_bytes -= claim.memory_bytes;
                *held.entry(claim.campaign).or_insert(1) -= 1;
            }
        }
        queue.retain(|(_, grant)| !grant.is_closed());
        while let Some(messages) = messages.upgrade() {
            let rank = |claim: &Claim| {
                (
                    Reverse(claim.priority),
                    held.get(&claim.campaign).copied().unwrap_or(0),
                )
            };
            let fits = |claim: &Claim| {
                let has_memory = used.trials == 0
                    || claim.memory_bytes
                        <= capacity.memory_bytes.saturating_sub(used.memory_bytes);
                used.trials < capacity.trials && has_memory
            };
            let first = (0..queue.len()).min_by_key(|position| rank(&queue[*position].0));
            let Some(first) = first.filter(|position| fits(&queue[*position].0)) else {
                break;
            };
            let (claim, grant) = queue.remove(first);
            used.trials += 1;
            used.memory_bytes += claim.memory_bytes;
            *held.entry(claim.campaign).or_default() += 1;
            // If nobody waits any more, dropping the worker frees it.
            let _ = grant.send(Worker(Some((claim, messages))));
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    fn claim(campaign: i64, priority: i32, memory_bytes: u64) -> Claim {
        Claim {
            campaign: Some(CampaignId::for_test(campaign)),
            priority,
            memory_bytes,
        }
    }

    #[tokio::test]
    async fn priority_goes_before_fairness_and_fairness_before_the_order_of_asking() {
        let workers = Workers::with(Capacity {
            trials: 2,
            memory_bytes: 100,
        });
        let (_kept, freed) = (
            workers.take(claim(1, 0, 1)).await,
            workers.take(claim(1, 0, 1)).await,
        );
        let mut greedy = Box::pin(workers.take(claim(1, 0, 1)));
        let (modest, urgent) = (workers.take(claim(2, 0, 1)), workers.take(claim(3, 5, 1)));

        drop(freed);

        drop(urgent.await);
        let second = modest.await;
        assert!((&mut greedy).now_or_never().is_none());
        drop(second);
        greedy.await;
    }

    #[tokio::test]
    async fn a_trial_waits_for_its_memory_though_a_core_is_free() {
        let workers = Workers::with(Capacity {
            trials: 8,
            memory_bytes: 10,
        });
        let first = workers.take(claim(1, 0, 6)).await;
        let mut second = Box::pin(workers.take(claim(2, 0, 6)));
        // The task has seen the second claim once it has answered a later one.
        let _urgent = workers.take(claim(3, 1, 1)).await;

        assert!((&mut second).now_or_never().is_none());
        drop(first);
        second.await;
    }
}
