import { SCRIPTS, USER } from '../../host/container-paths.ts';
import type { Builder } from '../../images/builder.ts';
import { ownScript } from '../../images/traced/attempt.ts';
import { type Inventory, inventorySchema } from '../../images/traced/inventory.ts';

/** The packages of those Pythons or venvs, as unpinned. A missing one is skipped; of two versions, the later is listed. */
export async function pythonInventory(builder: Builder, prefixes: string[]): Promise<Inventory> {
  const json = await builder.capture(ownScript(`${SCRIPTS}/python/inventory.py`, ...prefixes), { user: USER });
  return inventorySchema.parse({ ...JSON.parse(json), isPinned: false });
}
