// What every form that changes something shares.
import type { ComponentChildren, JSX, TargetedSubmitEvent } from 'preact';
import { useContext, useState } from 'preact/hooks';
import { allows } from '../../src/model/access.ts';
import { messageOf } from '../../src/model/errors.ts';
import { Session } from '../api.ts';

export function useMayManage(): boolean {
  return allows(useContext(Session).access, 'manage');
}

interface Props {
  label: string;
  class?: string;
  /** Gets the fields by name. What it throws is shown, and the fields keep their text. */
  save(fields: Record<string, string>): Promise<unknown>;
  children: ComponentChildren;
}

export function Form({ label, save, children, class: look = 'fields' }: Props): JSX.Element {
  const [{ isBusy, problem }, setState] = useState<{ isBusy?: boolean; problem?: string }>({});
  const submit = (event: TargetedSubmitEvent<HTMLFormElement>): void => {
    event.preventDefault();
    if (isBusy) return;
    setState({ isBusy: true });
    save(Object.fromEntries(new FormData(event.currentTarget)) as Record<string, string>).then(
      () => setState({}),
      (error: unknown) => setState({ problem: messageOf(error) }),
    );
  };
  return (
    <form class={look} aria-label={label} aria-busy={isBusy} onSubmit={submit}>
      {children}
      {problem && (
        <p class="problem" role="alert">
          {problem}
        </p>
      )}
    </form>
  );
}
