import { useEffect, useState } from "react";

/** For each line, its tokens. */
export type Highlighted = { content: string; color: string | undefined; offset: number }[][];

const nothing: Highlighted = [];

/** Grows from the top of the file. The lines that it has not reached are shown plain. */
export function useHighlight(lines: string[] | undefined): Highlighted {
  const [done, setDone] = useState({ lines, tokens: nothing });
  useEffect(() => {
    if (!lines) return undefined;
    const worker = new Worker(new URL("./highlight.worker.ts", import.meta.url), { type: "module" });
    let tokens = nothing;
    worker.onmessage = ({ data }: MessageEvent<Highlighted>) => {
      tokens = tokens.concat(data);
      setDone({ lines, tokens });
      if (tokens.length >= lines.length) worker.terminate();
    };
    worker.postMessage(lines);
    return () => worker.terminate();
  }, [lines]);
  return done.lines === lines ? done.tokens : nothing;
}
