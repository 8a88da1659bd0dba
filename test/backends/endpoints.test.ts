import { expect, test } from 'vitest';
import { asText } from '../../packages/store/src/valkey/transport/call';
import { Deployment } from '../../packages/store/src/valkey/transport/deployment';
import { freePort } from '../support/process';
import { describeWith } from '../support/requirements';
import { eventually, VALKEY_MISSING, VALKEY_PROGRAM } from '../support/valkey';
import { hostAt, ownValkey } from './support/stores';

describeWith('a Cluster that announces a hostname', VALKEY_PROGRAM, VALKEY_MISSING, (program) => {
  test('is reached at the endpoint that it prefers', async () => {
    // Three names for loopback tell apart the URL's host, the announced IP address and the hostname.
    const node = await ownValkey(program, [
      ...['--cluster-enabled', 'yes', '--cluster-port', String(await freePort())],
      ...['--cluster-announce-ip', '127.0.0.1', '--cluster-announce-hostname', 'localhost'],
    ]);
    await node.client.call('CLUSTER', 'ADDSLOTSRANGE', 0, 16_383);
    for (const [preferred, host] of [
      ['ip', '127.0.0.1'],
      ['hostname', 'localhost'],
      ['unknown-endpoint', 'LocalHost'],
    ]) {
      await node.client.config('SET', 'cluster-preferred-endpoint-type', preferred);
      const deployment = new Deployment(hostAt(`redis://LocalHost:${node.port}`));
      try {
        await deployment.start();
        await eventually('it answers', () => deployment.shards[0].primary.ask(['PING'], asText));
        expect(deployment.shards[0].primary.endpoint).toMatchObject({ host, port: node.port });
      } finally {
        deployment.close();
      }
    }
  });
});
