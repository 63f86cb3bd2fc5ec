import { X } from "lucide-react";
import { Toast } from "radix-ui";
import { create } from "zustand";

interface Message {
  title: string;
  details?: string[];
  isError?: boolean;
  action?: { label: string; run: () => void };
}

const mostAtOnce = 3;
const useToasts = create<{ messages: (Message & { id: number })[] }>(() => ({ messages: [] }));
let lastId = 0;

export function toast(message: Message) {
  lastId += 1;
  const added = { ...message, id: lastId };
  useToasts.setState(({ messages }) => ({ messages: [...messages, added].slice(-mostAtOnce) }));
}

export const toastError = (error: Error) => toast({ title: error.message, isError: true });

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
            <Toast.Title>{title}</Toast.Title>
            {details?.map((detail) => (
              <Toast.Description key={detail} className="muted small">
                {detail}
              </Toast.Description>
            ))}
          </div>
          {action && (
            <Toast.Action className="button small" altText={action.label} onClick={action.run}>
              {action.label}
            </Toast.Action>
          )}
          <Toast.Close className="icon-button small" aria-label="Dismiss">
            <X />
          </Toast.Close>
        </Toast.Root>
      ))}
      <Toast.Viewport className="toasts" />
    </Toast.Provider>
  );
}
