import { listen } from './listen';

// The ceiling for a server on node:http: JSON in, a Map, JSON out, and no GraphQL.

const values = new Map<string, string>();

listen((request, response) => {
  let body = '';
  request.setEncoding('utf8').on('data', (text) => {
    body += text;
  });
  request.on('end', () => {
    const { key, value } = JSON.parse(body).variables;
    const data = value === undefined ? { get: values.get(key) ?? null } : { set: values.set(key, value).has(key) };
    const json = JSON.stringify({ data });
    response.writeHead(200, { 'content-type': 'application/json', 'content-length': Buffer.byteLength(json) });
    response.end(json);
  });
});
