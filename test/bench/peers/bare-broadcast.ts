import { WebSocketServer } from 'ws';
import { listen } from './listen';

// The ceiling for live values on ws: each set goes to every socket as one ready buffer, with no GraphQL and no store.

const server = listen((request, response) => {
  let body = '';
  request.setEncoding('utf8').on('data', (text) => {
    body += text;
  });
  request.on('end', () => {
    const value = JSON.parse(body).variables?.value;
    if (value !== undefined) {
      const message = Buffer.from(
        JSON.stringify({ id: '1', type: 'next', payload: { data: { entries: [{ value }] } } }),
      );
      for (const socket of sockets.clients) socket.send(message, { binary: false });
    }
    response.end(JSON.stringify({ data: value === undefined ? { get: null } : { set: true } }));
  });
});

const sockets = new WebSocketServer({ server });
sockets.on('connection', (socket) => socket.on('error', () => undefined).on('message', () => socket.send('{}')));
