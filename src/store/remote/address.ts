import { ThresherError } from '../../model/errors.ts';

export interface Server {
  /** With no slash at its end. */
  url: string;
  token: string;
}

export function hasServer(): boolean {
  return Boolean(process.env.THRESHER_SERVER?.trim());
}

/** Neither value is ever quoted, since either may be a secret. */
export function serverOf({ THRESHER_SERVER = '', THRESHER_API_TOKEN = '' } = process.env): Server {
  const url = URL.parse(THRESHER_SERVER.trim());
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search)
    throw new ThresherError(
      'usage',
      'THRESHER_SERVER must be a plain URL, such as https://thresher.example.com. The token goes in THRESHER_API_TOKEN.',
    );
  const token = THRESHER_API_TOKEN.trim();
  if (/[^ -~]/.test(token))
    throw new ThresherError(
      'usage',
      'THRESHER_API_TOKEN holds a line break or a character that no token has. Copy it again.',
    );
  return { url: url.origin + url.pathname.replace(/\/+$/, ''), token };
}
