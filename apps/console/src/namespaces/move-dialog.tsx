import { ArrowRightLeft } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { isUnderWay, useMoveNamespace, useWhereabouts } from '../api/moves';
import { type Namespace, useServer } from '../api/queries';
import { formatBytes } from '../format/bytes';
import { DifferenceList } from '../settings/difference-list';
import { Button } from '../ui/button';
import { Field, Select, TextInput } from '../ui/field';
import { Modal, ModalForm } from '../ui/modal';
import { BackendOptions } from './backend-field';
import { replacementsFor } from './move-settings';

/** It gives way to the progress once the move has begun. */
export function MoveDialog({ namespace }: { namespace: Namespace }): ReactNode {
  const backends = useServer().data?.backends ?? [];
  const whereabouts = useWhereabouts(namespace.name);
  if (backends.length === 0 || isUnderWay(whereabouts?.move)) return null;
  const trigger = (
    <Button>
      <ArrowRightLeft />
      Move
    </Button>
  );
  return (
    <Modal
      trigger={trigger}
      title={`Move ${namespace.name} to a backend`}
      description="It is read and written throughout, and keeps its name, keys, API keys and history. It cannot move back."
    >
      {() => <MoveForm namespace={namespace} firstFree={backends.find((each) => each.namespace === null)?.name} />}
    </Modal>
  );
}

function MoveForm({ namespace, firstFree }: { namespace: Namespace; firstFree: string | undefined }): ReactNode {
  const { name, config } = namespace;
  const [chosen, setChosen] = useState<string>();
  const [limit, setLimit] = useState('');
  const move = useMoveNamespace();
  useWhereabouts(name, move.isPending);
  const backend = chosen ?? firstFree;
  const replacements = replacementsFor(config);
  const ownLimit = config.maxmemory === 0 ? 'none' : formatBytes(config.maxmemory);

  function submit(): void {
    if (backend) move.mutate({ name, backend, config: { ...replacements, maxmemory: limit.trim() || undefined } });
  }

  const submitButton = (
    <Button type="submit" variant="primary" disabled={!backend} busy={move.isPending || move.isSuccess}>
      Move namespace
    </Button>
  );
  return (
    <ModalForm onSubmit={submit} error={move.error?.message} submitButton={submitButton}>
      <Field label="Backend" help={backend ? 'It must hold no keys.' : 'Each backend serves a namespace already.'}>
        {(control) => (
          <Select {...control} value={backend ?? ''} onChange={({ target }) => setChosen(target.value)}>
            <BackendOptions />
          </Select>
        )}
      </Field>
      <Field
        label="Memory limit"
        help={`Such as 2 GB. Left empty, it is the backend's own or, if that has none, the present one: ${ownLimit}.`}
      >
        {(control) => <TextInput {...control} value={limit} onChange={({ target }) => setLimit(target.value)} />}
      </Field>
      {Object.keys(replacements).length > 0 && (
        <div className="rounded-md bg-subtle px-3 py-2">
          <DifferenceList before={config} after={replacements} />
          <p className="mt-1.5 text-muted text-xs">
            A backend lacks these choices. It saves its keys as its own configuration says.
          </p>
        </div>
      )}
    </ModalForm>
  );
}
