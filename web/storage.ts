// A browser can be set to refuse storage. What is kept then lasts as long as the page.
const fallback = new Map<string, string | null>();

export function recall(key: string): string | null {
  try {
    return localStorage.getItem(key);
  } catch {
    return fallback.get(key) ?? null;
  }
}

export function keep(key: string, value: string | null): void {
  try {
    if (value === null) localStorage.removeItem(key);
    else localStorage.setItem(key, value);
  } catch {
    fallback.set(key, value);
  }
}
