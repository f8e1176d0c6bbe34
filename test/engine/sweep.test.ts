import { expect, test } from 'vitest';
import type { Engine } from '../../src/engine/engine.ts';
import { sweep } from '../../src/engine/sweep.ts';
import { ownedName } from '../../src/host/owner.ts';

test("a killed run's container that Podman lists as created, but filters as initialized, is removed", async () => {
  const name = ownedName('cbox').replace(`-${process.pid}-`, '-2147483647-');
  const containers = ['created', 'running'].map((State) => ({ Id: State, State, Names: [`/${name}`] }));
  const removed: string[] = [];
  const docker = {
    listContainers: async ({ filters }: { filters: { status?: string[] } }) => (filters.status ? [] : containers),
    listVolumes: async () => ({ Volumes: [] }),
    getContainer: (id: string) => ({ remove: async () => void removed.push(id) }),
  };
  await sweep({ docker } as unknown as Engine);
  expect(removed).toEqual(['created']);
});
