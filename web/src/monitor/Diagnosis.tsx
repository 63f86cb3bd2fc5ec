import { TriangleAlert } from "lucide-react";
import type { Campaign } from "../api/types";

/** Why the campaign covers little, when the server has found a cause. */
export function Diagnosis({ campaign: { diagnosis } }: { campaign: Campaign }) {
  if (!diagnosis) return null;
  return (
    <section className="diagnosis" role="status" aria-label="Why coverage is low">
      <TriangleAlert />
      <p>
        <strong>Why coverage is low.</strong> {diagnosis.text} Trial {diagnosis.trial} shows it.
      </p>
    </section>
  );
}
