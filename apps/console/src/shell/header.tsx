import { Braces, LogOut } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { API_PATH } from '../api/request';
import { signOut } from '../session/session-store';
import { Button, buttonClass } from '../ui/button';
import { ConnectionBadge, OfflineBanner } from './connection';
import { Logo } from './logo';
import { ThemeMenu } from './theme-menu';

export function Header(): ReactNode {
  return (
    <header className="sticky top-0 z-20 border-line border-b bg-surface">
      <div className="page-width flex h-14 items-center gap-2 sm:gap-3">
        <Link href="/" className="rounded-lg">
          <Logo />
        </Link>
        <ConnectionBadge />
        <div className="-mr-2.5 ml-auto flex items-center sm:gap-1">
          <a href={API_PATH} target="_blank" rel="noreferrer" className={buttonClass('quiet')}>
            <Braces />
            <span className="max-sm:sr-only">GraphiQL</span>
          </a>
          <ThemeMenu />
          <Button variant="quiet" onClick={signOut}>
            <LogOut />
            <span className="max-sm:sr-only">Sign out</span>
          </Button>
        </div>
      </div>
      <OfflineBanner />
    </header>
  );
}
