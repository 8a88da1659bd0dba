import type { ReactNode } from 'react';
import { formatCount } from '../format/numbers';
import { formatMoment } from '../format/time';
import type { Viewer } from '../session/viewer';

function describeScope({ namespaces }: Viewer): string {
  if (!namespaces) return 'all namespaces';
  const [only, another] = namespaces;
  return only && !another ? only : `${formatCount(namespaces.length)} namespaces`;
}

/** Who is signed in, and with what access. */
export function ViewerBadge({ viewer }: { viewer: Viewer }): ReactNode {
  const name = viewer.kind === 'ADMIN_TOKEN' ? 'Admin token' : viewer.name;
  const until = viewer.expiresAt ? `, until ${formatMoment(Date.parse(viewer.expiresAt))}` : '';
  const access = `${viewer.access} on ${describeScope(viewer)}${until}`;
  return (
    <p title={`${name}: ${access}`} className="ml-auto min-w-0 max-w-64 text-right text-xs leading-4">
      <span className="sr-only">Signed in as </span>
      <span className="block truncate font-medium">{name}</span>
      <span className="block truncate text-[11px] text-muted">{access}</span>
    </p>
  );
}
