// Questions and passing messages, which lie over any page.
import { render } from "preact";
import { messageOf } from "./format.ts";
import { Button } from "./widgets.tsx";

interface Question {
  title: string;
  action: string;
  detail?: string;
  field?: { label: string; value: string };
}

// The field's text, or undefined if the user declines.
export function ask({ title, action, detail, field }: Question): Promise<string | undefined> {
  const dialog = document.body.appendChild(document.createElement("dialog"));
  render(
    <form method="dialog">
      <h2>{title}</h2>
      {detail && <p class="muted">{detail}</p>}
      {field && (
        <label>
          {field.label}
          <input required spellcheck={false} defaultValue={field.value} />
        </label>
      )}
      <div class="bar">
        <Button onClick={() => dialog.close()}>Cancel</Button>
        <button type="submit" class="primary" value="yes">
          {action}
        </button>
      </div>
    </form>,
    dialog,
  );
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      resolve(dialog.returnValue === "yes" ? (dialog.querySelector("input")?.value ?? "") : undefined);
      dialog.remove();
    };
  });
}

const toasts = document.body.appendChild(document.createElement("aside"));
toasts.className = "toasts";

// Stays until it is dismissed, or for `seconds`. Returns what dismisses it.
export function toast(
  message: string,
  options: { bad?: boolean; seconds?: number; action?: [string, () => void] } = {},
) {
  const holder = toasts.appendChild(document.createElement("div"));
  const dismiss = () => holder.remove();
  const { bad, seconds, action } = options;
  render(
    <div class={`toast ${bad ? "bad" : ""}`} role={bad ? "alert" : "status"}>
      <span>{message}</span>
      {action && (
        <Button
          onClick={() => {
            dismiss();
            action[1]();
          }}
        >
          {action[0]}
        </Button>
      )}
      <Button label="Dismiss" onClick={dismiss}>
        ×
      </Button>
    </div>,
    holder,
  );
  if (seconds) setTimeout(dismiss, seconds * 1000);
  return dismiss;
}

export async function reportFailure(work: Promise<unknown>) {
  await work.catch((error) => toast(messageOf(error), { bad: true }));
}
