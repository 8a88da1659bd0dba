import { ChevronDown, CircleCheck } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useAdvice } from '../api/insight-queries';
import type { FindingCode, NamespaceFragment } from '../generated/operations';
import { Loaded, Panel, PanelMessage } from '../ui/panel';
import { FindingList } from './finding-list';
import { FINDING_TITLES } from './findings';

const ALL_CLEAR = 'Nothing needs attention.';

/** Every finding. */
export function AdvicePanel({ namespace }: { namespace: NamespaceFragment }): ReactNode {
  return (
    <Panel title="Advice" note="From the last minute, or since the settings changed.">
      <Loaded query={useAdvice(namespace.name)} what="the advice">
        {(findings) =>
          findings.length === 0 ? (
            <PanelMessage>{ALL_CLEAR}</PanelMessage>
          ) : (
            <div className="border-line border-t">
              <FindingList namespace={namespace} findings={findings} />
            </div>
          )
        }
      </Loaded>
    </Panel>
  );
}

/** The most serious finding, with the rest folded away so that the charts stay in sight. */
export function LeadingAdvice({ namespace }: { namespace: NamespaceFragment }): ReactNode {
  const { data, error } = useAdvice(namespace.name);
  const [isOpen, setIsOpen] = useState(false);
  const findings = error ? [] : (data ?? []);
  const others = findings.slice(1);
  return (
    <section aria-label="Advice" className="card overflow-hidden">
      {findings.length > 0 ? (
        <FindingList namespace={namespace} findings={isOpen ? findings : findings.slice(0, 1)} />
      ) : (
        <p className="wrap-anywhere flex items-center gap-3 px-4 py-3 text-[13px] text-muted">
          {data && !error && <CircleCheck className="size-4 text-success" />}
          {error ? `Could not load the advice. ${error.message}` : data ? ALL_CLEAR : 'Looking for problems…'}
        </p>
      )}
      {others.length > 0 && (
        <button
          type="button"
          aria-expanded={isOpen}
          onClick={() => setIsOpen(!isOpen)}
          className="flex h-9 w-full cursor-pointer items-center gap-3 rounded-b-xl border-line border-t px-4 text-[13px] text-muted -outline-offset-2 hover:bg-subtle hover:text-ink"
        >
          <ChevronDown className={`size-4 shrink-0 ${isOpen ? 'rotate-180' : ''}`} />
          <span className="truncate">
            {isOpen
              ? 'Show only the first'
              : `${others.length} more: ${others.map(({ code }) => FINDING_TITLES[code]).join(', ')}`}
          </span>
        </button>
      )}
    </section>
  );
}

/** The findings that a page's other panels bear out, if there are any. */
export function AdviceAbout({
  namespace,
  codes,
}: {
  namespace: NamespaceFragment;
  codes: readonly FindingCode[];
}): ReactNode {
  const findings = useAdvice(namespace.name).data?.filter(({ code }) => codes.includes(code)) ?? [];
  if (findings.length === 0) return null;
  return (
    <section aria-label="Advice" className="card">
      <FindingList namespace={namespace} findings={findings} />
    </section>
  );
}
