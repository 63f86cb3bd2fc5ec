import { showIn } from "../View";

export const fileName = (path: string) => path.slice(path.lastIndexOf("/") + 1);

/** Opens a file in the Code View: at a line, or else where the groups differ most. */
export const showLine = ({ file, line }: { file: string; line?: number }) =>
  showIn("code", { file, line: line === undefined ? null : `${line}` });
