export type Log = (
  level: 'info' | 'warn' | 'error',
  message: string,
  fields?: Record<string, unknown>,
) => void;

/** One JSON object to a line. */
export const logToStderr: Log = (level, message, fields) =>
  void process.stderr.write(`${JSON.stringify({ time: new Date(), level, message, ...fields })}\n`);
