import { createClient } from 'ebbcache/client';

const NOTE_SECONDS = 60;
const MAX_NOTES = 100;
const MAX_EVENTS = 8;

const element = (id) => document.getElementById(id);
const listItem = (textContent, className = '') =>
  Object.assign(document.createElement('li'), { textContent, className });

function showStatus(text) {
  element('status').textContent = text;
}
addEventListener('unhandledrejection', ({ reason }) => showStatus(reason.message));

async function fetchSession() {
  const response = await fetch('/session', { method: 'POST' });
  if (!response.ok) throw new Error('The site could not get a token. Is ebbcache running?');
  return response.json();
}

const { url, ownKey } = await fetchSession();
// The client calls `token` again whenever the last one has expired.
const cache = createClient({ url, token: async () => (await fetchSession()).token });
const notes = new Map();

function showNote(key, text) {
  if (text === null) notes.delete(key);
  else if (notes.has(key) || notes.size < MAX_NOTES) notes.set(key, text);
  element('notes').replaceChildren(...[...notes].map(([each, note]) => listItem(note, each === ownKey ? 'own' : '')));
}

/** A visitor can put anything under their key, and what is not text must not break the others' pages. */
const readNote = (key) => cache.get(key).catch((error) => (error.code === 'WRONG_TYPE' ? null : Promise.reject(error)));

/** The reads are made in one tick, so they share a request. */
const readNotes = (keys) => Promise.all([...new Set(keys)].map(async (key) => showNote(key, await readNote(key))));

async function readAllNotes() {
  const keys = [...notes.keys()];
  for await (const key of cache.keys('note:*')) if (keys.push(key) >= 2 * MAX_NOTES) break;
  await readNotes(keys);
}

let hasRead = false;
cache.watch(
  async ({ events, gap }) => {
    showStatus('Live');
    for (const { kind, key } of events.slice(-MAX_EVENTS)) {
      element('events').prepend(listItem(`${kind} ${key ?? ''}`));
      element('events').children[MAX_EVENTS]?.remove();
    }
    // Reading only once the watch has begun leaves no moment in which a change could be missed.
    const mustReadAll = !hasRead || gap || events.some(({ kind }) => kind === 'FLUSHED');
    hasRead = false;
    await (mustReadAll ? readAllNotes() : readNotes(events.map(({ key }) => key)));
    hasRead = true;
  },
  { pattern: 'note:*', onError: (error, willRetry) => showStatus(willRetry ? 'Reconnecting…' : error.message) },
);

cache.watchStats(({ keys, usedMemory, hits }) => {
  element('stats').textContent = `Keys: ${keys} · Bytes: ${usedMemory} · Hits: ${hits}`;
});

element('form').addEventListener('submit', async (event) => {
  event.preventDefault();
  const { value } = element('text');
  await cache.set(ownKey, value, { ttl: NOTE_SECONDS });
  showNote(ownKey, value);
  element('form').reset();
});
