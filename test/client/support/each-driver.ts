import { afterAll, beforeAll, beforeEach, describe } from 'vitest';
import { describeWith } from '../../support/requirements';
import { startServer, type TestServer } from '../../support/server';
import { startValkey, type TestValkey, VALKEY_MISSING, VALKEY_PROGRAM } from '../../support/valkey';

/** Runs the suite on the file's own server, and on one whose `default` is on Valkey and empty for each test. */
export function describeOnEachDriver(embedded: () => TestServer, suite: (server: () => TestServer) => void): void {
  describe('embedded', () => suite(embedded));
  describeWith('on Valkey', VALKEY_PROGRAM, VALKEY_MISSING, (program) => {
    let valkey: TestValkey;
    let server: TestServer;
    beforeAll(async () => {
      valkey = await startValkey(program);
      server = await startServer({ env: { EBB_BACKENDS: `big=${valkey.url}` } });
      await server.data('mutation { deleteNamespace(name: "default") }');
      await server.data('mutation { createNamespace(name: "default", backend: "big") { name } }');
    });
    beforeEach(async () => void (await server.data('mutation { flushNamespace(name: "default") }')));
    afterAll(async () => {
      await server?.stop();
      await valkey?.stop();
    });
    suite(() => server);
  });
}
