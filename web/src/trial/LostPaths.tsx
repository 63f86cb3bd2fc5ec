import type { Schemas } from "../api/types";

const explanations: Record<Schemas["PathLoss"], string> = {
  max_forks: "It stopped forking at max-forks.",
  max_depth: "It ended paths at max-depth.",
  max_static_pct: "It skipped forks at a max-static-*-pct limit.",
  max_memory: "It stopped forking or ended paths at max-memory.",
  max_stack_frames: "It ended paths at max-stack-frames.",
  only_replay_seeds: "It followed only the seed, as only-replay-seeds asks.",
  solver_timeouts: "Solver queries ran past max-solver-time.",
  failed_external_calls: "External calls failed or were not allowed.",
  concretized_values: "It made symbolic values concrete.",
  unsupported_code: "It reached code that it cannot run.",
  unfit_seed: "The seed did not fit the inputs.",
  forking_disabled: "The target turned forking off.",
};

/** Why a KLEE that ran out of paths has not explored everything. */
export function LostPaths({ causes }: { causes: Schemas["PathLoss"][] }) {
  return (
    <p>
      KLEE ran out of paths before its time was up, but had given some up.{" "}
      {causes.map((cause) => explanations[cause]).join(" ")}
    </p>
  );
}
