import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { EMPTY_CONFIG } from '../../src/model/config.ts';
import { DAY_MS, LONGEST_QUARANTINE_DAYS } from '../../src/model/triage.ts';
import type { Quarantined } from '../../src/operations/flaky/quarantine.ts';
import { send, testPath, useProjectPath } from '../api.ts';
import { day, isoDay } from '../format.ts';
import { Badge, leaveFocusInCard } from './basics.tsx';
import { Form, useMayManage } from './form.tsx';

interface Props {
  test: string;
  entry?: Quarantined | null;
  onChange(): void;
}

/** A test's standing, and for a token that may manage, the ways to change it. */
export function Quarantine({ test, entry, onChange }: Props): JSX.Element {
  const [isEditing, setEditing] = useState(false);
  const mayManage = useMayManage();
  const path = `${useProjectPath()}${testPath(test)}/quarantine`;
  const active = entry?.status === 'active' ? entry : undefined;
  const release = (): Promise<void> =>
    send('DELETE', path).then(() => {
      leaveFocusInCard();
      onChange();
    });
  return (
    <div class="quarantine">
      {active && (
        <span>
          <Badge tone="warn">Until {day(active.expires_at)}</Badge>{' '}
          <span class="note">{active.ticket ?? 'by the policy'}</span>
        </span>
      )}
      {entry?.status === 'expired' && <Badge tone="quiet">Expired</Badge>}
      {!mayManage && (!entry || entry.status === 'released') && <span class="note">No</span>}
      {mayManage && (
        <button type="button" onClick={() => setEditing(true)}>
          {active ? 'Edit' : 'Quarantine'}
        </button>
      )}
      {mayManage && active && (
        <Form label={`Release ${test}`} class="inline" save={release}>
          <button type="submit">Release</button>
        </Form>
      )}
      {isEditing && <Terms {...{ test, entry, path, onChange }} onClose={() => setEditing(false)} />}
    </div>
  );
}

function Terms({
  test,
  entry,
  path,
  onChange,
  onClose,
}: Props & { path: string; onClose(): void }): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  const inDays = (days: number): string => isoDay(new Date(Date.now() + days * DAY_MS));
  const isActive = entry?.status === 'active';
  const save = async ({ ticket, reason, until }: Record<string, string>): Promise<void> => {
    const expires_at = new Date(`${until}T23:59:59`).toISOString();
    await send('POST', path, {
      ticket,
      reason: reason || undefined,
      expires_at,
      disabled: isActive && entry.disabled,
    });
    dialog.current?.close();
    onChange();
  };
  return (
    <dialog ref={dialog} aria-label="Quarantine" onClose={onClose}>
      <h2>Quarantine</h2>
      <p class="mono">{test}</p>
      <p class="note">
        It still runs. Its known failures fail no run that respects the quarantine, and any other does.
      </p>
      <Form label="Terms" save={save}>
        <label>
          Ticket
          <input name="ticket" required maxLength={1000} defaultValue={entry?.ticket ?? ''} />
        </label>
        <label>
          Until
          <input
            name="until"
            type="date"
            required
            min={inDays(0)}
            max={inDays(LONGEST_QUARANTINE_DAYS - 1)}
            defaultValue={
              isActive ? isoDay(new Date(entry.expires_at)) : inDays(EMPTY_CONFIG.flaky.quarantineDays)
            }
          />
        </label>
        <label class="whole">
          Reason (optional)
          <input name="reason" maxLength={4000} defaultValue={entry?.reason ?? ''} />
        </label>
        <div class="whole actions">
          <button type="submit" class="primary">
            Save
          </button>
          <button type="button" onClick={() => dialog.current?.close()}>
            Cancel
          </button>
        </div>
      </Form>
    </dialog>
  );
}
