import createClient from "openapi-fetch";
import { ApiError } from "./errors";
import type { paths } from "./schema";
import { acceptToken, refuseToken, useToken } from "./token";

/** The folder that the page was loaded from, so that a proxy's path prefix is kept. */
const baseUrl = new URL(".", location.href).href.replace(/\/$/, "");

export const api = createClient<paths>({ baseUrl });

api.use({
  onRequest: ({ request }) => request.headers.set("Authorization", `Bearer ${useToken.getState().token}`),
  onResponse: ({ request, response }) => {
    if (response.status === 401)
      refuseToken(request.headers.get("Authorization")?.replace("Bearer ", "") ?? "");
  },
  onError: ({ error }) => (error instanceof TypeError ? new ApiError(undefined) : undefined),
});

/** The body of a successful reply. Any other throws an `ApiError`. */
export async function body<T>(reply: Promise<{ data?: T; error?: unknown; response: Response }>): Promise<T> {
  const { data, error, response } = await reply;
  if (response.ok) return data as T;
  throw new ApiError(
    response.status,
    error instanceof Object && "error" in error ? String(error.error) : undefined,
  );
}

/** Asks what the token in use allows. */
export async function checkToken(signal: AbortSignal) {
  const { token } = useToken.getState();
  if (token) acceptToken(token, (await body(api.GET("/api/v1/access", { signal }))).right);
}
