import type { AdminToken } from '../admin-token';

const EXAMPLE = { query: 'mutation { set(key: "hello", value: "world", ttl: 60) entry(key: "hello") { value } }' };

const shellQuoted = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

export function banner(url: string, token: AdminToken): string {
  const signIn = token.file
    ? `${url}/#token=${encodeURIComponent(token.value)}`
    : `${url}/  (sign in with EBB_ADMIN_TOKEN)`;
  const authorization = token.file
    ? shellQuoted(`Authorization: Bearer ${token.value}`)
    : '"Authorization: Bearer $EBB_ADMIN_TOKEN"';
  const endpoint = url.includes('[') ? shellQuoted(`${url}/graphql`) : `${url}/graphql`;
  return [
    '',
    'ebbcache is ready.',
    '',
    `  Console  ${signIn}`,
    `  API      ${url}/graphql`,
    ...(token.file ? [`  Token    ${token.file}`] : []),
    '',
    `  curl ${endpoint} -H ${authorization} -H 'Content-Type: application/json' -d ${shellQuoted(JSON.stringify(EXAMPLE))}`,
    '',
  ].join('\n');
}
