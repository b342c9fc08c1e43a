// What stands in for data that is on its way, cannot be had, or does not exist yet.
import type { ComponentChildren, JSX } from 'preact';
import type { Request } from '../api.ts';
import { hrefWith, usePlace } from '../place.ts';

export function Loaded<Answer>({
  request,
  children,
}: {
  request: Request<Answer>;
  children(answer: Answer): ComponentChildren;
}): JSX.Element {
  const { answer, error, isLoading, reload } = request;
  if (error) return <Trouble message={error.message} retry={reload} />;
  if (answer === undefined)
    return (
      <p class="loading" role="status" aria-busy="true">
        Loading…
      </p>
    );
  return (
    <div class="stack" aria-busy={isLoading}>
      {children(answer)}
    </div>
  );
}

export function Trouble({ message, retry }: { message: string; retry(): void }): JSX.Element {
  return (
    <div class="trouble" role="alert">
      <p>{message}</p>
      <button type="button" onClick={retry}>
        Try again
      </button>
    </div>
  );
}

interface EmptyProps {
  children: ComponentChildren;
  command?: string;
  /** The filters may be why. */
  isFiltered?: boolean;
}

export function Empty({ children, command, isFiltered }: EmptyProps): JSX.Element {
  const { days, branch } = usePlace().params;
  return (
    <div class="empty">
      <p>{children}</p>
      {command && <code>{command}</code>}
      {isFiltered && (days !== '0' || branch) && (
        <a href={hrefWith({ days: '0', from: undefined, to: undefined, branch: undefined })}>
          Look at all branches and all time
        </a>
      )}
    </div>
  );
}

export function NoRuns(): JSX.Element {
  return (
    <Empty command="thresher run" isFiltered>
      No run is stored for these filters. This stores one:
    </Empty>
  );
}
