import type { AddressInfo } from 'node:net';
import fastify from 'fastify';
import mercurius from 'mercurius';
import { AUTHORIZATION } from './listen';
import { resolvers, typeDefs } from './schema';

const app = fastify();
app.addHook('onRequest', (request, reply, done) => {
  if (request.headers.authorization === AUTHORIZATION) done();
  else reply.code(401).send();
});
await app.register(mercurius, { schema: typeDefs, resolvers, jit: 1 });
await app.listen({ host: '127.0.0.1', port: 0 });
console.log(`Listening on port ${(app.server.address() as AddressInfo).port}`);
