import type { ReactNode } from 'react';
import { useConfigureNamespace } from '../api/mutations';
import { useSettingDefinitions } from '../api/queries';
import type { FindingFragment, NamespaceFragment } from '../generated/operations';
import { KeyLink } from '../namespaces/place-link';
import { useViewer } from '../session/viewer-gate';
import { whyRefused } from '../settings/limits';
import { changingPart, differences, type Patch, patchOf } from '../settings/patch';
import { Badge } from '../ui/badge';
import { Button } from '../ui/button';
import { useToast } from '../ui/toast';
import { FINDING_TITLES, SEVERITY_LOOKS } from './findings';

export function FindingList({
  namespace,
  findings,
}: {
  namespace: NamespaceFragment;
  findings: readonly FindingFragment[];
}): ReactNode {
  return (
    <ul className="@container divide-y divide-line">
      {findings.map(({ code, severity, message, keys, suggested }) => {
        const { label, tone, Icon, color } = SEVERITY_LOOKS[severity];
        return (
          <li key={code} className="flex gap-3 px-4 py-3">
            <Icon className={`mt-0.5 size-4 shrink-0 ${color}`} />
            <div className="flex min-w-0 flex-1 @2xl:flex-row flex-col @2xl:items-center gap-x-5 gap-y-2.5">
              <div className="min-w-0 flex-1">
                <p className="flex flex-wrap items-center gap-x-2 font-semibold">
                  {FINDING_TITLES[code]} <Badge tone={tone}>{label}</Badge>
                </p>
                <p className="wrap-anywhere mt-1 text-[13px] text-muted leading-5">{message}</p>
                {keys && (
                  <div className="mt-1 flex flex-wrap gap-x-4 text-accent">
                    {keys.map((key) => (
                      <KeyLink key={key} namespace={namespace.name} name={key} />
                    ))}
                  </div>
                )}
              </div>
              {suggested && <Remedy namespace={namespace} patch={changingPart(patchOf(suggested), namespace.config)} />}
            </div>
          </li>
        );
      })}
    </ul>
  );
}

/** Applies a suggestion in one click. The finding beside it has said what that will do. */
function Remedy({ namespace, patch }: { namespace: NamespaceFragment; patch: Patch }): ReactNode {
  const configure = useConfigureNamespace();
  const showToast = useToast();
  const refusal = whyRefused(namespace, patch, useViewer());
  const parts = differences(useSettingDefinitions().data ?? [], namespace.config, patch);
  if (parts.length === 0) return null;
  const summary = parts.map(({ label, to }) => `${label}: ${to}`).join(', ');
  const action = `Apply ${parts.map(({ to }) => to).join(', ')}`;

  function apply(): void {
    // Not `mutate`: it drops its callback once the finding has gone. A failure shows as `error`.
    configure.mutateAsync({ name: namespace.name, config: patch }).then(
      () => showToast({ text: `Applied. ${summary}` }),
      () => {},
    );
  }

  return (
    <div className="flex @2xl:max-w-64 flex-col items-start @2xl:items-end gap-1.5 @2xl:text-right text-xs">
      <span className="text-sm">
        <Button
          aria-label={`${action} as ${parts.map(({ label }) => label).join(', ')}`}
          disabled={refusal !== undefined}
          busy={configure.isPending}
          onClick={apply}
        >
          {action}
        </Button>
      </span>
      <p className="text-muted">{refusal ?? parts.map(({ label, from }) => `${label} is now ${from}`).join('. ')}</p>
      {configure.error && (
        <p role="alert" className="text-danger">
          {configure.error.message}
        </p>
      )}
    </div>
  );
}
