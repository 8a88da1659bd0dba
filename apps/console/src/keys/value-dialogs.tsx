import { Pencil, Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useKeyWrite } from '../api/key-queries';
import { AddKeyDocument, EditKeyDocument, type KeyDetailsFragment } from '../generated/operations';
import { Button } from '../ui/button';
import { Field, TextArea, TextInput } from '../ui/field';
import { Modal, ModalForm } from '../ui/modal';
import { readTtlSeconds, TtlField } from './ttl-field';

interface AddKeyProps {
  namespace: string;
  onAdded(key: string): void;
}

export function AddKeyDialog({ namespace, onAdded }: AddKeyProps): ReactNode {
  const trigger = (
    <Button variant="primary">
      <Plus />
      <span className="max-sm:sr-only">New key</span>
    </Button>
  );
  return (
    <Modal
      trigger={trigger}
      title="New key"
      description="A string. An existing key is never overwritten."
      staysOnOutsideClick
    >
      {(close) => (
        <AddForm
          namespace={namespace}
          onAdded={(key) => {
            close();
            onAdded(key);
          }}
        />
      )}
    </Modal>
  );
}

function AddForm({ namespace, onAdded }: AddKeyProps): ReactNode {
  const [key, setKey] = useState('');
  const [value, setValue] = useState('');
  const [ttlText, setTtlText] = useState('');
  const ttl = readTtlSeconds(ttlText);
  const add = useKeyWrite(AddKeyDocument, 'A key of this name exists. Open it to edit its value.');
  const submitButton = (
    <Button
      type="submit"
      variant="primary"
      disabled={key === '' || (ttlText.trim() !== '' && !ttl)}
      busy={add.isPending}
    >
      Add key
    </Button>
  );
  return (
    <ModalForm
      onSubmit={() => add.mutate({ namespace, key, value, ttl }, { onSuccess: () => onAdded(key) })}
      error={add.error?.message}
      submitButton={submitButton}
    >
      <Field label="Key">
        {(control) => <TextInput {...control} value={key} onChange={({ target }) => setKey(target.value)} />}
      </Field>
      <Field label="Value">
        {(control) => <TextArea {...control} value={value} onChange={({ target }) => setValue(target.value)} />}
      </Field>
      <TtlField text={ttlText} help="Left empty, the namespace's default TTL applies." onChange={setTtlText} />
    </ModalForm>
  );
}

interface EditValueProps {
  namespace: string;
  info: KeyDetailsFragment;
  /** The whole of it. */
  value: string;
}

export function EditValueDialog(props: EditValueProps): ReactNode {
  const trigger = (
    <Button variant="quiet">
      <Pencil />
      Edit
    </Button>
  );
  const description = [
    'The key keeps its TTL and its tags.',
    props.info.refreshAt && 'It loses its refreshAfter.',
    props.value.includes('\r') && 'Its carriage returns become line feeds.',
  ];
  return (
    <Modal
      trigger={trigger}
      title="Edit the value"
      description={description.filter(Boolean).join(' ')}
      staysOnOutsideClick
    >
      {(close) => <EditForm {...props} onDone={close} />}
    </Modal>
  );
}

function EditForm({ namespace, info, value: saved, onDone }: EditValueProps & { onDone(): void }): ReactNode {
  const [value, setValue] = useState(saved);
  const edit = useKeyWrite(EditKeyDocument, 'The value has changed since it was read. Save again to overwrite it.');
  const tags = info.tags.length > 0 ? info.tags : undefined;
  const submitButton = (
    <Button type="submit" variant="primary" busy={edit.isPending}>
      Save value
    </Button>
  );
  return (
    <ModalForm
      onSubmit={() => edit.mutate({ namespace, key: info.key, value, ifValue: saved, tags }, { onSuccess: onDone })}
      error={edit.error?.message}
      submitButton={submitButton}
    >
      <Field label="Value">
        {(control) => <TextArea {...control} value={value} onChange={({ target }) => setValue(target.value)} />}
      </Field>
    </ModalForm>
  );
}
