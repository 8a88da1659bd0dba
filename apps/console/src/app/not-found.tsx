import type { ReactNode } from 'react';
import { NotFound } from '../shell/not-found';

export default function Page(): ReactNode {
  return <NotFound title="Page not found">The console has nothing at this address.</NotFound>;
}
