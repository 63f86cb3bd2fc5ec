import { X } from "lucide-react";
import { Toast } from "radix-ui";
import { create } from "zustand";
import { shieldLastClick } from "../actions/shield";
import { Prose } from "./Prose";

/** What came of an action. */
export interface Notice {
  title: string;
  details?: string[];
  isError?: boolean;
  action?: { label: string; run: Action };
}

/** Something that the user asks for. It gives null only if its result is plain to see on the page. */
export type Action<Arguments extends unknown[] = []> = (...given: Arguments) => Promise<Notice | null>;

const mostAtOnce = 3;
const useToasts = create<{ messages: (Notice & { id: number })[] }>(() => ({ messages: [] }));
let lastId = 0;

function toast(message: Notice) {
  lastId += 1;
  const added = { ...message, id: lastId };
  useToasts.setState(({ messages }) => ({ messages: [...messages, added].slice(-mostAtOnce) }));
}

export const toastError = (error: Error) => toast({ title: error.message, isError: true });

/** Runs an action, keeps a double click's second half off the page, and says what came of it. */
export function perform(action: Action, onError: (error: Error) => void = toastError): Promise<void> {
  const work = action().then((notice) => void (notice && toast(notice)), onError);
  shieldLastClick(work);
  return work;
}

export function Toasts() {
  const { messages } = useToasts();
  const dismiss = (id: number) =>
    useToasts.setState((shown) => ({ messages: shown.messages.filter((message) => message.id !== id) }));
  return (
    <Toast.Provider>
      {messages.map(({ id, title, details, isError, action }) => (
        <Toast.Root
          key={id}
          className={isError ? "toast error" : "toast"}
          duration={isError || details?.length ? 15_000 : 5000}
          onOpenChange={() => dismiss(id)}
        >
          <div className="grow">
            <Toast.Title>
              <Prose text={title} />
            </Toast.Title>
            {details?.map((detail) => (
              <Toast.Description key={detail} className="muted small">
                <Prose text={detail} />
              </Toast.Description>
            ))}
          </div>
          {action && (
            <Toast.Action className="button small" altText={action.label} onClick={() => perform(action.run)}>
              {action.label}
            </Toast.Action>
          )}
          <Toast.Close className="icon-button small" aria-label="Dismiss" onClick={() => shieldLastClick()}>
            <X />
          </Toast.Close>
        </Toast.Root>
      ))}
      <Toast.Viewport className="toasts" />
    </Toast.Provider>
  );
}
