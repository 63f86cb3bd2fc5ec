// Six linked views, in the order of the work: what matters, which trials are alike, and why groups differ.

import type { ComponentType, ReactNode } from "react";
import { Empty, Failure } from "../components/Panel";
import { CodeView } from "./code/CodeView";
import { ComparisonView } from "./comparison/ComparisonView";
import { CoverageView } from "./coverage/CoverageView";
import { GroupView } from "./groups/GroupView";
import { MissingGroups } from "./groups/MissingGroups";
import { Header } from "./Header";
import { ParameterView } from "./parameters/ParameterView";
import { SelectionProvider } from "./selection";
import { TrialView } from "./trials/TrialView";
import { ConfigurationsProvider, useTrials } from "./useTrials";
import { useEnlarged, type ViewName } from "./View";
import "./analyse.css";

const views: [ViewName, ComponentType][] = [
  ["parameters", ParameterView],
  ["map", CoverageView],
  ["trials", TrialView],
  ["groups", GroupView],
  ["comparison", ComparisonView],
  ["code", CodeView],
];

export function AnalysePage() {
  return (
    <ConfigurationsProvider>
      <SelectionProvider>
        <div className="analyse">
          <Header />
          <MissingGroups />
          <WithTrials>
            <Views />
          </WithTrials>
        </div>
      </SelectionProvider>
    </ConfigurationsProvider>
  );
}

function WithTrials({ children }: { children: ReactNode }) {
  const { data, error, retry } = useTrials();
  if (!data && error) return <Failure message={error.message} retry={retry} />;
  if (data?.rows.length !== 0) return children;
  return <Empty title="No trial has finished yet">The views fill in as soon as one does.</Empty>;
}

function Views() {
  const enlarged = useEnlarged();
  return (
    <div className={enlarged ? "views enlarged" : "views"}>
      {views.map(([name, Content]) => (enlarged ?? name) === name && <Content key={name} />)}
    </div>
  );
}
