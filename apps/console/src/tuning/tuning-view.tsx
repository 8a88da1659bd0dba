import { type ReactNode, useState } from 'react';
import { ChangeList } from '../activity/change-list';
import { AdvicePanel } from '../advice/advice-panel';
import type { NamespaceFragment } from '../generated/operations';
import type { Patch } from '../settings/patch';
import { GuidePanel } from './guide-panel';
import { ProposalDialog } from './proposal-dialog';
import { WhatIfPanel } from './what-if-panel';

/** The ways to find better settings, and what earlier changes did. */
export function TuningView({ namespace }: { namespace: NamespaceFragment }): ReactNode {
  const [proposal, setProposal] = useState<Patch>();
  return (
    <div className="grid grid-cols-1 items-start gap-4 lg:grid-cols-[minmax(0,1fr)_22rem] xl:grid-cols-[minmax(0,1fr)_28rem]">
      <div className="flex flex-col gap-4">
        <WhatIfPanel namespace={namespace} onPropose={setProposal} />
        <ChangeList namespace={namespace} />
      </div>
      <div className="flex flex-col gap-4">
        <GuidePanel namespace={namespace} onPropose={setProposal} />
        <AdvicePanel namespace={namespace} />
      </div>
      {proposal && (
        <ProposalDialog
          title="Apply these settings?"
          namespace={namespace}
          patch={proposal}
          onClose={() => setProposal(undefined)}
        />
      )}
    </div>
  );
}
