import { type ReactNode, type SubmitEvent, useState } from 'react';
import { hasCode } from '../api/api-error';
import { request } from '../api/request';
import { CheckTokenDocument } from '../generated/operations';
import { Logo } from '../shell/logo';
import { Button } from '../ui/button';
import { Code } from '../ui/code';
import { Field, TextInput } from '../ui/field';
import { Notice } from '../ui/notice';
import { signIn } from './session-store';
import { tokenFromPaste } from './token-text';

/** Why the token cannot be used, or nothing if it can. */
async function problemWith(token: string): Promise<string | undefined> {
  if (!token) return 'Paste the admin token or an API key.';
  try {
    await request(token, CheckTokenDocument, {});
    return undefined;
  } catch (error) {
    if (hasCode(error, 'UNAUTHENTICATED')) return 'The server does not accept this token or key.';
    return error instanceof Error ? error.message : String(error);
  }
}

export function SignInPage({ rejected }: { rejected: boolean }): ReactNode {
  const [pasted, setPasted] = useState('');
  const [problem, setProblem] = useState<string>();
  const [checking, setChecking] = useState(false);

  async function submit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    const token = tokenFromPaste(pasted);
    setChecking(true);
    const found = await problemWith(token);
    setChecking(false);
    setProblem(found);
    if (!found) signIn(token);
  }

  return (
    <main className="mx-auto flex min-h-dvh w-full max-w-md flex-col justify-center gap-6 px-4 py-10">
      <title>Sign in · ebbcache</title>
      <div className="self-center">
        <Logo />
      </div>
      <form onSubmit={submit} className="card flex flex-col gap-5 p-6 sm:p-8">
        <div>
          <h1 className="font-semibold text-xl tracking-tight">Sign in</h1>
          <p className="mt-1 text-muted">Watch and tune the namespaces of this server.</p>
        </div>
        {rejected && !problem && (
          <Notice tone="warning">
            The server does not accept your token or key. It may have been revoked or changed: sign in again.
          </Notice>
        )}
        <Field label="Admin token or API key" error={problem}>
          {(control) => (
            <TextInput
              {...control}
              type="password"
              autoFocus
              value={pasted}
              onChange={(event) => setPasted(event.target.value)}
            />
          )}
        </Field>
        <Button type="submit" variant="primary" busy={checking}>
          Sign in
        </Button>
      </form>
      <p className="px-4 text-center text-[13px] text-muted leading-6">
        The admin token is the server’s <Code>EBB_ADMIN_TOKEN</Code>. If that is not set, it is in the file{' '}
        <Code>admin-token</Code> in the data directory.
      </p>
    </main>
  );
}
