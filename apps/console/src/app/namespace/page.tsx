import { type ReactNode, Suspense } from 'react';
import { NamespacePage } from '../../namespaces/namespace-page';

// The name is in the query string, because an export cannot have a page for a name that it does not know.
export default function Page(): ReactNode {
  return (
    <Suspense>
      <NamespacePage />
    </Suspense>
  );
}
