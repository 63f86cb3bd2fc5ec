import { type CSSProperties, useState } from "react";
import { Control } from "../../actions/Control";
import { SaveChart } from "../../chart/SaveChart";
import { FormDialog } from "../../components/FormDialog";
import { Field } from "../../components/fields";
import { Loaded } from "../../components/Panel";
import { Segmented } from "../../components/Segmented";
import { Term } from "../../components/Term";
import { formatCount, formatOrigins } from "../../format/format";
import { useViewChoice } from "../../location/useLocation";
import { scopeInWords, useScope } from "../scope";
import { SelectButton } from "../selection";
import { useCoverageColour, useTrials } from "../useTrials";
import { showIn, View } from "../View";
import { findClusters } from "./changes";
import { GroupMenu } from "./GroupMenu";
import { MatrixFigure } from "./MatrixFigure";
import { type Cells, cellOpacity, cellsOf, type Group, type Measure, measures, ownFirst } from "./pairs";
import { SideMark } from "./SideMark";
import { useGroups, useMatrix, usePair } from "./useGroups";
import "./groups.css";

const meanings: Record<Measure, string> = {
  gain: "Branches gained by merging",
  parameters: "Parameters that differ",
};

export function GroupView() {
  const scope = useScope();
  const groups = useGroups();
  const matrix = useMatrix();
  const hasSets = useTrials().data?.hasBranchSets ?? true;
  const [chosen, setMeasure] = useViewChoice("matrix", measures);
  const [clustering, setClustering] = useState(false);
  const measure = hasSets ? chosen : "parameters";
  const cells = cellsOf(matrix.data, measure);
  const figure = () =>
    groups.data &&
    matrix.data && (
      <MatrixFigure
        title={`${scopeInWords(scope)}: ${meanings[measure].toLowerCase()}`}
        groups={ownFirst(groups.data)}
        cells={cells}
      />
    );
  return (
    <View
      name="groups"
      actions={
        <>
          {hasSets && (
            <>
              <Control className="button small" onClick={() => setClustering(true)}>
                Cluster…
              </Control>
              <Segmented
                label="The matrix shows"
                value={measure}
                choices={{ gain: "Merge gain", parameters: "Differences" }}
                onChange={setMeasure}
              />
            </>
          )}
          <SaveChart fileName={`${scope.campaign}-groups`} chart={figure} />
        </>
      }
    >
      <Loaded query={groups}>
        {(groups) => <GroupTable groups={ownFirst(groups)} cells={cells} meaning={meanings[measure]} />}
      </Loaded>
      <p className="view-footer">
        {matrix.error ? (
          <span className="complaint">{matrix.error.message}</span>
        ) : (
          <>
            Cells:{" "}
            {measure === "gain" ? (
              <Term name="complementarity">branches gained by merging</Term>
            ) : (
              "parameters that differ"
            )}
            . Pick one to compare its pair.
          </>
        )}
      </p>
      {clustering && (
        <FormDialog
          title="Find clusters"
          description="This makes a group of each cluster of trials that cover like branches. Later trials join the nearest."
          submitLabel="Make groups"
          onSubmit={(fields) => findClusters(scope, Number(fields.get("count")) || null)}
          onClose={() => setClustering(false)}
        >
          <Field
            label="Clusters"
            name="count"
            type="number"
            min={2}
            max={20}
            placeholder="As many as fit best"
          />
        </FormDialog>
      )}
    </View>
  );
}

function GroupTable({ groups, cells, meaning }: { groups: Group[]; cells: Cells; meaning: string }) {
  const pair = usePair();
  const colourOf = useCoverageColour();
  return (
    <div className="scroll">
      <table className="table dense group-table" aria-label="Groups and their pairs">
        <thead>
          <tr>
            <th>Group</th>
            <th className="number">Trials</th>
            <th className="number wide-only">Failed</th>
            <th className="number wide-only">Range</th>
            <th className="number">Mean</th>
            <th className="number">
              <Term name="Acc" />
            </th>
            {groups.map(({ id, name }, position) => (
              <th key={id} className="cell" title={name} aria-label={`With ${name}`}>
                {position + 1}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {groups.map((group, position) => {
            const { id, name, figures } = group;
            const side = id === pair?.a.id ? "a" : id === pair?.b.id ? "b" : undefined;
            return (
              <tr key={id}>
                <th scope="row">
                  <span className="row group-name">
                    <span className="muted small number">{position + 1}</span>
                    <SelectButton
                      choice={{ kind: "group", group: id }}
                      label={`Select ${name}: ${group.description}`}
                    >
                      {name}
                    </SelectButton>
                    {side && <SideMark side={side} />}
                    <GroupMenu group={group} groups={groups} />
                  </span>
                </th>
                <td className="number">{formatCount(figures.size)}</td>
                <td className="number wide-only">{formatCount(figures.n_failed)}</td>
                <td className="number wide-only">
                  {figures.size > 0 ? `${formatCount(figures.min)}–${formatCount(figures.max)}` : "–"}
                </td>
                <td className="number">
                  {formatCount(figures.mean)}{" "}
                  {figures.mean !== null && (
                    <span className="swatch" style={{ background: colourOf(figures.mean) }} />
                  )}
                </td>
                <td className="number" title={formatOrigins(figures.acc_by_origin) || undefined}>
                  {formatCount(figures.acc)}
                  {formatOrigins(figures.acc_by_origin) && (
                    <div className="muted small">KLEE {formatCount(figures.acc_by_origin?.klee)}</div>
                  )}
                </td>
                {groups.map((other) => {
                  const figure = cells.at(id, other.id);
                  const strength = `${100 * cellOpacity(figure ?? 0, cells.most)}%`;
                  return (
                    <td key={other.id} className="cell">
                      {other !== group && (
                        <button
                          type="button"
                          style={{ "--strength": strength } as CSSProperties}
                          title={`${name} and ${other.name}`}
                          aria-label={`Compare ${name} with ${other.name}. ${meaning}: ${formatCount(figure)}`}
                          aria-pressed={side === "a" && other.id === pair?.b.id}
                          onClick={() => showIn("comparison", { a: id, b: other.id })}
                        >
                          {formatCount(figure)}
                        </button>
                      )}
                    </td>
                  );
                })}
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}
