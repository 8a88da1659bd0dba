import { type QueryClient, type UseMutationResult, useMutation, useQueryClient } from '@tanstack/react-query';
import {
  ConfigureNamespaceDocument,
  type ConfigureNamespaceMutationVariables,
  CreateApiKeyDocument,
  type CreateApiKeyMutationVariables,
  CreateNamespaceDocument,
  type CreateNamespaceMutationVariables,
  DeleteNamespaceDocument,
  FlushNamespaceDocument,
  type NamespaceFragment,
  RevokeApiKeyDocument,
  SaveNamespaceDocument,
} from '../generated/operations';
import { ApiError } from './api-error';
import { queryKeys } from './queries';
import { useRequest } from './use-request';

type Change<Variables> = UseMutationResult<void, Error, Variables>;

async function remember(client: QueryClient, name: string, namespace: NamespaceFragment | null): Promise<void> {
  // A poll that set out before the change would put the old settings back.
  await client.cancelQueries({ queryKey: queryKeys.namespace(name) });
  client.setQueryData(queryKeys.namespace(name), namespace);
  void client.invalidateQueries({ queryKey: queryKeys.namespaces });
  void client.invalidateQueries({ queryKey: queryKeys.insight(name) });
}

export function useCreateNamespace(): Change<CreateNamespaceMutationVariables> {
  const request = useRequest();
  const client = useQueryClient();
  return useMutation({
    mutationFn: async (variables) => {
      const { data } = await request(CreateNamespaceDocument, variables);
      await remember(client, variables.name, data.createNamespace);
    },
  });
}

export function useConfigureNamespace(): Change<ConfigureNamespaceMutationVariables> {
  const request = useRequest();
  const client = useQueryClient();
  return useMutation({
    mutationFn: async (variables) => {
      const { data } = await request(ConfigureNamespaceDocument, variables);
      await remember(client, variables.name, data.configureNamespace);
    },
  });
}

export function useFlushNamespace(): Change<string> {
  const request = useRequest();
  const client = useQueryClient();
  return useMutation({
    mutationFn: async (name) => {
      await request(FlushNamespaceDocument, { name });
      void client.invalidateQueries({ queryKey: queryKeys.insight(name) });
      void client.invalidateQueries({ queryKey: queryKeys.keys(name) });
    },
  });
}

export function useSaveNamespace(): Change<string> {
  const request = useRequest();
  return useMutation({
    mutationFn: async (name) => {
      await request(SaveNamespaceDocument, { name });
    },
  });
}

export function useDeleteNamespace(): Change<string> {
  const request = useRequest();
  const client = useQueryClient();
  return useMutation({
    mutationFn: async (name) => {
      await request(DeleteNamespaceDocument, { name });
      void client.invalidateQueries({ queryKey: queryKeys.namespaces });
      void client.invalidateQueries({ queryKey: queryKeys.namespace(name), refetchType: 'none' });
    },
  });
}

/** The data is the new key's secret. */
export function useCreateApiKey(): UseMutationResult<string, Error, CreateApiKeyMutationVariables> {
  const request = useRequest();
  const client = useQueryClient();
  return useMutation({
    mutationFn: async (variables) => {
      const { createApiKey } = (await request(CreateApiKeyDocument, variables)).data;
      if (!createApiKey) throw new ApiError('The server sent no key.');
      void client.invalidateQueries({ queryKey: queryKeys.apiKeys });
      return createApiKey.secret;
    },
    // The secret is forgotten with the dialog that shows it.
    gcTime: 0,
  });
}

export function useRevokeApiKey(): Change<string> {
  const request = useRequest();
  const client = useQueryClient();
  return useMutation({
    mutationFn: async (id) => {
      await request(RevokeApiKeyDocument, { id });
      void client.invalidateQueries({ queryKey: queryKeys.apiKeys });
    },
  });
}
