import { setImmediate } from 'node:timers/promises';
import type { SettingsPatch } from '@ebbcache/store';
import { onTestFinished } from 'vitest';
import { TestRuntime } from '../../store/test/support/test-runtime';
import { type Database, Insights, Recorder } from '../src';
import { MemoryDatabase } from './memory-database';
import { openNamespaces, type TestStore } from './open-namespaces';

/** A server's namespaces with their recorder, on a clock that only the test moves. */
export async function startRecording(database: Database = new MemoryDatabase(), runtime = new TestRuntime()) {
  const { namespaces } = await openNamespaces(database, undefined, runtime);
  const warnings: string[] = [];
  const recorder = new Recorder(namespaces, database, runtime, { warn: (text) => warnings.push(text), error() {} });
  recorder.start();
  const insights = new Insights(database, runtime);
  const namespace = namespaces.get('default');

  /** Lets background work run, with the clock all but standing still, until there is an answer. */
  async function settled<T>(promise: Promise<T>): Promise<T> {
    let isSettled = false;
    const note = () => {
      isSettled = true;
    };
    promise.then(note, note);
    while (!isSettled) {
      runtime.advance(0);
      await setImmediate();
    }
    return promise;
  }

  /** Runs `traffic` at the start of each second. */
  async function seconds(count: number, traffic: (second: number) => void = () => {}) {
    for (let second = 0; second < count; second++) {
      traffic(second);
      runtime.advance(1000);
      await recorder.idle();
    }
  }

  const configure = (patch: SettingsPatch, name = 'admin token') =>
    settled(namespaces.configure('default', patch, { name }));
  const stop = () => recorder.stop().then(() => settled(namespaces.close()));
  onTestFinished(() => runtime.dropTimers());
  return {
    namespaces,
    namespace,
    store: namespace.store as TestStore,
    insights,
    runtime,
    warnings,
    settled,
    seconds,
    configure,
    stop,
  };
}
