import { expect, test } from 'vitest';
import { describeInChromium, PATIENTLY } from './support/browser';
import { createNamespace, serverForTest } from './support/console';

describeInChromium('GraphiQL', (visit) => {
  test("opens from the console, needs no other origin, and runs a query with the console's token", async () => {
    const server = await serverForTest();
    await createNamespace(server, 'seen-from-graphiql');
    const page = await visit(server);
    const [graphiql] = await Promise.all([
      page.context().waitForEvent('page'),
      page.getByRole('link', { name: 'GraphiQL' }).click(),
    ]);

    await graphiql.locator('.graphiql-query-editor .view-lines').click();
    await graphiql.keyboard.press('ControlOrMeta+A');
    await graphiql.keyboard.press('Delete');
    await graphiql.keyboard.type('{ namespaces { name } }');
    await graphiql.locator('.graphiql-execute-button').click();
    await expect.poll(() => graphiql.locator('.result-window').innerText(), PATIENTLY).toContain('seen-from-graphiql');
  });
});
