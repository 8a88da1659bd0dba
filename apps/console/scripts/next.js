// Runs Next's command with its telemetry off. `NAME=value next` in package.json would not work on Windows.
process.env.NEXT_TELEMETRY_DISABLED = '1';
await import('next/dist/bin/next');
