#!/usr/bin/env node
const [major, minor] = process.versions.node.split('.').map(Number);

if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`ebbcache needs Node.js 20.19 or newer, and this is ${process.versions.node}.`);
  process.exitCode = 1;
} else {
  // No top-level await: an old Node must be able to parse this file.
  import('../apps/server/dist/main.js');
}
