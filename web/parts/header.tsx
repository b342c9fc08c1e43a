import type { JSX } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { token } from '../api.ts';
import { hrefOf, usePlace } from '../place.ts';
import { keep, recall } from '../storage.ts';

const SECTIONS: [title: string, path: string, holds: RegExp][] = [
  ['Overview', '/', /^\/$/],
  ['Runs', '/runs', /^\/runs/],
  ['Tests', '/tests', /^\/tests?$/],
  ['Flaky', '/flaky', /^\/flaky$/],
  ['Hot spots', '/hot-spots', /^\/hot-spots$/],
];
const THEME = 'thresher-theme';

export function Header({ isSignedIn }: { isSignedIn: boolean }): JSX.Element {
  const { path } = usePlace();
  return (
    <header>
      <button type="button" class="skip" onClick={() => document.querySelector('h1')?.focus()}>
        Skip to the content
      </button>
      <span class="brand">
        <img src="icon.svg" alt="" width="24" height="24" /> thresher
      </span>
      {isSignedIn && (
        <nav aria-label="Views">
          {SECTIONS.map(([title, own, holds]) => (
            <a key={own} href={hrefOf(own)} aria-current={holds.test(path) ? 'page' : undefined}>
              {title}
            </a>
          ))}
        </nav>
      )}
      <span class="actions">
        <ThemeSwitch />
        {token.get() !== null && (
          <button type="button" onClick={token.forget}>
            Sign out
          </button>
        )}
      </span>
    </header>
  );
}

/** The system's theme holds until one is chosen. */
function ThemeSwitch(): JSX.Element {
  const [chosen, choose] = useState(recall(THEME));
  useLayoutEffect(() => {
    if (!chosen) return;
    document.documentElement.style.colorScheme = chosen;
    keep(THEME, chosen);
  }, [chosen]);
  const isDark = chosen ? chosen === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  return (
    <button type="button" onClick={() => choose(isDark ? 'light' : 'dark')}>
      {isDark ? 'Light' : 'Dark'} theme
    </button>
  );
}
