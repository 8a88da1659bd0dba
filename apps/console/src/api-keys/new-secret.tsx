import { Check, Copy } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { Button } from '../ui/button';
import { Code } from '../ui/code';
import { Field, TextInput } from '../ui/field';
import { Notice } from '../ui/notice';

/** The one showing of a new key's secret. */
export function NewSecret({ secret, onDone }: { secret: string; onDone(): void }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const [copying, setCopying] = useState<'done' | 'refused'>();

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(secret);
      setCopying('done');
    } catch {
      // A page on plain HTTP, other than on this machine, has no clipboard.
      input.current?.select();
      setCopying('refused');
    }
  }

  const help = (
    <>
      Send it as <Code>Authorization: Bearer …</Code>
    </>
  );
  const error =
    copying === 'refused' ? 'The browser did not allow copying. The secret is selected: copy it yourself.' : undefined;
  return (
    <div className="mt-5 flex flex-col gap-4">
      <Notice tone="warning">Copy the secret now. It is shown only this once.</Notice>
      <Field label="Secret" help={help} error={error}>
        {(control) => (
          <div className="grid grid-cols-[minmax(0,1fr)_auto] gap-2 [&_input]:text-ellipsis [&_input]:font-mono">
            <TextInput {...control} ref={input} readOnly value={secret} onFocus={({ target }) => target.select()} />
            <Button autoFocus onClick={copy}>
              {copying === 'done' ? <Check className="text-success" /> : <Copy />}
              <span aria-live="polite">{copying === 'done' ? 'Copied' : 'Copy'}</span>
            </Button>
          </div>
        )}
      </Field>
      <div className="mt-1 flex justify-end">
        <Button variant="primary" onClick={onDone}>
          Done
        </Button>
      </div>
    </div>
  );
}
