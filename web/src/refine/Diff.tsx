import type { Schemas } from "../api/types";
import { markDifferences } from "./words";

export function Diff({ changes }: { changes: Schemas["SpaceChange"][] }) {
  return (
    <>
      <h3 className="subheading">What changes</h3>
      <ul className="diff">
        {changes.length === 0 && <li className="muted">Nothing: the edits cancel out.</li>}
        {changes.map(({ subject, before, after }) => (
          <li key={`${subject} ${before} ${after}`}>
            <strong>{subject}</strong>
            {before && (
              <del>
                <DiffLine line={before} other={after} />
              </del>
            )}
            {after && (
              <ins>
                <DiffLine line={after} other={before} />
              </ins>
            )}
          </li>
        ))}
      </ul>
    </>
  );
}

export function DiffLine({ line, other }: { line: string; other: string | null | undefined }) {
  return markDifferences(line, other ?? line).map(({ text, index, differs }) =>
    differs ? <mark key={index}>{text}</mark> : text,
  );
}
