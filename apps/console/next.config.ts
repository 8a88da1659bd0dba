import type { NextConfig } from 'next';
import { PHASE_DEVELOPMENT_SERVER } from 'next/constants';

const YEAR_SECONDS = 365 * 24 * 60 * 60;

const common: NextConfig = {
  trailingSlash: true,
  // `npm run typecheck` does this, and much faster.
  typescript: { ignoreBuildErrors: true },
  // Otherwise `next dev` writes an AGENTS.md into the checkout, and Next asks the registry about upgrades.
  agentRules: false,
  experimental: {
    agentUpgrade: false,
    // The pages hold no data. If Next fetched one again while the server is down, it would leave for an error page.
    staleTimes: { static: YEAR_SECONDS },
  },
};

/** The API allows no other origin, so in development Next passes /graphql on to it. */
function proxyTo(apiUrl: string): NextConfig {
  return {
    skipTrailingSlashRedirect: true,
    allowedDevOrigins: ['127.0.0.1'],
    rewrites: async () => [{ source: '/graphql/:path*', destination: `${apiUrl}/graphql/:path*` }],
  };
}

export default function configure(phase: string): NextConfig {
  const apiUrl = process.env.EBB_DEV_API_URL;
  if (phase === PHASE_DEVELOPMENT_SERVER && apiUrl) return { ...common, ...proxyTo(apiUrl) };
  return { ...common, output: 'export' };
}
