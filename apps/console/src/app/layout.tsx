import { ThemeProvider } from 'next-themes';
import type { ReactNode } from 'react';
import { SessionGate } from '../session/session-gate';
import './theme.css';

export default function RootLayout({ children }: { children: ReactNode }): ReactNode {
  return (
    // ThemeProvider's script sets the theme's class before React starts.
    <html lang="en" suppressHydrationWarning>
      <body>
        <noscript>The ebbcache console needs JavaScript.</noscript>
        <ThemeProvider attribute="class" storageKey="ebbcache.theme" disableTransitionOnChange>
          <SessionGate>{children}</SessionGate>
        </ThemeProvider>
      </body>
    </html>
  );
}
