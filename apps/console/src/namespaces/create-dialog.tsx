import { Plus } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import { hasCode } from '../api/api-error';
import { useCreateNamespace } from '../api/mutations';
import { type PresetChoice, useSettingDefinitions } from '../api/queries';
import type { Definition } from '../settings/draft';
import { SettingField } from '../settings/setting-field';
import { useDraft } from '../settings/use-draft';
import { Button } from '../ui/button';
import { Field, TextInput } from '../ui/field';
import { Modal, ModalForm } from '../ui/modal';
import { useToast } from '../ui/toast';
import { namespaceAddress } from './address';
import { BackendField } from './backend-field';
import { PresetField } from './preset-field';

/** The rest start at their defaults, and are tuned on the namespace's page. */
const FIRST_SETTINGS = ['policy', 'maxmemory'];
/** A preset brings its own policy. */
const FIRST_SETTINGS_WITH_PRESET = ['maxmemory'];

export function CreateDialog(): ReactNode {
  const definitions = useSettingDefinitions().data ?? [];
  const trigger = (
    <Button variant="primary">
      <Plus />
      New namespace
    </Button>
  );
  return (
    <Modal trigger={trigger} title="New namespace" description="A separate set of keys, with its own limit and policy.">
      {() => <CreateForm allDefinitions={definitions} />}
    </Modal>
  );
}

function CreateForm({ allDefinitions }: { allDefinitions: Definition[] }): ReactNode {
  const [typedName, setTypedName] = useState('');
  const [preset, setPreset] = useState<PresetChoice>();
  const [backend, setBackend] = useState<string>();
  const embeddedSettings = preset ? FIRST_SETTINGS_WITH_PRESET : FIRST_SETTINGS;
  // A backend brings its own settings, and a default limit could evict its data.
  const asked = backend ? [] : embeddedSettings;
  const definitions = allDefinitions.filter(({ name }) => asked.includes(name));
  const draft = useDraft(definitions, Object.fromEntries(definitions.map((each) => [each.name, each.defaultValue])));
  const create = useCreateNamespace();
  const router = useRouter();
  const showToast = useToast();

  const message = draft.problem?.setting ? undefined : draft.problem?.message;
  const isAboutName = hasCode(create.error, 'NAMESPACE_EXISTS') || hasCode(create.error, 'BAD_USER_INPUT');

  function submit(): void {
    const name = typedName.trim();
    void draft.submit(async (config) => {
      await create.mutateAsync({ name, backend, preset: backend ? undefined : preset?.name, config });
      showToast({ text: `Created ${name}` });
      router.push(namespaceAddress(name));
    });
  }

  const submitButton = (
    <Button type="submit" variant="primary" busy={create.isPending || create.isSuccess}>
      Create namespace
    </Button>
  );
  return (
    <ModalForm onSubmit={submit} error={isAboutName ? undefined : message} submitButton={submitButton}>
      <Field
        label="Name"
        help="Lower-case letters, digits, dots, dashes and underscores."
        error={isAboutName ? message : undefined}
      >
        {(control) => (
          <TextInput {...control} value={typedName} onChange={(event) => setTypedName(event.target.value)} />
        )}
      </Field>
      <BackendField chosen={backend} onChange={setBackend} />
      {!backend && <PresetField chosen={preset} onChange={setPreset} />}
      {definitions.map((definition) => (
        <SettingField key={definition.name} definition={definition} draft={draft} />
      ))}
    </ModalForm>
  );
}
