import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import {
  type ApiKeyFragment,
  ApiKeysDocument,
  CurrentViewerDocument,
  NamespaceByNameDocument,
  type NamespaceFragment,
  type NamespaceSummaryFragment,
  NamespacesDocument,
  type Preset,
  PresetsDocument,
  ServerDocument,
  type ServerQuery,
  type SettingDefinitionFragment,
  SettingDefinitionsDocument,
} from '../generated/operations';
import { type Viewer, withPermissions } from '../session/viewer';
import { ApiError, hasCode } from './api-error';
import { useRequest } from './use-request';

/** No subscription tells of a setting or an API key that someone else changed. */
const POLL_MS = 10_000;
const SERVER_POLL_MS = 5000;

interface Availability {
  /** The server's account of why the namespace cannot serve, as when its file is damaged. */
  whyUnavailable?: string;
}

export type Namespace = NamespaceFragment & Availability;
export type NamespaceSummary = NamespaceSummaryFragment & Availability;

export interface PresetChoice {
  name: Preset;
  help: string | null;
}

export const queryKeys = {
  namespaces: ['namespaces'],
  namespace: (name: string): string[] => ['namespace', name],
  settingDefinitions: ['settingDefinitions'],
  presets: ['presets'],
  viewer: ['viewer'],
  apiKeys: ['apiKeys'],
  server: ['server'],
  /** With no parts, all that a change of the namespace's settings makes stale. */
  insight: (name: string, ...parts: unknown[]): unknown[] => ['insight', name, ...parts],
  /** With no parts, all that a write to the namespace makes stale. */
  keys: (name: string, ...parts: unknown[]): unknown[] => ['keys', name, ...parts],
};

export function useNamespaces(): UseQueryResult<NamespaceSummary[]> {
  const request = useRequest();
  return useQuery({
    queryKey: queryKeys.namespaces,
    queryFn: async () => {
      const { data, failures } = await request(NamespacesDocument, {}, { optionalField: 'stats' });
      return (data.namespaces ?? []).map((namespace, index) => ({
        ...namespace,
        whyUnavailable: failures.get(`namespaces.${index}.stats`),
      }));
    },
    refetchInterval: POLL_MS,
  });
}

/** The data is null when there is no such namespace, or none that the viewer may see. */
export function useNamespace(name: string): UseQueryResult<Namespace | null> {
  const request = useRequest();
  return useQuery({
    queryKey: queryKeys.namespace(name),
    queryFn: async () => {
      try {
        const { data, failures } = await request(NamespaceByNameDocument, { name }, { optionalField: 'stats' });
        return data.namespace && { ...data.namespace, whyUnavailable: failures.get('namespace.stats') };
      } catch (error) {
        if (hasCode(error, 'NAMESPACE_NOT_FOUND') || hasCode(error, 'FORBIDDEN')) return null;
        throw error;
      }
    },
    refetchInterval: POLL_MS,
  });
}

export function useSettingDefinitions(): UseQueryResult<SettingDefinitionFragment[]> {
  const request = useRequest();
  return useQuery({
    queryKey: queryKeys.settingDefinitions,
    queryFn: async () => (await request(SettingDefinitionsDocument, {})).data.settingDefinitions ?? [],
    staleTime: Number.POSITIVE_INFINITY,
  });
}

export function usePresets(): UseQueryResult<PresetChoice[]> {
  const request = useRequest();
  return useQuery({
    queryKey: queryKeys.presets,
    queryFn: async () => {
      const values = (await request(PresetsDocument, {})).data.__type?.enumValues ?? [];
      // Introspection types a name as any string, but these are the values of Preset.
      return values.map(({ name, description }) => ({ name: name as Preset, help: description }));
    },
    staleTime: Number.POSITIVE_INFINITY,
  });
}

export function useViewerQuery(): UseQueryResult<Viewer> {
  const request = useRequest();
  return useQuery({
    queryKey: queryKeys.viewer,
    queryFn: async () => {
      const { viewer } = (await request(CurrentViewerDocument, {})).data;
      if (!viewer) throw new ApiError('The server did not say who is signed in.');
      return withPermissions(viewer);
    },
    staleTime: Number.POSITIVE_INFINITY,
  });
}

export function useApiKeys(): UseQueryResult<ApiKeyFragment[]> {
  const request = useRequest();
  return useQuery({
    queryKey: queryKeys.apiKeys,
    queryFn: async () => (await request(ApiKeysDocument, {})).data.apiKeys ?? [],
    refetchInterval: POLL_MS,
  });
}

/** Takes ADMIN on all namespaces. */
export function useServer(): UseQueryResult<ServerQuery['server']> {
  const request = useRequest();
  return useQuery({
    queryKey: queryKeys.server,
    queryFn: async () => (await request(ServerDocument, {})).data.server,
    refetchInterval: SERVER_POLL_MS,
  });
}
