import { createContext, type ReactNode, use } from 'react';
import { useViewerQuery } from '../api/queries';
import { LoadFailed, Loading } from '../ui/placeholders';
import type { Viewer } from './viewer';

const ViewerContext = createContext<Viewer | undefined>(undefined);

/** Holds a page back until the viewer is known, so that no control appears and then goes. */
export function ViewerGate({ children }: { children: ReactNode }): ReactNode {
  const { data, error, refetch } = useViewerQuery();
  if (data) return <ViewerContext value={data}>{children}</ViewerContext>;
  if (error) return <LoadFailed what="the console" error={error} onRetry={() => refetch()} />;
  return <Loading what="the console" className="h-72" />;
}

export function useViewer(): Viewer {
  const viewer = use(ViewerContext);
  if (!viewer) throw new Error('useViewer needs a ViewerGate above it');
  return viewer;
}
