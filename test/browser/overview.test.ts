import { expect, test } from 'vitest';
import { describeInChromium } from './support/browser';
import { createNamespace, expectConnection, expectText, serverForTest } from './support/console';
import { writeKeys } from './support/traffic';

const NAMESPACES = 200;

describeInChromium('the overview', (visit) => {
  test('follows 200 namespaces, and asks for advice only on those in sight', async () => {
    const server = await serverForTest();
    for (let index = 1; index < NAMESPACES; index++)
      await createNamespace(server, `team-${index}`, { maxmemory: 0, persistence: 'NONE' });
    const page = await visit(server);
    const advised = new Set<string>();
    page.on('request', (request) => {
      if (request.postData()?.includes('query Advice')) advised.add(request.postDataJSON().variables.name);
    });
    await expectConnection(page, 'Live');
    const rows = page.locator('[aria-label="Namespaces"] > li');
    await expectText(rows.nth(1), 'No memory limit');
    expect(await rows.count()).toBe(NAMESPACES);

    await rows.last().scrollIntoViewIfNeeded();
    await writeKeys(server, 'team-199', ['a', 'b', 'c']);
    await expectText(rows.last(), /team-199.*No memory limit.*Keys\s+3\s/s);
    expect(advised).toContain('team-199');
    expect(advised.size).toBeLessThan(NAMESPACES / 4);
  });
});
