import createClient from "openapi-fetch";
import type { paths } from "./schema";
import { useToken } from "./token";

/** The folder that the page was loaded from, so that a proxy's path prefix is kept. */
const baseUrl = new URL(".", location.href).href.replace(/\/$/, "");

export const api = createClient<paths>({ baseUrl });

api.use({
  onRequest: ({ request }) => request.headers.set("Authorization", `Bearer ${useToken.getState().token}`),
  onResponse: ({ response }) => {
    if (response.status === 401) useToken.setState({ token: null });
  },
  onError: ({ error }) =>
    error instanceof TypeError ? new ApiError("The daemon cannot be reached.", undefined) : undefined,
});

export class ApiError extends Error {
  /** Undefined if no answer came. */
  readonly status: number | undefined;

  constructor(message: string, status: number | undefined) {
    super(message);
    this.status = status;
  }
}

/** The body of a successful reply. Any other throws an `ApiError` with the daemon's own words. */
export async function body<T>(reply: Promise<{ data?: T; error?: unknown; response: Response }>): Promise<T> {
  const { data, error, response } = await reply;
  if (response.ok) return data as T;
  const said = error instanceof Object && "error" in error ? String(error.error) : undefined;
  throw new ApiError(
    said ?? `The server answered ${response.status} ${response.statusText}.`,
    response.status,
  );
}
