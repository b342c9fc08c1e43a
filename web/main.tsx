import { type JSX, render } from 'preact';
import { useEffect, useErrorBoundary } from 'preact/hooks';
import type { Level } from '../src/model/access.ts';
import { messageOf } from '../src/model/errors.ts';
import { Session, SIGNED_OUT, useApi } from './api.ts';
import { Page } from './parts/basics.tsx';
import { Filters } from './parts/filters.tsx';
import { Header } from './parts/header.tsx';
import { Empty, Loaded, Trouble } from './parts/states.tsx';
import { hrefOf, usePlace } from './place.ts';
import { Flaky } from './views/flaky.tsx';
import { HotSpots } from './views/hot-spots.tsx';
import { Overview } from './views/overview.tsx';
import { Run } from './views/run.tsx';
import { Runs } from './views/runs.tsx';
import { SignIn } from './views/sign-in.tsx';
import { Test } from './views/test.tsx';
import { Tests } from './views/tests.tsx';

const VIEWS: Record<string, () => JSX.Element> = {
  '/': Overview,
  '/runs': Runs,
  '/tests': Tests,
  '/test': Test,
  '/flaky': Flaky,
  '/hot-spots': HotSpots,
};

function App(): JSX.Element {
  const session = useApi<{ access: Level }>('/session');
  useEffect(() => addEventListener(SIGNED_OUT, session.reload), []);
  return (
    <>
      <Header isSignedIn={session.answer !== undefined} />
      <main>
        {session.error?.status === 401 ? (
          <SignIn onSignedIn={session.reload} />
        ) : (
          <Loaded request={session}>{({ access }) => <Project access={access} />}</Loaded>
        )}
      </main>
    </>
  );
}

function Project({ access }: { access: Level }): JSX.Element {
  const { path, params } = usePlace();
  return (
    <Loaded request={useApi<{ projects: string[] }>('/projects', { limit: '1000' })}>
      {({ projects }) => {
        const repo = params.repo ?? projects[0];
        if (repo === undefined)
          return (
            <Page title="Nothing is stored yet">
              <Empty command="thresher run">
                Run this in a checkout, with THRESHER_SERVER and THRESHER_API_TOKEN set for a server:
              </Empty>
            </Page>
          );
        return (
          <Session.Provider value={{ repo, access }}>
            <Filters repos={projects} />
            {/* Nothing that was loaded for other filters stays on show. */}
            <View key={hrefOf(path, { id: params.id })} path={path} />
          </Session.Provider>
        );
      }}
    </Loaded>
  );
}

function View({ path }: { path: string }): JSX.Element {
  const [error, retry] = useErrorBoundary();
  if (error) return <Trouble message={`This page cannot be shown: ${messageOf(error)}`} retry={retry} />;
  const [, run] = /^\/runs\/(\d+)$/.exec(path) ?? [];
  if (run) return <Run id={run} />;
  const Known = Object.hasOwn(VIEWS, path) ? VIEWS[path] : undefined;
  if (Known) return <Known />;
  return (
    <Page title="There is no such page">
      <a href={hrefOf('/')}>Go to the overview</a>
    </Page>
  );
}

render(<App />, document.body.appendChild(document.createElement('div')));
