import type { Schemas } from "../api/types";
import { CopyButton } from "../components/CopyButton";
import { Prose } from "../components/Prose";
import { formatCount, plural } from "../format/format";
import { href } from "../location/route";
import { TestButton } from "../trial/TestButton";
import { CauseBadge } from "./CauseBadge";
import { GapActions } from "./GapActions";
import { Gain } from "./GapResults";

function Excerpt({ lines, marked }: { lines: Schemas["ExcerptLine"][]; marked: number }) {
  if (lines.length === 0) return <p className="muted small">The source file cannot be read.</p>;
  return (
    <pre className="text-block gap-excerpt small">
      {lines.map(({ line, text }) => (
        <span key={line} className={line === marked ? "marked" : undefined}>
          <span className="muted">{line}</span>
          <span>{text}</span>
        </span>
      ))}
    </pre>
  );
}

export function GapDetails({ campaign, gap }: { campaign: string; gap: Schemas["Gap"] }) {
  const { behind, shared, cause, destination } = gap;
  return (
    <div className="stack">
      <p>
        Gap {gap.id} has <strong>{plural(behind, "uncovered branch", "uncovered branches")}</strong> behind it
        alone.
        {shared > 0 && ` It shares ${formatCount(shared)} more with a few other gaps.`}
      </p>
      {cause && (
        <p>
          <CauseBadge cause={cause} /> <Prose text={cause.text} />{" "}
          {cause.after !== null && (
            <a className="link" href={href({ page: "gaps", campaign }, { gap: String(cause.after) })}>
              Open gap {cause.after}
            </a>
          )}
        </p>
      )}
      <GapActions campaign={campaign} gap={gap} />
      {gap.results.map((result) => (
        <p key={result.made_at} className="small">
          {result.action}: <Gain result={result} />
        </p>
      ))}
      <h3>Tests arrive at {gap.place}</h3>
      <Excerpt lines={gap.source} marked={gap.line} />
      {destination?.place === gap.place && <p className="muted">None goes on to the rest of that line.</p>}
      {destination && destination.place !== gap.place && (
        <>
          <h3>None goes on to {destination.place}</h3>
          <Excerpt lines={destination.source} marked={destination.line} />
        </>
      )}
      {gap.test !== null && (
        <div className="row">
          <h3 className="grow">The nearest test</h3>
          <TestButton id={gap.test} />
          {gap.command && <CopyButton label="Copy the test's command" text={gap.command} />}
        </div>
      )}
      {gap.command && <pre className="text-block small">{gap.command}</pre>}
    </div>
  );
}
