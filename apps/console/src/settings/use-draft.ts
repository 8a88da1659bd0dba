import { useState } from 'react';
import { ApiError } from '../api/api-error';
import type { NamespaceConfigInput } from '../generated/operations';
import {
  changedTexts,
  configInput,
  type Definition,
  type Problem,
  problemFrom,
  type SettingTexts,
  settingTexts,
} from './draft';

export interface Draft {
  saved: SettingTexts;
  /** What the fields show: the edits over the saved settings. */
  texts: SettingTexts;
  changes: SettingTexts;
  problem: Problem | undefined;
  edit(setting: string, text: string): void;
  discard(): void;
  /** Passes the changed settings to `send`. What it throws becomes the problem. */
  submit(send: (config: NamespaceConfigInput) => Promise<void>): Promise<void>;
}

/** Holds only what the operator touched, so the other fields follow the server and are never sent back. */
export function useDraft(definitions: readonly Definition[], values: Record<string, unknown>): Draft {
  const [edits, setEdits] = useState<SettingTexts>({});
  const [problem, setProblem] = useState<Problem>();
  const saved = settingTexts(definitions, values);
  const changes = changedTexts(saved, edits);

  function edit(setting: string, text: string): void {
    setEdits((before) => ({ ...before, [setting]: text }));
    if (problem?.setting === setting) setProblem(undefined);
  }

  function discard(): void {
    setEdits({});
    setProblem(undefined);
  }

  async function submit(send: (config: NamespaceConfigInput) => Promise<void>): Promise<void> {
    const input = configInput(definitions, changes);
    setProblem('problem' in input ? input.problem : undefined);
    if ('problem' in input) return;
    try {
      await send(input.config);
      // What was typed while the request was under way is still unsaved.
      setEdits((now) => Object.fromEntries(Object.entries(now).filter(([name, text]) => text !== edits[name])));
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      setProblem(problemFrom(definitions, error));
    }
  }

  return { saved, texts: { ...saved, ...edits }, changes, problem, edit, discard, submit };
}
