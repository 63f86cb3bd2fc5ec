import type { Schemas } from "../api/types";
import { Prose } from "../components/Prose";

const badges: Record<Schemas["Severity"], [tone: string, word: string]> = {
  ok: ["good", "OK"],
  note: ["warning", "Note"],
  problem: ["danger", "Problem"],
};

const order: Schemas["Severity"][] = ["problem", "note", "ok"];

/** The worst come first, since the list may be longer than its panel. */
export function Findings({ findings }: { findings: Schemas["DoctorFinding"][] }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
    <ul className="findings" tabIndex={0}>
      {findings
        .toSorted((a, b) => order.indexOf(a.verdict) - order.indexOf(b.verdict))
        .map(({ subject, verdict, message }) => (
          <li key={`${subject} ${message}`}>
            <span className={`badge ${badges[verdict][0]}`}>{badges[verdict][1]}</span>
            <span>
              <strong>{subject}:</strong> <Prose text={message} />
            </span>
          </li>
        ))}
    </ul>
  );
}
