import { Credentials, Ending } from '@ebbcache/control';
import { graphql } from 'graphql';
import { expect, test } from 'vitest';
import { openNamespaces } from '../../control/test/open-namespaces';
import { createContext, formatResult, LIMITS, schema, Transit } from '../src';

test("setMany's errors count toward the response, so that aliases cannot multiply them without end", async () => {
  const { namespaces, database, runtime } = await openNamespaces();
  const credentials = await Credentials.load(database, runtime, 'token');
  const contextValue = createContext(
    { namespaces, credentials, runtime, transit: new Transit(), serving: new Ending() },
    credentials.admin,
    new Ending(),
  );
  contextValue.budget.spentBytes = LIMITS.responseBytes - 100;

  const source = `mutation {
    first: setMany(entries: [{ key: "a", value: "" }, { key: "b", value: "", ttl: 0 }])
    second: setMany(entries: [{ key: "c", value: "" }])
  }`;
  const { data, errors } = formatResult(await graphql({ schema, source, contextValue }), () => undefined);
  expect(data).toEqual({ first: [true, null], second: null });
  expect(errors?.map(({ extensions }) => extensions?.code)).toEqual(['BAD_USER_INPUT', 'TOO_LARGE']);
  expect(namespaces.get('default').store.get('c')).toBeNull();
});
