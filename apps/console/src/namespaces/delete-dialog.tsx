import { useRouter } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import { useDeleteNamespace } from '../api/mutations';
import { Button } from '../ui/button';
import { Field, TextInput } from '../ui/field';
import { Modal, ModalForm } from '../ui/modal';
import { useToast } from '../ui/toast';

interface DeleteDialogProps {
  name: string;
  backend: string | null;
  trigger: ReactNode;
}

export function DeleteDialog({ name, backend, trigger }: DeleteDialogProps): ReactNode {
  return (
    <Modal
      trigger={trigger}
      title={`Delete ${name}?`}
      description={
        backend
          ? `Its settings and history are removed, and requests that name it will fail. Its keys stay on the backend ${backend}.`
          : 'Its keys, its settings and its files on disk are removed for good, and requests that name it will fail.'
      }
    >
      {() => <DeleteForm name={name} />}
    </Modal>
  );
}

function DeleteForm({ name }: { name: string }): ReactNode {
  const [typed, setTyped] = useState('');
  const deletion = useDeleteNamespace();
  const router = useRouter();
  const showToast = useToast();

  function onDeleted(): void {
    showToast({ text: `Deleted ${name}` });
    router.replace('/', { scroll: false });
  }

  function submit(): void {
    // Not `mutate`: it drops its callback if this dialog goes with the namespace first. A failure shows as `error`.
    deletion.mutateAsync(name).then(onDeleted, () => {});
  }

  const submitButton = (
    <Button
      type="submit"
      variant="danger"
      disabled={typed.trim() !== name}
      busy={deletion.isPending || deletion.isSuccess}
    >
      Delete namespace
    </Button>
  );
  return (
    <ModalForm onSubmit={submit} error={deletion.error?.message} submitButton={submitButton}>
      <Field label={`Type “${name}” to confirm`}>
        {(control) => <TextInput {...control} value={typed} onChange={(event) => setTyped(event.target.value)} />}
      </Field>
    </ModalForm>
  );
}
