// Imported for its effect, ahead of any code that an old Node could not run.
const [major, minor] = process.versions.node.split('.').map(Number);

if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`ebbcache needs Node.js 20.19 or newer, and this is ${process.versions.node}.`);
  process.exit(1);
}
