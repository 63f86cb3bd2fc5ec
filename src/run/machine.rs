//! The machine that this process runs on.

use procfs::{CpuInfo, Current};

use crate::model::RunMachine;

pub fn host_name() -> String {
    let name = nix::unistd::gethostname().unwrap_or_default();
    name.to_string_lossy().into_owned()
}

pub(super) fn this_machine() -> RunMachine {
    let processors = CpuInfo::current().ok();
    let model = processors.as_ref().and_then(|it| it.model_name(0));
    RunMachine {
        host: host_name(),
        processor: model.unwrap_or_default().to_owned(),
        kleetune: env!("CARGO_PKG_VERSION").to_owned(),
    }
}
