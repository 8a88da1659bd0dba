import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import {
  NamespaceByNameDocument,
  type NamespaceFragment,
  type NamespaceSummaryFragment,
  NamespacesDocument,
  type SettingDefinitionFragment,
  SettingDefinitionsDocument,
} from '../generated/operations';
import { hasCode } from './api-error';
import { useRequest } from './use-request';

/** No subscription tells of a setting that someone else changed. */
const SETTINGS_POLL_MS = 10_000;

export const queryKeys = {
  namespaces: ['namespaces'],
  namespace: (name: string): string[] => ['namespace', name],
  settingDefinitions: ['settingDefinitions'],
};

export function useNamespaces(): UseQueryResult<NamespaceSummaryFragment[]> {
  const request = useRequest();
  return useQuery({
    queryKey: queryKeys.namespaces,
    queryFn: async () => (await request(NamespacesDocument, {})).namespaces ?? [],
    refetchInterval: SETTINGS_POLL_MS,
  });
}

/** The data is null when there is no such namespace. */
export function useNamespace(name: string): UseQueryResult<NamespaceFragment | null> {
  const request = useRequest();
  return useQuery({
    queryKey: queryKeys.namespace(name),
    queryFn: async () => {
      try {
        return (await request(NamespaceByNameDocument, { name })).namespace;
      } catch (error) {
        if (hasCode(error, 'NAMESPACE_NOT_FOUND')) return null;
        throw error;
      }
    },
    refetchInterval: SETTINGS_POLL_MS,
  });
}

export function useSettingDefinitions(): UseQueryResult<SettingDefinitionFragment[]> {
  const request = useRequest();
  return useQuery({
    queryKey: queryKeys.settingDefinitions,
    queryFn: async () => (await request(SettingDefinitionsDocument, {})).settingDefinitions ?? [],
    staleTime: Number.POSITIVE_INFINITY,
  });
}
