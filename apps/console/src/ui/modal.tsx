import { Dialog } from 'radix-ui';
import { type ReactNode, type SubmitEvent, useState } from 'react';
import { Button } from './button';
import { Notice } from './notice';

interface ModalProps {
  trigger: ReactNode;
  title: string;
  description: ReactNode;
  /** For content that a stray click must not lose. */
  staysOnOutsideClick?: boolean;
  /** Mounted only while open, so that each opening starts afresh. */
  children(close: () => void): ReactNode;
}

export function Modal({ trigger, title, description, staysOnOutsideClick, children }: ModalProps): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <Dialog.Root open={open} onOpenChange={setOpen}>
      <Dialog.Trigger asChild>{trigger}</Dialog.Trigger>
      <Dialog.Portal>
        <Dialog.Overlay className="fixed inset-0 z-30 grid place-items-center overflow-y-auto bg-black/50 p-4">
          <Dialog.Content
            onInteractOutside={(event) => staysOnOutsideClick && event.preventDefault()}
            className="card w-full max-w-md p-6 shadow-2xl outline-none motion-safe:animate-rise"
          >
            <Dialog.Title className="wrap-anywhere font-semibold text-lg tracking-tight">{title}</Dialog.Title>
            <Dialog.Description className="mt-1 text-muted leading-6">{description}</Dialog.Description>
            {children(() => setOpen(false))}
          </Dialog.Content>
        </Dialog.Overlay>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

interface ModalFormProps {
  onSubmit(): void;
  error: string | undefined;
  submitButton: ReactNode;
  children?: ReactNode;
}

export function ModalForm({ onSubmit, error, submitButton, children }: ModalFormProps): ReactNode {
  function submit(event: SubmitEvent): void {
    event.preventDefault();
    onSubmit();
  }
  return (
    <form onSubmit={submit} className="mt-5 flex flex-col gap-4">
      {children}
      {error && <Notice tone="danger">{error}</Notice>}
      <div className="mt-1 flex justify-end gap-2">
        <Dialog.Close asChild>
          <Button>Cancel</Button>
        </Dialog.Close>
        {submitButton}
      </div>
    </form>
  );
}
