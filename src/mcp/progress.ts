import type { ServerContext } from '@modelcontextprotocol/server';
import { duration } from '../model/wording.ts';
import { redact } from '../system/secrets.ts';

/** A client may give up on a call that is silent for long. */
const HEARTBEAT_MS = 5000;

/** Says nothing to a client that has not asked for progress, or has cancelled. */
export function startProgress({ mcpReq }: ServerContext): { say(message: string): void; stop(): void } {
  const progressToken = mcpReq._meta?.progressToken;
  const startedAt = Date.now();
  let count = 0;
  const send = (message: string): void => {
    if (progressToken === undefined || mcpReq.signal.aborted) return;
    const params = { progressToken, progress: ++count, message: redact(message) };
    // A client that has gone needs no progress.
    mcpReq.notify({ method: 'notifications/progress', params }).catch(() => {});
  };
  const heartbeat = setInterval(
    () => send(`working, ${duration(Date.now() - startedAt)} so far`),
    HEARTBEAT_MS,
  );
  return { say: (message) => send(message.replace(/\.$/, '')), stop: () => clearInterval(heartbeat) };
}
