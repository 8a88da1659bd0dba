import type { ReactNode } from 'react';
import { useRevokeApiKey } from '../api/mutations';
import type { ApiKeyFragment } from '../generated/operations';
import { useViewer } from '../session/viewer-gate';
import { Button } from '../ui/button';
import { Modal, ModalForm } from '../ui/modal';
import { Notice } from '../ui/notice';
import { useToast } from '../ui/toast';

export function RevokeDialog({ apiKey }: { apiKey: ApiKeyFragment }): ReactNode {
  return (
    <Modal
      trigger={
        <Button variant="quiet" aria-label={`Revoke ${apiKey.name}`}>
          Revoke
        </Button>
      }
      title={`Revoke “${apiKey.name}”?`}
      description="It stops working at once, and so do its browser tokens and open subscriptions. This cannot be undone."
    >
      {() => <RevokeForm apiKey={apiKey} />}
    </Modal>
  );
}

function RevokeForm({ apiKey }: { apiKey: ApiKeyFragment }): ReactNode {
  const revocation = useRevokeApiKey();
  const viewer = useViewer();
  const showToast = useToast();

  function submit(): void {
    // Not `mutate`: it drops its callback if this dialog goes with the key's row first. A failure shows as `error`.
    revocation.mutateAsync(apiKey.id).then(
      () => showToast({ text: `Revoked ${apiKey.name}` }),
      () => {},
    );
  }

  const submitButton = (
    <Button type="submit" variant="danger" busy={revocation.isPending || revocation.isSuccess}>
      Revoke key
    </Button>
  );
  return (
    <ModalForm onSubmit={submit} error={revocation.error?.message} submitButton={submitButton}>
      {viewer.kind === 'API_KEY' && viewer.name === apiKey.name && (
        <Notice tone="warning">You are signed in with a key of this name. Revoking that key signs you out.</Notice>
      )}
    </ModalForm>
  );
}
