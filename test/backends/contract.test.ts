import { afterAll, beforeAll } from 'vitest';
import { describeStoreContract } from '../../packages/store/test/support/store-contract';
import { describeWith } from '../support/requirements';
import { startValkey, VALKEY_MISSING, VALKEY_PROGRAM } from '../support/valkey';
import { startValkeyCluster } from '../support/valkey-cluster';
import { openStore } from './support/stores';

const DEPLOYMENTS = { standalone: startValkey, Cluster: startValkeyCluster };

for (const [name, start] of Object.entries(DEPLOYMENTS)) {
  describeWith(`on a ${name} backend`, VALKEY_PROGRAM, VALKEY_MISSING, (program) => {
    let deployment: Awaited<ReturnType<typeof start>>;
    beforeAll(async () => {
      deployment = await start(program);
    });
    afterAll(() => deployment?.stop());

    describeStoreContract('Valkey', async (settings) => {
      const opened = await openStore(deployment.url, settings);
      await opened.store.flush();
      // Each node evicts before a command, and then allocates its reply.
      return { ...opened, overheadBytes: 200_000, isCluster: name === 'Cluster' };
    });
  });
}
