import { CircleAlert, Pause } from "lucide-react";
import { type ReactNode, useCallback, useId, useMemo, useState } from "react";
import { ErrorBoundary } from "react-error-boundary";
import type { LiveQuery } from "../api/useLiveQuery";
import { PointingContext, useSteady } from "../live/useSteady";
import { Prose } from "./Prose";

interface PanelProps {
  title: ReactNode;
  /** A few quiet words after the title. */
  note?: ReactNode;
  actions?: ReactNode;
  className?: string;
  /** Leaves out the padding, for a table or a canvas. */
  flush?: boolean;
  children: ReactNode;
}

/** A titled view. A fault inside it stays inside it, and `Loaded` holds still while the pointer is over it. */
export function Panel({ title, note, actions, className = "", flush = false, children }: PanelProps) {
  const titleId = useId();
  const [pointedAt, setPointedAt] = useState(false);
  const [held, setHeld] = useState(0);
  const announceHeld = useCallback(() => {
    setHeld((count) => count + 1);
    return () => setHeld((count) => count - 1);
  }, []);
  // React's own pointer events count a dialog opened from here as inside, and miss it when it closes.
  const watchPointer = useCallback((body: HTMLElement | null) => {
    body?.addEventListener("pointerenter", () => setPointedAt(true));
    body?.addEventListener("pointerleave", () => setPointedAt(false));
  }, []);
  const pointing = useMemo(() => ({ pointedAt, announceHeld }), [pointedAt, announceHeld]);
  return (
    <section className={`panel ${className}`} aria-labelledby={titleId}>
      <header className="panel-header">
        <h2 id={titleId}>{title}</h2>
        <span className="panel-note truncate">{note}</span>
        {actions}
      </header>
      <div className={flush ? "panel-body flush" : "panel-body"} ref={watchPointer}>
        <PointingContext value={pointing}>
          <Boundary>{children}</Boundary>
        </PointingContext>
      </div>
      {held > 0 && (
        <span className="panel-held badge">
          <Pause /> Held while you point
        </span>
      )}
    </section>
  );
}

export function Boundary({ children }: { children: ReactNode }) {
  return (
    <ErrorBoundary
      fallbackRender={({ resetErrorBoundary }) => (
        <Failure
          message="This view could not be drawn. The browser's console has the cause."
          retry={resetErrorBoundary}
        />
      )}
    >
      {children}
    </ErrorBoundary>
  );
}

interface LoadedProps<T> {
  query: LiveQuery<T>;
  /** For a view in which an update changes figures but moves nothing, so that it need not hold still. */
  fixedLayout?: boolean;
  children: (data: T) => ReactNode;
}

/** A query's loading and error states, and then its data. A lost connection keeps the last answer. */
export function Loaded<T>({ query, fixedLayout = false, children }: LoadedProps<T>) {
  const steady = useSteady(fixedLayout ? undefined : query.data, query.identity);
  const data = steady === undefined ? query.data : steady;
  if (data !== undefined) return children(data);
  return query.error ? <Failure message={query.error.message} retry={query.retry} /> : <Loading />;
}

function Loading() {
  return (
    <div className="placeholder loading" role="status">
      Loading…
    </div>
  );
}

/** Says why there is nothing, and what would change that. */
export function Empty({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <div className="placeholder">
      <strong>{title}</strong>
      {children && <div>{children}</div>}
    </div>
  );
}

export function Failure({ message, retry }: { message: string; retry: () => void }) {
  return (
    <div className="placeholder failure" role="alert">
      <CircleAlert />
      <div>
        <Prose text={message} />
      </div>
      <button type="button" className="button small" onClick={() => retry()}>
        Try again
      </button>
    </div>
  );
}
