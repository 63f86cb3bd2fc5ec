// One of the six views: a panel that can take the whole page.

import { Maximize2, Minimize2 } from "lucide-react";
import type { CSSProperties, ReactNode } from "react";
import { useSize } from "../chart/useSize";
import { IconButton } from "../components/Hint";
import { Panel } from "../components/Panel";
import { viewOf } from "../location/route";
import { changeView, useViewState } from "../location/useLocation";

const viewTitles = {
  parameters: "Parameters",
  map: "Coverage map",
  trials: "Trials",
  groups: "Groups",
  comparison: "Comparison",
  code: "Code",
};

export type ViewName = keyof typeof viewTitles;

/** The view that has the page to itself, if any. */
export function useEnlarged(): ViewName | undefined {
  const [name] = useViewState("view");
  return name && Object.hasOwn(viewTitles, name) ? (name as ViewName) : undefined;
}

/** Changes what a view shows, and brings it forward if another has the page. */
export function showIn(view: ViewName, changes: Record<string, string | null>) {
  changeView({ ...changes, view: viewOf(location.hash).has("view") ? view : null }, "push");
}

/** In rem: beyond this width a view shows its further columns. */
const WIDE = 46;

interface Props {
  name: ViewName;
  note?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function View({ name, note, actions, children }: Props) {
  const enlarged = useEnlarged() === name;
  const [frame, { width, rem }] = useSize();
  return (
    <div
      ref={frame}
      className={width > WIDE * rem ? "view-frame wide" : "view-frame"}
      style={{ "--view-percent": `${width / 100}px` } as CSSProperties}
    >
      <Panel
        flush
        className={`view ${name}-view`}
        title={viewTitles[name]}
        note={note}
        actions={
          <>
            {actions}
            <IconButton
              className="small"
              label={enlarged ? "Show all views" : `Enlarge ${viewTitles[name]}`}
              onClick={() => changeView({ view: enlarged ? null : name }, "push")}
            >
              {enlarged ? <Minimize2 /> : <Maximize2 />}
            </IconButton>
          </>
        }
      >
        {children}
      </Panel>
    </div>
  );
}
