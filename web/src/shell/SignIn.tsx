import { queryClient } from "../api/cache";
import { tryToken } from "../api/token";
import { typed } from "../components/FormDialog";
import { Field } from "../components/fields";

function signIn(fields: FormData) {
  queryClient.clear();
  // People paste the whole address as often as the token.
  tryToken(typed(fields, "token")?.replace(/^.*[?&]token=|[&#].*$/g, "") ?? "");
}

export function SignIn() {
  return (
    <main className="dialog">
      <form action={signIn}>
        <h1>kleetune needs its access token</h1>
        <p className="muted">
          The daemon prints an address with the token when it starts, and keeps it in the file{" "}
          <code>token</code> in its data directory. If you have just given one, the daemon refused it.
        </p>
        <Field name="token" label="Token, or the whole address" type="password" required autoFocus />
        <div className="row dialog-buttons">
          <button type="submit" className="button primary">
            Open the dashboard
          </button>
        </div>
      </form>
    </main>
  );
}
