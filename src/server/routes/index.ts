import type { Route } from '../route.ts';
import { FLAKY_ROUTES } from './flaky.ts';
import { HISTORY_ROUTES } from './history.ts';
import { RUN_ROUTES } from './runs.ts';
import { SELECTION_ROUTES } from './selection.ts';
import { STORE_ROUTES } from './store.ts';
import { TOKEN_ROUTES } from './tokens.ts';
import { VIEW_ROUTES } from './views.ts';

export const ROUTES: readonly Route[] = [
  ...RUN_ROUTES,
  ...SELECTION_ROUTES,
  ...HISTORY_ROUTES,
  ...FLAKY_ROUTES,
  ...VIEW_ROUTES,
  ...TOKEN_ROUTES,
  ...STORE_ROUTES,
];
