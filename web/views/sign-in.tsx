import type { JSX } from 'preact';
import { send, token } from '../api.ts';
import { Page } from '../parts/basics.tsx';
import { Form } from '../parts/form.tsx';

export function SignIn({ onSignedIn }: { onSignedIn(): void }): JSX.Element {
  const signIn = async ({ secret = '' }: Record<string, string>): Promise<void> => {
    if (!/^[ -~]+$/.test(secret.trim())) throw new Error('That is no token. Copy it again.');
    await send('GET', '/session', undefined, secret.trim());
    token.set(secret.trim());
    onSignedIn();
  };
  return (
    <div class="card sign-in stack">
      <Page title="Sign in" note="The token stays in this browser until you sign out.">
        <Form label="Sign in" save={signIn}>
          <label class="whole">
            Token
            <input name="secret" type="password" required autocomplete="current-password" />
          </label>
          <button type="submit" class="primary whole">
            Sign in
          </button>
        </Form>
        <p class="note">
          An administrator makes one with <code>thresher token create --access read</code>.
        </p>
      </Page>
    </div>
  );
}
