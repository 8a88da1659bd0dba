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

export function Modal({ trigger, children, ...frame }: ModalProps): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <Dialog.Root open={open} onOpenChange={setOpen}>
      <Dialog.Trigger asChild>{trigger}</Dialog.Trigger>
      <Frame {...frame}>{children(() => setOpen(false))}</Frame>
    </Dialog.Root>
  );
}

interface FrameProps extends Omit<ModalProps, 'trigger' | 'children'> {
  /** Where the focus goes afterwards, if not to a trigger. */
  opener?: Element | null;
  children: ReactNode;
}

/** Open for as long as it is mounted. For a dialog that must outlive the control that opened it. */
export function OpenModal({ onClose, ...frame }: Omit<FrameProps, 'opener'> & { onClose(): void }): ReactNode {
  const [opener] = useState(() => document.activeElement);
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Frame {...frame} opener={opener} />
    </Dialog.Root>
  );
}

function Frame({ title, description, staysOnOutsideClick, opener, children }: FrameProps): ReactNode {
  return (
    <Dialog.Portal>
      <Dialog.Overlay className="fixed inset-0 z-30 grid grid-cols-1 place-items-center overflow-y-auto bg-black/50 p-4">
        <Dialog.Content
          onInteractOutside={(event) => staysOnOutsideClick && event.preventDefault()}
          onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus()}
          className="card w-full max-w-md p-6 shadow-2xl outline-none motion-safe:animate-rise"
        >
          <Dialog.Title className="wrap-anywhere font-semibold text-lg tracking-tight">{title}</Dialog.Title>
          <Dialog.Description className="wrap-anywhere mt-1 text-muted leading-6">{description}</Dialog.Description>
          {children}
        </Dialog.Content>
      </Dialog.Overlay>
    </Dialog.Portal>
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
