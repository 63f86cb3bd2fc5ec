import type { Schemas } from "../api/types";
import { CopyButton } from "../components/CopyButton";
import { Prose } from "../components/Prose";
import { TestButton } from "../trial/TestButton";
import { VerdictBadge } from "./VerdictBadge";

export function AnswerDetails({ answer }: { answer: Schemas["ReachAnswer"] }) {
  const { verdict, warning, test, command, crash, values, nearest, route, passed } = answer;
  const steps = route.map((place, position) => ({ place, position }));
  return (
    <div className="stack">
      {warning && (
        <p>
          {warning.message} {warning.rule && <code className="muted">{warning.rule}</code>}
        </p>
      )}
      <p>
        <VerdictBadge verdict={verdict} /> <Prose text={answer.explanation} />
      </p>
      {crash && (
        <p>
          <span className="badge danger">{crash.kind}</span> The test then crashes the target
          {crash.line > 0 && ` at ${crash.file.split("/").at(-1)}:${crash.line}`}.
        </p>
      )}
      {test !== null && (
        <div className="row">
          <h3 className="grow">The test</h3>
          <TestButton id={test} />
          {command && <CopyButton label="Copy the test's command" text={command} />}
        </div>
      )}
      {command && <pre className="text-block small">{command}</pre>}
      {values.length > 0 && (
        <>
          <h3>The values that take the path</h3>
          <pre className="text-block small">
            {values.map(({ name, value }) => `${name} = ${value}`).join("\n")}
          </pre>
        </>
      )}
      {nearest && (
        <div className="row">
          <h3 className="grow">The nearest test</h3>
          <TestButton id={nearest.test} />
        </div>
      )}
      {steps.length > 1 && (
        <>
          <h3>The code flow</h3>
          <ol className="reach-route">
            {steps.map(({ place, position }) => (
              <li key={position}>
                <code>{place}</code> {position < passed && <span className="badge good">passed</span>}
              </li>
            ))}
          </ol>
        </>
      )}
    </div>
  );
}
